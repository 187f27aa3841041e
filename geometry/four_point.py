"""Gromov's four-point hyperbolicity, for one cloud of points or for every layer at once.

For four points, sort the sums d(a,b) + d(c,d), d(a,c) + d(b,d) and d(a,d) + d(b,c) as
s1 <= s2 <= s3. A tree has s3 = s2.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import combinations
from math import comb, sqrt
from typing import Any

import numpy as np

from .arguments import as_points, magnitude, whole_number
from .devices import Cpu, Device, blocks, choose_device
from .null import null_model
from .pair_distances import DISTANCES, column_maxima, pair_distances
from .screening import Screen

TOO_FEW_POINTS = "fewer than four points"
MAX_QUADRUPLES = 5_000_000
DELTA_REL_CEILING = 1 - 1 / sqrt(2)
"""The largest delta_rel of points in Euclidean space, which a square reaches."""
# The two ends of ab, ac and ad, then of cd, bd and bc.
_PAIRS = np.array([[0, 0, 0, 2, 1, 1], [1, 2, 3, 3, 3, 2]])
_WORTH_THREADS = 15_000_000
# For fewer points, the screen costs more than float32 saves.
_LEAST_SCREENED = 64


@dataclass(frozen=True)
class Hyperbolicity:
    """Numbers for one cloud, or arrays with a number for each layer. Missing values are NaN."""

    delta: Any
    """The largest (s3 - s2) / 2 among the quadruples."""
    diameter: Any
    delta_rel: Any
    """delta / diameter."""
    note: Any
    """Why delta_rel is missing, or None."""
    lower_gap: Any = None
    """With controls: the largest (s2 - s1) / 2 over the diameter, drawing with replacement."""
    null_delta_rel: Any = None
    """With controls: delta_rel of a random cloud with the same mean and covariance."""


def hyperbolicity(
    X: Any,
    quadruples: int = 2000,
    seed: int = 0,
    *,
    distance: str = "euclidean",
    controls: bool = False,
    device: str | None = None,
) -> Hyperbolicity:
    """The hyperbolicity of X, an array or tensor of (points, width) or (layers, points, width).

    Every layer is measured on the same random quadruples of distinct points, or on all of them
    where there are no more than `quadruples`. `controls` adds lower_gap and null_delta_rel.
    """
    quadruples = whole_number("quadruples", quadruples, least=1)
    seed = whole_number("seed", seed, least=0)
    if quadruples > MAX_QUADRUPLES:
        raise ValueError(f"quadruples is {quadruples:,} and the limit is {MAX_QUADRUPLES:,}.")
    if distance not in DISTANCES:
        raise ValueError(f"Unknown distance {distance!r}. Choose from {', '.join(DISTANCES)}.")
    chosen = choose_device(device)
    points = as_points(X, stack=True)
    layers = points.reshape(-1, *points.shape[-2:])
    count = layers.shape[1]

    delta, diameter, lower_gap, null_delta, null_diameter = np.full((5, len(layers)), np.nan)
    if count < 4:
        magnitude(points)
    else:
        draws = [_distinct_quadruples(count, quadruples, seed)]
        if controls:
            draws.append(np.random.default_rng([seed, 1]).integers(count, size=(4, quadruples)))
        *gaps, diameter = _largest_gaps(layers, draws, distance, chosen)
        if not np.isfinite(diameter).all():
            magnitude(points)
        delta = gaps[0]
        if controls:
            lower_gap = gaps[1]
            null = null_model(count, layers.shape[2], seed, chosen)
            null_delta, null_diameter = _largest_gaps(layers, draws[:1], distance, chosen, null)

    note = np.full(len(layers), None)
    note[diameter == 0] = "all points coincide"
    note[np.isnan(diameter)] = (
        "a point of length zero has no direction" if count >= 4 else TOO_FEW_POINTS
    )
    with np.errstate(invalid="ignore"):
        fields = [delta, diameter, delta / diameter, note]
        if controls:
            null_delta_rel = np.where(diameter > 0, null_delta / null_diameter, np.nan)
            fields += [lower_gap / diameter, null_delta_rel]
    return Hyperbolicity(*(field if points.ndim == 3 else field.item() for field in fields))


def missing(layers: int, note: str) -> Hyperbolicity:
    """The result, with controls, of layers that cannot be measured."""
    nothing = np.full(layers, np.nan)
    return Hyperbolicity(nothing, nothing, nothing, np.full(layers, note, object), nothing, nothing)


def _distinct_quadruples(count: int, quadruples: int, seed: int) -> np.ndarray:
    """(4, quadruples) of point numbers, with no point twice in a column."""
    if comb(count, 4) <= quadruples:
        return _all_quadruples(count)
    # Each point is drawn among the places left, then moved past the points drawn before it.
    rng = np.random.default_rng(seed)
    a, b, c, d = (rng.integers(count - i, size=quadruples) for i in range(4))
    d += d >= c
    c, d = c + (c >= b), d + (d >= b)
    return np.stack([a, b + (b >= a), c + (c >= a), d + (d >= a)])


@lru_cache(maxsize=16)
def _all_quadruples(count: int) -> np.ndarray:
    return np.array(list(combinations(range(count), 4))).T


def _largest_gaps(
    layers: np.ndarray,
    draws: list[np.ndarray],
    distance: str,
    device: Device,
    transform: Callable[[Any], Any] | None = None,
) -> np.ndarray:
    """A row of each layer's largest (s3 - s2) / 2 in the first draw, one of its largest
    (s2 - s1) / 2 in the second if there is one, and a row of diameters."""
    depth, count, width = layers.shape
    found = np.full((len(draws) + 1, depth), np.nan)
    screen = (
        (distance, transform, layers.dtype, type(device)) == ("euclidean", None, np.float32, Cpu)
        and _LEAST_SCREENED <= count <= sqrt(4 * device.block_elements)
        and draws[0].shape[1] * depth <= device.block_elements
    )

    def measure(span: slice) -> None:
        with np.errstate(all="ignore"):
            if not screen:
                found[:, span] = _in_float64(layers[span], draws, distance, device, transform)
                return
            found[:, span] = _screened(layers[span], draws)
            if len(left := span.start + np.flatnonzero(np.isnan(found[:, span]).any(axis=0))):
                found[:, left] = _in_float64(layers[left], draws, distance, device, None)

    shared = -(-depth // device.lanes) if layers.size * count > _WORTH_THREADS else depth
    fitting = 4 * device.block_elements // (count * max(count, width // 8))
    device.each(measure, blocks(depth, min(shared, fitting)))
    return found


def _in_float64(
    layers: np.ndarray,
    draws: list[np.ndarray],
    distance: str,
    device: Device,
    transform: Callable[[Any], Any] | None,
) -> np.ndarray:
    xp, found, start = device.xp, [], 0
    pairs = pair_distances(layers, np.hstack(draws)[_PAIRS], distance, device, transform)
    for lower, draw in enumerate(draws):
        rows, start = pairs.rows[:, start : start + draw.shape[1]], start + draw.shape[1]
        largest = [
            column_maxima(_gap(device.take(pairs.table, rows[:, some]), lower, xp), xp)
            for some in blocks(draw.shape[1], device.cache_elements // (4 * len(layers)))
        ]
        found.append(xp.amax(xp.stack(largest), 0) / 2)
    return device.get(xp.stack([*found, pairs.diameter])) * pairs.unit


def _screened(layers: np.ndarray, draws: list[np.ndarray]) -> list[np.ndarray]:
    """The same as in float64, but NaN at the layers where float32 leaves it open."""
    screen = Screen(layers)
    gaps = [
        screen.largest(draw[_PAIRS], partial(_gap, lower=lower, xp=np)) / 2
        for lower, draw in enumerate(draws)
    ]
    return [*gaps, screen.diameters()]


def _gap(six: Any, lower: int, xp: Any) -> Any:
    """s3 - s2, or if `lower`, s2 - s1, from the distances in the order of _PAIRS."""
    x, y, z = six[:3] + six[3:]
    low, high = xp.minimum(x, y), xp.maximum(x, y)
    s2 = xp.maximum(low, xp.minimum(high, z))
    return s2 - xp.minimum(low, z) if lower else xp.maximum(high, z) - s2
