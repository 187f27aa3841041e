"""Where numbers come from: the store's contents, and the provenance of series."""

import json
from collections.abc import Sequence
from typing import Any

import pandas as pd

from ...db import analysis
from ...db.analysis import HyperbolicitySeries, IdSeries
from ...db.holdings import contents
from ...db.store import Store
from .figure import Figure
from .words import subject

_ORIGIN = ["study", "model", "revision", "domain", "dtype", "final_norm", "device"]


def holdings(store: Store) -> Figure:
    columns = ("study", "model", "design", "domains", "word_classes", "total", "partitions")
    return Figure(
        "What this store holds",
        store.path.name,
        contents(store).replace({"partitions": {0: None}}),
        columns=(*columns, "dtype", "computed"),
    )


def provenance(store: Store, series: Sequence[IdSeries | HyperbolicitySeries]) -> Figure:
    parts: Any = pd.concat(analysis.provenance(store, one) for one in series)
    parts = parts.drop_duplicates(["study", "model", "domain", "key"])
    parts = parts.assign(computed=parts["created_at"].dt.strftime("%Y-%m-%d"))
    notes = []
    for study, own in parts.groupby("study"):
        notes += [f"{study}: {text}" for text in own["description"].dropna().unique() if text]
        sources = own[["domain", "source"]].dropna().to_numpy()
        notes += [f"{study}, {domain}: {source}" for domain, source in sources]
        for name in ("settings", "software"):
            notes += [f"{study}, {name}: {_pairs(text)}" for text in own[name].unique()]
    return Figure(
        "Provenance", "", parts, columns=(*_ORIGIN, "computed"), notes=list(dict.fromkeys(notes))
    )


def conditions(store: Store, series: Sequence[IdSeries]) -> Figure:
    data = analysis.condition_table(store, series)
    facts = ("n", "m", "n_samples", "n_partitions", "median_frequency", "overlap", "n_last_tokens")
    return Figure(
        "Conditions",
        subject(store, series),
        data,
        columns=(*_varying(data), *facts, "n_truncated", "first_words"),
    )


def prompts(store: Store, series: Sequence[HyperbolicitySeries]) -> Figure:
    data = analysis.prompt_counts(store, series)
    counts = ("n_prompts", "n_with_sinks", "n_empty", "n_short", "n_over_long")
    return Figure(
        "Prompts",
        subject(store, series),
        data,
        columns=(*_varying(data), *counts, "prompt_tokens", "generated_tokens"),
    )


def _varying(data: Any) -> list[str]:
    names = ("model", "domain", "design", "word_class")
    return [name for name in names if name in data and data[name].nunique() > 1]


def _pairs(text: str) -> str:
    return ", ".join(f"{name} = {value}" for name, value in json.loads(text).items()) or "none"
