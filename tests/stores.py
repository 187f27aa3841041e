"""Small stores, built from seeded synthetic points through geometry, db.rows and db.publish.

`full_store` holds every design. Building one takes a few seconds, so share it between tests.
"""

import json
import tempfile
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from layeratlas.db import rows
from layeratlas.db.files import digest
from layeratlas.db.locations import kept_states
from layeratlas.db.parts import Part, Provenance, write_part
from layeratlas.db.publish import publish
from layeratlas.geometry import hyperbolicity
from layeratlas.geometry.condition import measure_condition
from layeratlas.geometry.devices import Cpu
from layeratlas.geometry.dimension import requests
from layeratlas.geometry.four_point import DISTANCES
from layeratlas.geometry.sinks import find_sinks

WIDTH = 12
TOTAL = 256
LEVELS = (1, 2, 4, 8, 16, 32, 64, 128, 256)
SCALES = (8, 16, 32, 128)
ESTIMATORS = ("gride", "mle", "twonn")
DOMAINS = ("MATH500", "HumanEval", "WinoGrande", "TruthfulQA")


@dataclass(frozen=True)
class Model:
    name: str
    family: str | None
    specialisation: str | None
    parameters: int | None
    n_layers: int


SMALL = Model("toy/small", "Toy", "base", 1_000_000, 4)
LARGE = Model("toy/large", "Toy", "base", 4_000_000, 6)
CODER = Model("toy/small-coder", "Toy", "coder", 1_000_000, 4)
OTHER = Model("other/small", "Other", "base", 1_200_000, 5)
OWN = Model("my vectors", None, None, None, 0)
MODELS = (SMALL, LARGE, CODER, OTHER)


@dataclass(frozen=True)
class Unit:
    """A part with its rows, and the states and samples that it can keep."""

    part: Part
    model: Model
    rows: list
    kept: tuple | None = None


def empty_store(path):
    return build(path, [])


def id_store(path, *, keep_states=False):
    return build(path, id_units(), keep_states=keep_states)


def hyperbolicity_store(path):
    return build(path, hyperbolicity_units())


def full_store(path):
    return build(path, id_units() + hyperbolicity_units() + measured_units())


def build(path, units, *, keep_states=False):
    """Publish units to the store at `path`, and return the path."""
    with tempfile.TemporaryDirectory() as folder:
        parts = {unit.part: Path(folder, f"{unit.part.key}.parquet") for unit in units}
        for unit in units:
            facts = {"n_layers": unit.model.n_layers, "parameters": unit.model.parameters}
            write_part(parts[unit.part], unit.rows, Provenance(**facts, width=WIDTH, device="cpu"))
            if keep_states and unit.kept:
                kept = kept_states(path, unit.part.key)
                kept.mkdir(parents=True)
                np.save(kept / "states.npy", unit.kept[0])
                unit.kept[1].to_parquet(kept / "samples.parquet")
        publish(
            path,
            parts,
            descriptions={unit.part.study: "Synthetic points." for unit in units},
            labels={u.model.name: (u.model.family, u.model.specialisation) for u in units},
        )
    return path


def make_part(study, kind, model, domain, design, settings=None, **fields):
    return Part(
        key=digest(study, kind, model.name, domain, design, fields),
        study=study,
        kind=kind,
        model=model.name,
        domain=domain,
        design=design,
        settings_key=digest(study),
        data_key=digest(domain),
        revision="main",
        settings=json.dumps(settings or {}),
        source="Synthetic points",
        **{"dtype": "float32", "final_norm": True, **fields},
    )


