"""Where the transition lies: the collapse, the prediction and the map of regimes."""

from math import ceil, floor, log2
from typing import Any

import altair as alt
import pandas as pd

from .colours import GREY, REGIME_COLOURS, categories, ordered
from .curves import curves
from .dimension import ID_DETAILS, depth_of
from .fields import filled, tooltips
from .parts import DASH, HEIGHT, axis, colour, guide, label, layer, layered, log_axis, named_axis
from .parts import rule as dashed_rule

_TRANSITION = REGIME_COLOURS["transition"]
_ID_TICKS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000]
_OFFSETS = {
    "fewer words": REGIME_COLOURS["local"],
    "as predicted": _TRANSITION,
    "more words": REGIME_COLOURS["global"],
    "missing": GREY,
}


def collapse(
    data: Any, limits: tuple[float, float], *, collapsed: bool = True, height: int = HEIGHT
) -> alt.LayerChart:
    """ID at one layer against k/m, or against n, with a curve for each k. The axis of ID spans
    `limits`, so that layers can share it."""
    y = log_axis("dimension", _ID_TICKS, "Intrinsic dimension (log scale)", grid=True)
    y["scale"]["domain"] = [float(limit) for limit in limits]
    x, behind = log_axis("n", data["n"]), []
    if collapsed:
        low, high = (log2(ratio) for ratio in (data["k_over_m"].min(), data["k_over_m"].max()))
        x = log_axis(
            "k_over_m",
            [4.0**power for power in range(ceil(low / 2), floor(high / 2) + 1)],
            "k/m (neighbours ÷ samples of each word)",
            labelExpr="datum.value < 1 ? '1/' + round(1 / datum.value) : datum.value",
        )
        above = {"y": -6, "baseline": "bottom"}
        behind = [
            guide({"type": "rect", "color": _TRANSITION, "opacity": 0.1}, x=1, x2=2),
            dashed_rule(_TRANSITION, x=1),
            label("k = m", above | {"color": _TRANSITION, "fontWeight": 600}, x=1),
            label("← local", above | {"align": "right", "dx": -30}, x=1),
            label("global →", above | {"align": "left", "dx": 12}, x=2),
        ]
    return curves(
        data.assign(curve=data["k"].astype(str)),
        x,
        y,
        ordered(map(str, data["k"])),
        legend="Scale, k",
        details=ID_DETAILS,
        behind=behind,
        height=height,
    )


def quality(data: Any) -> alt.LayerChart:
    """For each layer, how much of ID's variance k/m explains, and how much n does."""
    names = {"quality": "against k/m", "uncollapsed": "against n"}
    both = pd.concat(data.assign(curve=name, value=data[column]) for column, name in names.items())
    y = axis("value", "Variance explained", {"domainMax": 1})
    return curves(both, depth_of(data), y, categories(names.values()))


def predicted_against_observed(data: Any) -> alt.LayerChart:
    """A circle for the layers at which each k has its lowest ID at one level."""
    told = ["k", "n_transition", "predicted_n", "observed_n"]
    counted = data.groupby(told, as_index=False).agg(layers=("layer", "size"))
    levels = sorted({*counted["predicted_n"], *counted["observed_n"]})
    ends = {"x": levels[0], "y": levels[0], "x2": levels[-1], "y2": levels[-1]}
    circles = layer(
        {"type": "circle", "color": _TRANSITION, "opacity": 0.75},
        x=log_axis("predicted_n", levels, "Predicted n (the level at N/k)"),
        y=log_axis("observed_n", levels, grid=True),
        size={
            "field": "layers",
            "type": "quantitative",
            "title": "Layers",
            "scale": {"range": [0, 420]},
            "legend": {"orient": "bottom", "titleOrient": "left"}
            | {"format": "d", "tickMinStep": 1, "tickCount": 4},
        },
        tooltip=tooltips([*told, "layers"]),
    )
    diagonal = guide({"type": "rule", "color": GREY, "strokeDash": DASH}, **ends)
    return layered(counted, [diagonal, circles])


