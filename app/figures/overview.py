"""The first screen: the two headline findings, the totals, and the verdict on each claim."""

from dataclasses import replace
from typing import Any

import pandas as pd

from ...db import analysis
from ...db.analysis import UNTESTED, HyperbolicitySeries, IdSeries
from ...db.analysis.series import IdSlice
from ...db.catalogue import last_layers, totals
from ...db.store import Store
from . import hyperbolicity, transition
from .figure import Figure
from .questions import VIEWS

_CASE = ("study", "model", "domain", "word_class", "total")
_HEIGHT = 300
_TOTALS = {
    "models": "model",
    "domains": "domain",
    "dimensions": "ID estimate",
    "deltas": "δ_rel value",
}


def id_series(store: Store) -> list[IdSeries]:
    """The store's series, with those most like the paper's main study first."""
    return sorted(analysis.id_series(store), key=_unlike_the_paper)


def _unlike_the_paper(one: Any) -> tuple[bool, bool, bool, int]:
    return (
        one.design != "levels",
        one.word_class not in ("NOUN", "any"),
        one.domain != "Wikipedia",
        -one.total if pd.notna(one.total) else 0,
    )


def hyperbolicity_series(store: Store) -> list[HyperbolicitySeries]:
    return sorted(analysis.hyperbolicity_series(store), key=lambda one: one.design != "prompts")


def scaled_estimators(store: Store, series: IdSlice) -> list[str]:
    """The series' estimators that take a scale k."""
    held = set(analysis.regime_map(store, series)["estimator"])
    return [name for name in ("gride", "mle") if name in held]


def token_sets(store: Store, series: HyperbolicitySeries) -> tuple[HyperbolicitySeries, ...]:
    """The series with all tokens and without sinks, as far as the store has them."""
    every = hyperbolicity_series(store)
    return tuple(one for one in every if replace(one, tokens=series.tokens) == series)


def headlines(store: Store) -> list[Figure]:
    figures = []
    levels = [one for one in id_series(store) if one.design == "levels"]
    if levels and (estimators := scaled_estimators(store, levels[0])):
        layer = min(1, last_layers(store)[levels[0].study, levels[0].model])
        dip = transition.collapse(store, levels[0], estimators[0], layer, height=_HEIGHT)
        reading = (
            "With m samples of each word and k neighbours, ID measures one word's contexts "
            "(k < m) or the space between words (k ≥ 2m). In between, it is an artefact."
        )
        title, about = "Dimension depends on how you sample", f"{dip.subject} · layer {layer}"
        figures.append(replace(dip, title=title, subject=about, notes=[reading, *dip.notes]))
    if prompts := hyperbolicity_series(store):
        both = token_sets(store, prompts[0])
        depth = hyperbolicity.depth(store, both, height=_HEIGHT + 14)
        if len(both) > 1:
            reading = (
                "A few attention-sink tokens with huge norms can set the diameter that δ is "
                "divided by. Dashed: a random cloud of the same covariance."
            )
            title = "Tree-likeness depends on which tokens you keep"
            depth = replace(depth, title=title, notes=[reading, *depth.notes[1:]])
        figures.append(depth)
    return figures


def counts(store: Store) -> dict[str, str]:
    """What the store holds, as numbers with their nouns."""
    found = totals(store)
    return {
        noun + "s" * (found[name] != 1): f"{found[name]:,}"
        for name, noun in _TOTALS.items()
        if found[name]
    }


def claims(store: Store) -> Any:
    """`claim_verdicts`, with `evidence` in words, and the `page` and `view` of its first case."""
    cases: Any = analysis.claim_cases(store)
    verdicts: Any = analysis.claim_verdicts(store, cases)
    ordered = sorted(cases.itertuples(), key=_unlike_the_paper)
    first = {case.key: case._asdict() for case in reversed(ordered)}
    places = [VIEWS.get(c.key) or VIEWS[c.analysis] for c in verdicts.itertuples()]
    return verdicts.assign(
        evidence=[_evidence(claim) for claim in verdicts.itertuples()],
        page=[page for page, _ in places],
        view=[
            _slice(first.get(key, {})) | view
            for key, (_, view) in zip(verdicts["key"], places, strict=True)
        ],
    )


def _slice(case: Any) -> dict[str, str]:
    return {name: str(case[name]) for name in _CASE if name in case and pd.notna(case[name])}


def _evidence(claim: Any) -> str:
    if claim.verdict == UNTESTED:
        return f"It {claim.computed_on}."
    values = " to ".join(dict.fromkeys(f"{value:.3g}" for value in (claim.lowest, claim.highest)))
    return (
        f"Statistic: {claim.statistic}. Found {values}, where the claim needs {claim.relation} "
        f"{claim.threshold:g} in {claim.share:.0%} of the cases. It is {claim.computed_on}."
    )
