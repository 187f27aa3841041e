"""The work of one partition: extract the states that are lacking, then measure layer by layer."""

from array import array
from dataclasses import dataclass
from functools import lru_cache, partial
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
from .extraction import Extraction, States, write_npy
from .sampling import Condition
from .study import Dimension
from .tokens import Tokenizer, Tokens, load_tokenizer
from .work import Bench, Task, Work

Member = tuple[np.ndarray, np.ndarray]
"""A condition: for each of its samples, its row among the states and its word's number."""


@dataclass(frozen=True)
class _Encoded:
    """A partition's samples, as one model reads them."""

    sequences: list[Tokens]
    truncated: np.ndarray
    conditions: list[Condition]
    overlaps: list[float | None]


def lay_out(
    section: Dimension, design: Design, together: tuple[Draw, ...], own: int, checkpoint: Checkpoint
) -> Work:
    """The work of `together[own]`, which shares its extraction with the other draws."""
    tokenizer = load_tokenizer(checkpoint)
    partitions, extraction = _prepare(section.max_tokens, design, together, checkpoint)
    encoded, (states, row_of) = partitions[own], extraction.states_of(own)

    members: list[Member] = []
    rows = []
    for number, condition in enumerate(encoded.conditions):
        numbers = {word: i for i, word in enumerate(dict.fromkeys(condition.words))}
        words = np.array([numbers[word] for word in condition.words])
        members.append((row_of[condition.samples], words))
        facts = {
            "words": sorted(numbers),
            "median_frequency": condition.median_frequency,
            "overlap": encoded.overlaps[number],
            "n_last_tokens": len({encoded.sequences[i][-1] for i in condition.samples}),
            "n_truncated": int(encoded.truncated[condition.samples].sum()),
        }
        if together[own].design == "naive":
            facts["m"] = None
        rows.append(condition_row(number, len(words), np.bincount(words), **facts))

    layers, wanted = range(tokenizer.n_layers + 1), requests(section.k, section.estimators)
    estimation = [
        Task(f"layer-{own}-{i}.parquet", 1, partial(_estimate, states, i, members, wanted))
        for i in layers
    ]
    on_disk = [chunk for chunk in extraction.chunks if own in chunk.partitions]
    needed = [chunk.task for chunk in on_disk if chunk.task.output in states.files]
    new = [chunk for chunk in on_disk if own == chunk.partitions[0]]
    spent = [chunk.task for chunk in on_disk if own == chunk.partitions[-1]] + estimation
    shape, row_bytes = (
        (len(layers), len(states), tokenizer.width),
        4 * len(layers) * tokenizer.width,
    )
    truncated = encoded.truncated.sum()
    return Work(
        stages={"extracting": needed, "estimating": estimation},
        rows=rows,
        samples=sum(len(chunk.rows) for chunk in new),
        tokens=int(sum(chunk.task.size for chunk in new)),
        spent=[task.output for task in spent],
        scratch_bytes=row_bytes * sum(len(chunk.rows) for chunk in on_disk),
        kept_bytes=row_bytes * len(states) * section.keep_states,
        other_flops=len(layers) * sum(len(w) ** 2 for _, w in members) * (tokenizer.width + 1000),
        remarks=[f"samples that lose their start to fit: {truncated:,}"] if truncated else [],
        keep=partial(_keep, states, shape, members, [c.words for c in encoded.conditions]),
    )


@lru_cache(maxsize=1)
def _prepare(
    max_tokens: int, design: Design, together: tuple[Draw, ...], checkpoint: Checkpoint
) -> tuple[list[_Encoded], Extraction]:
    tokenizer = load_tokenizer(checkpoint)
    partitions = [_encode(design, draw, tokenizer, max_tokens) for draw in together]
    return partitions, Extraction([partition.sequences for partition in partitions])


def _encode(design: Design, draw: Draw, tokenizer: Tokenizer, max_tokens: int) -> _Encoded:
    samples = design.samples(draw)
    whole = tokenizer.encode(samples.texts)
    # An array takes a tenth of a list's memory.
    cut: list[Tokens] = [array("i", tokenizer.keep_end(tokens, max_tokens)) for tokens in whole]
    truncated = np.array([len(a) > len(b) for a, b in zip(whole, cut, strict=True)])
    return _Encoded(cut, truncated, samples.conditions, samples.overlaps)


def _estimate(
    states: States,
    layer: int,
    members: list[Member],
    wanted: list[Request],
    bench: Bench,
    path: Path,
) -> None:
    points, device = states.layer(bench.folder, layer), choose_device(bench.geometry_device())
    rows = []
    for number, (own, words) in enumerate(members):
        measured = measure_condition(points[own], words, wanted, device)
        rows += measurement_rows(number, layer, measured, np.bincount(words))
    pq.write_table(joined(rows), path)


def _keep(
    states: States,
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
        write_npy(temporary, shape, (states.layer(scratch, i) for i in range(shape[0])))
