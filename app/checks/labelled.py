"""The regimes of a data set with natural, unequal counts."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...geometry.dimension import DEFAULT_SCALES
from ...geometry.ranges import CLEAR_PERCENT, Ranges, shared_scales
from ...geometry.regimes import regime_shares
from .wording import ALL_DISTINCT, MEANINGS, counted, ranges_text, shares_text


@dataclass(frozen=True, kw_only=True)
class CountsCheck:
    regime: str
    """That of every point at k, or `mixed`."""
    total: int
    words: int
    k: int
    m: int | None
    """None where the counts are unequal."""
    shares: dict[str, float]
    rho_min: float
    """The mean over points."""
    n_transition: float
    clear_k: Ranges
    scales: pd.DataFrame
    """`scale_table` at k and the default scales."""
    summary: str
    advice: list[str]


def check_counts(counts: np.ndarray, k: int) -> CountsCheck:
    """The regimes at the scale k of a data set whose words occur `counts` times."""
    counts = np.asarray(counts)
    total = int(counts.sum())
    if k >= total:
        raise ValueError(f"{total:,} labels give no point {k:,} neighbours: k must be below N.")
    found, clear_k = regime_shares(counts, k), shared_scales([counts])
    least, most = int(counts.min()), int(counts.max())
    spread = f"{least:,}" if least == most else f"{least:,} to {most:,}"
    advice = [
        f"At least {CLEAR_PERCENT}% of the points share a clear regime at {text}."
        if (text := ranges_text("k", clear_k))
        else f"No k puts {CLEAR_PERCENT}% of the points in one clear regime. "
        "Take a subsample with the same number of samples for each word."
    ]
    if most == 1:
        advice.append(ALL_DISTINCT)
    return CountsCheck(
        regime=found.name,
        total=total,
        words=len(counts),
        k=k,
        m=least if least == most else None,
        shares=found.shares,
        rho_min=found.rho_min,
        n_transition=total / k,
        clear_k=clear_k,
        scales=scale_table(counts, {k, *DEFAULT_SCALES}),
        summary=(
            f"{counted(total, 'sample')} of {counted(len(counts), 'word')}, {spread} a word. "
            f"At k = {k:,} the data set is {shares_text(found)}: {MEANINGS[found.name]}."
        ),
        advice=advice,
    )


def scale_table(counts: np.ndarray, scales: Iterable[int] = DEFAULT_SCALES) -> pd.DataFrame:
    """For each k below N: k, regime, the shares local, transition and global, and rho_min."""
    found = {k: regime_shares(counts, k) for k in sorted(scales) if k < counts.sum()}
    return pd.DataFrame(
        [{"k": k, "regime": at.name, **at.shares, "rho_min": at.rho_min} for k, at in found.items()]
    )
