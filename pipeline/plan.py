"""What a study will take, worked out before any model runs."""

from collections import Counter
from dataclasses import dataclass
from itertools import cycle, islice
from time import perf_counter

import numpy as np
lazy import torch

from ..geometry.devices import without_tf32
from .designs import Design, Draw
from .study import Study
from .tokens import load_tokenizer
from .units import Failure, Folders, expand
from .work import Unit
lazy from .model import pick_device

# Forward passes reach about this share of a device's speed at one large matrix product.
_EFFICIENCY = 0.7


@dataclass(frozen=True)
class Conditions:
    domain: str
    draw: Draw
    counts: list[np.ndarray]
    """For each condition of the first partition, the samples of each word."""


@dataclass(frozen=True)
class Forecast:
    """For units that differ only in their partition, from the first few of them."""

    units: list[Unit]
    samples: int
    tokens: int
    scratch_bytes: int
    kept_bytes: int
    remarks: list[str]
    seconds: float


@dataclass(frozen=True)
class Plan:
    conditions: list[Conditions]
    forecasts: list[Forecast]
    failures: list[Failure]
    device: str


def plan_study(study: Study, folders: Folders, device: str | None) -> Plan:
    device = pick_device(device)
    expanded = expand(study, folders)
    conditions = [found for design in expanded.designs for found in _conditions(design)]
    speed = _EFFICIENCY * matrix_product_speed(device, study.dtype)
    alike: dict[tuple[object, ...], list[Unit]] = {}
    for unit in expanded.units:
        part = unit.part
        key = (part.model, part.domain, part.design, part.word_class, part.vocabulary_seed)
        alike.setdefault(key, []).append(unit)
    forecasts, failures = [], list(expanded.failures)
    for units in alike.values():
        try:
            forecasts.append(_forecast(units, speed))
        except ValueError as error:
            failures.append(Failure(units[0].title, str(error)))
    return Plan(conditions, forecasts, failures, device)


def _forecast(units: list[Unit], speed: float) -> Forecast:
    works = [unit.lay_out() for unit in units if unit.scratch_key == units[0].scratch_key]
    works = list(islice(cycle(works), len(units)))
    tokens = sum(work.tokens for work in works)
    flops = tokens * load_tokenizer(units[0].checkpoint).flops_per_token
    return Forecast(
        units,
        samples=sum(work.samples for work in works),
        tokens=tokens,
        scratch_bytes=max(work.scratch_bytes for work in works),
        kept_bytes=sum(work.kept_bytes for work in works),
        remarks=works[0].remarks,
        seconds=(flops + sum(work.other_flops for work in works)) / speed,
    )


def _conditions(design: Design) -> list[Conditions]:
    design.check()
    return [
        Conditions(
            design.corpus.domain,
            draw,
            [np.array([*Counter(c.words).values()]) for c in design.samples(draw).conditions],
        )
        for draw in design.draws()
        if draw.partition_id == 0
    ]


def matrix_product_speed(device: str, dtype: str = "float32") -> float:
    """The device's best floating-point operations a second, in a few trials."""
    size = 1536 if device == "cpu" else 8192
    matrix = torch.rand(size, size, device=device, dtype=getattr(torch, dtype))
    seconds = []
    with without_tf32():
        for _ in range(5):
            start = perf_counter()
            (matrix @ matrix)[0, 0].item()
            seconds.append(perf_counter() - start)
    return 2 * size**3 / min(seconds)
