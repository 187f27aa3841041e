from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
import stores
from given import dimensions, prompts, store_of

from layeratlas.db import analysis
from layeratlas.db.store import Store

ID_ANALYSES = [
    analysis.id_curves,
    analysis.regime_map,
    analysis.condition_table,
    analysis.same_word_curves,
    analysis.observed_transitions,
    analysis.collapse_quality,
    analysis.curve_order,
    analysis.saturation,
    analysis.curve_peaks,
]
HYPERBOLICITY_ANALYSES = [
    analysis.depth_profiles,
    analysis.token_set_profiles,
    analysis.prompt_values,
    analysis.layer_medians,
    analysis.token_set_medians,
    analysis.depth_shifts,
    analysis.depth_summaries,
    analysis.histograms,
    analysis.length_quartiles,
    analysis.lower_gap_by_length,
    analysis.prompt_counts,
    analysis.model_medians,
    analysis.scale_shifts,
    analysis.specialisation_shifts,
]


@pytest.fixture(scope="module")
def empty(tmp_path_factory):
    return Store(stores.empty_store(tmp_path_factory.mktemp("empty") / "empty.duckdb"))


def test_lists_what_exists(synthetic, empty):
    found = analysis.id_series(synthetic)
    assert len(found) == 10
    assert [one.model for one in found if one.study == "levels"] == ["toy/small", "toy/large"]
    assert len(analysis.hyperbolicity_series(synthetic)) == 4 * 4 * 2 + 2 * 3 * 2 * 4 + 1
    assert analysis.id_series(empty) == analysis.hyperbolicity_series(empty) == []


@pytest.mark.parametrize("function", ID_ANALYSES + HYPERBOLICITY_ANALYSES)
def test_no_series_gives_the_same_columns_and_no_rows(function, synthetic, empty):
    listing = analysis.id_series if function in ID_ANALYSES else analysis.hyperbolicity_series
    series = [one for one in listing(synthetic) if one.domain in ("Wikipedia", "MATH500")]
    full = function(synthetic, series)
    assert len(full)
    for nothing in (function(empty, series), function(synthetic, [])):
        assert nothing.empty
        assert list(nothing.columns) == list(full.columns)


def test_several_series_select_exactly_those(synthetic):
    first = next(one for one in analysis.hyperbolicity_series(synthetic) if one.study == "prompts")
    second = replace(first, model="toy/large", domain="MATH500", tokens="no_sinks")
    found = analysis.layer_medians(synthetic, [first, second, first])
    assert len(found) == 2
    assert found["n_prompts"].sum() == 15 + 14


def test_own_vectors_without_labels(synthetic):
    [own] = [one for one in analysis.id_series(synthetic) if one.design == "measured"]
    curves = analysis.id_curves(synthetic, own, estimator="mle")
    assert own.word_class is None
    assert curves["dimension"].notna().tolist() == [True, True, True, False]
    assert curves[["n", "m", "regime", "depth", "spread"]].isna().all(axis=None)
    assert analysis.observed_transitions(synthetic, own).empty


def test_own_vectors_without_a_layer_zero(tmp_path):
    unit = prompts(lambda *_: 0.25, design="measured", lengths=[9], model=stores.OWN)
    moved = [
        t.set_column(t.schema.get_field_index("layer"), "layer", pa.array([12]))
        for t in unit.rows[1:2]
    ]
    unit = replace(unit, rows=unit.rows[:1] + moved, model=replace(stores.OWN, n_layers=12))
    store = store_of(tmp_path, unit)
    profile = analysis.depth_profiles(store, analysis.hyperbolicity_series(store))
    assert profile[["layer", "median"]].values.tolist() == [[12, 0.25]]


def test_names_are_only_text(tmp_path):
    name = "x'); DROP TABLE parts; -- $k {k}"
    store = store_of(tmp_path, dimensions(lambda *_: 3, study=name, word_class=name))
    curves = analysis.id_curves(store, analysis.id_series(store), k=np.int64(4))
    assert set(curves["study"]) == {name}


def test_provenance(synthetic):
    series = next(one for one in analysis.id_series(synthetic) if one.study == "levels")
    found = analysis.provenance(synthetic, series)
    assert found["partition_id"].tolist() == [0, 1]
    assert set(found["dtype"]) == {"float32"} and set(found["family"]) == {"Toy"}
    for one in analysis.hyperbolicity_series(synthetic)[::40]:
        assert analysis.provenance(synthetic, one)["kind"].tolist() == ["hyperbolicity"]


def test_reported_numbers_are_marked_and_agree_with_each_other(empty):
    reported = analysis.reported_numbers(empty)
    assert set(reported["origin"]) == {"reported"}
    assert reported["model"].dropna().str.fullmatch(r"(Qwen|meta-llama)/\S+").all()
    reported = reported.assign(generating=reported["experiment"] == "generation")
    medians = reported.query("statistic == 'median'").set_index(
        ["generating", "model", "domain", "layer", "span", "distance"]
    )["value"]
    assert medians.index.is_unique
    checked = 0
    for row in reported.query("statistic == 'shift'").itertuples():
        a, b = (
            medians.get((row.generating, model, row.domain, row.layer, row.span, row.distance))
            for model in (row.baseline, row.model)
        )
        if a and b:
            checked += 1
            assert row.value == pytest.approx(b - a, abs=0.0011)
    assert checked == 5
