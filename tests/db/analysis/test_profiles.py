from math import nan

import numpy as np
import pytest
from given import prompts, store_of
from stores import OTHER

from layeratlas.db import analysis
from layeratlas.db.analysis.series import HYPERBOLICITY_COLUMNS


def one_series(folder, value, **design):
    store = store_of(folder, prompts(value, **design))
    return store, analysis.hyperbolicity_series(store)[0]


def test_profiles_match_pandas(synthetic):
    raw = synthetic.query("FROM hyperbolicity")
    raw["below"] = (raw["delta_rel"] < raw["null_delta_rel"]).where(raw["delta_rel"].notna())
    layers = raw.astype({"below": float}).groupby([*HYPERBOLICITY_COLUMNS, "layer"])
    found = analysis.depth_profiles(synthetic, analysis.hyperbolicity_series(synthetic))
    for name, level in (("q1", 0.25), ("median", 0.5), ("q3", 0.75)):
        np.testing.assert_allclose(found[name], layers["delta_rel"].quantile(level))
        np.testing.assert_allclose(found[f"null_{name}"], layers["null_delta_rel"].quantile(level))
    np.testing.assert_allclose(found["below_null"], layers["below"].mean())
    np.testing.assert_array_equal(found["n_prompts"], layers["delta_rel"].count())
    np.testing.assert_array_equal(found["n_prompts"] + found["n_missing"], layers.size())
    assert set(found.query("n_missing > 0")["note"]) == {"fewer than four points"}


def test_token_sets_are_compared_on_prompts_valid_in_both(tmp_path):
    def value(prompt, layer, tokens):
        return nan if tokens == "no_sinks" and prompt >= 3 else prompt / 32

    store, series = one_series(tmp_path, value)
    assert set(analysis.depth_profiles(store, series)["median"]) == {3.5 / 32}
    both = analysis.token_set_profiles(store, series).query("layer == 2")
    assert both[["tokens", "median", "n_prompts", "n_missing", "note"]].values.tolist() == [
        ["all", 1 / 32, 3, 5, "left out"],
        ["no_sinks", 1 / 32, 3, 5, "left out"],
    ]
    medians = analysis.token_set_medians(store, analysis.hyperbolicity_series(store))
    assert medians[["median", "n_prompts"]].values.tolist() == [[1 / 32, 3]] * 2
    assert analysis.token_set_medians(store, series)["median"].item() == 3.5 / 32


def test_named_layers(tmp_path):
    store, series = one_series(tmp_path, lambda prompt, layer, tokens: layer / 32, model=OTHER)
    for layer, number in (("embedding", 0), ("middle", 2), ("final", 5), (np.int64(3), 3)):
        found = analysis.layer_medians(store, series, layer)
        assert found[["layer", "median"]].values.tolist() == [[number, number / 32]]
    assert analysis.layer_medians(store, series, 99).empty
    with pytest.raises(ValueError, match="embedding, middle, final"):
        analysis.layer_medians(store, series, "last")


def test_shift_is_the_difference_of_medians_on_complete_prompts(tmp_path):
    table = [[1, 0, 2, 0, 9], [2, 0, 4, 0, 1], [3, 0, 6, 0, 7], [9, 0, nan, 0, 9]]
    store, series = one_series(tmp_path, lambda p, layer, _: table[p][layer] / 32, lengths=[9] * 4)
    [row] = analysis.depth_shifts(store, series).itertuples()
    assert [row.embedding, row.middle, row.final, row.shift] == [2 / 32, 4 / 32, 7 / 32, 3 / 32]
    assert row.n_prompts == 3


def test_histograms_match_numpy(synthetic):
    series = [one for one in analysis.hyperbolicity_series(synthetic) if one.domain == "MATH500"]
    values = analysis.prompt_values(synthetic, series)
    edges = np.histogram_bin_edges(values["delta_rel"], 7)
    found = analysis.histograms(synthetic, series, bins=7)
    for key, bins in found.groupby(["model", "tokens"]):
        counts, _ = np.histogram(
            values.groupby(["model", "tokens"]).get_group(key)["delta_rel"], edges
        )
        np.testing.assert_array_equal(bins["n_prompts"], counts)
        np.testing.assert_allclose(bins["share"], counts / counts.sum())
        np.testing.assert_allclose([*bins["low"], bins["high"].iloc[-1]], edges)


def test_length_quartiles_keep_equal_lengths_together(tmp_path):
    lengths = [5, 5, 5, 5, 6, 7, 20, 30]
    store, series = one_series(tmp_path, lambda prompt, *_: prompt / 32, lengths=lengths)
    found = analysis.length_quartiles(store, series)
    assert found[["quartile", "shortest", "longest", "n_prompts", "median"]].values.tolist() == [
        [1, 5, 5, 4, 1.5 / 32],
        [3, 6, 7, 2, 4.5 / 32],
        [4, 20, 30, 2, 6.5 / 32],
    ]


def test_lower_gap_by_length(tmp_path):
    gaps, lengths = [0.99, 0.95, 0.99, 0.2, 0.1], [4, 7, 8, 15, 64]
    store, series = one_series(
        tmp_path, lambda *_: 0.1, lengths=lengths, lower_gap=gaps.__getitem__
    )
    found = analysis.lower_gap_by_length(store, series)
    assert found[["shortest", "longest", "n_prompts", "share"]].values.tolist() == [
        [4, 7, 2, 1],
        [8, 15, 2, 0.5],
        [64, 127, 1, 0],
    ]
    assert set(analysis.depth_profiles(store, series)["lower_gap_share"]) == {0.6}


def test_prompts_that_cannot_be_measured_are_counted(tmp_path):
    short = "short: fewer than four tokens"
    notes = {0: "empty", 1: short, 2: short, 3: "over-long: more than 9 tokens"}
    store, _ = one_series(tmp_path, lambda p, *_: nan if p in notes else 0.1, notes=notes)
    [row] = analysis.prompt_counts(store, analysis.hyperbolicity_series(store)).itertuples()
    assert (row.n_prompts, row.n_empty, row.n_short, row.n_over_long) == (8, 1, 2, 1)
