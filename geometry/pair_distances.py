"""Distances between given pairs of points at every layer, and each layer's diameter."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .arguments import power_of_two_above
from .devices import Device, blocks

DISTANCES = ("euclidean", "cosine", "l2", "centred_l2")
_FLOAT64 = np.dtype(np.float64)
_FEW_POINTS = 35


@dataclass(frozen=True)
class PairDistances:
    table: Any
    """(rows, layers), in multiples of `unit`. With the layers last, one look-up serves all."""
    rows: Any
    """Each pair's row in the table."""
    diameter: Any
    unit: Any


def pair_distances(
    layers: np.ndarray,
    pairs: np.ndarray,
    distance: str,
    device: Device,
    transform: Callable[[Any], Any] | None = None,
) -> PairDistances:
    """Measure (layers, points, width), after `transform`, at `pairs` of (2, ...) point numbers."""
    xp, (depth, count, width) = device.xp, layers.shape
    unit: Any = 1.0
    if layers.dtype == np.float64:  # Only its squares can leave float64's range.
        unit = np.array([power_of_two_above(max(x.max(), -x.min())) for x in layers])
        layers = layers / unit[:, None, None]
    whole = count * count <= 4 * device.block_elements
    rows = (
        pairs[0] * count + pairs[1] if whole else np.arange(pairs[0].size).reshape(pairs[0].shape)
    )
    squares = device.empty((depth, count * count if whole else rows.size + 1), _FLOAT64)
    for span in blocks(depth, device.cache_elements // (count * width)):
        points = xp.asarray(device.put(layers[span]), dtype=xp.float64)
        points = _coordinates(transform(points) if transform else points, distance, xp)
        if whole:
            # Given the same array twice, NumPy calls a routine that is slow on few points.
            same = points + 0 if count < _FEW_POINTS else points
            xp.matmul(points, same.swapaxes(1, 2), out=squares[span].reshape(-1, count, count))
        else:
            _some_squares(points, pairs.reshape(2, -1), device, squares[span])
    table = device.empty(squares.shape[::-1], _FLOAT64)
    xp.multiply(squares.T, -2 if whole else 1, out=table)
    if whole:
        matrix, norms = table.reshape(count, count, depth), table[:: count + 1] / -2
        matrix += norms[:, None]
        matrix += norms
    xp.abs(table, out=table)
    # On the unit sphere, 1 - cos is half the squared distance.
    table = table / 2 if distance == "cosine" else xp.sqrt(table, out=table)
    unit = unit if distance == "euclidean" else 1.0
    return PairDistances(table, device.put(rows), column_maxima(table, xp), unit)


def column_maxima(table: Any, xp: Any) -> Any:
    """NumPy reduces a narrow table slowly, so most of it is first folded into a wide one."""
    folded = len(table) // 32 * 32
    if not folded:
        return xp.amax(table, 0)
    wide = xp.amax(table[:folded].reshape(-1, 32, table.shape[1]), 0)
    return xp.amax(xp.concatenate([wide, table[folded:]]), 0)


def _coordinates(points: Any, distance: str, xp: Any) -> Any:
    """Points whose Euclidean distances are the ones wanted, and whose products do not cancel."""
    if distance == "centred_l2":
        points = points - points.mean(1)[:, None]
    if distance != "euclidean":
        points /= xp.sqrt(xp.einsum("lpw,lpw->lp", points, points))[:, :, None]
    # From one of the points, none is further away than the diameter.
    points -= points[:, :1] + 0
    return points


def _some_squares(points: Any, pairs: np.ndarray, device: Device, out: Any) -> None:
    """For many points: the squared distances of `pairs` and then the largest, block by block."""
    xp, count = device.xp, points.shape[1]
    half_norms = xp.einsum("lpw,lpw->lp", points, points) / 2
    low, high = np.sort(pairs, axis=0)
    largest = []
    for span in blocks(count, 4 * device.block_elements // count):
        block = points[:, span] @ points[:, span.start :].swapaxes(1, 2)
        xp.subtract(half_norms[:, span, None], block, out=block)
        block += half_norms[:, None, span.start :]
        largest.append(xp.amax(block, (1, 2)))
        inside = np.flatnonzero((low >= span.start) & (low < span.stop))
        i, j = (device.put(ends[inside] - span.start) for ends in (low, high))
        out[:, device.put(inside)] = 2 * block[:, i, j]
    out[:, -1] = 2 * xp.amax(xp.stack(largest), 0)
