"""δ_rel of one model: across layers, prompts and lengths, and beside the paper's numbers."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ...db import analysis
from ...db.analysis import HyperbolicitySeries
from ...db.analysis.profiles import Layer
from ...db.store import Store
from ...geometry.sinks import SINK_NORM_RATIO
from ..charts import hyperbolicity as charts
from ..charts.colours import TOKEN_SET_COLOURS
from ..charts.parts import HEIGHT
from ..checks.wording import counted
from .dimension import where
from .figure import Figure
from .words import layer_text, missing, named, p_text, short_names, subject

Several = Sequence[HyperbolicitySeries]

NO_PROMPTS = "Missing: no prompt has four tokens that can be measured at this layer."
_KEY = "Line: median. Band: quartiles. Dashed: the null, a random cloud of the same covariance."
_SINKS = f"A sink is a token with over {SINK_NORM_RATIO} times the prompt's median norm."


def depth(
    store: Store, token_sets: Several, tokens: str | None = None, height: int = HEIGHT
) -> Figure:
    """One prompt set across layers. `token_sets` is its series, and `tokens` keeps one of them."""
    profile = analysis.token_set_profiles if len(token_sets) > 1 else analysis.depth_profiles
    every: Any = profile(store, token_sets[0])
    data = where(every, tokens=tokens)
    colours = {named(name): TOKEN_SET_COLOURS[name] for name in data["tokens"].unique()}
    chart, prompts = None, counted(int(data["n_prompts"].max()), "prompt")
    if data["median"].count():
        top = 1.05 * every[["q3", "null_median"]].max(axis=None)
        drawn = data.assign(curve=data["tokens"].map(named))
        chart = charts.profiles(drawn, colours, top=top, height=height)
    return Figure(
        named(tokens) if tokens else "Hyperbolicity",
        subject(store, token_sets, prompts * (token_sets[0].design != "measured")),
        data,
        chart,
        notes=[_SINKS if tokens == "no_sinks" else _KEY, *_left_out(data)],
    )


def depth_tests(store: Store, token_sets: Several) -> Figure:
    data: Any = analysis.depth_summaries(store, token_sets)
    return Figure(
        "Medians with 95% bootstrap intervals",
        subject(store, token_sets),
        data,
        columns=("tokens", "summary", "n_prompts", "value", "low", "high", "p_value"),
        notes=["The shift is final minus middle, with the Wilcoxon signed-rank test."],
    )


def across_models(store: Store, series: Several) -> Figure:
    data: Any = analysis.depth_profiles(store, series)
    drawn = data.assign(curve=data["model"].map(short_names(data["model"].unique())))
    return Figure(
        "δ_rel on relative depth",
        subject(store, series, named(series[0].tokens)),
        data,
        charts.profiles(drawn, relative=True, null=False) if data["median"].count() else None,
        notes=["Line: median. Band: quartiles.", *_left_out(data)],
    )


def distributions(store: Store, domains: Several, layer: Layer) -> Figure:
    data: Any = analysis.histograms(store, domains, layer, bins=20)
    notes = [] if len(data) else [NO_PROMPTS]
    if len(domains) > 1 and len(data):
        test = analysis.kruskal_wallis(store, domains, "domain", layer).iloc[0]
        notes = [
            f"The domains' medians run from {test['lowest']:.3f} to {test['highest']:.3f}. "
            f"Kruskal–Wallis: {p_text(test['p_value'])}."
        ]
    return Figure(
        "δ_rel of each prompt",
        _about(store, domains, layer),
        data,
        charts.distributions(data.assign(curve=data["domain"])) if len(data) else None,
        notes=notes,
    )


def lengths(store: Store, domains: Several, layer: Layer) -> Figure:
    data: Any = analysis.length_quartiles(store, domains, layer)
    reading = "If domains keep their order in every quartile, length within them does not set it."
    return Figure(
        "δ_rel by prompt length",
        _about(store, domains, layer),
        data,
        charts.length_curves(data.assign(curve=data["domain"])) if len(data) else None,
        notes=[f"Band: quartiles of δ_rel. {reading}" if len(data) else NO_PROMPTS],
    )


def lower_gap(store: Store, series: HyperbolicitySeries) -> Figure:
    data: Any = analysis.depth_profiles(store, series)
    return Figure(
        "Measured: δ_rel beside lower_gap",
        subject(store, series, named(series.tokens)),
        data,
        charts.lower_gap_profile(data) if data["median"].count() else None,
        notes=[
            "lower_gap takes the gap between the two smaller pair sums, and draws points with "
            "replacement. It is not δ.",
            *_left_out(data),
        ],
    )


def lower_gap_by_length(store: Store, domains: Several) -> Figure:
    data: Any = analysis.lower_gap_by_length(store, domains)
    reading = (
        "lower_gap is near 1 only when a quadruple draws a sink twice, which is rarer in long "
        "prompts."
    )
    return Figure(
        "Measured: the plateau by prompt length",
        _about(store, domains, "middle"),
        data,
        charts.lower_gap_shares(data.assign(curve=data["domain"])) if len(data) else None,
        notes=[reading if len(data) else NO_PROMPTS],
    )


def reported(store: Store) -> Figure:
    numbers: Any = analysis.reported_numbers(store)
    data = numbers[numbers["statistic"].str.endswith("median") & numbers["layer"].notna()]
    drawn = data.assign(place=data["layer"], domain=data["domain"].fillna("all four"))
    return Figure(
        "Reported: the paper's medians",
        "Stated in A Hyperbolicity Atlas, not measured here",
        data,
        charts.reported_points(drawn) if len(data) else None,
        notes=[
            "In Euclidean space δ_rel is at most 1 − 1/√2, so the paper's definition cannot give "
            "these values. Another statistic, lower_gap, reproduces its plateau from one sink "
            "token. That is a likely explanation, not knowledge of the authors' code."
        ],
    )


def reported_table(store: Store) -> Figure:
    columns = ("experiment", "statistic", "model", "baseline", "domain", "place", "span", "value")
    data: Any = analysis.reported_numbers(store)
    return replace(
        reported(store),
        title="Reported: every number",
        data=data.rename(columns={"layer": "place"}),
        chart=None,
        columns=(*columns, "distance", "remark"),
        notes=(),
    )


def _about(store: Store, series: Several, layer: Layer) -> str:
    return subject(store, series, named(series[0].tokens), layer_text(layer))


def _left_out(data: Any) -> list[str]:
    partly = data[(data["n_missing"] > 0) & data["median"].notna()]
    notes = missing(data, "median")
    if len(partly):
        worst = partly.loc[partly["n_missing"].idxmax()]
        notes.append(
            f"Left out: up to {counted(int(worst['n_missing']), 'prompt')} ({worst['note']})."
        )
    return notes
