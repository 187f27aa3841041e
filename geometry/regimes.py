"""Which regime an estimate at scale k is in, from the number of samples m of each word."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .arguments import whole_number

REGIMES = ("local", "transition", "global")


@dataclass(frozen=True)
class Regime:
    name: str
    """`local` if k < m, `transition` if m <= k <= 2(m - 1), otherwise `global`."""
    m: int
    """Samples of each word: floor(N / n)."""
    rho_min: float
    """The least share of the k neighbours that have another word: max(0, 1 - (m - 1) / k)."""
    n_transition: float
    """The number of words at which m = k: N / k."""


@dataclass(frozen=True)
class RegimeShares:
    """The regimes of points whose words have unequal counts, so that each has its own m."""

    shares: dict[str, float]
    """The share of points in each regime."""
    rho_min: float
    """The mean over points."""

    @property
    def name(self) -> str:
        """The regime of every point, or `mixed`."""
        present = [name for name, share in self.shares.items() if share]
        return present[0] if len(present) == 1 else "mixed"


def regime(total: int, words: int, k: int) -> Regime:
    """The regime of `total` samples, shared evenly among `words` words, at the scale k."""
    total = whole_number("total (N)", total, least=2)
    words = whole_number("words (n)", words, least=1)
    k = whole_number("k", k, least=1)
    if words > total:
        raise ValueError(f"{total:,} samples cannot hold {words:,} words: n must be at most N.")
    if k >= total:
        raise ValueError(f"{total:,} samples give no point {k:,} neighbours: k must be below N.")
    m = total // words
    return Regime(REGIMES[_regime_number(m, k)], m, float(_rho_min(m, k)), total / k)


def regime_shares(counts: Any, k: int) -> RegimeShares:
    """The regimes at the scale k of a data set whose words occur `counts` times."""
    k = whole_number("k", k, least=1)
    m = np.asarray(counts)
    if m.ndim != 1 or not m.size or m.dtype.kind not in "iu" or m.min() < 1:
        raise ValueError("counts must list a positive whole number for each word.")
    m = m.astype(np.int64)
    shares = np.bincount(_regime_number(m, k), weights=m, minlength=len(REGIMES)) / m.sum()
    rho_min = float(np.average(_rho_min(m, k), weights=m))
    return RegimeShares(dict(zip(REGIMES, shares.tolist(), strict=True)), rho_min)


def _regime_number(m: Any, k: int) -> Any:
    return (k >= m) * (1 + (k > 2 * (m - 1)))


def _rho_min(m: Any, k: int) -> Any:
    return np.maximum(0, 1 - (m - 1) / k)
