"""What figures say about their numbers."""

from dataclasses import replace

import numpy as np
import pytest
import stores

from layeratlas.app.figures import comparisons, dimension, origins, transition
from layeratlas.db import analysis
from layeratlas.db.store import Store

SMALL, LARGE = stores.SMALL, stores.LARGE


def built(folder, *units):
    store = Store(stores.build(folder / "a.duckdb", units))
    return store, analysis.id_series(store)


def test_a_dip_counts_only_with_levels_on_both_sides(tmp_path):
    # m is 32 at most, so k = 32 has no local level. k = 128 has no transition.
    levels = [np.full(n, stores.TOTAL // n) for n in (8, 16, 32, 64)]
    store, [series] = built(tmp_path, stores.id_unit("s", SMALL, "levels", "NOUN", levels))
    notes = " ".join(transition.prediction(store, series, "gride").notes)
    assert f"of {2 * SMALL.n_layers} pairs" in notes and "k = 32 needs a local" in notes
    assert transition.offsets(store, series, "gride").data.query("k == 32")["offset"].isna().all()


def test_each_study_has_its_own_provenance_though_they_share_parts(tmp_path):
    one = stores.id_unit("one", SMALL, "groups", "a", [np.full(4, 64)])
    stores.build(tmp_path / "a.duckdb", [one])
    figure = origins.provenance(*built(tmp_path, replace(one, part=replace(one.part, study="two"))))
    assert figure.data["study"].tolist() == ["one", "two"]
    assert {f"{s}, Wikipedia: Synthetic points" for s in ("one", "two")} <= set(figure.notes)


@pytest.mark.parametrize(
    ("design", "said"), [("naive", "its own words"), ("matched", "same words")]
)
def test_bands_say_whether_word_choice_is_in_them(tmp_path, design, said):
    units = [stores.id_unit("s", SMALL, design, "NOUN", [np.full(8, 32)], p) for p in (0, 1)]
    store, series = built(tmp_path, *units)
    for figure in (
        *dimension.classes(store, series, "gride", 8),
        dimension.by_vocabulary(store, series[0], "gride", 8),
        dimension.same_word(store, series[0]),
    ):
        assert said in " ".join(figure.notes) and design in figure.subject


def test_groups_of_unequal_size_say_so(tmp_path):
    big, small = (stores.id_unit("s", SMALL, "groups", f"g{m}", [np.full(4, m)]) for m in (64, 40))
    small = replace(small, part=replace(small.part, total=160))
    [figure] = dimension.classes(*built(tmp_path, big, small), "gride", 8)
    assert "differ in N" in figure.warning
    assert "g40 · N = 160 · n = 4 · local" in str(figure.specification)


def test_a_pool_names_the_domains_that_it_leaves_out(tmp_path):
    held = [(SMALL, "code"), (SMALL, "prose"), (LARGE, "code")]
    store, _ = built(tmp_path, *(stores.prompt_unit("s", *pair) for pair in held))
    series = [one for one in analysis.hyperbolicity_series(store) if one.tokens == "all"]
    assert comparisons.sizes(store, series, analysis.POOLED, "final").notes[-1].endswith(": prose.")
