"""The statistic of each claim about hyperbolicity, for each case that a store holds.

Unless a claim says otherwise it follows the paper: all tokens, Euclidean distance, final layer.
"""

from itertools import combinations
from math import nan
from typing import Any

import pandas as pd

from ..store import Store
from .comparisons import groups
from .models import POOLED, is_scaled_up, is_specialised, medians_of, shifts_of
from .profiles import depth_shifts, length_quartiles, prompt_values
from .series import HyperbolicitySeries, hyperbolicity_series
from .statistics import cliffs_delta

_MODEL = ["study", "model"]
_PAIR = ["study", "first", "second"]
_ORDER = ["MATH500", "TruthfulQA", "WinoGrande", "HumanEval"]


def hyperbolicity_cases(store: Store) -> dict[str, Any]:
    """For each claim's key, a Series of its statistic, indexed by the fields that name a case."""
    series = hyperbolicity_series(store)
    prompts = [one for one in series if one.design == "prompts" and one.distance == "euclidean"]
    all_tokens = [one for one in prompts if one.tokens == "all"]
    generated = [one for one in series if one.design == "generation" and one.tokens == "all"]
    return {
        **(_depth_cases(store, prompts) if prompts else {}),
        **(_model_cases(store, all_tokens) if all_tokens else {}),
        **(_generation_cases(store, generated) if generated else {}),
    }


def _depth_cases(store: Store, series: list[HyperbolicitySeries]) -> dict[str, Any]:
    shifts = depth_shifts(store, series).set_index([*_MODEL, "domain"])
    all_tokens = shifts.query("tokens == 'all'")
    by_model: Any = all_tokens.groupby(_MODEL)[["middle", "final"]]
    ranges = by_model.max() - by_model.min()
    return {
        "plateau": all_tokens["middle"],
        "plateau_domains": ranges["middle"] / ranges["final"],
        "final_drop": all_tokens["shift"],
        "final_drop_no_sinks": shifts.query("tokens == 'no_sinks'")["shift"],
    }


def _model_cases(store: Store, series: list[HyperbolicitySeries]) -> dict[str, Any]:
    values = prompt_values(store, series)
    if values.empty:
        return {}
    medians, tuned = medians_of(values), shifts_of(values, is_specialised)
    scaled = shifts_of(values, is_scaled_up).query(f"domain == '{POOLED}'").set_index(_PAIR)
    base = _by_domain(medians.query("specialisation == 'base'"), _MODEL)
    coder = _by_domain(medians.query("specialisation == 'coder'"), _MODEL)
    quartiles = _by_domain(length_quartiles(store, series), [*_MODEL, "quartile"])
    margins = (
        quartiles[["HumanEval", "WinoGrande"]].min(axis=1, skipna=False) - quartiles["MATH500"]
    )

    def shifts(specialisation: str, domains: str) -> Any:
        rows = tuned.query(f"specialisation == '{specialisation}' and domain {domains}")
        return rows.groupby(_PAIR)["shift"].max()

    return {
        "scale": scaled["cliffs_delta"].abs(),
        "family": _family_over_scale(medians, scaled),
        "domain": values.groupby(_MODEL).apply(_largest_domain_effect),
        "domain_order": base[_ORDER].diff(axis=1).iloc[:, 1:].min(axis=1, skipna=False),
        "instruct": shifts("instruct", f"!= '{POOLED}'"),
        "coder": shifts("coder", "== 'HumanEval'"),
        "coder_lowest": coder["HumanEval"] - coder.drop(columns="HumanEval").min(axis=1),
        "math": shifts("math", "== 'MATH500'"),
        "length": margins.groupby(_MODEL).min().reindex(base.index),
    }


def _by_domain(table: pd.DataFrame, index: list[str]) -> Any:
    """The medians with a column for each domain, among them the paper's four."""
    wide = table.loc[table["domain"] != POOLED].pivot(
        index=index, columns="domain", values="median"
    )
    return wide.reindex(columns=wide.columns.union(_ORDER))


def _family_over_scale(medians: pd.DataFrame, scaled: pd.DataFrame) -> Any:
    pooled = medians.loc[medians["domain"] == POOLED].dropna(subset=["family", "scale"])
    scales = pooled.groupby(["study", "scale"])
    ranges = (scales["median"].max() - scales["median"].min()).where(scales["family"].nunique() > 1)
    largest: Any = scaled["shift"].abs().groupby("study").max()
    return ranges / largest.reindex(ranges.index.get_level_values("study")).to_numpy(float)


def _largest_domain_effect(prompts: pd.DataFrame) -> float:
    samples = [group["delta_rel"].to_numpy() for _, group in groups(prompts, ["domain"])]
    return max((abs(cliffs_delta(a, b)) for a, b in combinations(samples, 2)), default=nan)


def _generation_cases(store: Store, series: list[HyperbolicitySeries]) -> dict[str, Any]:
    shifts = shifts_of(prompt_values(store, series), is_specialised)
    coder = shifts.query("specialisation == 'coder' and domain == 'HumanEval'")
    coder = coder.assign(lower=coder["n_lower"] / coder["n_first"])
    spans: Any = coder.query("distance == 'euclidean'").groupby(_PAIR)["lower"]
    generated = coder.query("distance != 'euclidean' and span == 'generated'")
    others: Any = generated.groupby(_PAIR)["shift"]
    return {
        "generation": spans.min().where(spans.size() == 3),
        "generation_distances": others.max().where(others.size() == 3),
    }
