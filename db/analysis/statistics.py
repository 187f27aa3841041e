"""Effect sizes, tests and intervals on arrays without missing values.

scipy.stats takes a second to import, so only the functions that need it do.
"""

from collections.abc import Callable, Sequence
from math import nan
from typing import Any

import numpy as np
lazy from scipy.stats import bootstrap, kruskal, wilcoxon

RESAMPLES = 1000


def cliffs_delta(first: np.ndarray, second: np.ndarray) -> float:
    """P(second > first) - P(second < first), over all pairs of one value from each."""
    ordered = np.sort(first)
    below = np.searchsorted(ordered, second, side="left")
    above = len(first) - np.searchsorted(ordered, second, side="right")
    return float((below - above).mean() / len(first))


def median_interval(values: np.ndarray) -> tuple[float, float]:
    """A seeded 95% percentile bootstrap interval for the median."""
    return _interval([np.sort(values)], np.median, paired=False)


def shift_interval(first: np.ndarray, second: np.ndarray, *, paired: bool) -> tuple[float, float]:
    """The same for median(second) - median(first). Paired values are resampled together."""
    order = np.lexsort((second, first)) if paired else None
    samples = [np.sort(values) if order is None else values[order] for values in (first, second)]

    def shift(first: np.ndarray, second: np.ndarray, axis: int) -> np.ndarray:
        return np.median(second, axis=axis) - np.median(first, axis=axis)

    return _interval(samples, shift, paired=paired)


def _interval(
    samples: list[np.ndarray], statistic: Callable[..., Any], *, paired: bool
) -> tuple[float, float]:
    if min(map(len, samples)) < 2:
        return nan, nan
    low, high = bootstrap(
        samples,
        statistic,
        n_resamples=RESAMPLES,
        batch=100,
        paired=paired,
        method="percentile",
        rng=np.random.default_rng(0),
    ).confidence_interval
    return float(low), float(high)


def signed_rank_test(first: np.ndarray, second: np.ndarray) -> tuple[float, float]:
    """The two-sided Wilcoxon test's statistic and p-value, or NaN where no pair differs."""
    if (first == second).all():
        return nan, nan
    result: Any = wilcoxon(second, first)
    return float(result.statistic), float(result.pvalue)


def rank_test(groups: Sequence[np.ndarray]) -> tuple[float, float]:
    """The Kruskal-Wallis H and p-value, or NaN with one group or where no value differs."""
    if len(groups) < 2 or np.ptp(np.concatenate(groups)) == 0:
        return nan, nan
    result = kruskal(*groups)
    return float(result.statistic), float(result.pvalue)
