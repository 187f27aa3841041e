"""The first page: two findings, the papers' claims with their verdicts, and the store."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import streamlit as st

from ..figures import markup, origins, overview
from . import cards
from .atlas import ask

# The page and controls that show each analysis, and then the claims that differ from their own.
VIEWS: dict[str, tuple[str, dict[str, str]]] = {
    "observed_transitions": ("transition", {"view": "prediction", "estimator": "gride"}),
    "collapse_quality": ("transition", {"view": "collapse", "estimator": "gride"}),
    "curve_order": ("dimension", {"view": "n", "estimator": "gride"}),
    "saturation": ("dimension", {"view": "n", "estimator": "gride"}),
    "curve_peaks": ("dimension", {"view": "n", "estimator": "gride"}),
    "same_word_curves": ("words", {"view": "same-word"}),
    "class_comparison": ("words", {"view": "classes", "estimator": "gride", "k": "128"}),
    "depth_shifts": ("hyperbolicity", {"view": "layers"}),
    "layer_medians": ("hyperbolicity", {"view": "domains", "tokens": "all"}),
    "length_quartiles": ("hyperbolicity", {"view": "length", "tokens": "all"}),
    "scale_shifts": ("compare", {"view": "scale", "tokens": "all", "depth": "final"}),
    "specialisation_shifts": ("compare", {"view": "scale", "tokens": "all", "depth": "final"}),
    "model_medians": ("compare", {"view": "map", "depth": "final"}),
    "transition_mle": ("transition", {"view": "prediction", "estimator": "mle"}),
    "plateau": ("hyperbolicity", {"view": "paper"}),
    "plateau_domains": ("compare", {"view": "map", "depth": "middle"}),
    "generation": ("compare", {"view": "generation", "tokens": "all", "depth": "final"}),
    "generation_distances": ("compare", {"view": "generation", "distance": "cosine"}),
}
_CASE = ("study", "model", "domain", "word_class", "total")


def page(pages: Mapping[str, Any]) -> None:
    cards.question(overview.QUESTION, overview.ANSWER)
    if counts := ask(overview.counts):
        st.html(markup.numbers(counts))
    else:
        cards.say("This store is empty. Fill it with layeratlas run demo.", "answer")
    if headlines := ask(overview.headlines):
        cards.show(*headlines)
    st.header("Do the papers' claims hold here?", anchor=False)
    cards.say("Each verdict is computed from this store, whose models may differ from the papers'.")
    with st.spinner("Testing the claims"):
        claims = ask(overview.claims)
    with st.grid(2, min_column_width=340):
        for paper, own in claims.groupby("paper", sort=False):
            with st.container(border=True, height="stretch"):
                st.html(markup.tally(paper, own["verdict"]))
                for claim in own.itertuples():
                    _claim(claim, pages)
    if counts:
        cards.show(ask(origins.holdings))


def _claim(claim: Any, pages: Mapping[str, Any]) -> None:
    path, view = VIEWS.get(claim.key) or VIEWS[claim.analysis]
    case = {name: str(claim.case[name]) for name in _CASE if pd.notna(claim.case.get(name))}
    with st.container(gap=None):
        with st.container(horizontal=True, wrap=False, horizontal_alignment="distribute"):
            st.page_link(
                pages[path], label=claim.statement, query_params=case | view, width="stretch"
            )
            st.html(markup.verdict(claim.verdict), width="content")
        cards.say(claim.evidence)
