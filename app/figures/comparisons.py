"""δ_rel between models, domains and spans."""

from dataclasses import replace
from typing import Any

import pandas as pd

from ...db import analysis
from ...db.analysis import POOLED, HyperbolicitySeries
from ...db.analysis.profiles import Layer
from ...db.store import Store
from ..charts import hyperbolicity as charts
from .dimension import where
from .figure import Figure
from .hyperbolicity import NO_PROMPTS, Several
from .words import layer_text, named, p_text, short_names, subject

_SHIFTS = ("first", "second", "first_median", "second_median", "shift", "cliffs_delta")
_COUNTS = ("n_lower", "n_first")


def heat_map(store: Store, series: Several, tokens: str, layer: Layer) -> Figure:
    """One token set's medians, on a colour scale that fits all of `series`."""
    every: Any = analysis.token_set_medians(store, series, layer)
    data = _with_names(where(every, tokens=tokens), series, "name")
    cells = len({one.model for one in series}) * len({one.domain for one in series})
    blank = "A blank cell was not measured, or has no prompt of four tokens."
    paired = ["Only prompts that are valid with and without sinks count."]
    notes = paired * (every["tokens"].nunique() > 1) + [blank] * (len(data) < cells)
    return Figure(
        named(tokens),
        subject(store, series, "median δ_rel", layer_text(layer)),
        data.drop(columns="name"),
        charts.heat_map(data, every["median"].min(), every["median"].max()) if len(data) else None,
        notes=notes if len(data) else [NO_PROMPTS],
    )


def pair_profiles(store: Store, first: HyperbolicitySeries, second: HyperbolicitySeries) -> Figure:
    pair = list(dict.fromkeys([first, second]))
    names = _pair_names(first, second)
    tables = [analysis.depth_profiles(store, one).assign(curve=names[one]) for one in pair]
    data: Any = pd.concat(tables, ignore_index=True)
    return Figure(
        "Across depth",
        subject(store, pair, named(first.tokens)),
        data.drop(columns="curve"),
        charts.profiles(data, relative=True, null=False) if data["median"].count() else None,
        notes=["Line: median. Band: quartiles." if data["median"].count() else NO_PROMPTS],
    )


def pair_test(
    store: Store, first: HyperbolicitySeries, second: HyperbolicitySeries, layer: Layer
) -> Figure:
    data = analysis.compare_series(store, first, second, layer)
    names, found = _pair_names(first, second), data.iloc[0]
    sides = {"first": names[first], "second": names[second]}
    about = subject(store, [first, second], named(first.tokens), layer_text(layer))
    figure = Figure("Second against first", about, data.assign(**sides))
    if pd.isna(found["shift"]):
        return replace(figure, notes=[f"Missing: {found['note']}."])
    counts = (
        f"{found['n_first']:,} and {found['n_second']:,} prompts"
        if pd.isna(found["n_lower"])
        else f"the same {found['n_first']:,} prompts, of which {found['n_lower']:,.0f} are lower "
        "in the second"
    )
    return replace(
        figure,
        columns=(*_SHIFTS, "low", "high"),
        notes=[f"{found['test']} test on {counts}: {p_text(found['p_value'])}."],
        warning=None if pd.isna(found["note"]) else f"Take care: {found['note']}.",
    )


def sizes(store: Store, series: Several, domain: str, layer: Layer) -> Figure:
    every = analysis.model_medians(store, series, layer)
    data = where(every, domain=domain)
    sized = data.dropna(subset="parameters")
    tracks = [
        model if pd.isna(family) else " ".join(filter(pd.notna, (family, specialisation)))
        for model, family, specialisation in sized[["model", "family", "specialisation"]].to_numpy()
    ]
    notes = ["Missing: no model of a known size has a value here."]
    if len(sized):
        notes = ["Point: median. Bar: quartiles. A line joins the sizes of one family."]
    return Figure(
        "δ_rel by size and family",
        subject(store, series, named(series[0].tokens), layer_text(layer), domain),
        data,
        charts.scale_points(sized.assign(curve=tracks)) if len(sized) else None,
        notes=notes + _unshared(every, domain),
    )


