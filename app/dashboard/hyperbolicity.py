"""One model's hyperbolicity."""

from ..figures import hyperbolicity as figures
from . import cards, controls, slices
from .atlas import ask

_VIEWS = {
    "layers": "Across layers",
    "domains": "By domain",
    "length": "By prompt length",
    "paper": "The paper's numbers",
}


def page() -> None:
    view = controls.views(_VIEWS)
    if view == "paper":
        return _paper()
    if not (every := slices.hyperbolicity_series()):
        return cards.lacking("study of hyperbolicity")
    if view == "layers":
        with cards.toolbar():
            series = slices.narrow(every, "model", "domain", *slices.PROTOCOL_FIELDS)
        cards.show(*(ask(figures.depth, series, one.tokens) for one in series))
        cards.more("Intervals and tests", lambda: [ask(figures.depth_tests, series)])
    else:
        with cards.toolbar():
            series = slices.narrow(every, "model", *slices.PROTOCOL_FIELDS, "tokens")
            layer = slices.layer(series[0], -1)
        cards.show(
            ask(figures.distributions if view == "domains" else figures.lengths, series, layer)
        )
    cards.provenance(*series)


def _paper() -> None:
    cards.show(ask(figures.reported))
    cards.more("Every number that the paper reports", lambda: [ask(figures.reported_table)])
    every = slices.hyperbolicity_series("prompts")
    if not (every := [one for one in every if one.distance == "euclidean"]):
        return cards.lacking("study of prompts to set beside them")
    with cards.toolbar():
        domains = slices.narrow(every, "model", "study", "tokens")
        (series,) = slices.narrow(domains, "domain")
    cards.show(ask(figures.lower_gap, series), ask(figures.lower_gap_by_length, domains))
    cards.provenance(*domains)
