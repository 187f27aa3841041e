"""Finding in float32 which quadruples and pairs can be a layer's largest, to measure only those.

Every value that is returned comes from plain differences in float64.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from .arguments import dot_product_error
from .devices import Cpu, blocks

# With more pairs or quadruples than this to measure, a whole layer in float64 costs no more.
_MOST_CANDIDATES = 24
# A pair cancels badly if its squared distance is this many times smaller than its squared norm.
_CLOSE = 500


class Screen:
    """Rough distances at every layer of float32 (layers, points, width), with error bounds."""

    def __init__(self, layers: np.ndarray) -> None:
        depth, count, width = layers.shape
        squares = np.empty((depth, count, count), np.float32)
        for span in blocks(depth, 2 * Cpu.cache_elements // (count * width)):
            # The first point of a prompt is a poor centre: it is often a sink, far from the rest.
            points = layers[span] - layers[span, count // 2, None]
            np.matmul(points, points.swapaxes(1, 2), out=squares[span])
        self.layers, self.halves = layers, squares.reshape(depth, -1)
        """Half the squared distances, as (layers, points²)."""
        diagonal = self.halves[:, :: count + 1]
        half_norms = diagonal / 2
        np.subtract(half_norms[:, :, None], squares, out=squares)
        squares += half_norms[:, None]
        diagonal[:] = np.inf
        nearest = self._mend_close_pairs(squares, half_norms / _CLOSE)
        diagonal[:] = 0
        rounding, underflow = dot_product_error(width, squares.dtype)
        errors = 2 * (rounding * half_norms + underflow)
        self.half_square_error = errors.max(axis=1)
        # A half square that is off by e moves its root r by at most e / r.
        self.root_error = (errors / np.sqrt(nearest)).max(axis=1)

    def diameters(self) -> np.ndarray:
        def ends(items: np.ndarray) -> Any:
            return np.divmod(items[None], self.layers.shape[1])

        return self._largest(self.halves, self.half_square_error, ends, np.ravel)

    def largest(self, pairs: np.ndarray, gap: Callable[[Any], Any]) -> np.ndarray:
        """Each layer's largest `gap` of the six distances in `pairs`, which is (2, 6, quadruples).

        A gap is the difference of two sums of two distances, so it has four times their error.
        """
        roots = self.halves.take(pairs[0] * self.layers.shape[1] + pairs[1], axis=1)
        rough = gap(np.sqrt(roots, out=roots).swapaxes(0, 1))
        return self._largest(rough, 4 * self.root_error, lambda items: pairs[:, :, items], gap)

    def _largest(
        self,
        rough: np.ndarray,
        error: np.ndarray,
        ends: Callable[[np.ndarray], Any],
        value: Callable[[Any], Any],
    ) -> np.ndarray:
        """NaN where (layers, items) of `rough` values leave too many that may be the largest."""
        least = rough.max(axis=1) - 2 * error
        least[~np.isfinite(least)] = np.nan
        layer, items = np.divmod(np.flatnonzero(rough >= least[:, None]), rough.shape[1])
        few = _few(layer)
        largest = np.full(len(rough), np.nan)
        np.fmax.at(largest, layer[few], value(self._exact(layer[few], *ends(items[few]))))
        return largest

    def _mend_close_pairs(self, halves: np.ndarray, trusted: np.ndarray) -> np.ndarray:
        """Measure pairs below `trusted` exactly. Returns each point's least half square left.

        A prompt that begins with one token twice has two sinks that differ only by rounding.
        """
        nearest = halves.min(axis=1)
        layer, point = np.nonzero(nearest <= trusted)
        if (few := _few(layer)).any():
            layer, point = layer[few], point[few]
            close = halves[layer, point] <= trusted[layer, point, None]
            nearest[layer, point] = np.where(close, np.inf, halves[layer, point]).min(axis=1)
            row, other = np.nonzero(close)
            pairs = layer[row], point[row], other
            halves[pairs] = self._exact(*pairs) ** 2 / 2
        return nearest

    def _exact(self, layer: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        differences = self.layers[layer, a].astype(np.float64)
        differences -= self.layers[layer, b]
        return np.sqrt(np.einsum("...w,...w->...", differences, differences))


def _few(layer: np.ndarray) -> np.ndarray:
    return np.bincount(layer)[layer] <= _MOST_CANDIDATES
