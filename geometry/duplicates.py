"""Exact duplicates among points."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Distinct:
    points: np.ndarray
    """Each distinct point once, in order of first appearance."""
    owner: np.ndarray
    """For each original point, its row in `points`."""


def distinct(points: np.ndarray) -> Distinct:
    # Equal rows have equal sums of their bits, so only rows that share a sum are compared in
    # full. The sum is doubled to drop the sign bits: -0.0 equals 0.0.
    bits = points.view(f"u{points.itemsize}")
    sums = bits.sum(axis=1, dtype=bits.dtype) << 1
    _, group, sizes = np.unique(sums, return_inverse=True, return_counts=True)
    first = np.arange(len(points))
    seen: dict[bytes, int] = {}
    for row in np.flatnonzero(sizes[group] > 1).tolist():
        first[row] = seen.setdefault((points[row] + 0).tobytes(), row)
    kept, owner = np.unique(first, return_inverse=True)
    return Distinct(points if len(kept) == len(points) else points[kept], owner)
