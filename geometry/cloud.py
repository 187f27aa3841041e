"""Squared distances within a cloud of points, and how far rounding lets them be trusted."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .arguments import dot_product_error
from .devices import Device, blocks

# The most that the error bound may be, as a share of a point's smallest squared distance.
_TOLERANCE = {np.dtype(np.float32): 4e-3, np.dtype(np.float64): 1e-6}


@dataclass(frozen=True)
class Cloud:
    """Shuffled, centred and scaled points on a device, in one precision."""

    points: Any
    half_norms: Any
    dtype: np.dtype
    device: Device

    def half_squares(self, rows: Any, columns: slice) -> Any:
        """Half the squared distances."""
        tile = self.points[rows] @ self.points[columns].T
        self.device.xp.subtract(self.half_norms[rows, None], tile, out=tile)
        tile += self.half_norms[columns]
        return tile

    def least_trusted(self, rows: Any) -> Any:
        """The half squared distance from each row below which rounding could matter.

        Only a neighbour about as far from the centre as the point itself can cancel with it.
        """
        return self.resolution(self.half_norms[rows])

    def resolution(self, size: Any) -> Any:
        """The least value that is within tolerance after sums of products of this size."""
        rounding, underflow = dot_product_error(self.points.shape[1], self.dtype)
        return (rounding * size + underflow) / _TOLERANCE[self.dtype]

    def mend(self, tile: Any, rows: slice, columns: slice) -> None:
        """Replace the half squares that are not trusted, from plain differences."""
        xp = self.device.xp
        # The margin makes this hold for the columns too, whose norms differ a little.
        [close] = xp.where((tile < 1.2 * self.least_trusted(rows)[:, None]).reshape(-1))
        for some in blocks(len(close), self.device.cache_elements // self.points.shape[1]):
            i, j = close[some] // tile.shape[1], close[some] % tile.shape[1]
            differences = self.device.take(self.points[rows], i)
            differences -= self.device.take(self.points[columns], j)
            tile[i, j] = xp.einsum("pw,pw->p", differences, differences) / 2

    def least_mended(self, rows: slice) -> Any:
        """The half squared distance below which even a difference is spoilt, by the centring."""
        share = 8 * float(np.finfo(self.dtype).eps) / _TOLERANCE[self.dtype]
        return share**2 * self.half_norms[rows] + self.resolution(0)
