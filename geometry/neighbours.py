"""Exact nearest neighbours: a float32 pass over half the Gram matrix, then float64 where needed.

Squared distances come from |x|² + |y|² - 2 x·y on centred points. That cancels when neighbours
are close compared with their distance from the centre, so each point's result is held against
a bound on its rounding error. Pairs that fail it are measured by their differences, or their
points are searched again.
"""

from dataclasses import dataclass
from itertools import combinations_with_replacement, product
from math import ceil, sqrt
from typing import Any

import numpy as np

from .arguments import MAX_POINTS, magnitude, power_of_two_above
from .cloud import Cloud
from .devices import Cpu, Device, blocks

MAX_NEIGHBOUR_PAIRS = 250_000_000

# A neighbour's index rides in the lowest bits of its float64 distance, so that sorting the
# distances sorts the indices. That moves a distance by less than 1e-10 of itself.
_INDEX_MASK = (1 << MAX_POINTS.bit_length()) - 1
# Puts a point last among its own neighbours. With an index inside it, infinity would be NaN.
_SELF = 1e38
_PILOT_POINTS = 32
# One pair's difference costs about as much as this many pairs in a matrix product.
_COST_OF_MENDING = 100


@dataclass(frozen=True)
class Neighbours:
    distances: np.ndarray
    """(points, k): Euclidean distances in ascending order, self excluded."""
    indices: np.ndarray | None
    """(points, k): whose distances those are, if asked for."""


def nearest_neighbours(
    points: np.ndarray, k: int, *, indices: bool = False, device: Device
) -> Neighbours:
    """The k nearest neighbours of each of more than k distinct points."""
    if len(points) * k > MAX_NEIGHBOUR_PAIRS:
        raise ValueError(
            f"{len(points):,} points with {k:,} neighbours each is past the limit of "
            f"{MAX_NEIGHBOUR_PAIRS:,} pairs. Lower k or take a sample."
        )
    return _Search(points, k, indices, device).run()


def _within(inner: slice, outer: slice) -> slice:
    return slice(inner.start - outer.start, inner.stop - outer.start)


