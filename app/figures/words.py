"""The names and notes that figures share."""

from collections.abc import Iterable
from itertools import groupby
from typing import Any

import pandas as pd

from ...db.analysis import HyperbolicitySeries, IdSeries
from ...db.analysis.series import listed
from ...db.catalogue import lower_dtypes
from ...db.store import Store
from ..checks.wording import MEANINGS

NAMES = {
    "gride": "GRIDE",
    "mle": "MLE",
    "twonn": "TwoNN",
    "all": "All tokens",
    "no_sinks": "Without sinks",
    "euclidean": "Euclidean",
    "cosine": "Cosine",
    "l2": "L2-normalised",
    "centred_l2": "Centred L2",
    "embedding": "Embedding",
    "middle": "Middle",
    "final": "Final",
}
_SUBJECT = {
    "model": "{}",
    "domain": "{}",
    "word_class": "{} words",
    "design": "{}",
    "total": "N = {:,}",
    "span": "{} span",
    "distance": "{} distance",
    "study": "study {}",
}
_UNSAID = {("span", "prompt"), ("distance", "euclidean"), ("word_class", "any")}
_UNSAID |= {("design", name) for name in ("levels", "groups", "measured", "prompts", "generation")}


def named(key: Any) -> str:
    return NAMES.get(key, str(key))


def short_names(models: Iterable[str]) -> dict[str, str]:
    """Each model without its owner, unless two would then have one name."""
    short = {model: model.rstrip("/").rsplit("/", 1)[-1] for model in models}
    return short if len(set(short.values())) == len(short) else {model: model for model in short}


def subject(store: Store, series: Any, *more: str) -> str:
    """What the series have in common, then any dtype below float32, then `more`."""
    every: list[IdSeries | HyperbolicitySeries] = listed(series)
    parts = []
    for name, pattern in _SUBJECT.items():
        value, *others = {getattr(one, name, None) for one in every}
        if not others and value is not None and (name, value) not in _UNSAID:
            parts.append(pattern.format(value))
    dtypes = lower_dtypes(store)
    lower = {dtypes[key] for one in every if (key := (one.study, one.model)) in dtypes}
    return " · ".join([*parts, *sorted(lower), *filter(None, more)])


def scale_text(estimator: str, k: int | None) -> str:
    return named(estimator) if k is None else f"{named(estimator)} at k = {k:,}"


def layer_text(layer: int | str) -> str:
    return f"{layer} layer" if isinstance(layer, str) else f"layer {layer}"


def p_text(p: float) -> str:
    if pd.isna(p):
        return "no p-value, as there is nothing to tell apart"
    return "p < 1e-300" if p < 1e-300 else f"p = {p:.2g}"


def missing(data: Any, column: str) -> list[str]:
    """For each reason, where the column has no value."""
    absent = data[column].isna().to_numpy()
    if not absent.any():
        return []
    places: dict[str, set[int]] = {}
    for note, layer in zip(data["note"][absent], data["layer"][absent], strict=True):
        places.setdefault("no value was stored" if pd.isna(note) else note, set()).add(layer)
    return [f"Missing at {_layers(layers)}: {note}." for note, layers in places.items()]


def across_regimes(data: Any) -> str | None:
    """A warning where the IDs that are set against each other do not measure one thing."""
    regimes = list(data.loc[data["dimension"].notna(), "regime"].dropna().unique())
    if len(regimes) > 1:
        return (
            f"These curves are in different regimes ({', '.join(regimes)}), "
            "so they measure different things. Compare heights only within a regime."
        )
    if regimes and regimes[0] in ("transition", "mixed"):
        return f"The regime is {regimes[0]}: {MEANINGS[regimes[0]]}."
    return None


def _layers(layers: set[int]) -> str:
    runs = [
        [layer for _, layer in run]
        for _, run in groupby(enumerate(sorted(layers)), lambda pair: pair[1] - pair[0])
    ]
    text = ", ".join(f"{run[0]}" if len(run) == 1 else f"{run[0]} to {run[-1]}" for run in runs)
    return f"layer{'s' * (len(layers) > 1)} {text}"
