"""Comparisons of delta_rel between models, by scale, family and specialisation.

Models are compared only within one study, design, span, token set, distance and dtype. Passing
the series of a generation study compares its spans and distances, a row each.
"""

from collections.abc import Callable
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd

from ..store import Store
from .comparisons import (
    MATCHED_SCALE,
    PROTOCOL,
    SHIFT_COLUMNS,
    groups,
    in_shared_domains,
    shift_between,
    with_scales,
)
from .profiles import Layer, prompt_values
from .series import HyperbolicitySlice

POOLED = "all domains"
"""The domain of a row that pools the prompts of the domains that its models share."""

_LABELS = ["model", "family", "specialisation", "parameters"]


def model_medians(store: Store, series: HyperbolicitySlice, layer: Layer = "final") -> pd.DataFrame:
    """For each model, in each domain and POOLED: family, specialisation, parameters, scale (the
    parameters of the smallest model of its scale), n_prompts, q1, median and q3."""
    return medians_of(prompt_values(store, series, layer))


def scale_shifts(store: Store, series: HyperbolicitySlice, layer: Layer = "final") -> pd.DataFrame:
    """Each model (second) against each smaller one (first) of its family and specialisation.

    A row for each domain and POOLED, on the prompts valid in both: family, specialisation, the two
    medians, shift (second minus first), cliffs_delta and n_lower (prompts lower in the second).
    """
    return shifts_of(prompt_values(store, series, layer), is_scaled_up)


def specialisation_shifts(
    store: Store, series: HyperbolicitySlice, layer: Layer = "final"
) -> pd.DataFrame:
    """As `scale_shifts`, for each specialised model against the base of its family and scale."""
    return shifts_of(prompt_values(store, series, layer), is_specialised)


def is_scaled_up(first: Any, second: Any) -> bool:
    same_track = first.specialisation == second.specialisation
    return same_track and second.parameters > MATCHED_SCALE * first.parameters


def is_specialised(first: Any, second: Any) -> bool:
    same_scale = 1 / MATCHED_SCALE <= second.parameters / first.parameters <= MATCHED_SCALE
    return same_scale and first.specialisation == "base" and second.specialisation != "base"


def medians_of(values: pd.DataFrame) -> pd.DataFrame:
    """`model_medians` from a table of `prompt_values`."""
    rows = []
    for protocol, prompts in groups(with_scales(values), PROTOCOL):
        both = pd.concat([prompts, in_shared_domains(prompts).assign(domain=POOLED)])
        for labels, group in groups(both, [*_LABELS, "scale", "domain"]):
            quartiles = group["delta_rel"].quantile([0.25, 0.5, 0.75])
            rows.append((*protocol, *labels, len(group), *quartiles))
    columns = [*PROTOCOL, *_LABELS, "scale", "domain", "n_prompts", "q1", "median", "q3"]
    return pd.DataFrame(rows, columns=columns)


def shifts_of(values: pd.DataFrame, related: Callable[[Any, Any], bool]) -> pd.DataFrame:
    """The shifts between `related` models of a family, from a table of `prompt_values`."""
    rows = []
    for key, family in groups(values.dropna(subset=_LABELS), [*PROTOCOL, "family"]):
        wide = family.pivot(index=["domain", "example"], columns="model", values="delta_rel")
        domains = wide.index.get_level_values("domain")
        subsets = {**{domain: domains == domain for domain in domains.unique()}, POOLED: True}
        models: Any = family.drop_duplicates("model").itertuples()
        for first, second in (pair for pair in permutations(models, 2) if related(*pair)):
            both = wide[[first.model, second.model]].to_numpy()
            valid = ~np.isnan(both).any(axis=1)
            for domain, subset in subsets.items():
                before, after = both[valid & subset].T
                if len(before):
                    pair = (second.specialisation, first.model, second.model, domain)
                    shift = shift_between(before, after).values()
                    rows.append((*key, *pair, *shift, int((after < before).sum())))
    columns = ["family", "specialisation", "first", "second", "domain", *SHIFT_COLUMNS, "n_lower"]
    return pd.DataFrame(rows, columns=[*PROTOCOL, *columns])
