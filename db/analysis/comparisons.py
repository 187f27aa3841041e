"""Tests and intervals for delta_rel: between layers, between two series, and among groups."""

from dataclasses import asdict
from math import nan
from typing import Any

import numpy as np
import pandas as pd

from ..store import Store
from .profiles import LANDMARKS, Layer, landmark_values, prompt_values
from .series import HYPERBOLICITY_COLUMNS, HyperbolicitySeries, HyperbolicitySlice, provenance
from .statistics import (
    cliffs_delta,
    median_interval,
    rank_test,
    shift_interval,
    signed_rank_test,
)

PROTOCOL = ["study", "design", "span", "tokens", "distance", "dtype"]
"""Prompts of several series are pooled only where these agree."""

MATCHED_SCALE = 1.5
"""Models whose parameter counts lie within this factor have the same scale."""

SHIFT_COLUMNS = ["n_first", "n_second", "first_median", "second_median", "shift", "cliffs_delta"]
_TEST_COLUMNS = ["n_lower", "low", "high", "test", "statistic", "p_value", "note"]
_HELD_EQUAL = {
    "domain": ["model"],
    "model": [],
    "family": ["scale", "specialisation"],
    "specialisation": ["scale", "family"],
}


def depth_summaries(store: Store, series: HyperbolicitySlice) -> pd.DataFrame:
    """Four rows for each series, whose `summary` is embedding, middle, final and shift.

    Columns: n_prompts, value (as in `depth_shifts`), low and high (its 95% bootstrap interval),
    and for the shift the p_value of the Wilcoxon test of the final against the middle layer.
    """
    complete = landmark_values(store, series)
    rows = []
    for key, prompts in groups(complete, HYPERBOLICITY_COLUMNS):
        values = {name: prompts[name].to_numpy() for name in LANDMARKS}
        for name, found in values.items():
            rows.append((*key, name, len(found), np.median(found), *median_interval(found), nan))
        middle, final = values["middle"], values["final"]
        shift = np.median(final) - np.median(middle)
        interval = shift_interval(middle, final, paired=True)
        rows.append(
            (*key, "shift", len(final), shift, *interval, signed_rank_test(middle, final)[1])
        )
    columns = ["summary", "n_prompts", "value", "low", "high", "p_value"]
    return pd.DataFrame(rows, columns=[*HYPERBOLICITY_COLUMNS, *columns])


def compare_series(
    store: Store, first: HyperbolicitySeries, second: HyperbolicitySeries, layer: Layer = "final"
) -> pd.DataFrame:
    """One row that compares two series: n_first, n_second, first_median, second_median, shift
    (second minus first) with its interval low to high, cliffs_delta, test, statistic and p_value.

    Series of the same prompts are compared on those valid in both, with the Wilcoxon test, and
    n_lower counts the prompts that are lower in the second. Others get the Kruskal-Wallis test.
    The note says why the row is empty, or what else differs between the two.
    """
    origins = [provenance(store, one) for one in (first, second)]
    paired = first.domain == second.domain and _agree(origins, "data_key")
    tables = [prompt_values(store, one, layer) for one in (first, second)]
    a, b = _matched(*tables) if paired else (t["delta_rel"].to_numpy() for t in tables)
    row: dict[str, Any] = {"n_first": len(a), "n_second": len(b)}
    if len(a) and len(b):
        row |= shift_between(a, b)
        row["low"], row["high"] = shift_interval(a, b, paired=paired)
        row["test"] = "Wilcoxon signed-rank" if paired else "Kruskal-Wallis"
        row["statistic"], row["p_value"] = signed_rank_test(a, b) if paired else rank_test([a, b])
        row["n_lower"] = int((b < a).sum()) if paired else nan
        differing = [name for name in PROTOCOL[:-1] if asdict(first)[name] != asdict(second)[name]]
        differing += [name for name in ("dtype", "final_norm") if not _agree(origins, name)]
        row["note"] = f"the two differ in {', '.join(differing)}" if differing else None
    else:
        row["note"] = "no prompts can be measured in both at this layer"
    return pd.DataFrame([row], columns=[*SHIFT_COLUMNS, *_TEST_COLUMNS])


def kruskal_wallis(
    store: Store, series: HyperbolicitySlice, by: str, layer: Layer = "final"
) -> pd.DataFrame:
    """Whether delta_rel differs `by` domain, model, family or specialisation, all else equal.

    There is a row for each model, each protocol, each scale and specialisation with two families,
    or each scale and family with two specialisations. Only shared domains are pooled.
    Columns: n_groups, n_prompts, the lowest and highest median, statistic (H) and p_value.
    """
    if by not in _HELD_EQUAL:
        raise ValueError(f"Cannot group by {by!r}. Choose domain, model, family or specialisation.")
    fixed, values = [*PROTOCOL, *_HELD_EQUAL[by]], prompt_values(store, series, layer)
    values = with_scales(values)
    rows = []
    for key, prompts in groups(values.dropna(subset=[by, *_HELD_EQUAL[by]]), fixed):
        if "scale" in fixed and len(set(prompts[by])) < 2:
            continue
        pooled = in_shared_domains(prompts)
        samples = [group["delta_rel"].to_numpy() for _, group in groups(pooled, [by])]
        medians = [np.median(sample) for sample in samples] or [nan]
        rows.append(
            (*key, len(samples), len(pooled), min(medians), max(medians), *rank_test(samples))
        )
    columns = ["n_groups", "n_prompts", "lowest", "highest", "statistic", "p_value"]
    return pd.DataFrame(rows, columns=[*fixed, *columns])


def shift_between(first: np.ndarray, second: np.ndarray) -> dict[str, Any]:
    """SHIFT_COLUMNS for two samples."""
    low, high = float(np.median(first)), float(np.median(second))
    values = (len(first), len(second), low, high, high - low, cliffs_delta(first, second))
    return dict(zip(SHIFT_COLUMNS, values, strict=True))


def in_shared_domains(prompts: pd.DataFrame) -> pd.DataFrame:
    """Without the domains that some model lacks, which would pass for an effect of the model."""
    models = prompts.groupby("domain")["model"].transform("nunique")
    return prompts.loc[models == prompts["model"].nunique()]


def with_scales(prompts: pd.DataFrame) -> pd.DataFrame:
    """Adds `scale`: the parameters of the smallest model of that scale under the same protocol."""

    def smallest_alike(sizes: Any) -> Any:
        scales: dict[int, int] = {}
        smallest = 0
        for size in sorted(sizes.dropna().unique().tolist()):
            smallest = scales[size] = smallest if size <= MATCHED_SCALE * smallest else size
        return sizes.map(scales)

    sizes = prompts.groupby(PROTOCOL, dropna=False)["parameters"]
    return prompts.assign(scale=sizes.transform(smallest_alike))


def groups(table: pd.DataFrame, columns: list[str]) -> list[tuple[Any, pd.DataFrame]]:
    """Each combination of the columns' values, as a tuple, with its rows."""
    return list(table.groupby(columns, dropna=False))


def _agree(origins: list[pd.DataFrame], column: str) -> bool:
    return set(origins[0][column].dropna()) == set(origins[1][column].dropna())


def _matched(first: pd.DataFrame, second: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    both = first.merge(second, on="example")
    return both["delta_rel_x"].to_numpy(), both["delta_rel_y"].to_numpy()
