"""Whether the IDs of several groups can be compared."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...geometry.ranges import CLEAR_PERCENT, Ranges, regime_at, shared_scales
from ...geometry.regimes import regime_shares
from .wording import ranges_text, shares_text

_GROUPS_NAMED = 6


@dataclass(frozen=True, kw_only=True)
class Comparison:
    comparable: bool
    """Whether CLEAR_PERCENT of the points of every group are in the same clear regime at k."""
    k: int
    matched: bool
    """Whether the groups have the same word counts."""
    comparable_k: Ranges
    groups: pd.DataFrame
    """For each group: group, total, words, regime, the three shares and rho_min."""
    summary: str
    advice: list[str]


def compare_groups(groups: Mapping[str, np.ndarray], k: int) -> Comparison:
    """Compare groups, given the word counts of each, at the scale k."""
    if len(groups) < 2:
        raise ValueError("A comparison needs two groups or more: a group column, or several files.")
    counts = [np.asarray(each) for each in groups.values()]
    rows, states = [], []
    for name, each in zip(groups, counts, strict=True):
        row, found = (
            {"group": name, "total": int(each.sum()), "words": len(each)},
            regime_shares(each, k),
        )
        if k < each.sum():
            rows.append({**row, "regime": found.name, **found.shares, "rho_min": found.rho_min})
            states.append(f"{name!r} is {shares_text(found)}")
        else:
            rows.append({**row, "regime": "too few samples"})
            states.insert(0, f"{name!r} has too few samples ({each.sum():,})")
    ranges = shared_scales(counts)
    shared = regime_at(ranges, k)
    matched = all(np.array_equal(np.sort(counts[0]), np.sort(each)) for each in counts[1:])
    if shared:
        summary = (
            f"The groups' IDs can be compared at k = {k:,}: "
            f"in each, at least {CLEAR_PERCENT}% of the points are in the {shared} regime."
        )
    else:
        reasons = "; ".join(states[:_GROUPS_NAMED]) + "; ..." * (len(states) > _GROUPS_NAMED)
        summary = f"The groups' IDs cannot be compared at k = {k:,}: {reasons}."
    text = ranges_text("k", ranges)
    advice = [
        f"They share a clear regime at {text}." if text else "They share no clear regime at any k."
    ]
    if not matched:
        advice.append(
            "They differ in their numbers of words or of samples a word, which moves ID even "
            "within a regime. `layeratlas match` removes that difference."
        )
    return Comparison(
        comparable=shared is not None,
        k=k,
        matched=matched,
        comparable_k=ranges,
        groups=pd.DataFrame(rows),
        summary=summary,
        advice=advice,
    )
