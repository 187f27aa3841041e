"""Extracting several partitions' states into shared files, so that no text runs twice.

A word with few occurrences to spare has many of the same ones drawn for each partition.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np

from ..db.files import digest
from .tokens import Pass, Tokens, passes, runs
from .work import CHUNK_TOKENS, Bench, Task


@dataclass(frozen=True)
class Chunk:
    """A file of states, with a row for each of some distinct sequences."""

    task: Task
    rows: range
    """Counted over all chunks."""
    partitions: range
    """From the first partition that reads it to the last."""


@dataclass(frozen=True)
class States:
    """Where one partition's distinct sequences are: some rows of each of some files."""

    files: dict[str, np.ndarray]

    def __len__(self) -> int:
        return sum(map(len, self.files.values()))

    def layer(self, folder: Path, layer: int) -> np.ndarray:
        """One layer of every sequence. The other layers stay on disk."""
        return np.concatenate(
            [np.load(folder / name, mmap_mode="r")[layer, own] for name, own in self.files.items()]
        )


class Extraction:
    def __init__(self, partitions: Sequence[Sequence[Tokens]]) -> None:
        sequences = [sequence for partition in partitions for sequence in partition]
        sizes = [len(partition) for partition in partitions]
        rows = np.empty(len(sequences), int)
        self.chunks: list[Chunk] = []
        for readers, chunk in _chunks(passes(sequences), np.repeat(range(len(sizes)), sizes)):
            distinct, start = [], self.chunks[-1].rows.stop if self.chunks else 0
            for one in chunk:
                # Equal sequences share a row. Run in different batches they would differ by
                # rounding, and pass for distinct points at a tiny distance.
                row_at: dict[int, int] = {}
                for i in one.members:
                    if (length := len(sequences[i])) not in row_at:
                        row_at[length] = start + len(distinct)
                        distinct.append(sequences[i])
                    rows[i] = row_at[length]
            # Named by its content, so that a run never resumes from another layout's file.
            name = f"states-{len(self.chunks)}-{digest([list(s) for s in distinct])}.npy"
            task = Task(name, sum(map(len, chunk)), partial(_extract, distinct))
            self.chunks.append(Chunk(task, range(start, start + len(distinct)), readers))
        self._rows = np.split(rows, np.cumsum(sizes)[:-1])

    def states_of(self, partition: int) -> tuple[States, np.ndarray]:
        """A partition's states, and the row among them of each of its sequences."""
        own, row_of = np.unique(self._rows[partition], return_inverse=True)
        edges = np.searchsorted(own, [0, *(chunk.rows.stop for chunk in self.chunks)])
        files = {
            chunk.task.output: own[start:stop] - chunk.rows.start
            for chunk, (start, stop) in zip(self.chunks, pairwise(edges), strict=True)
            if start < stop
        }
        return States(files), row_of


def _chunks(found: list[Pass], partition_of: np.ndarray) -> Iterator[tuple[range, list[Pass]]]:
    """Passes that are needed for equally long share a file, which can then be deleted early."""
    groups: dict[tuple[int, int], list[Pass]] = defaultdict(list)
    owners = partition_of.tolist()
    for one in found:
        readers = [owners[i] for i in one.members]
        groups[min(readers), max(readers)].append(one)
    for (first, last), group in sorted(groups.items()):
        for run in runs(group, CHUNK_TOKENS):
            yield range(first, last + 1), group[run]


def _extract(sequences: Sequence[Tokens], bench: Bench, path: Path) -> None:
    states = bench.model().last_states(sequences)
    write_npy(path, states.shape, [states])


def write_npy(path: Path, shape: tuple[int, ...], pieces: Iterable[np.ndarray]) -> None:
    """Plain writes report a full disk as such. np.save does not, and a memory map crashes."""
    with path.open("wb") as file:
        header = {"descr": "<f4", "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)
        for piece in pieces:
            file.write(np.ascontiguousarray(piece, "<f4").data)
