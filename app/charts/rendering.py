"""Charts as Vega-Lite specifications and as images."""

import json
import textwrap
from collections.abc import Sequence
from typing import Any

import altair as alt
lazy import vl_convert

from .colours import GREY

ROWS = "rows"
_IMAGE_WIDTH = 720
_FONT = "Helvetica, Arial, Liberation Sans, sans-serif"


def specification(chart: alt.LayerChart) -> dict[str, Any]:
    """The chart without its table, which it refers to by the name ROWS."""
    # The chart's own to_dict would first turn the table into JSON.
    context = {"top_level": False, "data": chart.data}
    bare = alt.SchemaBase.to_dict(chart, validate=False, ignore=["data"], context=context)
    return bare | {"data": {"name": ROWS}}


def standalone(chart: alt.LayerChart) -> dict[str, Any]:
    """A specification that holds its rows and its look."""
    rows: Any = chart.data
    values = json.loads(rows.to_json(orient="records", double_precision=6) or "[]")
    whole = specification(chart) | {"datasets": {ROWS: values}}
    whole["config"]["font"] = _FONT
    whole["config"]["axis"] |= {"gridColor": GREY, "gridOpacity": 0.2}
    return whole


def framing(title: str, lines: Sequence[str]) -> dict[str, Any]:
    """What a saved image adds to a specification: the lines that say what it shows."""
    subtitle = [part for line in lines for part in textwrap.wrap(line, 125)]
    heading = {"text": title, "subtitle": subtitle, "anchor": "start", "offset": 16}
    look = {"fontSize": 15, "subtitleFontSize": 11, "subtitleColor": "#555b66"}
    return {"title": heading | look, "width": _IMAGE_WIDTH, "padding": 16}


def image(chart: alt.LayerChart, title: str, lines: Sequence[str], kind: str) -> bytes:
    """An SVG or PNG on white."""
    whole = standalone(chart) | framing(title, lines)
    if kind == "svg":
        return vl_convert.vegalite_to_svg(whole, allowed_base_urls=[]).encode()
    return vl_convert.vegalite_to_png(whole, scale=2.5, allowed_base_urls=[])
