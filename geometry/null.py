"""A random cloud to compare a real one with."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .devices import Device


def null_model(count: int, width: int, seed: int, device: Device) -> Callable[[Any], Any]:
    """A function from float64 (layers, count, width) to clouds with exactly each layer's sample
    mean and covariance.

    With centred X = U S V', the null is Q S V' plus the mean, where Q is a random orthonormal
    frame orthogonal to the ones vector.
    """
    rng = np.random.default_rng([seed, 2])
    frame = _random_frame(count, min(count - 1, width), rng)
    if count - 1 <= width:
        # A random rotation that fixes the ones vector turns U into such a Q, with no SVD.
        rotation = device.put(frame @ _random_frame(count, count - 1, rng).T + 1 / count)
        return lambda layers: rotation @ layers
    q = device.put(frame)

    def from_covariance(layers: Any) -> Any:
        mean = layers.mean(1)[:, None]
        centred = layers - mean
        s_squared, v = device.xp.linalg.eigh(centred.swapaxes(1, 2) @ centred)
        # Q V is a random frame too, and V S V' does not depend on the eigenvectors' signs.
        return q @ ((v * abs(s_squared[:, None]) ** 0.5) @ v.swapaxes(1, 2)) + mean

    return from_covariance


def _random_frame(count: int, rank: int, rng: np.random.Generator) -> np.ndarray:
    noise = rng.standard_normal((count, rank))
    q, r = np.linalg.qr(noise - noise.mean(axis=0))
    # Without these signs, QR's frame is not uniformly distributed (Mezzadri, 2007).
    return q * np.sign(np.diag(r))
