"""A random cloud to compare a real one with."""

import numpy as np


def null_points(layers: np.ndarray, seed: int) -> np.ndarray:
    """For each of (layers, points, width), a cloud with exactly its sample mean and covariance.

    With centred X = U S V', this is Q S V' plus the mean, where Q is a random orthonormal frame
    orthogonal to the ones vector. A random frame times a fixed rotation is still a random frame,
    so any factor with the same Gram matrix stands in for S V', and no SVD is needed.
    """
    _, count, width = layers.shape
    rng = np.random.default_rng([seed, 2])
    mean = layers.mean(axis=1, keepdims=True, dtype=np.float64)
    frame = _random_frame(count, min(count - 1, width), rng)
    if count - 1 > width:
        return frame @ np.linalg.qr(layers - mean, mode="r") + mean
    return (frame @ _random_frame(count, count - 1, rng).T) @ (layers - mean) + mean


def _random_frame(count: int, rank: int, rng: np.random.Generator) -> np.ndarray:
    noise = rng.standard_normal((count, rank))
    q, r = np.linalg.qr(noise - noise.mean(axis=0))
    # Without these signs, QR's frame is not uniformly distributed (Mezzadri, 2007).
    return q * np.sign(np.diag(r))
