"""The largest subsample in which groups agree in their number of words and samples per word."""

import numpy as np

from .arguments import whole_number


def matched_counts(
    groups: list[np.ndarray], *, m: int | None = None, uneven: bool = False
) -> np.ndarray:
    """The word counts, largest first, that every group can supply with the most samples.

    The i-th most frequent word of every group has at least c_i samples, the least of their
    counts. `uneven` returns c itself. Otherwise n words can have m = c_n samples each, and n
    maximises n c_n, the larger n winning a tie, unless m is given.
    """
    size = min(map(len, groups))
    shared = np.min([np.sort(counts)[::-1][:size] for counts in groups], axis=0)
    if uneven:
        if m is not None:
            raise ValueError("Uneven counts have no single m. Ask for one or the other.")
        return shared
    if m is None:
        totals = shared * np.arange(1, size + 1)
        m = int(shared[totals == totals.max()][-1])
    elif whole_number("m", m, least=1) > shared[0]:
        raise ValueError(f"A group has no word with {m:,} samples. m can be {shared[0]:,} at most.")
    return np.full(np.count_nonzero(shared >= m), m)


def draw_counts(words: np.ndarray, wanted: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The positions, in order, of a random subsample of `words` that has the `wanted` counts."""
    # Counts past the largest wanted one tie, so that frequent words have no advantage.
    supply = np.minimum(np.bincount(words), wanted[0])
    chosen = np.lexsort((rng.random(len(supply)), -supply))[: len(wanted)]
    quota = np.zeros(len(supply), np.int64)
    quota[chosen] = wanted
    shuffled = rng.permutation(len(words))
    order = shuffled[np.argsort(words[shuffled], kind="stable")]
    ranks = np.arange(len(words)) - np.searchsorted(words[order], words[order])
    return np.sort(order[ranks < quota[words[order]]])
