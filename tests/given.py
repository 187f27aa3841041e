"""Stores that hold numbers chosen by a test, for cases worked by hand."""

from math import isnan

import numpy as np
from stores import SMALL, Unit, build, make_part

from layeratlas.db import rows
from layeratlas.db.store import Store
from layeratlas.geometry import Hyperbolicity
from layeratlas.geometry.condition import Measurement
from layeratlas.geometry.estimators import Estimate


def store_of(folder, *units):
    return Store(build(folder / "given.duckdb", units))


def dimensions(
    value,
    *,
    levels=(1, 2, 4, 8, 16, 32, 64),
    total=64,
    scales=(4, 8),
    estimators=("gride",),
    fraction=lambda n, layer: 1.0,
    model=SMALL,
    study="given",
    design="levels",
    word_class="NOUN",
    partition=0,
    seed=0,
):
    """One part whose dimension is value(n, k, layer), or missing where that is None."""
    place = {"word_class": word_class, "partition_id": partition, "vocabulary_seed": seed}
    part = make_part(study, "dimension", model, "Wikipedia", design, total=total, **place)
    tables = []
    for condition, n in enumerate(levels):
        counts = np.full(n, total // n)
        size = int(counts.sum())
        tables.append(rows.condition_row(condition, size, counts))
        for layer in range(model.n_layers + 1):
            found = {
                (name, k): _estimate(value(n, k, layer)) for name in estimators for k in scales
            }
            measured = Measurement(found, size, fraction(n, layer) if n < size else np.nan)
            tables += rows.measurement_rows(condition, layer, measured, counts)
    return Unit(part, model, tables)


def _estimate(value):
    return Estimate(note="left out") if value is None else Estimate(float(value))


def prompts(
    value,
    *,
    lengths=(10,) * 8,
    lower_gap=lambda prompt: 0.5,
    notes=None,
    spans=("prompt",),
    distances=("euclidean",),
    model=SMALL,
    domain="HumanEval",
    study="given",
    design="prompts",
    **fields,
):
    """One part whose delta_rel is value(prompt, layer, tokens), or missing where that is NaN."""
    part = make_part(study, "hyperbolicity", model, domain, design, **fields)
    tables = []
    for prompt, length in enumerate(lengths):
        tables.append(rows.prompt_row(str(prompt), length, note=(notes or {}).get(prompt)))
        for tokens in ("all", "no_sinks"):
            delta = np.array([value(prompt, at, tokens) for at in range(model.n_layers + 1)], float)
            note = ["left out" if isnan(each) else None for each in delta]
            one = delta * 0 + 1
            result = Hyperbolicity(delta, one, delta, note, one * lower_gap(prompt), one / 8)
            labels = {"example": str(prompt), "tokens": tokens, "n_tokens": length}
            tables += [
                rows.four_point_rows(result, span=span, distance=distance, **labels)
                for span in spans
                for distance in distances
            ]
    return Unit(part, model, tables)
