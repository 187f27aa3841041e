"""The few array operations that differ between NumPy on a CPU and torch on CUDA."""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

# The BLAS thread count belongs to the process, so one caller at a time may change it.
_BLAS_LOCK = threading.Lock()
_thread_pools = cache(ThreadpoolController)
_SIMD = np.show_config("dicts").get("SIMD Extensions", {}).get("found", [])
_AVX2_AT_BEST = "X86_V3" in _SIMD and "X86_V4" not in _SIMD


def cores() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


@cache
def _threads(process: int) -> ThreadPoolExecutor:
    """One pool for each process: a forked child does not inherit its parent's threads."""
    return ThreadPoolExecutor(cores())


@contextmanager
def without_tf32() -> Iterator[None]:
    """Keep CUDA's float32 products at full precision, whatever the caller has set."""
    import torch

    matmul = torch.backends.cuda.matmul
    before, matmul.fp32_precision = matmul.fp32_precision, "ieee"
    try:
        yield
    finally:
        matmul.fp32_precision = before


class Cpu:
    """NumPy, with one task a core."""

    xp: Any = np
    # A tile this wide stays in cache, and NumPy sorts each of its rows in SIMD registers.
    tile_bytes = 2000
    product_points = 1000
    block_elements = 1 << 20
    cache_elements = 1 << 16

    @property
    def lanes(self) -> int:
        return cores()

    def empty(self, shape: tuple[int, ...], dtype: np.dtype) -> Any:
        return np.empty(shape, dtype)

    def put(self, array: np.ndarray) -> Any:
        return array

    def get(self, array: Any) -> np.ndarray:
        return array

    def take(self, table: Any, rows: Any) -> Any:
        return table.take(rows, axis=0)

    def smallest(self, rows: Any, k: int) -> Any:
        """The k smallest values of each row, in order. May reorder `rows`."""
        rows = np.ascontiguousarray(rows)
        length = rows.shape[1]
        # With AVX2's smaller registers, even a tile's row is partitioned twice as fast as sorted.
        few = _AVX2_AT_BEST and 4 * k < length
        if few or (length * rows.itemsize > self.tile_bytes and k < length):
            rows.partition(k - 1, axis=1)
            rows = rows[:, :k]
        rows.sort(axis=1)
        return rows[:, :k]

    def each(self, task: Callable[[Any], None], items: Iterable[Any]) -> None:
        items = list(items)
        if len(items) == 1:
            task(items[0])
            return
        with _BLAS_LOCK, _thread_pools().limit(limits=1, user_api="blas"):
            list(_threads(os.getpid()).map(task, items))


class Cuda:
    """torch, with one task at a time."""

    tile_bytes = 32_000
    product_points = 8000
    block_elements = cache_elements = 1 << 26
    lanes = 1

    def __init__(self, name: str) -> None:
        import torch

        self.xp: Any = torch
        self.name = name

    def empty(self, shape: tuple[int, ...], dtype: np.dtype) -> Any:
        return self.xp.empty(shape, dtype=getattr(self.xp, dtype.name), device=self.name)

    def put(self, array: np.ndarray) -> Any:
        return self.xp.tensor(np.ascontiguousarray(array), device=self.name)

    def get(self, array: Any) -> np.ndarray:
        return array.cpu().numpy()

    def take(self, table: Any, rows: Any) -> Any:
        return table[rows]

    def smallest(self, rows: Any, k: int) -> Any:
        return rows.contiguous().topk(min(k, rows.shape[1]), dim=1, largest=False).values

    def each(self, task: Callable[[Any], None], items: Iterable[Any]) -> None:
        with without_tf32():
            for item in items:
                task(item)


Device = Cpu | Cuda


def choose_device(name: str | None) -> Device:
    """By default CUDA, if the program has imported torch and torch sees a GPU."""
    torch = sys.modules.get("torch")
    has_cuda = torch is not None and torch.cuda.is_available()
    if name == "cpu" or (name is None and not has_cuda):
        return Cpu()
    if name is not None and not str(name).startswith("cuda"):
        raise ValueError(f"device must be 'cpu' or 'cuda', not {name!r}.")
    if not has_cuda:
        raise ValueError("device is 'cuda', but torch is not imported or sees no GPU.")
    return Cuda(name or "cuda")


def blocks(count: int, most: int) -> list[slice]:
    """range(count) in the fewest near-equal slices of at most `most`."""
    number = -(-count // max(most, 1))
    return [slice(count * i // number, count * (i + 1) // number) for i in range(number)]
