"""The line chart that most figures are: a curve for each value of the column `curve`."""

from collections.abc import Mapping, Sequence

import altair as alt
import pandas as pd

from .fields import filled, tooltips
from .parts import DASH, HEIGHT, Channel, colour, layer, layered, shape


def curves(
    data: pd.DataFrame,
    x: Channel,
    y: Channel,
    colours: Mapping[str, str],
    *,
    legend: str | None = None,
    named: bool = True,
    details: Sequence[str] = (),
    band: tuple[str, str] | None = None,
    dashed: str | None = None,
    bold: Sequence[str] = (),
    behind: Sequence[alt.Chart] = (),
    height: int = HEIGHT,
) -> alt.LayerChart:
    """`band` names the columns that bound a shaded range, and `dashed` the column of a baseline.

    `details` go into the tooltip. Curves that are `named` have a legend, in which a click on one
    fades the others.
    """
    told = filled(data, [y["field"], x["field"], *details, *([dashed] if dashed else [])])
    drawn = filled(data, [*(band or ()), *([dashed] if dashed else [])])
    shared = {"x": x, "color": colour(colours, legend)}
    if not named:
        shared["color"]["legend"] = None
    layers = list(behind)
    if band and band[0] in drawn:
        limits = {"y": y | {"field": band[0]}, "y2": {"field": band[1]}}
        layers.append(
            layer({"type": "area", "clip": True}, **shared, **limits, opacity=_faded(0.16))
        )
    if dashed in drawn:
        mark = {"type": "line", "strokeDash": DASH, "strokeWidth": 1.4}
        layers.append(layer(mark, **shared, y=y | {"field": dashed}, opacity=_faded(0.9)))
    width: Channel = {"value": 2}
    if bold:
        width["condition"] = {"test": {"field": "curve", "oneOf": list(bold)}, "value": 4.5}
    line = {"type": "line", "strokeJoin": "round", "strokeCap": "round"}
    layers.append(layer(line, **shared, y=y, strokeWidth=width, opacity=_faded(1)))
    crowded = len(data) > 16 * len(colours)
    points = layer(
        # The clear outline widens the area that shows the tooltip.
        {"type": "point", "filled": True, "size": 22 if crowded else 46}
        | {"stroke": "transparent", "strokeWidth": 12, "strokeJoin": "round"},
        **shared,
        y=y,
        shape=shape(colours, legend) | ({} if named else {"legend": None}),
        opacity=_faded(1),
        tooltip=tooltips(told),
    )
    select = alt.PointSelectionConfig(type="point", fields=["curve"])
    bind = "legend" if named else alt.Undefined
    points.params = [alt.SelectionParameter(name="picked", select=select, bind=bind)]
    columns = list(dict.fromkeys(["curve", x["field"], y["field"], *told, *drawn]))
    return layered(data.loc[:, columns], [*layers, points], height)


def with_spread(data: pd.DataFrame, column: str) -> pd.DataFrame:
    """Adds `low` and `high`, one standard deviation from the column."""
    spread = data.get("spread", float("nan"))
    return data.assign(low=data[column] - spread, high=data[column] + spread)


def _faded(opacity: float) -> Channel:
    return {"condition": {"param": "picked", "value": opacity}, "value": opacity / 8}
