from dataclasses import replace
from math import log2

import numpy as np
import pandas as pd
import pytest
from given import dimensions, store_of
from scipy.stats import spearmanr
from stores import SMALL

from layeratlas.db import analysis


def run(folder, function, value, **design):
    store = store_of(folder, dimensions(value, **design))
    return function(store, analysis.id_series(store))


def test_offsets_count_levels_from_the_prediction(tmp_path):
    def dip(n, k, layer):
        return None if (layer, n) == (4, 1) else 1 + abs(log2(n * k / 64) - (layer - 1))

    found = run(tmp_path, analysis.observed_transitions, dip).query("k == 8")
    np.testing.assert_equal(found["offset"].to_numpy(), [-1, 0, 1, 2, np.nan])
    assert found["observed_n"].tolist()[:4] == [4, 8, 16, 32]
    assert set(found["predicted_n"]) == set(found["n_transition"]) == {8}
    assert found["note"].iloc[4] == "left out" and found["enclosed"].all()


def test_the_papers_grid_predicts_its_transition_points(tmp_path):
    levels = (1, 20, 39, 78, 156, 312, 625, 1250, 2500, 5000, 10000)
    design = {"total": 10000, "levels": levels, "scales": (16, 32, 64, 128, 256, 512)}
    found = run(tmp_path, analysis.observed_transitions, lambda n, k, layer: n, **design)
    assert found.query("layer == 1")["predicted_n"].tolist() == [625, 312, 156, 78, 39, 20]
    assert found.query("layer == 1")["offset"].tolist() == [-6, -5, -4, -3, -2, -1]


def test_no_offset_without_a_transition_level(tmp_path):
    found = run(tmp_path, analysis.observed_transitions, lambda n, k, layer: n, levels=(1, 2))
    assert found["offset"].isna().all() and not found["enclosed"].any()
    assert set(found["note"]) == {"no level is in the transition regime"}


def test_synthetic_clusters_dip_where_m_is_k(synthetic):
    found = analysis.observed_transitions(synthetic, analysis.id_series(synthetic))
    assert set(found.query("layer == 1")["offset"]) == {0}
    assert found.query("layer == 0")["offset"].isna().all()


def test_collapse_is_one_for_a_function_of_k_over_m(tmp_path):
    def value(n, k, layer):
        return [None if n == 2 else 1, 1 + n * k, 1 + n, 5, 1 + n][layer]

    found = run(tmp_path, analysis.collapse_quality, value)
    assert found["quality"][1] == pytest.approx(1) and found["uncollapsed"][1] < 0.95
    assert found["uncollapsed"][2] == pytest.approx(1) and found["quality"][2] < 0.95
    assert found["quality"][[0, 3]].isna().all()
    assert found["note"][[0, 3]].tolist() == ["left out", "the dimensions are all equal"]


def test_one_scale_has_no_collapse(tmp_path):
    found = run(tmp_path, analysis.collapse_quality, lambda n, k, layer: n, scales=(4,))
    assert found["quality"].isna().all()
    assert set(found["note"]) == {"a collapse needs two values of k"}


def test_collapse_is_the_adjusted_r_squared_of_a_regression(synthetic):
    series = [one for one in analysis.id_series(synthetic) if one.study == "mixed"]
    cells = analysis.id_curves(synthetic, series, estimator="gride").query("layer == 3")
    y = np.log(cells["dimension"].to_numpy())
    found = analysis.collapse_quality(synthetic, series).set_index("layer")
    for column, axis in (("quality", "k_over_m"), ("uncollapsed", "n")):
        X = pd.get_dummies(cells[axis]).to_numpy(float)
        [error] = np.linalg.lstsq(X, y, rcond=None)[1]
        expected = 1 - error / (len(y) - X.shape[1]) / y.var(ddof=1)
        assert found.loc[3, column] == pytest.approx(expected)


def test_order_is_spearmans_correlation_with_ties(tmp_path):
    table = np.random.default_rng(0).integers(1, 5, (65, 9, 5))
    store = store_of(tmp_path, dimensions(lambda n, k, layer: table[n, k, layer]))
    found = analysis.curve_order(store, analysis.id_series(store))
    assert len(found) == 2 * 5 * 2
    for row in found.itertuples():
        levels = [n for n in (1, 2, 4, 8, 16, 32, 64) if n * row.k != 64]
        levels = [n for n in levels if (n * row.k < 64) == (row.regime == "local")]
        values = table[levels, row.k, row.layer]
        expected = spearmanr(levels, values).statistic if np.ptp(values) else np.nan
        assert row.correlation == pytest.approx(expected, nan_ok=True)
        assert row.median_dimension == np.median(values)


def test_order_is_missing_where_a_level_is(tmp_path):
    found = run(tmp_path, analysis.curve_order, lambda n, k, layer: None if n == 1 else n)
    assert (found["correlation"].isna() == (found["regime"] == "local")).all()
    assert set(found.query("regime == 'local'")["note"]) == {"left out"}


def test_saturation(tmp_path):
    found = run(tmp_path, analysis.saturation, lambda n, k, layer: {16: 10, 32: 15}.get(n, 20))
    found = found.query("k == 8 and layer == 1")
    assert found["rho_min"].tolist() == [5 / 8, 7 / 8, 1]
    assert found["share_of_last"].tolist() == [0.5, 0.75, 1]
    np.testing.assert_allclose(found["change"], [np.nan, 0.5, 1 / 3])


def test_peaks(tmp_path):
    shapes = {
        1: [None, 4, 6, 10, 8, 6, 5, 5, 2],
        2: [None, 4, 6, 10, 8, 6, 5, 15, 2],
        4: [None, 1, 2, 3, 4, 5, 6, 7, 8],
        8: [None, 9, 8, 7, 6, 5, 4, 3, 2],
        16: [None, 4, 6, 10, None, 6, 5, 5, 2],
    }
    design = {"levels": tuple(shapes), "scales": (4,), "model": replace(SMALL, n_layers=8)}
    found = run(tmp_path, analysis.curve_peaks, lambda n, k, layer: shapes[n][layer], **design)
    assert found["mid_layer"].fillna(0).tolist() == [3, 3, 0, 0, 0]
    assert found["late_layer"].fillna(0).tolist() == [0, 7, 8, 0, 0]
    np.testing.assert_allclose(found["mid_rise"], [1.5, 1.5, 0, 0, np.nan])
    np.testing.assert_allclose(found["late_rise"], [0, 2, 1, 0, np.nan])
    assert found["note"].iloc[4] == "left out"
