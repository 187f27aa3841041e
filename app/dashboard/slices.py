"""Controls that narrow a store's series down to the ones to show, offering only what exists."""

from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from ...db import analysis
from ...db.analysis import HyperbolicitySeries, IdSeries
from ...db.analysis.profiles import LANDMARKS
from ...db.catalogue import last_layers
from ..figures import overview
from ..figures.words import named
from . import controls
from .atlas import ask

ID_FIELDS = ("model", "domain", "study", "design", "word_class", "total")
PROTOCOL_FIELDS = ("study", "design", "span", "distance")
_MENUS: dict[str, dict[str, Any]] = {
    "model": {"label": "Model", "width": 270, "always": True},
    "domain": {"label": "Domain", "always": True},
    "study": {"label": "Study"},
    "design": {"label": "Design", "width": 130},
    "word_class": {"label": "Word class", "width": 130},
    "total": {"label": "Samples, N", "width": 120},
    "span": {"label": "Span", "width": 130},
    "distance": {"label": "Distance", "width": 160, "name": named},
}
_SINKS = "A sink is a token whose norm is far above the others'. It can set the diameter alone."


def id_series(*designs: str) -> list[IdSeries]:
    return [one for one in ask(overview.id_series) if not designs or one.design in designs]


def hyperbolicity_series(*designs: str) -> list[HyperbolicitySeries]:
    every = ask(overview.hyperbolicity_series)
    return [one for one in every if not designs or one.design in designs]


def narrow[S: (IdSeries, HyperbolicitySeries)](
    series: Sequence[S], *fields: str, prefix: str = ""
) -> tuple[S, ...]:
    """A control for each field in turn. `prefix` tells two sets of controls on a page apart."""
    for name in fields:
        options = [getattr(one, name) for one in series]
        if name == "tokens":
            value = controls.switch("Tokens", name, options, name=named, help=_SINKS)
        else:
            menu: dict[str, Any] = _MENUS[name]
            if prefix:
                menu = menu | {"label": f"{prefix.capitalize()} {menu['label'].lower()}"}
            value = controls.menu(key=f"{prefix}_{name}".lstrip("_"), options=options, **menu)
        series = [one for one in series if getattr(one, name) == value]
    return tuple(series)


def grid(series: IdSeries | Sequence[IdSeries]) -> Any:
    """The estimators, scales and conditions that exist."""
    return ask(analysis.regime_map, series)


def estimator(names: Iterable[str]) -> str:
    # Estimators' names are checked against a list when a study is read.
    return controls.switch("Estimator", "estimator", names, "gride", name=named)


def scale(grid: Any, estimator: str | None = None, default: int = 64) -> int | None:
    """k, among those of one estimator, or of the estimators that take a scale."""
    own = grid["estimator"].isin([estimator] if estimator else ["gride", "mle"])
    scales = _numbers(grid["k"][own])
    nearest = min(scales, key=lambda k: abs((k or 0) - default))
    if len(scales) > 8:
        return controls.menu("Scale, k", "k", scales, nearest, width=110)
    return controls.switch("Scale, k", "k", scales, nearest, help="Neighbours of each point.")


def words(grid: Any) -> int | None:
    levels = _numbers(grid["n"])
    meaning = "Distinct words among the N samples. Each has m = N/n samples."
    return controls.menu("Words, n", "n", levels, levels[len(levels) // 2], width=110, help=meaning)


def layers(series: IdSeries | HyperbolicitySeries) -> range:
    return range(ask(last_layers)[series.study, series.model] + 1)


def layer(series: IdSeries | HyperbolicitySeries, default: int) -> int:
    """A negative default counts from the end."""
    every = layers(series)
    return controls.menu("Layer", "layer", every, every[min(default, every[-1])], width=100)


def landmark() -> str:
    """A layer that models of any depth have."""
    return controls.switch("Layer", "depth", LANDMARKS, "final", name=named)


def _numbers(column: Any) -> list[Any]:
    return sorted({int(value) for value in column.unique() if pd.notna(value)}) or [None]
