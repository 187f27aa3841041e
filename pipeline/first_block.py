"""Computing once for each distinct token what a model's first block computes from it alone."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any

import numpy as np
import torch

_repeats: ContextVar[tuple[np.ndarray, np.ndarray] | None] = ContextVar("repeats", default=None)


def context_free_layers(network: Any) -> list[Any]:
    """Pythia's feed-forward layer runs beside its attention, so in the first block it sees only
    a token's embedding. In other architectures too little is free of context to matter."""
    stock = type(network).__module__.startswith("transformers.models.gpt_neox.")
    if not (stock and network.config.use_parallel_residual and len(network.base_model.layers) > 1):
        return []
    block = network.base_model.layers[0]
    return [block.mlp, block.attention.query_key_value]


def allow_reuse(network: Any) -> None:
    for layer in context_free_layers(network):
        layer.forward = partial(_once_a_token, layer.forward)


@contextmanager
def reusing(tokens: torch.Tensor) -> Iterator[None]:
    """Meanwhile, this thread runs only this batch of tokens."""
    _, first, inverse = np.unique(tokens.cpu().numpy(), return_index=True, return_inverse=True)
    before = _repeats.set((first, inverse.reshape(tokens.shape)))
    try:
        yield
    finally:
        _repeats.reset(before)


def _once_a_token(plain: Callable[[Any], Any], x: torch.Tensor) -> torch.Tensor:
    if (repeats := _repeats.get()) is None:
        return plain(x)
    first, inverse = (torch.from_numpy(index).to(x.device) for index in repeats)
    return torch.nn.functional.embedding(inverse, plain(x.flatten(0, 1).index_select(0, first)))
