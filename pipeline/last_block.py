"""Skipping what a model's last block computes for tokens whose states nobody reads."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any

import torch

# Architectures whose feed-forward layer is known to treat each token alone, and their blocks.
_BLOCKS = {"gpt2": "h", **dict.fromkeys(["gpt_neox", "llama", "qwen2", "qwen3"], "layers")}
_read: ContextVar[tuple[list[int], list[int]] | None] = ContextVar("read", default=None)


def last_feed_forward(network: Any) -> Any:
    """The layer that `reading_only` shortens, or None for another architecture."""
    blocks = _BLOCKS.get(network.config.model_type)
    stock = type(network).__module__.startswith("transformers.models.")
    return getattr(network.base_model, blocks)[-1].mlp if blocks and stock else None


def allow_skipping(network: Any) -> None:
    if layer := last_feed_forward(network):
        layer.forward = partial(_where_read, layer.forward)


@contextmanager
def reading_only(rows: list[int], positions: list[int]) -> Iterator[None]:
    """Meanwhile, this thread's last layer is right only at these places of a batch."""
    before = _read.set((rows, positions))
    try:
        yield
    finally:
        _read.reset(before)


def _where_read(plain: Callable[[Any], Any], x: torch.Tensor) -> torch.Tensor:
    if (places := _read.get()) is None:
        return plain(x)
    result = torch.zeros_like(x)
    result[places] = plain(x[places])
    return result
