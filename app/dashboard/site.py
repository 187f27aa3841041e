"""The pages, and what they share: navigation, the URL and the store's errors."""

from pathlib import Path

import streamlit as st

from ...db.store import StoreError
from ..figures.markup import LOGO, STYLE
from ..figures.questions import QUESTIONS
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
    "dimension": dimension.page,
    "transition": transition.page,
    "words": words.page,
    "hyperbolicity": hyperbolicity.page,
    "compare": compare.page,
    "models": models.page,
    "your-data": own_data.page,
}
_STYLE = STYLE + Path(__file__).with_name("streamlit.css").read_text(encoding="utf-8")


def main() -> None:
    pages = {
        path: st.Page(run, title=QUESTIONS[path].name, url_path=path) for path, run in PAGES.items()
    }
    home = st.Page(
        lambda: overview.page(pages), title="Overview", url_path="overview", default=True
    )
    current = st.navigation([home, *pages.values()], position="top")
    question = QUESTIONS[current.url_path or "overview"]
    st.set_page_config(f"{question.name} · LayerAtlas", LOGO, layout="wide")
    st.logo(LOGO, size="large")
    st.html(f"<style>{_STYLE}</style>")
    st.title(question.title, anchor=False)
    cards.say(question.lead, "lead")
    controls.read_url()
    try:
        current.run()
    except StoreError as error:
        cards.say(str(error), "error")
    else:
        controls.write_url()
