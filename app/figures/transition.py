"""The dip at k = m, for series of the design `levels`."""

from typing import Any

from ...db import analysis
from ...db.analysis import IdSeries
from ...db.store import Store
from ..charts import transition as charts
from ..charts.parts import HEIGHT
from .dimension import curves_at, where
from .figure import Figure
from .words import layer_text, missing, named, subject


def collapse(
    store: Store,
    series: IdSeries,
    estimator: str,
    layer: int,
    collapsed: bool = True,
    height: int = HEIGHT,
) -> Figure:
    every = curves_at(store, series, estimator)
    data, limits = where(every, layer=layer), (every["dimension"].min(), every["dimension"].max())
    notes = missing(data, "dimension")
    # With a level missing, the lowest point that is left would pass for the dip.
    complete = len(data) and set(data["n"][data["dimension"].notna()]) == set(data["n"])
    chart = charts.collapse(data, limits, collapsed=collapsed, height=height) if complete else None
    return Figure(
        f"Layer {layer}", subject(store, series, named(estimator)), data, chart, notes=notes
    )


def quality(store: Store, series: IdSeries, estimator: str) -> Figure:
    data: Any = analysis.collapse_quality(store, series, estimator=estimator)
    return Figure(
        "How well the curves coincide",
        subject(store, series, named(estimator)),
        data,
        charts.quality(data) if data["quality"].count() else None,
        notes=[
            "The share of the variance of ln ID that one axis explains (adjusted R²).",
            *missing(data, "quality"),
        ],
    )


def prediction(store: Store, series: IdSeries, estimator: str) -> Figure:
    data = _observed(store, series, estimator)
    found = data[data["layer"] > 0].dropna(subset="offset")
    hits = f"{(found['offset'] == 0).sum()} of {len(found)} pairs of k and a layer above 0"
    return Figure(
        "Predicted against observed",
        subject(store, series, named(estimator)),
        data,
        charts.predicted_against_observed(found) if len(found) else None,
        notes=[f"The lowest ID lies where predicted, on the diagonal, in {hits}."]
        * bool(len(found))
        + missing(data[data["layer"] > 0], "offset"),
    )


def offsets(store: Store, series: IdSeries, estimator: str) -> Figure:
    data = _observed(store, series, estimator)
    return Figure(
        "Layer by layer",
        subject(store, series, named(estimator)),
        data,
        charts.offsets(data),
        notes=["Numbers count levels of n from the prediction.", *missing(data, "offset")],
    )


def _observed(store: Store, series: IdSeries, estimator: str) -> Any:
    """Where the transition is at the end of the levels, any rising curve would pass for a dip."""
    data: Any = analysis.observed_transitions(store, series, estimator=estimator)
    untestable = data["offset"].notna() & ~data["enclosed"]
    reason = [f"k = {k:,} needs a local and a global level to show a dip" for k in data["k"]]
    return data.assign(
        offset=data["offset"].mask(untestable),
        note=data["note"].astype(object).mask(untestable, reason),
    )


def regime_map(store: Store, series: IdSeries, estimator: str, layer: int) -> Figure:
    data = curves_at(store, series, estimator, layer=layer)
    return Figure(
        "The regime and the ID of each n and k",
        subject(store, series, named(estimator), layer_text(layer)),
        data,
        charts.regime_map(data),
        notes=["IDs can be compared only within one colour.", *missing(data, "dimension")],
    )
