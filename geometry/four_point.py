"""Gromov's four-point hyperbolicity, for one cloud of points or for every layer at once.

For four points, sort the sums d(a,b) + d(c,d), d(a,c) + d(b,d) and d(a,d) + d(b,c) as
s1 <= s2 <= s3. A tree has s3 = s2.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from math import comb, sqrt
from typing import Any

import numpy as np

from .arguments import as_points, magnitude, power_of_two_above, whole_number
from .devices import Device, blocks, choose_device
from .null import null_points

DISTANCES = ("euclidean", "cosine", "l2", "centred_l2")
TOO_FEW_POINTS = "fewer than four points"
MAX_QUADRUPLES = 5_000_000
DELTA_REL_CEILING = 1 - 1 / sqrt(2)
"""The largest delta_rel of points in Euclidean space, which a square reaches."""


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
        gaps, diameter = _largest_gaps(layers, draws, distance, chosen)
        if not np.isfinite(diameter).all():
            magnitude(points)
        delta = gaps[0]
        if controls:
            lower_gap = gaps[1]
            null = null_points(layers, seed)
            (null_delta,), null_diameter = _largest_gaps(null, draws[:1], distance, chosen)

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
    layers: np.ndarray, draws: list[np.ndarray], distance: str, device: Device
) -> tuple[np.ndarray, np.ndarray]:
    """Each layer's diameter, its largest (s3 - s2) / 2 in the first draw, and (s2 - s1) / 2 in
    the second, if there is one."""
    xp, (_, count, width) = device.xp, layers.shape
    drawn = np.hstack(draws)
    # Positions in the flattened distance matrix: ab, ac, ad, then cd, bd, bc.
    pairs = drawn[[0, 0, 0, 2, 1, 1]] * count + drawn[[1, 2, 3, 3, 3, 2]]
    pairs, first = device.put(pairs), draws[0].shape[1]
    gaps, diameters = np.empty((len(draws), len(layers))), np.empty(len(layers))

    def measure(span: slice) -> None:
        with np.errstate(invalid="ignore", divide="ignore"):
            points, unit = _coordinates(layers[span], distance, device)
            lengths, diameter = _pair_distances(points, pairs, distance, device)
            x, y, z = lengths[:3] + lengths[3:]
        low, high = xp.minimum(x, y), xp.maximum(x, y)
        s2 = xp.maximum(low, xp.minimum(high, z))
        gaps[0, span] = device.get(xp.amax((xp.maximum(high, z) - s2)[:first], 0)) * unit / 2
        if len(draws) > 1:
            gaps[1, span] = device.get(xp.amax((s2 - xp.minimum(low, z))[first:], 0)) * unit / 2
        diameters[span] = device.get(diameter) * unit

    size = max(count * max(count, width), 6 * drawn.shape[1])
    device.each(measure, blocks(len(layers), device.block_elements // size))
    return gaps, diameters


def _coordinates(layers: np.ndarray, distance: str, device: Device) -> tuple[Any, Any]:
    """float64 points whose Gram matrix neither cancels nor overflows, and their unit."""
    xp, unit = device.xp, 1.0
    if layers.dtype == np.float64:
        unit = np.array([power_of_two_above(np.abs(layer).max()) for layer in layers])
        layers = layers / unit[:, None, None]
    points = xp.asarray(device.put(layers), dtype=xp.float64)
    if distance != "euclidean":
        if distance == "centred_l2":
            points = points - points.mean(1)[:, None]
        points, unit = points / xp.sqrt((points * points).sum(2))[:, :, None], 1.0
    # From one of the points, none is further away than the diameter.
    points -= points[:, :1] + 0
    return points, unit


def _pair_distances(points: Any, pairs: Any, distance: str, device: Device) -> tuple[Any, Any]:
    """The distances of `pairs`, with the layers last, and each layer's largest distance."""
    xp, (depth, count, _) = device.xp, points.shape
    norms = xp.einsum("lpw,lpw->pl", points, points)
    lengths = device.empty((*pairs.shape, depth), np.dtype(np.float64))
    largest = []
    spans = blocks(count, 4 * device.block_elements // (count * depth))
    for rows in spans:
        gram = points[:, rows] @ points.swapaxes(1, 2)
        squares = device.empty((rows.stop - rows.start, count, depth), np.dtype(np.float64))
        xp.multiply(xp.moveaxis(gram, 0, 2), -2, out=squares)
        squares += norms[rows, None]
        squares += norms
        matrix = xp.abs(squares, out=squares).reshape(-1, depth)
        # On the unit sphere, 1 - cos is half the squared distance.
        matrix = matrix / 2 if distance == "cosine" else xp.sqrt(matrix, out=matrix)
        largest.append(xp.amax(matrix, 0))
        if len(spans) == 1:
            return matrix[pairs], largest[0]
        inside = (pairs >= rows.start * count) & (pairs < rows.stop * count)
        lengths[inside] = matrix[pairs[inside] - rows.start * count]
    return lengths, xp.amax(xp.stack(largest), 0)
