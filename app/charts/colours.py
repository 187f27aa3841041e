"""Colours of middle lightness, which read on light and dark pages and with colour blindness."""

from collections.abc import Iterable, Sequence
from itertools import cycle

import numpy as np

GREY = "#848b98"
REGIME_COLOURS = {"local": "#4a8cf0", "transition": "#dc267f", "global": "#e39b0b", "mixed": GREY}
TOKEN_SET_COLOURS = {"all": "#8467e8", "no_sinks": "#0fa889"}
HEAT = ["#fdf3d0", "#a8dbc0", "#4fb0c6", "#3573b9", "#3b3f8f"]

_CATEGORIES = ["#2f7fd6", "#e39b0b", "#0fa889", "#d9541e", "#c779b4", "#6cc0ee", "#8a8f2a", GREY]
_ORDERED = ["#7a52d1", "#2f86dc", "#17b0a0", "#8fbf2f", "#eeb020"]
_SHADES = {"local": ["#2458c8", "#74b6f7"], "global": ["#f0bb33", "#b56300"]}


def categories(names: Iterable[str]) -> dict[str, str]:
    return dict(zip(dict.fromkeys(names), cycle(_CATEGORIES)))


def ordered(names: Iterable[str], stops: Sequence[str] = _ORDERED) -> dict[str, str]:
    """Colours evenly spaced along a ramp."""
    distinct = list(dict.fromkeys(names))
    channels = np.array([list(bytes.fromhex(stop[1:])) for stop in stops]).T
    places = np.linspace(0, 1, len(distinct)) if len(distinct) > 1 else [0.4] * len(distinct)
    ramp = [np.interp(places, np.linspace(0, 1, len(stops)), channel) for channel in channels]
    return {
        name: "#" + bytes(map(round, rgb)).hex() for name, *rgb in zip(distinct, *ramp, strict=True)
    }


def by_regime(names: Iterable[str], regimes: Iterable[str]) -> dict[str, str]:
    """For each curve, a shade of its regime's colour."""
    regime_of = dict(zip(names, regimes, strict=True))
    colours = ordered(regime_of)
    for regime, colour in REGIME_COLOURS.items():
        members = [name for name, own in regime_of.items() if own == regime]
        colours |= ordered(members, _SHADES.get(regime, [colour, colour]))
    return colours
