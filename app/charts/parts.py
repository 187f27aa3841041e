"""The axes, guides and legends that charts are put together from."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import altair as alt
import pandas as pd

from .colours import GREY
from .fields import field

HEIGHT = 310
DASH = [5, 4]
_SHAPES = ["circle", "square", "diamond", "triangle-up", "cross", "triangle-down"]

# Text and grid colours are left to the page, which knows whether it is light or dark.
_TEXT = {"labelFontSize": 12, "titleFontSize": 13, "titleFontWeight": 400}
_AXIS = _TEXT | {
    "labelPadding": 6,
    "labelFlush": False,
    "titlePadding": 8,
    "domain": False,
    "ticks": False,
}
_LOOK: Any = {
    "view": {"stroke": None},
    "axis": _AXIS,
    "legend": _TEXT | {"offset": 10, "padding": 0, "symbolSize": 70, "columnPadding": 12},
}

Channel = dict[str, Any]


def axis(name: str, title: str | None = None, scale: Channel | None = None, **more: Any) -> Channel:
    """A numeric axis. `more` holds Vega-Lite's axis properties."""
    return {
        "field": name,
        "type": "quantitative",
        "title": title or field(name)[0],
        "scale": scale or {},
        "axis": {"tickCount": 6, "grid": True, **more},
    }


def named_axis(name: str, order: Iterable[Any], title: str | None = None, **more: Any) -> Channel:
    return {
        "field": name,
        "type": "ordinal",
        "title": title or field(name)[0],
        "scale": {"domain": list(dict.fromkeys(order)), "paddingInner": 0.04},
        "axis": {"labelAngle": 0, "ticks": False, "domain": False, "grid": False, **more},
    }


def layer_axis(last: int) -> Channel:
    scale = {"domain": [0, max(int(last), 1)], "nice": False, "padding": 10}
    title = "Layer (0 is the embedding)"
    return axis("layer", title, scale, format="d", tickCount=min(max(last, 1), 12), grid=False)


def depth_axis() -> Channel:
    scale = {"domain": [0, 1], "padding": 10, "nice": False}
    return axis("depth", "Relative depth (layer / L)", scale, format=".1f", grid=False)


def log_axis(name: str, ticks: Iterable[Any], title: str | None = None, **more: Any) -> Channel:
    scale = {"type": "log", "nice": False, "padding": 12}
    values = sorted({float(tick) for tick in ticks})
    more = {"values": values, "tickCount": 100, "format": ",~f", "grid": False, **more}
    return axis(name, title, scale, labelOverlap="greedy", labelSeparation=6, **more)


def colour(colours: Mapping[str, str], title: str | None, name: str = "curve") -> Channel:
    """A colour channel whose legend wraps to the chart's width."""
    entry = 30 + 5.8 * min(max(map(len, colours), default=0), 40)
    room = 30 - 7 * len(title or "")
    legend = {
        "orient": "bottom",
        "direction": "horizontal",
        "columns": {"expr": f"max(1, floor((width + {room}) / {entry:.0f}))"},
        "labelLimit": 250,
        "symbolOpacity": 1,
        "symbolStrokeWidth": 0,
        "rowPadding": 4,
        "titleOrient": "left",
    }
    scale = {"domain": list(colours), "range": list(colours.values())}
    return {"field": name, "type": "nominal", "title": title, "scale": scale, "legend": legend}


def shape(names: Iterable[str], title: str | None) -> Channel:
    """Shapes tell curves apart where their colours cannot."""
    scale = {"domain": list(names), "range": _SHAPES}
    return {"field": "curve", "type": "nominal", "title": title, "scale": scale}


def layer(mark: Channel, **encoding: Any) -> alt.Chart:
    """A layer that draws the chart's rows."""
    return alt.Chart(mark=alt.MarkDef(**mark), encoding=alt.FacetedEncoding(**encoding))


def guide(mark: Channel, **places: float) -> alt.Chart:
    """A single mark at fixed data values."""
    drawn = layer(mark, **{c: {"datum": at, "type": "quantitative"} for c, at in places.items()})
    drawn.data = {"sequence": {"start": 0, "stop": 1}}
    return drawn


def rule(colour: str = GREY, **place: float) -> alt.Chart:
    return guide({"type": "rule", "color": colour, "strokeDash": DASH}, **place)


def label(text: str, look: Channel, **place: float) -> alt.Chart:
    return guide({"type": "text", "text": text, "color": GREY, "fontSize": 12, **look}, **place)


def layered(data: pd.DataFrame, layers: Sequence[Any], height: int = HEIGHT) -> alt.LayerChart:
    """The layers over one table, as wide as their container."""
    chart = alt.LayerChart(
        height=height,
        autosize={"type": "fit-x", "contains": "padding"},
        padding={"left": 2, "right": 6, "top": 8, "bottom": 2},
        config=_LOOK,
    )
    # Assigned, because the constructor would copy and compare every layer.
    chart.layer, chart.data = list(layers), data
    return chart