def _unshared(medians: Any, domain: str) -> list[str]:
    models = medians.groupby("domain")["model"].nunique().drop(POOLED, errors="ignore")
    left = models.index[models < medians["model"].nunique()] if domain == POOLED else []
    return [f"Left out, because some models lack them: {', '.join(left)}."] * bool(len(left))


def shifts(store: Store, series: Several, domain: str, layer: Layer, factor: str) -> Figure:
    """What a larger `scale` or a `specialisation` does to δ_rel."""
    query, needs = {
        "scale": (analysis.scale_shifts, "two sizes of one family"),
        "specialisation": (analysis.specialisation_shifts, "a base and a tuned model of one size"),
    }[factor]
    data = where(query(store, series, layer), domain=domain)
    spans = ("span", "distance") if series[0].design == "generation" else ()
    return Figure(
        f"The effect of {factor}",
        subject(store, series, named(series[0].tokens), layer_text(layer), domain),
        data,
        columns=(*spans, *_SHIFTS, *_COUNTS),
        notes=["Each pair is pooled over the domains that both models have."] * (domain == POOLED)
        if len(data)
        else [f"Missing: this needs {needs}."],
    )


def family_test(store: Store, series: Several, layer: Layer) -> Figure:
    tests = {
        by: analysis.kruskal_wallis(store, series, by, layer)
        for by in ("model", "family", "specialisation")
    }
    possible = {by: test for by, test in tests.items() if by == "model" or len(test)}
    data = pd.concat(test.assign(grouped_by=by) for by, test in possible.items())
    held = [name for name in ("scale", "family", "specialisation") if name in data]
    return Figure(
        "Kruskal–Wallis tests",
        subject(store, series, named(series[0].tokens), layer_text(layer), "shared domains"),
        data,
        columns=("grouped_by", *held, "n_groups", "n_prompts", "lowest", "highest", "p_value"),
        notes=[
            "Families are compared at one scale and specialisation, and specialisations at one "
            "scale within a family. A p of 0 is below 1e-300."
        ],
    )


def spans(store: Store, series: Several, layer: Layer) -> Figure:
    data = _with_names(analysis.layer_medians(store, series, layer), series, "curve")
    order = ["prompt", "generated", "full"]
    drawn = data.sort_values("span", key=lambda span: span.map(order.index), kind="stable")
    return Figure(
        "Prompt, generated text and both",
        subject(store, series, named(series[0].tokens), layer_text(layer)),
        data.drop(columns="curve"),
        charts.span_intervals(drawn) if len(data) else None,
        notes=[] if len(data) else [NO_PROMPTS],
        warning=_few_prompts(drawn),
    )


def _few_prompts(data: Any) -> str | None:
    """A model that stops at once leaves a span without points, and its median with few prompts."""
    most = data["n_prompts"].max()
    few = data[data["n_prompts"] < 0.9 * most]
    places = [f"{row.n_prompts:,} for {row.curve}'s {row.span} span" for row in few.itertuples()]
    if not places:
        return None
    return f"Of {most:,} prompts, fewer have four tokens to measure: {', '.join(places)}."


def _with_names(data: Any, series: Several, column: str) -> Any:
    """The rows in the order of the series' models, with each model's short name."""
    names = short_names(one.model for one in series)
    data = data.sort_values("model", key=lambda model: model.map(list(names).index), kind="stable")
    return data.assign(**{column: data["model"].map(names)})


def _pair_names(*pair: HyperbolicitySeries) -> dict[HyperbolicitySeries, str]:
    names = short_names(one.model for one in pair)
    return {one: f"{names[one.model]} on {one.domain}" for one in pair}
