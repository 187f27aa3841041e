"""δ_rel across layers, prompts and models."""

from collections.abc import Mapping
from typing import Any

import altair as alt
import pandas as pd

from ...geometry.four_point import DELTA_REL_CEILING
from .colours import GREY, HEAT, categories
from .curves import curves
from .dimension import depth_of
from .fields import filled, tooltips
from .parts import (
    HEIGHT,
    Channel,
    axis,
    colour,
    label,
    layer,
    layered,
    log_axis,
    named_axis,
    rule,
    shape,
)

_QUARTILES = ("q1", "q3", "n_prompts")
_ABOVE_CEILING = 0.32
_CEILING = f"Euclidean ceiling, {DELTA_REL_CEILING:.3f}"


def profiles(
    data: Any,
    colours: Mapping[str, str] | None = None,
    *,
    relative: bool = False,
    null: bool = True,
    top: float | None = None,
    height: int = HEIGHT,
) -> alt.LayerChart:
    """The median δ_rel with its interquartile band, its null dashed, and the ceiling."""
    bounded = not (data["distance"] == "cosine").any()
    title = "δ_rel (lower is more tree-like)" if height > 200 else "δ_rel"
    top = _ABOVE_CEILING if bounded else top
    return curves(
        data,
        depth_of(data, relative),
        axis("median", title, _from_zero(top), minExtent=34, tickCount=4),
        colours or categories(data["curve"]),
        named=colours is None or len(colours) > 1,
        details=("model", "domain", "tokens", "layer", *_QUARTILES, "below_null"),
        band=("q1", "q3"),
        dashed="null_median" if null else None,
        behind=_ceiling() if bounded else (),
        height=height,
    )


def single_profile(data: pd.DataFrame) -> alt.LayerChart:
    """δ_rel of one cloud across layers, with its null dashed."""
    return curves(
        data.assign(curve="δ_rel"),
        depth_of(data),
        axis("delta_rel", scale=_from_zero(_ABOVE_CEILING)),
        categories(["δ_rel"]),
        named=False,
        dashed="null_delta_rel",
        behind=_ceiling(),
    )


def distributions(data: Any) -> alt.LayerChart:
    """A frequency polygon for each curve, from the rows of `histograms`."""
    return curves(
        data.assign(delta_rel=(data["low"] + data["high"]) / 2, ground=0),
        axis("delta_rel", scale={"zero": False, "nice": False, "padding": 10}, grid=False),
        axis("share", "Share of the prompts", format=".0%"),
        categories(data["curve"]),
        details=("model", "domain", "n_prompts"),
        band=("ground", "share"),
    )


def length_curves(data: Any) -> alt.LayerChart:
    scale = {"domain": [1, 4], "padding": 24, "nice": False}
    title = "Length quartile within the domain (1 is shortest)"
    return curves(
        data,
        axis("quartile", title, scale, values=[1, 2, 3, 4], format="d", grid=False),
        axis("median", scale={"zero": False}),
        categories(data["curve"]),
        details=("domain", "shortest", "longest", *_QUARTILES),
        band=("q1", "q3"),
    )


def heat_map(data: Any, low: float, high: float) -> alt.LayerChart:
    """The median for each `name` of a model and each domain, coloured from `low` to `high`."""
    told = filled(data, ["median", "model", "domain", "layer", *_QUARTILES, "null_median"])
    narrow = f"width / {data['domain'].nunique()} < 72"
    slanted: Channel = {
        "labelAngle": {"expr": f"{narrow} ? -40 : 0"},
        "labelAlign": {"expr": f"{narrow} ? 'right' : 'center'"},
    }
    places = {
        "x": named_axis("domain", data["domain"], labelLimit=110, **slanted),
        "y": named_axis("name", data["name"], "Model", labelLimit=150),
    }
    legend = {"orient": "bottom", "format": ".3~f", "gradientLength": 140, "gradientThickness": 10}
    scale = {"domain": [low, high], "range": HEAT, "interpolate": "lab"}
    fill = axis("median") | {"scale": scale, "legend": legend}
    del fill["axis"]
    dark = {"test": {"field": "median", "gt": low + 0.6 * (high - low)}, "value": "white"}
    tiles = layer({"type": "rect", "cornerRadius": 3}, **places, color=fill, tooltip=tooltips(told))
    texts = layer(
        {"type": "text", "fontSize": 12},
        **places,
        text={"field": "median", "type": "quantitative", "format": ".3f"},
        color={"condition": dark, "value": "#11141a"},
        tooltip=tooltips(told),
    )
    return layered(data[["name", *told]], [tiles, texts], max(40 * data["name"].nunique(), 70))


