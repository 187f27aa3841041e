"""A store that remembers its answers until its file is replaced."""

import threading
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

lazy import pandas as pd

from .store import Store

MAX_ANSWERS = 512


@dataclass
class _Answer:
    lock: threading.Lock = field(default_factory=threading.Lock)
    found: list[Any] = field(default_factory=list)


class RememberingStore(Store):
    def __init__(self, path: Path | str | None = None) -> None:
        super().__init__(path)
        self._answer = lru_cache(MAX_ANSWERS)(lambda version, key: _Answer())

    def remember[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        """Threads that ask at once wait for one computation. A failure is not remembered."""
        answer = self._answer(self.version, key)
        with answer.lock:
            if not answer.found:
                answer.found.append(compute())
        return answer.found[0]

    def query(self, sql: str, parameters: Mapping[str, Any] | None = None) -> pd.DataFrame:
        run = super().query
        return self.remember((sql, repr(parameters)), lambda: run(sql, parameters)).copy(deep=False)
