"""The work of one prompt set: each prompt's states go straight into its hyperbolicity."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ..db.files import digest
from ..db.parts import joined
from ..db.rows import four_point_rows, prompt_row
from ..geometry import four_point
from ..geometry.sinks import find_sinks
from .checkpoints import Checkpoint
from .study import Hyperbolicity
from .tokens import load_tokenizer, runs
from .work import CHUNK_TOKENS, Bench, Task, Work

_TOKEN_SETS = ("all", "no_sinks")
_SHORT = "short: fewer than four tokens"
_CONTINUED_AT_ONCE = 10


@dataclass(frozen=True)
class Prompt:
    example: str
    tokens: list[int]
    seed: int
    """From the prompt's text, so that neither batching nor other prompts change its result."""


def lay_out(
    section: Hyperbolicity, texts: dict[str, str], seed: int, checkpoint: Checkpoint
) -> Work:
    tokenizer = load_tokenizer(checkpoint)
    encode = tokenizer.encode_chats if section.chat_template else tokenizer.encode
    most = min(section.max_tokens, tokenizer.context) - section.new_tokens
    if most < 1:
        raise ValueError(
            f"new_tokens = {section.new_tokens} leaves no room for a prompt in "
            f"{most + section.new_tokens} tokens. Lower it."
        )
    prompts, rows, notes = [], [], Counter[str]()
    for (example, text), tokens in zip(texts.items(), encode(list(texts.values())), strict=True):
        note = _fault(text, tokens, most)
        notes.update(filter(None, [note]))
        if note in (None, _SHORT):
            prompts.append(Prompt(example, tokens, int(digest(seed, text), 16)))
        else:
            rows.append(prompt_row(example, len(tokens), note=note))
            rows += _unmeasured(section, example, len(tokens), tokenizer.n_layers + 1, note)
    remarks = [f"{count:,} of {len(texts):,} prompts are {note}" for note, count in notes.items()]
    if not prompts:
        raise ValueError(f"no prompt can be measured: {'; '.join(remarks)}.")

    prompts.sort(key=lambda prompt: len(prompt.tokens), reverse=True)
    if section.new_tokens:
        spans = [
            slice(i, i + _CONTINUED_AT_ONCE) for i in range(0, len(prompts), _CONTINUED_AT_ONCE)
        ]
    else:
        spans = runs([prompt.tokens for prompt in prompts], CHUNK_TOKENS // 4)
    sizes = [len(prompt.tokens) + section.new_tokens for prompt in prompts]
    tasks = [
        Task(
            f"prompts-{digest([prompt.example for prompt in prompts[span]])}.parquet",
            sum(sizes[span]),
            partial(_measure, section, prompts[span]),
        )
        for span in spans
    ]
    clouds = len(_spans(section, 0)) * len(section.distances) * (tokenizer.n_layers + 1)
    geometry = clouds * sum(16 * size**2 * tokenizer.width + 1e8 for size in sizes)
    # Decoding reads every weight for each token, which takes far longer than its arithmetic.
    decoding = 10 * len(prompts) * section.new_tokens
    return Work(
        stages={"measuring": tasks},
        rows=rows,
        samples=len(prompts),
        tokens=sum(sizes),
        other_flops=geometry + (decoding and decoding * tokenizer.flops_per_token),
        remarks=remarks,
    )


def _fault(text: str, tokens: list[int], most: int) -> str | None:
    if not text.strip() or not tokens:
        return "empty"
    if len(tokens) > most:
        return f"over-long: more than {most:,} tokens"
    return _SHORT if len(tokens) < 4 else None


def _spans(section: Hyperbolicity, prompt_length: int) -> dict[str, slice]:
    spans = {"prompt": slice(prompt_length)}
    if section.new_tokens:
        spans |= {"generated": slice(prompt_length, None), "full": slice(None)}
    return spans


def _measure(section: Hyperbolicity, prompts: list[Prompt], bench: Bench, path: Path) -> None:
    model, device = bench.model(), bench.geometry_device()
    sequences = [prompt.tokens for prompt in prompts]
    if section.new_tokens:
        answers = model.continue_greedily(sequences, section.new_tokens)
        sequences = [prompt + answer for prompt, answer in zip(sequences, answers, strict=True)]
    rows = []
    for prompt, states in zip(prompts, model.all_states(sequences), strict=True):
        rows += _prompt_rows(section, prompt, states, device)
    pq.write_table(joined(rows), path)


def _prompt_rows(
    section: Hyperbolicity, prompt: Prompt, states: np.ndarray, device: str
) -> Iterator[pa.Table]:
    sinks, length = find_sinks(states), len(prompt.tokens)
    yield prompt_row(
        prompt.example,
        length,
        generated_tokens=len(sinks) - length if section.new_tokens else None,
        n_sinks=int(sinks.sum()),
        note=_SHORT if length < 4 else None,
    )
    for (span, within), distance in product(_spans(section, length).items(), section.distances):
        clouds = {"all": states[:, within], "no_sinks": states[:, within][:, ~sinks[within]]}
        results: dict[int, four_point.Hyperbolicity] = {}
        for tokens, cloud in clouds.items():
            count = cloud.shape[1]
            if count < 4:
                results[count] = four_point.missing(len(states), four_point.TOO_FEW_POINTS)
            elif count not in results:  # Without a sink, the two clouds are one.
                results[count] = four_point.hyperbolicity(
                    cloud,
                    section.quadruples,
                    prompt.seed,
                    distance=distance,
                    controls=True,
                    device=device,
                )
            yield four_point_rows(
                results[count],
                example=prompt.example,
                span=span,
                tokens=tokens,
                distance=distance,
                n_tokens=count,
            )


def _unmeasured(
    section: Hyperbolicity, example: str, length: int, layers: int, note: str
) -> Iterator[pa.Table]:
    result = four_point.missing(layers, f"the prompt is {note}")
    for span, tokens, distance in product(_spans(section, length), _TOKEN_SETS, section.distances):
        count = 0 if span == "generated" else length
        yield four_point_rows(
            result, example=example, span=span, tokens=tokens, distance=distance, n_tokens=count
        )
