"""Hyperbolicity between models, domains and spans."""

from collections.abc import Sequence

from ...db.analysis import POOLED, HyperbolicitySeries
from ..figures import comparisons as figures
from . import cards, controls, slices
from .atlas import ask

Several = Sequence[HyperbolicitySeries]

_VIEWS = {
    "map": "All at once",
    "pair": "Two side by side",
    "scale": "Scale and family",
    "generation": "Generated text",
}


def page() -> None:
    view = controls.views(_VIEWS)
    draw, designs, needs = {
        "map": (_map, (), "study of hyperbolicity"),
        "pair": (_pair, (), "study of hyperbolicity"),
        "scale": (_scale, ("prompts",), "study of prompts"),
        "generation": (_generation, ("generation",), "study of generated text"),
    }[view]
    if every := slices.hyperbolicity_series(*designs):
        cards.provenance(*draw(every))
    else:
        cards.lacking(needs)


def _map(every: Several) -> Several:
    with cards.toolbar():
        series = slices.narrow(every, *slices.PROTOCOL_FIELDS)
        layer = slices.landmark()
    token_sets = dict.fromkeys(one.tokens for one in series)
    cards.show(*(ask(figures.heat_map, series, tokens, layer) for tokens in token_sets))
    return series


def _pair(every: Several) -> Several:
    with cards.toolbar():
        series = slices.narrow(every, *slices.PROTOCOL_FIELDS, "tokens")
        layer = slices.landmark()
    with cards.toolbar():
        (first,) = slices.narrow(series, "model", "domain")
        others = [one for one in series if one != first] or [first]
        # The same prompts in another model make the most telling default.
        others.sort(key=lambda one: one.domain != first.domain)
        (second,) = slices.narrow(others, "model", "domain", prefix="second")
    cards.show(ask(figures.pair_test, first, second, layer))
    cards.show(ask(figures.pair_profiles, first, second))
    return first, second


def _scale(every: Several) -> Several:
    with cards.toolbar():
        series = slices.narrow(every, *slices.PROTOCOL_FIELDS, "tokens")
        layer = slices.landmark()
        domain = controls.menu("Domain", "pool", [POOLED, *(one.domain for one in series)])
    cards.show(ask(figures.sizes, series, domain, layer))
    cards.more(
        "Effect sizes and tests",
        lambda: [
            ask(figures.shifts, series, domain, layer, "scale"),
            ask(figures.shifts, series, domain, layer, "specialisation"),
            ask(figures.family_test, series, layer),
        ],
    )
    return series


def _generation(every: Several) -> Several:
    with cards.toolbar():
        series = slices.narrow(every, "study", "domain", "distance", "tokens")
        layer = slices.landmark()
    cards.show(ask(figures.spans, series, layer))
    cards.more(
        "Effect sizes",
        lambda: [ask(figures.shifts, series, series[0].domain, layer, "specialisation")],
    )
    return series
