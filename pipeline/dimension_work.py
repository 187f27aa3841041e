"""The work of one partition: extract each distinct sample once, then measure layer by layer."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ..db.files import atomic
from ..db.parts import joined
from ..db.rows import condition_row, measurement_rows
from ..geometry.condition import measure_condition
from ..geometry.devices import choose_device
from ..geometry.dimension import Request, requests
from .checkpoints import Checkpoint
from .designs import Design, Draw
from .study import Dimension
from .tokens import load_tokenizer, runs
from .work import CHUNK_TOKENS, Bench, Task, Work

Member = tuple[np.ndarray, np.ndarray]
"""A condition: for each of its samples, its row among the states and its word's number."""


def lay_out(section: Dimension, design: Design, draw: Draw, checkpoint: Checkpoint) -> Work:
    samples, tokenizer = design.samples(draw), load_tokenizer(checkpoint)
    whole = tokenizer.encode(samples.texts)
    cut = [tuple(tokenizer.keep_end(tokens, section.max_tokens)) for tokens in whole]
    truncated = np.array([len(a) > len(b) for a, b in zip(whole, cut, strict=True)])
    # Equal sequences share a row. Run in different batches they would differ by rounding, and
    # pass for distinct points at a tiny distance.
    sequences = sorted(dict.fromkeys(cut), key=len, reverse=True)
    position = {sequence: row for row, sequence in enumerate(sequences)}
    row_of = np.array([position[sequence] for sequence in cut])

    members: list[Member] = []
    rows = []
    for number, condition in enumerate(samples.conditions):
        numbers = {word: i for i, word in enumerate(dict.fromkeys(condition.words))}
        words = np.array([numbers[word] for word in condition.words])
        members.append((row_of[condition.samples], words))
        facts = {
            "words": sorted(numbers),
            "median_frequency": condition.median_frequency,
            "overlap": samples.overlaps[number],
            "n_last_tokens": len({cut[i][-1] for i in condition.samples}),
            "n_truncated": int(truncated[condition.samples].sum()),
        }
        if draw.design == "naive":
            facts["m"] = None
        rows.append(condition_row(number, len(words), np.bincount(words), **facts))

    extraction = [
        Task(f"states-{i}.npy", sum(map(len, sequences[run])), partial(_extract, sequences[run]))
        for i, run in enumerate(runs(sequences, CHUNK_TOKENS))
    ]
    chunks, layers = [task.output for task in extraction], range(tokenizer.n_layers + 1)
    wanted = requests(section.k, section.estimators)
    estimation = [
        Task(f"layer-{layer}.parquet", 1, partial(_estimate, chunks, layer, members, wanted))
        for layer in layers
    ]
    shape = (len(layers), len(sequences), tokenizer.width)
    return Work(
        stages={"extracting": extraction, "estimating": estimation},
        rows=rows,
        samples=len(sequences),
        tokens=sum(map(len, sequences)),
        scratch_bytes=4 * int(np.prod(shape)),
        other_flops=len(layers) * sum(len(w) ** 2 for _, w in members) * (tokenizer.width + 1000),
        remarks=[f"samples that lose their start to fit: {truncated.sum():,}"]
        * int(truncated.any()),
        keep=partial(_keep, chunks, shape, members, [c.words for c in samples.conditions]),
    )


def _extract(sequences: Sequence[Sequence[int]], bench: Bench, path: Path) -> None:
    states = bench.model().last_states(sequences)
    _write_npy(path, states.shape, [states])


def _estimate(
    chunks: list[str],
    layer: int,
    members: list[Member],
    wanted: list[Request],
    bench: Bench,
    path: Path,
) -> None:
    states, device = _layer(bench.folder, chunks, layer), choose_device(bench.geometry_device())
    rows = []
    for number, (own, words) in enumerate(members):
        measured = measure_condition(states[own], words, wanted, device)
        rows += measurement_rows(number, layer, measured, np.bincount(words))
    pq.write_table(joined(rows), path)


def _keep(
    chunks: list[str],
    shape: tuple[int, int, int],
    members: list[Member],
    words: list[list[str]],
    scratch: Path,
    folder: Path,
) -> None:
    samples = {
        "condition": np.repeat(range(len(members)), [len(own) for own, _ in members]),
        "row": np.concatenate([own for own, _ in members]),
        "word": [word for condition in words for word in condition],
    }
    for unfinished in folder.glob(".*.tmp"):
        unfinished.unlink()
    with atomic(folder / "samples.parquet") as temporary:
        pq.write_table(pa.table(samples), temporary)
    with atomic(folder / "states.npy") as temporary:
        _write_npy(temporary, shape, (_layer(scratch, chunks, i) for i in range(shape[0])))


def _layer(folder: Path, chunks: list[str], layer: int) -> np.ndarray:
    """One layer of every sample. The other layers stay on disk."""
    return np.concatenate([np.load(folder / name, mmap_mode="r")[layer].copy() for name in chunks])


def _write_npy(path: Path, shape: tuple[int, ...], pieces: Iterable[np.ndarray]) -> None:
    """Plain writes report a full disk as such. np.save does not, and a memory map crashes."""
    with path.open("wb") as file:
        header = {"descr": "<f4", "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)
        for piece in pieces:
            file.write(np.ascontiguousarray(piece, "<f4").data)
