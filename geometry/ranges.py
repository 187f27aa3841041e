"""The scales and vocabulary sizes that keep clear of the transition."""

import numpy as np

CLEAR_PERCENT = 95
"""With unequal counts, a regime holds when at least this share of the points is in it."""

Span = tuple[int, int]
"""The first and last of a run of whole numbers."""

Ranges = dict[str, Span | None]
"""Where `local` holds and where `global` does, or None for nowhere."""


def clear_scales(m: int, total: int) -> Ranges:
    """k < m is local and k > 2(m - 1) is global. No estimator takes k = 1."""
    return _scales(m, m, total)


def clear_vocabularies(total: int, k: int) -> Ranges:
    """The same two bounds solved for n, where m = floor(N / n)."""
    largest_global_m = (k + 1) // 2
    return {
        "local": _span(1, total // (k + 1)),
        "global": _span(total // (largest_global_m + 1) + 1, total),
    }


def shared_scales(groups: list[np.ndarray]) -> Ranges:
    """The k at which CLEAR_PERCENT of the points of every group of word counts share a regime."""
    rising = [np.sort(counts) for counts in groups]
    return _scales(
        min(_count_reaching_clear_share(counts[::-1]) for counts in rising),
        max(_count_reaching_clear_share(counts) for counts in rising),
        min(int(counts.sum()) for counts in rising),
    )


def regime_at(ranges: Ranges, k: int) -> str | None:
    return next((name for name, span in ranges.items() if span and span[0] <= k <= span[1]), None)


def _count_reaching_clear_share(counts: np.ndarray) -> int:
    reached = counts.cumsum(dtype=np.int64)
    return int(counts[np.searchsorted(100 * reached, CLEAR_PERCENT * reached[-1])])


def _scales(least_m: int, greatest_m: int, total: int) -> Ranges:
    return {"local": _span(2, least_m - 1), "global": _span(max(2, 2 * greatest_m - 1), total - 1)}


def _span(first: int, last: int) -> Span | None:
    return (first, last) if first <= last else None
