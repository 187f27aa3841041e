"""Attention sinks: tokens whose huge norm would set a prompt's diameter alone."""

import numpy as np

SINK_NORM_RATIO = 5


def find_sinks(states: np.ndarray) -> np.ndarray:
    """For (layers, tokens, width): whether a token's norm passes 5 medians at any layer."""
    norms = np.sqrt(np.einsum("ltw,ltw->lt", states, states, dtype=np.float64))
    return (norms > SINK_NORM_RATIO * np.median(norms, axis=1, keepdims=True)).any(axis=0)