class _Search:
    """The arrays of one search. Rows are numbered in shuffled order until they are stored."""

    def __init__(self, points: np.ndarray, k: int, indices: bool, device: Device) -> None:
        self.points, self.k, self.device = points, k, device
        self.unit = power_of_two_above(magnitude(points))
        self.order = np.random.default_rng(0).permutation(len(points))
        # Any centre is correct. The median keeps most points near it when a few are far out.
        self.centre = np.median(points[self.order[:63]] / np.float64(self.unit), axis=0)
        self.positions = device.put(np.arange(len(points)))
        self.found = Neighbours(
            np.empty((len(points), k)), np.empty((len(points), k), np.int32) if indices else None
        )

    def run(self) -> Neighbours:
        cloud = self.cloud(np.dtype(np.float32))
        close, lost = self.pilot(cloud)
        if lost > 0.25 or close > max(len(self.points) / _COST_OF_MENDING, 1):
            cloud, close = self.cloud(np.dtype(np.float64)), 0
        unsure = self.search_tiles(cloud, mend=close > 0)
        if len(unsure):
            exact = cloud if cloud.dtype == np.float64 else self.cloud(np.dtype(np.float64))
            self.search_rows(exact, unsure)
        return self.found

    def cloud(self, dtype: np.dtype) -> Cloud:
        points = np.empty(self.points.shape, dtype)
        half_norms = np.empty(len(points), dtype)
        # Subtracting before rounding to `dtype` keeps the detail of data far from the origin.
        extreme = not 1e-30 < self.unit < 1e30
        wide = np.dtype(np.float64) if extreme else np.promote_types(self.points.dtype, dtype)
        centre = self.centre.astype(wide)

        def fill(rows: slice) -> None:
            block = self.points[self.order[rows]].astype(wide, copy=False)
            block *= 1 / self.unit
            np.subtract(block, centre, out=points[rows], casting="same_kind")
            half_norms[rows] = np.einsum("ij,ij->i", points[rows], points[rows]) / 2

        Cpu().each(fill, blocks(len(points), Cpu.block_elements // self.points.shape[1]))
        return Cloud(self.device.put(points), self.device.put(half_norms), dtype, self.device)

    def pilot(self, cloud: Cloud) -> tuple[float, float]:
        """From a few points: how many of a point's distances are not trusted, and the share of
        points for which mending those is not enough."""
        close, lost = [], []

        def test(rows: slice) -> None:
            tile = cloud.half_squares(rows, slice(None))
            tile[self.positions[: len(tile)], self.positions[rows]] = _SELF
            count = self.device.get((tile < cloud.least_trusted(rows)[:, None]).sum(1))
            close.extend(count)
            if count.sum() <= len(count) * max(len(self.points) / _COST_OF_MENDING, 1):
                cloud.mend(tile, rows, slice(None))
            lost.extend(self.device.get(self.device.xp.amin(tile, 1) < cloud.least_mended(rows)))

        self.device.each(test, blocks(min(_PILOT_POINTS, len(self.points)), _PILOT_POINTS // 2))
        return float(np.mean(close)), float(np.mean(lost))

    def search_tiles(self, cloud: Cloud, *, mend: bool) -> np.ndarray:
        """Search every point, computing each pair once. Returns the rows that need more care.

        Shuffled, a point's neighbours spread evenly over the tiles of its row, so each tile
        keeps only its likely share of them. A row where a tile may have held more is unsure.
        """
        device, xp, count = self.device, self.device.xp, len(self.points)
        key_type = cloud.dtype if self.found.indices is None else np.dtype(np.float64)
        spans = blocks(count, device.tile_bytes // key_type.itemsize)
        share = self.k / len(spans)
        keep = min(self.k + 1, ceil(share + 5 * sqrt(share) + 4), -(-count // len(spans)))
        kept = device.empty((count, len(spans), keep), key_type)

        def select(tile: Any, row_span: int, column_span: int) -> None:
            keys = device.smallest(self.keys(tile, spans[column_span]), keep)
            kept[spans[row_span], column_span, : keys.shape[1]] = keys
            kept[spans[row_span], column_span, keys.shape[1] :] = np.inf

        # Products are faster on a square of several tiles, as long as every core has some.
        side = min(device.product_points * len(spans) // count, len(spans) // 2 // device.lanes)
        groups = [range(len(spans))[some] for some in blocks(len(spans), side)]

        def scan(pair: tuple[range, range]) -> None:
            rows, columns = (slice(spans[g[0]].start, spans[g[-1]].stop) for g in pair)
            square = cloud.half_squares(rows, columns)
            if rows == columns:
                own = self.positions[: len(square)]
                square[own, own] = _SELF
            if mend:
                cloud.mend(square, rows, columns)
            for i, j in product(*pair):
                tile = square[_within(spans[i], rows), _within(spans[j], columns)]
                if rows != columns:
                    select(tile.T, j, i)
                select(tile, i, j)

        unsure, ties = np.empty(count, bool), []

        def merge(rows: slice) -> None:
            dropped = xp.amin(kept[rows, :, -1], 1)
            keys = device.smallest(kept[rows].reshape(rows.stop - rows.start, -1), self.k)
            least = cloud.least_trusted(rows)
            doubt = keys[:, 0] < (cloud.least_mended(rows) if mend else least)
            if mend:
                mended = cloud.resolution(keys[:, -1]) + 100 * cloud.least_mended(rows)
                least = xp.where(keys[:, -1] < least, mended, least)
            if keep < count / len(spans):
                doubt |= dropped < keys[:, -1]
            if self.k > 1:
                # Near-equal distances must not be told apart by their rounding errors.
                doubt |= keys[:, -1] - keys[:, 0] < least / 100
                steps = keys[:_PILOT_POINTS, 1::2] - keys[:_PILOT_POINTS, : self.k // 2]
                ties.extend(device.get(steps < least[:_PILOT_POINTS, None] / 100))
            unsure[rows] = device.get(doubt)
            self.store(rows, device.get(keys))

        device.each(scan, combinations_with_replacement(groups, 2))
        device.each(merge, spans)
        # On a lattice, neighbours j/2 and j tie at some j, and their ratio would be all rounding.
        if ties and cloud.dtype == np.float32 and np.mean(ties, axis=0).max() > 0.5:
            unsure[:] = True
        return np.flatnonzero(unsure)

    def search_rows(self, cloud: Cloud, unsure: np.ndarray) -> None:
        """Search whole rows in float64, by plain differences where even that cancels."""
        device = self.device

        def scan(span: slice) -> None:
            rows = device.put(unsure[span])
            tile = cloud.half_squares(rows, slice(None))
            tile[self.positions[: len(rows)], rows] = _SELF
            close = device.get(tile < cloud.least_trusted(rows)[:, None])
            for i in np.flatnonzero(close.any(axis=1)):
                columns = np.flatnonzero(close[i])
                both = self.points[self.order[[unsure[span][i], *columns]]] / np.float64(self.unit)
                exact = np.square(both[1:] - both[0]).sum(axis=1) / 2
                tile[i, device.put(columns)] = device.put(exact)
            keys = device.smallest(self.keys(tile, slice(None)), self.k)
            self.store(unsure[span], device.get(keys))

        most = max(device.block_elements // len(self.points), 64)
        device.each(scan, blocks(len(unsure), most))

    def keys(self, tile: Any, columns: slice) -> Any:
        """What is sorted: the distances, with their columns inside if indices are wanted."""
        if self.found.indices is None:
            return tile
        xp = self.device.xp
        bits = xp.asarray(tile, dtype=xp.float64).view(xp.int64) & ~_INDEX_MASK
        bits |= self.positions[columns]
        return bits.view(xp.float64)

    def store(self, rows: slice | np.ndarray, keys: np.ndarray) -> None:
        if self.found.indices is not None:
            bits = keys.view(np.int64)
            self.found.indices[self.order[rows]] = self.order[bits & _INDEX_MASK]
            keys = (bits & ~_INDEX_MASK).view(np.float64)
        distances = np.sqrt(np.maximum(keys, 0), dtype=np.float64)
        distances *= sqrt(2) * self.unit
        self.found.distances[self.order[rows]] = distances
