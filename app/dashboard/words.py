"""Whether words cluster, and what that does to a comparison of word classes."""

from ..figures import dimension as figures
from . import cards, controls, slices
from .atlas import ask


def page() -> None:
    view = controls.views({"same-word": "Same-word fraction", "classes": "Word classes"})
    _same_word() if view == "same-word" else _classes()


def _same_word() -> None:
    if not (every := slices.id_series()):
        return cards.lacking("study of intrinsic dimension")
    with cards.toolbar():
        (series,) = slices.narrow(every, *slices.ID_FIELDS)
        log = controls.switch("Axis", "y", ["linear", "log"], name=str.capitalize) == "log"
    cards.show(ask(figures.same_word, series, log))
    cards.provenance(series)


def _classes() -> None:
    if not (every := slices.id_series(*figures.CLASS_DESIGNS)):
        return cards.lacking("comparison of word classes or groups")
    with cards.toolbar():
        series = slices.narrow(every, "model", "domain", "study")
        grid = slices.grid(series)
        estimator = slices.estimator(grid["estimator"])
        k = slices.scale(grid, estimator, default=128)
    cards.show(*ask(figures.classes, series, estimator, k))
    cards.provenance(*series)
