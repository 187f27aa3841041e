"""All three measures of one model, and one measure of several models."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..figures import dimension, hyperbolicity
from ..figures.words import short_names
from . import cards, controls, slices
from .atlas import ask

_HEIGHT = 130
_MEASURES = {"dimension": "ID", "same-word": "Same-word fraction", "delta": "δ_rel"}


def page() -> None:
    ids, prompts = slices.id_series(), slices.hyperbolicity_series()
    if not ids and not prompts:
        return cards.lacking("study")
    view = controls.views({"one": "One model", "several": "Several models"})
    cards.provenance(*(_one if view == "one" else _several)(ids, prompts))


def _one(ids: Sequence[Any], prompts: Sequence[Any]) -> Sequence[Any]:
    shown, used = [], []
    with cards.toolbar():
        own = slices.narrow([*ids, *prompts], "model")
        if ids := [one for one in ids if one in own]:
            (series,) = slices.narrow(ids, *slices.ID_FIELDS[1:])
            estimator, k, n = _condition(series)
            shown.append(ask(dimension.one_condition, series, estimator, k, n, _HEIGHT))
            shown.append(ask(dimension.same_word, series, False, n, _HEIGHT))
            used.append(series)
        if prompts := [one for one in prompts if one in own]:
            both = slices.narrow(prompts, "domain", *slices.PROTOCOL_FIELDS, prefix="prompt")
            shown.append(ask(hyperbolicity.depth, both, None, _HEIGHT))
            used += both
    cards.show(*shown, columns=1)
    if not ids or not prompts:
        cards.lacking(f"study of this model's {'hyperbolicity' if ids else 'intrinsic dimension'}")
    return used


def _several(ids: Sequence[Any], prompts: Sequence[Any]) -> Sequence[Any]:
    offered = [name for name in _MEASURES if (prompts if name == "delta" else ids)]
    richer = len({one.model for one in prompts}) > len({one.model for one in ids})
    with cards.toolbar():
        default = "delta" if richer else "dimension"
        measure = controls.switch(
            "Measure", "measure", offered, default, name=_MEASURES.__getitem__
        )
        if measure == "delta":
            series = _models(slices.narrow(prompts, "domain", *slices.PROTOCOL_FIELDS, "tokens"))
            figure = ask(hyperbolicity.across_models, series)
        else:
            models = Counter(replace(one, model="") for one in ids)
            ids = sorted(ids, key=lambda one: models[replace(one, model="")] < 2)
            series = _models(slices.narrow(ids, *slices.ID_FIELDS[1:]))
            if measure == "dimension":
                figure = ask(dimension.across_models, series, *_condition(series[0]))
            else:
                figure = ask(dimension.same_word_across_models, series, _words(series[0]))
    cards.show(figure)
    return series


def _models(series: Sequence[Any]) -> list[Any]:
    models = [one.model for one in series]
    name = short_names(models).__getitem__
    chosen = controls.several("Models", "models", models, models[:4], most=8, width=540, name=name)
    return [one for one in series if one.model in chosen]


def _condition(series: Any) -> tuple[str, int | None, int | None]:
    grid = slices.grid(series)
    estimator = slices.estimator(grid["estimator"])
    return estimator, slices.scale(grid, estimator), _words(series)


def _words(series: Any) -> int | None:
    return slices.words(slices.grid(series))