def scale_points(data: Any) -> alt.LayerChart:
    """Each model's median and quartiles against its size. A line joins the sizes of a `curve`."""
    billions = "replace(format(datum.value, '.3~s'), 'G', 'B')"
    x = log_axis("parameters", data["parameters"], labelExpr=billions)
    x["scale"]["padding"] = 40
    y = axis("median", scale={"zero": False})
    colours = categories(data["curve"])
    quartiles = layer(
        {"type": "rule", "strokeWidth": 2, "opacity": 0.4},
        x=x,
        y=y | {"field": "q1"},
        y2={"field": "q3"},
        color=colour(colours, None),
    )
    details = ("model", "family", "specialisation", *_QUARTILES)
    return curves(data, x, y, colours, details=details, behind=[quartiles])


def span_intervals(data: Any) -> alt.LayerChart:
    """Each model's median and quartiles on the prompt, the generated text and both."""
    colours = categories(data["curve"])
    x = axis("median", "δ_rel: median and quartiles", {"zero": False})
    shared = {
        "y": named_axis("span", data["span"]),
        "yOffset": {"field": "curve", "type": "nominal", "scale": {"domain": list(colours)}},
        "color": colour(colours, None),
    }
    shared["y"]["scale"]["paddingInner"] = 0.35
    told = filled(data, ["median", "model", "span", *_QUARTILES, "null_median"])
    bar = {"type": "rule", "strokeWidth": 5, "opacity": 0.35, "strokeCap": "round"}
    layers = [
        layer(bar, **shared, x=x | {"field": "q1"}, x2={"field": "q3"}),
        _dots(**shared, x=x, shape=shape(colours, None), tooltip=tooltips(told)),
    ]
    return layered(data[["curve", *told]], layers, max(30 * len(data), 180))


def lower_gap_profile(data: Any) -> alt.LayerChart:
    """The medians of δ_rel and of lower_gap across layers."""
    names = {"median": "δ_rel", "lower_gap_median": "lower_gap"}
    both = pd.concat(data.assign(curve=name, value=data[column]) for column, name in names.items())
    return curves(
        both,
        depth_of(data),
        axis("value", "Median over prompts", {"domain": [0, 1]}),
        categories(names.values()),
        details=(*names, "lower_gap_share", "n_prompts"),
        behind=_ceiling(),
    )


def lower_gap_shares(data: Any) -> alt.LayerChart:
    return curves(
        data,
        log_axis("shortest", data["shortest"], "Tokens (the start of each doubling)"),
        axis("share", "Prompts with lower_gap > 0.9", {"domain": [0, 1]}, format=".0%"),
        categories(data["curve"]),
        details=("domain", "longest", "n_prompts"),
    )


def reported_points(data: Any) -> alt.LayerChart:
    """The medians that the paper reports, against the most that its definition can give."""
    told = ["value", "model", "domain", "place", "span"]
    points = _dots(
        x=axis("value", "δ_rel, as reported by the paper", {"domain": [0, 1]}),
        y=named_axis("place", ["embedding", "middle", "final"], "Layer"),
        color={"value": GREY},
        tooltip=tooltips(told),
    )
    name = label(_CEILING, {"y": -6, "baseline": "bottom"}, x=DELTA_REL_CEILING)
    return layered(data[told], [rule(x=DELTA_REL_CEILING), name, points], 130)


def _dots(**encoding: Any) -> alt.Chart:
    return layer({"type": "point", "filled": True, "size": 90, "opacity": 0.85}, **encoding)


def _from_zero(top: float | None) -> Channel:
    return {"domain": [0, top], "nice": False} if top else {}


def _ceiling() -> list[alt.Chart]:
    look = {"x": "width", "align": "right", "baseline": "top", "dy": 5}
    return [rule(y=DELTA_REL_CEILING), label(_CEILING, look, y=DELTA_REL_CEILING)]
