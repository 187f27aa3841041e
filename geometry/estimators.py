"""Estimators of intrinsic dimension. r_j is the distance to a point's j-th nearest neighbour."""

import warnings
from dataclasses import dataclass
from math import log, nan

import numpy as np

# Ratios of distances this close to 1 are rounding: they would give a dimension near 100,000.
_LEAST_LOG_RATIO = 1e-5


@dataclass(frozen=True)
class Estimate:
    dimension: float = nan
    error: float = nan
    note: str | None = None
    """Why the dimension is missing."""


_EQUAL_DISTANCES = Estimate(note="the neighbours' distances are all equal")


def gride(log_mu: np.ndarray, k: int) -> Estimate:
    """GRIDE (Denti et al., 2022) from ln(mu), where mu = r_k / r_(k/2), as DADApy computes it.

    With n2 = k, n1 = k/2 and the N' ratios up to q50 + 20 (q95 - q50), the dimension d solves
    sum ln(mu) [(n2 - 1) - (n2 - n1 - 1) / (1 - mu^-d)] = (N' - 1) / d.
    The error is the Fisher information of all ratios to the power -1/2.
    """
    between = k // 2 - 1
    # The terms have a finite limit at mu = 1, which this floor reaches.
    log_mu = np.maximum(log_mu, 1e-100)
    mu = np.exp(log_mu)
    q50, q95 = np.percentile(mu, [50, 95])
    kept = log_mu[mu <= q50 + 20 * (q95 - q50)]
    if kept.mean() < _LEAST_LOG_RATIO:
        return _EQUAL_DISTANCES

    def information(logs: np.ndarray, d: float) -> float:
        gap = -np.expm1(-d * logs)
        return len(logs) / d**2 + between * float(np.sum((logs / gap) ** 2 * (1 - gap)))

    # Newton's method on d times the equation, which is concave and rises with d.
    d = log(2) / kept.mean()
    for _ in range(100):
        x = d * kept
        gap = -np.expm1(-x)
        ratio = x / gap
        value = (k - 1) * x.sum() - between * ratio.sum() - (len(kept) - 1)
        slope = ((k - 1) * x.sum() - between * np.sum(ratio - ratio**2 * (1 - gap))) / d
        step = value / slope
        d = max(d - step, d / 10)
        if abs(step) < 1e-9 * d:
            break
    return Estimate(float(d), information(log_mu, d) ** -0.5)


def mle(mean_log_r: np.ndarray, k: int) -> Estimate:
    """The MLE of Levina and Bickel (2004) from the mean over points of each ln(r_j).

    It is the harmonic mean over points of (k - 1) / sum_j ln(r_k / r_j), as in scikit-dimension.
    """
    inverse = float(np.mean(mean_log_r[k - 1] - mean_log_r[: k - 1]))
    return _EQUAL_DISTANCES if inverse < _LEAST_LOG_RATIO else Estimate(1 / inverse)


def two_nn(log_mu: np.ndarray) -> Estimate:
    """TwoNN (Facco et al., 2017) from ln(mu), where mu = r_2 / r_1.

    It is the slope through the origin of -ln(1 - F(mu)) against ln(mu), for the lowest 90% of mu.
    """
    x = np.sort(log_mu)[: int(len(log_mu) * 0.9)]
    if x.mean() < _LEAST_LOG_RATIO:
        return _EQUAL_DISTANCES
    y = -np.log1p(-np.arange(1, len(x) + 1) / len(log_mu))
    return Estimate(float(np.sum(x * y) / np.sum(x * x)))


def skdim_estimators() -> dict[str, type]:
    """scikit-dimension's estimators by lower-case name, if it is installed."""
    try:
        import skdim.id
    except ImportError:
        return {}
    return {name.lower(): kind for name, kind in vars(skdim.id).items() if isinstance(kind, type)}


def with_skdim(name: str, points: np.ndarray) -> Estimate:
    """Any other estimator, run by scikit-dimension with its default settings."""
    estimator = skdim_estimators()[name]()
    if "random_state" in estimator.get_params():
        estimator.set_params(random_state=0)
    try:
        with warnings.catch_warnings():
            # It warns, and goes on, where it shrinks its neighbourhood to fit too few points.
            warnings.filterwarnings("error", message=r".*len\(X\)")
            dimension = float(estimator.fit(points.astype(np.float64)).dimension_)
    except (ValueError, ArithmeticError, IndexError, UserWarning) as error:
        return Estimate(note=f"scikit-dimension could not estimate it: {error}")
    if not 0 < dimension < 1 / _LEAST_LOG_RATIO:
        return Estimate(note=f"scikit-dimension returned {dimension:g}")
    return Estimate(dimension)
