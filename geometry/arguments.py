"""Checks on what callers pass in: arrays of points and whole numbers."""

import sys
from numbers import Integral
from typing import Any

import numpy as np

MAX_POINTS = 200_000


def whole_number(name: str, value: Any, *, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    return int(value)


def as_points(X: Any, *, stack: bool = False) -> np.ndarray:
    """X as a float32 or float64 array of (points, width), or if `stack` also (layers, ...)."""
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(X, torch.Tensor):
        X = X.detach().cpu()
        # NumPy has no bfloat16 or float8; float32 holds them exactly.
        X = X.float() if X.is_floating_point() and X.element_size() < 4 else X
    if np.ma.is_masked(X):
        raise ValueError("X has masked values. Remove the points that hold them.")
    try:
        points = np.asarray(X)
    except ValueError as error:
        raise ValueError("X must be a rectangular array: its rows differ in length.") from error
    if not np.can_cast(points.dtype, np.float64, "same_kind"):
        raise ValueError(f"X must hold real numbers, not {points.dtype}.")
    if points.ndim not in ((2, 3) if stack else (2,)) or points.size == 0:
        shapes = "(points, width) or (layers, points, width)" if stack else "(points, width)"
        raise ValueError(f"X must have the shape {shapes}, none of them 0, not {points.shape}.")
    if points.shape[-2] > MAX_POINTS:
        raise ValueError(
            f"X has {points.shape[-2]:,} points and the limit is {MAX_POINTS:,}. Take a sample."
        )
    single = np.can_cast(points.dtype, np.float32)
    return points.astype(np.float32 if single else np.float64, copy=False)


def magnitude(points: np.ndarray) -> float:
    """The largest absolute coordinate. NaN and infinity are refused."""
    largest = max(float(points.max()), -float(points.min()))
    if not np.isfinite(largest):
        first = tuple(int(i) for i in np.argwhere(~np.isfinite(points))[0])
        raise ValueError(f"X holds NaN or infinity, first at {first}. Remove those points.")
    return largest


def power_of_two_above(value: float) -> float:
    """A unit near `value` that divides numbers without rounding them."""
    return 2.0 ** int(np.clip(np.frexp(value)[1], -1000, 1000))


def dot_product_error(width: int, dtype: np.dtype) -> tuple[float, float]:
    """Bounds on the error of x·y: as a share of |x| |y| / 2 from rounding, and from underflow.

    The error grows as the root of the length (Higham and Mary, 2019).
    """
    limits = np.finfo(dtype)
    return 2 * (width + 2) ** 0.5 * float(limits.eps), float(limits.tiny) * width
