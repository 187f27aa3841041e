"""The figures that a report holds, for each slice that its menus offer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ...db import analysis
from ...db.analysis import POOLED, IdSeries
from ...db.analysis.profiles import LANDMARKS
from ...db.catalogue import last_layers
from ...db.store import Store
from ..charts.fields import field
from ..figures import comparisons, dimension, hyperbolicity, overview, transition
from ..figures.figure import Figure
from ..figures.words import named

_ID = ("model", "domain", "study", "design", "word_class", "total")
_PROTOCOL = ("study", "span", "distance")


@dataclass(frozen=True)
class Slice:
    page: str
    view: str
    """Slices of one view share a row of menus."""
    choices: dict[str, str]
    figures: Sequence[Figure]


def slices(store: Store) -> Iterator[Slice]:
    ids, prompts = overview.id_series(store), overview.hyperbolicity_series(store)
    for choices, (series,) in _grouped(ids, *_ID):
        yield from _dimension(store, choices, series)
        if series.design == "levels":
            yield from _transition(store, choices, series)
    classes = [one for one in ids if one.design in dimension.CLASS_DESIGNS]
    for choices, series in _grouped(classes, "model", "domain", "study"):
        for more, estimator, k in _scales(store, series, first=128):
            yield Slice(
                "words", "classes", choices | more, dimension.classes(store, series, estimator, k)
            )
    yield from _hyperbolicity(store, prompts)
    yield from _comparisons(store, prompts)
    yield from _several_models(store, [one for one in ids if one.design == "levels"])


def _dimension(store: Store, choices: dict[str, str], series: IdSeries) -> Iterator[Slice]:
    for more, estimator, k in _scales(store, series, first=64):
        yield Slice(
            "dimension", "n", choices | more, [dimension.by_vocabulary(store, series, estimator, k)]
        )
    yield Slice("words", "same-word", choices, [dimension.same_word(store, series)])


def _transition(store: Store, choices: dict[str, str], series: IdSeries) -> Iterator[Slice]:
    last = last_layers(store)[series.study, series.model]
    layers = sorted(
        {min(1, last), *(max(last * quarter // 4, min(1, last)) for quarter in range(1, 5))}
    )
    for estimator in overview.scaled_estimators(store, series):
        chosen = choices | _choices(estimator=estimator)
        for layer in layers:
            figures = [
                transition.collapse(store, series, estimator, layer),
                transition.regime_map(store, series, estimator, layer),
            ]
            yield Slice("transition", "collapse", chosen | _choices(layer=layer), figures)
        figures = [
            each(store, series, estimator) for each in (transition.prediction, transition.offsets)
        ]
        yield Slice("transition", "prediction", chosen, figures)


def _hyperbolicity(store: Store, every: Sequence[Any]) -> Iterator[Slice]:
    for choices, both in _grouped(every, "model", "domain", *_PROTOCOL, "design"):
        figures = [hyperbolicity.depth(store, both, one.tokens) for one in both]
        yield Slice("hyperbolicity", "layers", choices, figures)
    prompts = [one for one in every if one.design == "prompts" and one.distance == "euclidean"]
    for choices, domains in _grouped(prompts, "model", "study", "tokens"):
        figures = [
            each(store, domains, "final")
            for each in (hyperbolicity.distributions, hyperbolicity.lengths)
        ]
        yield Slice("hyperbolicity", "domains", choices, figures)
    yield Slice("hyperbolicity", "reported", {}, [hyperbolicity.reported(store)])
    for choices, domains in _grouped(
        [one for one in prompts if one.tokens == "all"], "model", "study"
    ):
        by_length = hyperbolicity.lower_gap_by_length(store, domains)
        for series in domains:
            figures = [hyperbolicity.lower_gap(store, series), by_length]
            yield Slice("hyperbolicity", "paper", choices | _choices(domain=series.domain), figures)


def _comparisons(store: Store, every: Sequence[Any]) -> Iterator[Slice]:
    prompts = [one for one in every if one.design == "prompts"]
    for choices, series in _grouped(prompts, *_PROTOCOL):
        token_sets = dict.fromkeys(one.tokens for one in series)
        for layer in reversed(LANDMARKS):
            figures = [comparisons.heat_map(store, series, tokens, layer) for tokens in token_sets]
            yield Slice("compare", "map", choices | _choices(layer=layer), figures)
    for choices, series in _grouped(prompts, *_PROTOCOL, "tokens"):
        figures = [comparisons.sizes(store, series, POOLED, "final")]
        figures += [
            comparisons.shifts(store, series, POOLED, "final", by)
            for by in ("scale", "specialisation")
        ]
        yield Slice("compare", "scale", choices, figures)
    generated = [one for one in every if one.design == "generation"]
    for choices, series in _grouped(generated, "study", "domain", "distance", "tokens"):
        yield Slice("compare", "generation", choices, [comparisons.spans(store, series, "final")])
    for choices, series in _grouped(prompts, "domain", *_PROTOCOL, "tokens"):
        yield Slice("models", "several", choices, [hyperbolicity.across_models(store, series)])


def _several_models(store: Store, every: Sequence[IdSeries]) -> Iterator[Slice]:
    for choices, series in _grouped(every, "study", "domain", "word_class", "total"):
        if len(series) < 2:
            continue
        _, estimator, k = next(_scales(store, series, first=64))
        levels = sorted(set(analysis.regime_map(store, series)["n"]))
        for n in levels[len(levels) // 2 :] + levels[: len(levels) // 2]:
            figures = [
                dimension.across_models(store, series, estimator, k, n),
                dimension.same_word_across_models(store, series, n),
            ]
            yield Slice("models", "dimension", choices | _choices(n=n), figures)


def _scales(
    store: Store, series: Any, first: int
) -> Iterator[tuple[dict[str, str], str, int | None]]:
    """Each k of GRIDE and MLE, or else the other estimators. Menus open on the k of `first`."""
    grid, scaled = analysis.regime_map(store, series), overview.scaled_estimators(store, series)
    for estimator in () if scaled else dict.fromkeys(grid["estimator"]):
        yield _choices(estimator=estimator, k="its own"), estimator, None
    for estimator in scaled:
        scales = {int(k) for k in grid["k"][grid["estimator"] == estimator]}
        for k in sorted(scales, key=lambda k: abs(k - first)):
            yield _choices(estimator=estimator, k=k), estimator, k


def _grouped(series: Sequence[Any], *fields: str) -> list[tuple[dict[str, str], tuple[Any, ...]]]:
    groups: dict[tuple[Any, ...], list[Any]] = {}
    for one in series:
        groups.setdefault(tuple(getattr(one, name) for name in fields), []).append(one)
    return [
        (_choices(**dict(zip(fields, key, strict=True))), tuple(members))
        for key, members in groups.items()
    ]


def _choices(**values: Any) -> dict[str, str]:
    ours = ("estimator", "tokens", "distance", "layer")
    return {
        field(name)[0]: named(value) if name in ours else str(value)
        for name, value in values.items()
    }
