import numpy as np
import pytest

from layeratlas.app.checks.balanced import check_design
from layeratlas.app.checks.comparison import compare_groups
from layeratlas.app.checks.labelled import check_counts
from layeratlas.db.parts import Part, Provenance, write_part
from layeratlas.db.publish import publish
from layeratlas.db.rows import condition_row, measurement_rows
from layeratlas.db.store import Store
from layeratlas.geometry.condition import Measurement
from layeratlas.geometry.estimators import Estimate


def test_the_papers_transition_point():
    found = check_design(10_000, 156, 64)
    assert (found.regime, found.m, found.k_over_m) == ("transition", 64, 1)
    assert found.clear_k == {"local": (2, 63), "global": (127, 9_999)}
    assert found.clear_n == {"local": (1, 153), "global": (304, 10_000)}
    assert found.nearest is None


def test_the_nearest_condition_has_the_same_regime_and_ratio(tmp_path):
    rows = []
    for condition, n in enumerate([5, 10, 20, 40]):
        counts = np.full(n, 640 // n)
        measured = Measurement({("gride", k): Estimate(n + k) for k in (16, 32)}, 640, 0.5)
        rows += [condition_row(condition, 640, counts)]
        rows += measurement_rows(condition, 1, measured, counts)
    write_part(tmp_path / "part", rows, Provenance(n_layers=2, width=8, device="cpu"))
    named = ["key", "study", "model", "domain", "settings_key", "data_key", "revision", "dtype"]
    part = Part(
        **dict.fromkeys(named, "a"), kind="dimension", design="levels", total=640, settings="{}"
    )
    publish(tmp_path / "a.duckdb", {part: tmp_path / "part"})
    store = Store(tmp_path / "a.duckdb")
    nearest = check_design(10_000, 156, 64, store).nearest
    assert [nearest[name] for name in ("n", "m", "k", "dimension")] == [20, 32, 32, 52]
    assert check_design(10_000, 153, 64, store).nearest["regime"] == "local"


def test_unequal_counts_are_called_mixed():
    found = check_counts(np.array([10, 4, 4, 1, 1]), 4)
    assert found.regime == "mixed"
    assert found.shares == {"local": 0.5, "transition": 0.4, "global": 0.1}
    assert found.rho_min == pytest.approx((8 * 0.25 + 2) / 20)
    assert found.scales["k"].tolist() == [4, 16]
    with pytest.raises(ValueError, match="below N"):
        check_counts(np.array([2, 2]), 4)


def test_groups_are_comparable_only_in_one_clear_regime():
    groups = {"nouns": np.full(100, 10), "prepositions": np.full(10, 100)}
    apart = compare_groups(groups, 32)
    assert not apart.comparable
    assert "'nouns' is global; 'prepositions' is local" in apart.summary
    assert apart.comparable_k == {"local": (2, 9), "global": (199, 999)}
    assert compare_groups(groups, 8).comparable
    assert not apart.matched
    assert "too few samples" in compare_groups(groups, 1_000).summary


def test_matched_groups_are_not_comparable_in_the_transition():
    found = compare_groups({"a": np.full(9, 16), "b": np.full(9, 16)}, 16)
    assert found.matched
    assert not found.comparable
