"""Intrinsic dimension and the same-word fraction across layers."""

from typing import Any

import altair as alt
import pandas as pd

from .colours import by_regime, categories, ordered
from .curves import curves, with_spread
from .parts import HEIGHT, Channel, axis, depth_axis, layer_axis, log_axis

ID_DETAILS = ("regime", "n", "m", "k", "estimator", "spread", "rho_min")


def depth_of(data: pd.DataFrame, relative: bool = False) -> Channel:
    last: Any = data["n_layers" if "n_layers" in data else "layer"].max()
    return depth_axis() if relative else layer_axis(int(last))


def regime_curves(data: pd.DataFrame, height: int = HEIGHT) -> alt.LayerChart:
    """ID across layers in the colours of the regimes, with the transition in bold."""
    return curves(
        with_spread(data, "dimension"),
        depth_of(data),
        axis("dimension", minExtent=34, tickCount=height // 50),
        by_regime(data["curve"].tolist(), data["regime"].tolist()),
        details=ID_DETAILS,
        band=("low", "high"),
        bold=data.loc[data["regime"] == "transition", "curve"].unique().tolist(),
        height=height,
    )


def named_curves(
    data: pd.DataFrame, *, relative: bool = False, top: float | None = None
) -> alt.LayerChart:
    """ID across layers for estimators, word classes or models. `top` is shared with a neighbour."""
    return curves(
        with_spread(data, "dimension"),
        depth_of(data, relative),
        axis("dimension", scale={"domain": [0, top], "nice": True} if top else None),
        categories(data["curve"]),
        details=("model", "word_class", "layer", *ID_DETAILS),
        band=("low", "high"),
    )


def vocabulary_curves(data: pd.DataFrame) -> alt.LayerChart:
    """ID against n at one layer."""
    return curves(
        with_spread(data, "dimension"),
        log_axis("n", data["n"]),
        axis("dimension"),
        categories(data["curve"]),
        details=ID_DETAILS,
        band=("low", "high"),
    )


def scale_curve(data: pd.DataFrame) -> alt.LayerChart:
    """ID against k at one layer."""
    x, colours = log_axis("k", data["k"]), categories(["ID"])
    details = ("error", *ID_DETAILS)
    return curves(
        data.assign(curve="ID"), x, axis("dimension"), colours, details=details, height=200
    )


def same_word_curves(
    data: pd.DataFrame, *, log: bool = False, relative: bool = False, height: int = HEIGHT
) -> alt.LayerChart:
    """The same-word fraction, with chance dashed. On relative depth, the curves are models."""
    if log:
        data = data.assign(fraction=data["fraction"].where(data["fraction"] > 0))
        y = log_axis("fraction", [10.0**power for power in range(-6, 1)], grid=True)
    else:
        y = axis("fraction", scale={"domain": [0, 1]}, minExtent=34)
    return curves(
        with_spread(data, "fraction"),
        depth_of(data, relative),
        y,
        (categories if relative else ordered)(data["curve"]),
        details=("model", "layer", "n", "m", "spread"),
        band=None if log else ("low", "high"),
        dashed="chance",
        height=height,
    )