def offsets(data: Any) -> alt.LayerChart:
    """For each layer and k, which side of the prediction the lowest ID lies on."""
    sides = data["offset"].clip(-1, 1).map(dict(zip((-1, 0, 1), _OFFSETS, strict=False)))
    told = filled(data, ["layer", "k", "predicted_n", "observed_n", "offset", "note"])
    cells = data[told].assign(side=sides.fillna("missing"), text=_text(data["offset"], "+.0f"))
    cells.loc[cells["side"] == "as predicted", "text"] = "✓"
    places = {
        "x": named_axis("layer", sorted(data["layer"].tolist()), labelOverlap=True),
        "y": named_axis("k", data["k"].tolist()),
    }
    return _tiles(cells, places, colour(_OFFSETS, "Lowest ID", "side"), told, HEIGHT)


def regime_map(data: Any) -> alt.LayerChart:
    """The regime of each n and k, with the ID at one layer."""
    told = filled(data, ["dimension", *ID_DETAILS, "note"])
    cells = data[told].assign(text=_text(data["dimension"], ".1f"))
    places = {
        "x": named_axis("k", data["k"].tolist()),
        "y": named_axis("n", sorted(data["n"].tolist(), reverse=True), format=",d"),
    }
    regimes = {name: REGIME_COLOURS[name] for name in ("local", "transition", "global")}
    return _tiles(
        cells, places, colour(regimes, "Regime", "regime"), told, 34 * data["n"].nunique()
    )


def scales(data: Any, k: int) -> alt.LayerChart:
    """ρ_min against k in a balanced design, with one k marked."""
    present = {name: hue for name, hue in REGIME_COLOURS.items() if name in set(data["regime"])}
    doublings = range(1, int(data["k"].max()).bit_length(), 2)
    name = label(f"k = {k:,}", {"y": -6, "baseline": "bottom", "fontWeight": 600}, x=k)
    return curves(
        data.assign(curve=data["regime"]),
        log_axis("k", [2**power for power in doublings]),
        axis("rho_min", scale={"domain": [0, 1]}),
        present,
        details=["regime"],
        bold=["transition"],
        behind=[dashed_rule(x=k), name],
        height=240,
    )


def regime_shares(data: pd.DataFrame, by: str) -> alt.LayerChart:
    """A bar for each k or group, divided by the share of its points in each regime."""
    regimes = {name: REGIME_COLOURS[name] for name in ("local", "transition", "global")}
    shares = data.reindex(columns=[by, *regimes]).melt(by, var_name="regime", value_name="share")
    bars = layer(
        {"type": "bar", "height": {"band": 0.72}},
        x=axis("share", "Share of the points", {"domain": [0, 1]}, format=".0%"),
        y=named_axis(by, data[by].tolist(), labelLimit=140),
        color=colour(regimes, "Regime", "regime"),
        order={"field": "place", "type": "ordinal"},
        tooltip=tooltips([by, "regime", "share"]),
    )
    places = shares["regime"].map(list(regimes).index)
    return layered(shares.assign(place=places), [bars], max(34 * len(data), 90))


def _text(values: pd.Series, pattern: str) -> list[str]:
    return ["–" if pd.isna(value) else format(value, pattern) for value in values]


def _tiles(
    cells: pd.DataFrame, places: dict[str, Any], fill: Any, told: list[str], height: int
) -> alt.LayerChart:
    strong = {"test": {"field": fill["field"], "oneOf": ["transition", "as predicted"]}}
    tiles = layer(
        {"type": "rect", "cornerRadius": 3},
        **places,
        color=fill,
        fillOpacity={"condition": strong | {"value": 0.55}, "value": 0.3},
        tooltip=tooltips(told),
    )
    size = {"expr": "min(13, bandwidth('x') * 0.8)"}
    texts = layer(
        {"type": "text", "color": "currentColor", "fontSize": size},
        **places,
        text={"field": "text", "type": "nominal"},
        tooltip=tooltips(told),
    )
    return layered(cells, [tiles, texts], height)
