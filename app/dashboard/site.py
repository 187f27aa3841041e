"""The pages, and what they share: navigation, the URL and the store's errors."""

from pathlib import Path

import streamlit as st

from ...db.store import StoreError
from ..figures.markup import LOGO, STYLE
from . import (
    cards,
    compare,
    controls,
    dimension,
    hyperbolicity,
    models,
    overview,
    own_data,
    transition,
    words,
)

PAGES = {
    "dimension": ("Dimension", dimension.page),
    "transition": ("Transition", transition.page),
    "words": ("Words", words.page),
    "hyperbolicity": ("Hyperbolicity", hyperbolicity.page),
    "compare": ("Compare", compare.page),
    "models": ("Models", models.page),
    "your-data": ("Your data", own_data.page),
}
_STYLE = STYLE + Path(__file__).with_name("streamlit.css").read_text(encoding="utf-8")


def main() -> None:
    pages = {path: st.Page(run, title=title, url_path=path) for path, (title, run) in PAGES.items()}
    home = st.Page(
        lambda: overview.page(pages), title="Overview", url_path="overview", default=True
    )
    current = st.navigation([home, *pages.values()], position="top")
    st.set_page_config(f"{current.title} · LayerAtlas", LOGO, layout="wide")
    st.logo(LOGO)
    st.html(f"<style>{_STYLE}</style>")
    controls.read_url()
    try:
        current.run()
    except StoreError as error:
        cards.say(str(error), "error")
    else:
        controls.write_url()
