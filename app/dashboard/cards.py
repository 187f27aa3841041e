"""Showing figures, with their downloads and their provenance."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import streamlit as st

from ...db.analysis import HyperbolicitySeries, IdSeries
from ...db.spreadsheet import to_csv
from ..charts.rendering import ROWS, image
from ..figures import markup, origins
from ..figures.figure import Figure, slug
from .atlas import ask

_IMAGES = {"svg": "image/svg+xml", "png": "image/png"}


def say(words: str, style: str = "note") -> None:
    """Plain text, which may hold users' words."""
    st.html(markup.text(words, style))


def lacking(what: str) -> None:
    say(f"This store has no {what}. Add one with layeratlas run.", "answer")


def toolbar() -> Any:
    return st.container(horizontal=True, vertical_alignment="bottom", gap="small")


def show(*figures: Figure, columns: int = 2) -> None:
    """Figures side by side, as far as the window has room."""
    if len(figures) == 1:
        return _card(figures[0])
    with st.grid(columns, min_column_width=340):
        for figure in figures:
            _card(figure)


def more(label: str, figures: Callable[[], Sequence[Figure]]) -> None:
    """A fold whose figures are computed only while it is open."""
    fold = st.expander(label, key=f"fold-{slug(label)}", on_change="rerun", type="compact")
    if fold.open:
        with fold:
            for figure in figures():
                _card(figure)


def provenance(*series: IdSeries | HyperbolicitySeries) -> None:
    def figures() -> list[Figure]:
        ids = [one for one in series if isinstance(one, IdSeries)]
        prompts = [one for one in series if isinstance(one, HyperbolicitySeries)]
        return [
            ask(origins.provenance, series),
            *([ask(origins.conditions, ids)] if ids else []),
            *([ask(origins.prompts, prompts)] if prompts else []),
        ]

    more("Where these numbers come from", figures)


def _card(figure: Figure) -> None:
    with st.container(border=True, height="stretch", gap="xsmall"):
        with st.container(horizontal=True, wrap=False):
            st.html(markup.heading(figure))
            if len(figure.data):
                _downloads(figure)
        if figure.chart:
            whole = figure.specification | {"datasets": {ROWS: figure.chart.data}}
            st.vega_lite_chart(spec=whole, width="stretch", alt=f"{figure.title}. {figure.subject}")
        if body := markup.body(figure):
            st.html(body)


def _downloads(figure: Figure) -> None:
    """Each file is made when its button is pressed."""
    files = {"csv": ("text/csv", partial(to_csv, figure.data))}
    if figure.chart:
        draw = partial(image, figure.chart, figure.title, figure.caption)
        files = {kind: (mime, partial(draw, kind)) for kind, mime in _IMAGES.items()} | files
    with st.popover("Save", type="tertiary", key=f"save-{slug(figure.title)}"):
        for kind, (mime, make) in files.items():
            look: dict[str, Any] = {
                "type": "tertiary",
                "icon": ":material/download:",
                "on_click": "ignore",
            }
            key = f"{kind}-{slug(figure.title)}"
            st.download_button(
                kind.upper(), make, f"{figure.file_name}.{kind}", mime, key=key, **look
            )
