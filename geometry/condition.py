"""Everything measured on one labelled cloud of points, from a single neighbour search."""

from dataclasses import dataclass

import numpy as np

from .arguments import magnitude
from .devices import Device
from .dimension import Request, estimate, neighbours_needed
from .duplicates import distinct
from .estimators import Estimate
from .neighbours import nearest_neighbours
from .same_word import same_word_depth, same_word_share


@dataclass(frozen=True)
class Measurement:
    estimates: dict[Request, Estimate]
    n_points: int
    """Distinct points."""
    fraction: float
    """The same-word fraction at k = m - 1. NaN without words, or where every m is 1."""


def measure_condition(
    points: np.ndarray, words: np.ndarray | None, wanted: list[Request], device: Device
) -> Measurement:
    """Measure (points, width) as `as_points` gives them, with words as `word_numbers` does."""
    magnitude(points)
    unique = distinct(points)
    count = len(unique.points)
    words = np.arange(len(points)) if words is None else words
    scales = np.bincount(words)[words] - 1
    word_depth = same_word_depth(words, scales, count)
    depth = max(neighbours_needed(wanted, count), word_depth)
    distances = indices = None
    if depth:
        found = nearest_neighbours(unique.points, depth, indices=word_depth > 0, device=device)
        distances, indices = found.distances, found.indices
    return Measurement(
        dict(zip(wanted, estimate(wanted, unique.points, distances), strict=True)),
        count,
        same_word_share(words, scales, unique.owner, indices),
    )
