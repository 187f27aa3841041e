"""Intrinsic dimension at several scales from one neighbour search."""

from collections.abc import Iterable
from typing import Any

import numpy as np
lazy import pandas as pd

from .arguments import as_points, magnitude, whole_number
from .devices import Cpu, blocks, choose_device
from .duplicates import distinct
from .estimators import Estimate, gride, mle, skdim_estimators, two_nn, with_skdim
from .neighbours import nearest_neighbours

DEFAULT_SCALES = (16, 32, 64, 128, 256, 512)
OWN_ESTIMATORS = ("gride", "mle", "twonn")

Request = tuple[str, int | None]
"""An estimator and its scale k. One that scikit-dimension runs has no k."""


def intrinsic_dimension(
    X: Any,
    k: int | Iterable[int] = DEFAULT_SCALES,
    estimators: str | Iterable[str] = ("gride", "mle"),
    *,
    device: str | None = None,
) -> pd.DataFrame:
    """The intrinsic dimension of X, an array or tensor of (points, width), at each scale k.

    Returns a row for each estimator and k, with the columns estimator, k, dimension, error
    (GRIDE's standard error), n_points (exact duplicates count once) and note. An undefined
    dimension is NaN, and its note says why. "twonn" has one row, at k = 2.
    """
    wanted = requests(k, estimators)
    chosen = choose_device(device)
    points = as_points(X)
    magnitude(points)
    points = distinct(points).points
    depth = neighbours_needed(wanted, len(points))
    distances = nearest_neighbours(points, depth, device=chosen).distances if depth else None
    results = estimate(wanted, points, distances)
    return pd.DataFrame(
        {
            "estimator": [name for name, _ in wanted],
            "k": pd.array([scale for _, scale in wanted], dtype="Int64"),
            "dimension": [result.dimension for result in results],
            "error": [result.error for result in results],
            "n_points": len(points),
            "note": pd.array([result.note for result in results], dtype="str"),
        }
    )


def requests(k: int | Iterable[int], estimators: str | Iterable[str]) -> list[Request]:
    """Check the scales and the estimators' names, and pair them."""
    listed = k if isinstance(k, Iterable) and not isinstance(k, str) else [k]
    scales = list(dict.fromkeys(whole_number("k", scale, least=2) for scale in listed))
    names = [estimators] if isinstance(estimators, str) else estimators
    wanted: list[Request] = []
    for name in dict.fromkeys(str(name).lower() for name in names):
        if name == "gride" and (odd := [scale for scale in scales if scale % 2]):
            raise ValueError(f"GRIDE compares neighbours k and k/2, so k must be even: {odd[0]}.")
        if name in ("gride", "mle"):
            wanted += [(name, scale) for scale in scales]
        elif name == "twonn":
            wanted.append((name, 2))
        elif name in skdim_estimators():
            wanted.append((name, None))
        else:
            known = ", ".join(dict.fromkeys([*OWN_ESTIMATORS, *sorted(skdim_estimators())]))
            more = "" if skdim_estimators() else ", or install scikit-dimension for others"
            raise ValueError(f"Unknown estimator {name!r}. Choose from {known}{more}.")
    if not scales or not wanted:
        raise ValueError("Give at least one k and one estimator.")
    return wanted


def neighbours_needed(wanted: list[Request], n_points: int) -> int:
    """The largest scale that this many distinct points can supply, or 0."""
    return max((k for _, k in wanted if k is not None and k < n_points), default=0)


def estimate(
    wanted: list[Request], points: np.ndarray, distances: np.ndarray | None
) -> list[Estimate]:
    """Answer each request for distinct points, given their neighbours' distances."""
    mean_log_r = _mean_logs(distances) if distances is not None else np.empty(0)

    def one(name: str, k: int | None) -> Estimate:
        if len(points) <= (k or 2):
            scale = f"k = {k}" if k else name
            return Estimate(note=f"too few distinct points ({len(points):,}) for {scale}")
        if k is None or distances is None:
            return with_skdim(name, points)
        if not np.isfinite(mean_log_r[:k]).all():
            return Estimate(note="the distances span more than float64 can hold")
        if name == "mle":
            return mle(mean_log_r, k)
        log_mu = np.log(distances[:, k - 1] / distances[:, k // 2 - 1])
        return gride(log_mu, k) if name == "gride" else two_nn(log_mu)

    return [one(name, k) for name, k in wanted]


def _mean_logs(distances: np.ndarray) -> np.ndarray:
    spans = blocks(len(distances), Cpu.block_elements // distances.shape[1])
    sums = np.empty((len(spans), distances.shape[1]))

    def add(i: int) -> None:
        with np.errstate(divide="ignore"):
            sums[i] = np.log(distances[spans[i]]).sum(axis=0)

    Cpu().each(add, range(len(spans)))
    return sums.sum(axis=0) / len(distances)
