import numpy as np
import pytest
import stores
from given import dimensions, store_of

from layeratlas.db import analysis
from layeratlas.db.analysis.series import ID_COLUMNS


def test_curves_match_pandas(synthetic):
    key = [*ID_COLUMNS, "estimator", "k", "condition", "layer"]
    raw = synthetic.query("FROM id_results").groupby(key, dropna=False)["dimension"]
    curves = analysis.id_curves(synthetic, analysis.id_series(synthetic))
    np.testing.assert_allclose(curves["dimension"], raw.mean(skipna=False))
    np.testing.assert_allclose(curves["spread"], raw.std(skipna=False), atol=1e-12)
    assert (curves["dimension"].isna() == curves["note"].notna()).all()


def test_a_mean_over_partitions_and_vocabularies_is_missing_if_one_is(tmp_path):
    store = store_of(
        tmp_path,
        dimensions(lambda n, k, layer: 2),
        dimensions(lambda n, k, layer: 4, partition=1),
        dimensions(lambda n, k, layer: None if layer == 2 else 6, seed=1),
    )
    series = analysis.id_series(store)
    curve = analysis.id_curves(store, series, k=8).query("n == 16").set_index("layer")
    columns = ["dimension", "spread", "n_partitions", "m", "k_over_m", "depth", "regime"]
    assert curve.loc[1, columns].tolist() == [4, 2, 3, 4, 2, 0.25, "global"]
    assert curve.loc[2, ["dimension", "spread"]].isna().all()
    assert curve.loc[2, "note"] == "left out"
    assert set(analysis.condition_table(store, series)["n_vocabularies"]) == {2}


def test_studies_classes_and_designs_stay_apart(tmp_path):
    others = [{}, {"study": "b"}, {"word_class": "ADP"}, {"design": "matched"}]
    units = [dimensions(lambda *_, i=i: i + 1, **other) for i, other in enumerate(others)]
    store = store_of(tmp_path, *units)
    found = [set(analysis.id_curves(store, one)["dimension"]) for one in analysis.id_series(store)]
    assert sorted(map(sorted, found)) == [[1], [2], [3], [4]]


def test_duplicates_at_the_embedding_give_their_reason(synthetic):
    series = [one for one in analysis.id_series(synthetic) if one.study == "mixed"]
    first = analysis.id_curves(synthetic, series, estimator="gride", k=16).query("layer == 0")
    assert first["dimension"].notna().tolist() == [n == 256 for n in stores.LEVELS]
    assert "duplicates" in first["note"].iloc[0]


def test_regime_map_and_conditions(synthetic):
    series = [one for one in analysis.id_series(synthetic) if one.study == "mixed"]
    grid = analysis.regime_map(synthetic, series).query("estimator == 'gride' and k == 16")
    assert grid["regime"].tolist() == ["local"] * 4 + ["transition"] + ["global"] * 4
    assert set(grid["n_transition"]) == {16}
    table = analysis.condition_table(synthetic, series)
    assert table[["n", "m"]].values.tolist() == [[n, 256 // n] for n in stores.LEVELS]
    assert table["first_words"].iloc[1] == "word0, word1"


def test_same_word_fraction_against_chance(tmp_path):
    units = [
        dimensions(lambda *_: 1, fraction=lambda n, layer, p=p: 0.5 + p / 4, partition=p)
        for p in (0, 1)
    ]
    store = store_of(tmp_path, *units)
    found = analysis.same_word_curves(store, analysis.id_series(store)).query("layer == 1")
    assert found["n"].tolist() == [1, 2, 4, 8, 16, 32]
    assert found["chance"].tolist() == pytest.approx([c / 63 for c in (63, 31, 15, 7, 3, 1)])
    assert set(found["fraction"]) == {0.625}
    assert found["spread"].tolist() == pytest.approx([0.25 / 2**0.5] * 6)


def test_class_comparison_says_when_regimes_differ(synthetic):
    series = [one for one in analysis.id_series(synthetic) if one.study == "classes"]
    found = analysis.class_comparison(synthetic, series, "NOUN", "ADP", k=16).query("layer == 2")
    raw = synthetic.query("FROM id_results WHERE estimator = 'gride' AND k = 16 AND layer = 2")
    means = raw.groupby(["design", "word_class"])["dimension"].mean()
    assert found["design"].tolist() == ["matched", "naive"]
    assert found["same_regime"].tolist() == [True, False]
    assert found["difference"].tolist() == pytest.approx(
        [means[design, "NOUN"] - means[design, "ADP"] for design in ("matched", "naive")]
    )