def id_units():
    levels = [np.full(n, TOTAL // n) for n in LEVELS]
    units = []
    for partition in (0, 1):
        nouns = np.array([40, 20, 10] + [2] * (93 - partition) + [1] * 2 * partition)
        units += [
            id_unit(*fields, partition)
            for fields in [
                ("levels", SMALL, "levels", "NOUN", levels),
                ("levels", LARGE, "levels", "NOUN", levels),
                ("mixed", SMALL, "levels", "mixed", levels),
                ("classes", SMALL, "naive", "NOUN", [nouns]),
                ("classes", SMALL, "naive", "ADP", [np.array([160, 60, 30, 6])]),
                ("classes", SMALL, "matched", "NOUN", [np.full(8, 32)]),
                ("classes", SMALL, "matched", "ADP", [np.full(8, 32)]),
                ("groups", SMALL, "groups", "animals", [np.full(4, 64)]),
                ("groups", SMALL, "groups", "tools", [np.full(4, 64)]),
            ]
        ]
    return units


def id_unit(study, model, design, word_class, conditions, partition=0):
    """Words as clusters that loosen with depth. At layer 0 a word's samples coincide."""
    settings = {"total": TOTAL, "k": SCALES, "estimators": ESTIMATORS}
    place = {"word_class": word_class, "total": TOTAL, "vocabulary_seed": 0}
    part = make_part(
        study, "dimension", model, "Wikipedia", design, settings, **place, partition_id=partition
    )
    rng = _random(part.key)
    tables, states, samples = [], [], []
    for condition, counts in enumerate(conditions):
        words = np.repeat(np.arange(len(counts)), counts)
        noise = rng.standard_normal((model.n_layers + 1, len(words), WIDTH))
        spread = np.linspace(0, 0.8, model.n_layers + 1)[:, None, None]
        layers = (rng.standard_normal((len(counts), WIDTH))[words] + spread * noise).astype("f4")
        names = [f"word{number}" for number in range(len(counts))]
        facts = {"median_frequency": 1e4 / len(counts), "overlap": 0.1, "n_truncated": 0}
        facts |= {"words": names, "n_last_tokens": len(counts)}
        tables += _condition_rows(condition, layers, words, counts, **facts)
        samples += [(condition, len(samples) + row, names[word]) for row, word in enumerate(words)]
        states.append(layers)
    samples = pd.DataFrame(samples, columns=["condition", "row", "word"])
    return Unit(part, model, tables, (np.concatenate(states, axis=1), samples))


def _condition_rows(condition, layers, words, counts, /, **facts):
    tables = [rows.condition_row(condition, layers.shape[1], counts, **facts)]
    for layer, points in enumerate(layers):
        measured = measure_condition(points, words, requests(SCALES, ESTIMATORS), Cpu())
        tables += rows.measurement_rows(condition, layer, measured, counts)
    return tables


def hyperbolicity_units():
    return [
        *(prompt_unit("prompts", model, domain) for model in MODELS for domain in DOMAINS),
        *(prompt_unit("generation", model, "HumanEval", "generation") for model in (SMALL, CODER)),
    ]


def prompt_unit(study, model, domain, design="prompts"):
    """Prompts whose first token is a sink in the inner layers. One is short, and one has four
    tokens, so that it can be measured only with its sink."""
    generating = design == "generation"
    distances = DISTANCES if generating else DISTANCES[:1]
    settings = {"quadruples": 200, "distances": distances}
    part = make_part(study, "hyperbolicity", model, domain, design, settings)
    rng = _random(part.key)
    lengths = [3, 4, *_random(domain).integers(6, 70, size=4 if generating else 14).tolist()]
    tables = []
    for number, length in enumerate(lengths):
        example, new = f"{domain}/{number}", 10 if generating else 0
        states = rng.standard_normal((model.n_layers + 1, length + new, WIDTH)).astype("f4")
        states[1:-1, 0] *= 100
        sinks = find_sinks(states)
        facts = {
            "n_sinks": int(sinks.sum()),
            "note": "short: fewer than four tokens" if length < 4 else None,
        }
        tables.append(rows.prompt_row(example, length, generated_tokens=new or None, **facts))
        in_prompt = np.arange(length + new) < length
        spans = {"prompt": in_prompt}
        if generating:
            spans |= {"generated": ~in_prompt, "full": np.ones_like(in_prompt)}
        for span, inside in spans.items():
            for tokens, kept in (("all", inside), ("no_sinks", inside & ~sinks)):
                tables += [
                    _four_point_rows(states[:, kept], example, span, tokens, distance)
                    for distance in distances
                ]
    return Unit(part, model, tables)


def _four_point_rows(states, example, span, tokens, distance):
    result = hyperbolicity(states, 200, distance=distance, controls=True, device="cpu")
    labels = {"example": example, "span": span, "tokens": tokens, "distance": distance}
    return rows.four_point_rows(result, **labels, n_tokens=states.shape[1])


def measured_units():
    """A user's own vectors: one layer, no labels and no partitions."""
    points = _random("own").standard_normal((1, 100, WIDTH))
    place = (OWN, "vectors", "measured")
    four_point = _four_point_rows(points, "vectors", "full", "all", "euclidean")
    return [
        Unit(
            make_part("own", "dimension", *place, total=100, final_norm=None),
            OWN,
            _condition_rows(0, points, None, None),
        ),
        Unit(
            make_part("own", "hyperbolicity", *place, final_norm=None),
            OWN,
            [rows.prompt_row("vectors", 100), four_point],
        ),
    ]


def _random(name):
    return np.random.default_rng(zlib.crc32(name.encode()))
