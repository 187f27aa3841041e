"""Skipping what a model's last block computes for tokens whose states nobody reads."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any

import torch

from .architectures import is_known, last_feed_forward

_read: ContextVar[Sequence[int] | None] = ContextVar("read", default=None)


def allow_skipping(network: Any) -> None:
    if is_known(network):
        layer = last_feed_forward(network)
        layer.forward = partial(_where_read, layer.forward)


@contextmanager
def reading_only(positions: Sequence[int]) -> Iterator[None]:
    """Meanwhile, this thread's last layer is right only at one position of each sequence."""
    before = _read.set(positions)
    try:
        yield
    finally:
        _read.reset(before)


def _where_read(plain: Callable[[Any], Any], x: torch.Tensor) -> torch.Tensor:
    if (positions := _read.get()) is None:
        return plain(x)
    rows, result = range(len(x)), torch.zeros_like(x)
    result[rows, positions] = plain(x[rows, positions])
    return result
