"""The same-word fraction: how far a point's nearest neighbours share its word."""

from math import nan
from typing import Any

import numpy as np
lazy import pandas as pd

from .arguments import as_points, magnitude, whole_number
from .devices import Cpu, blocks, choose_device
from .duplicates import distinct
from .neighbours import nearest_neighbours


def same_word_fraction(
    X: Any, labels: Any, k: int | None = None, *, device: str | None = None
) -> float:
    """The mean share of a point's k nearest neighbours that have its label.

    By default k is m - 1, where m counts the points with that label. A word that occurs once
    is then left out, and the result is NaN if every word does. Duplicates count separately.
    """
    chosen = choose_device(device)
    points = as_points(X)
    magnitude(points)
    words = word_numbers(labels, len(points))
    if k is not None and whole_number("k", k, least=1) >= len(points):
        raise ValueError(f"k = {k} needs more than {k} points, and X has {len(points)}.")
    scales = np.bincount(words)[words] - 1 if k is None else np.full(len(points), k)
    unique = distinct(points)
    depth = same_word_depth(words, scales, len(unique.points))
    indices = None
    if depth:
        indices = nearest_neighbours(unique.points, depth, indices=True, device=chosen).indices
    return same_word_share(words, scales, unique.owner, indices)


def word_numbers(labels: Any, n_points: int) -> np.ndarray:
    """One label for each point, as numbers from 0."""
    values = np.asarray(labels.tolist() if hasattr(labels, "tolist") else labels, dtype=object)
    if values.shape != (n_points,):
        raise ValueError(
            f"X has {n_points:,} points, so labels must have the shape ({n_points},), "
            f"not {values.shape}."
        )
    words, _ = pd.factorize(values)
    if words.min() < 0:
        raise ValueError(f"The label of point {int(words.argmin())} is missing (None or NaN).")
    return words


def same_word_depth(words: np.ndarray, scales: np.ndarray, n_distinct: int) -> int:
    """How many distinct neighbours `same_word_share` needs. With one word it needs none."""
    return min(int(scales.max()), n_distinct - 1) if words.any() else 0


def same_word_share(
    words: np.ndarray, scales: np.ndarray, owner: np.ndarray, indices: np.ndarray | None
) -> float:
    """The same-word fraction at each point's own scale, from the distinct points' neighbours.

    Where only some copies of a duplicate fit into a neighbourhood, each counts in proportion,
    so the order of the points does not matter.
    """
    counted = np.flatnonzero(scales)
    if not len(counted) or not words.any():
        return 1.0 if len(counted) else nan
    copies = np.bincount(owner)
    places = np.arange(len(copies))[:, None]
    if indices is not None:
        places = np.hstack([places, indices[:, : scales.max()]])
    n_words = int(words.max()) + 1
    pairs, pair_counts = np.unique(owner * n_words + words, return_counts=True)
    word_at = np.empty(len(copies), words.dtype)
    word_at[owner] = words
    mixed = np.bincount(pairs // n_words) > 1
    shares = np.empty(len(counted))

    def measure(span: slice) -> None:
        rows = counted[span]
        near, word, scale = places[owner[rows]], words[rows, None], scales[rows, None]
        size = copies[near]
        same = size * (word_at[near] == word)
        at = np.nonzero(mixed[near])
        sought = near[at] * n_words + word[at[0], 0]
        hit = np.minimum(np.searchsorted(pairs, sought), len(pairs) - 1)
        same[at] = pair_counts[hit] * (pairs[hit] == sought)
        # The first place is the point's own, and it is not its own neighbour.
        size[:, 0] -= 1
        same[:, 0] -= 1
        taken = np.clip(scale - (size.cumsum(axis=1) - size), 0, size)
        shares[span] = (taken * same / np.maximum(size, 1)).sum(axis=1) / scale[:, 0]

    Cpu().each(measure, blocks(len(counted), Cpu.block_elements // 8 // places.shape[1]))
    return float(shares.mean())
