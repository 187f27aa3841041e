"""Intrinsic dimension across layers."""

from ..figures import dimension as figures
from . import cards, controls, slices
from .atlas import ask


def page() -> None:
    if not (every := slices.id_series()):
        return cards.lacking("study of intrinsic dimension")
    view = controls.views({"n": "By words, n", "k": "By scale, k", "estimators": "By estimator"})
    with cards.toolbar():
        (series,) = slices.narrow(every, *slices.ID_FIELDS)
        grid = slices.grid(series)
        if view == "estimators":
            k = slices.scale(grid)
            shown = [ask(figures.estimators_across_layers, series, k, slices.words(grid))]
            if series.design == "levels":
                shown += [ask(figures.estimators_across_words, series, k, slices.layer(series, 1))]
        else:
            estimator = slices.estimator(grid["estimator"])
            if view == "n":
                shown = [
                    ask(figures.by_vocabulary, series, estimator, slices.scale(grid, estimator))
                ]
            else:
                shown = [ask(figures.by_scale, series, estimator, slices.words(grid))]
    cards.show(*shown)
    cards.provenance(series)
