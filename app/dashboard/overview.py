"""The first page: two findings, the papers' claims with their verdicts, and the store."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from ..figures import markup, origins, overview
from ..figures.questions import CLAIMS
from . import cards
from .atlas import ask


def page(pages: Mapping[str, Any]) -> None:
    if counts := ask(overview.counts):
        st.html(markup.numbers(counts))
    else:
        cards.say("This store is empty. Fill it with layeratlas run demo.", "answer")
    if headlines := ask(overview.headlines):
        cards.show(*headlines)
    st.header(CLAIMS[0], anchor=False)
    cards.say(CLAIMS[1], "lead")
    with st.spinner("Testing the claims"):
        claims = ask(overview.claims)
    with st.grid(2, min_column_width=340):
        for paper, own in claims.groupby("paper", sort=False):
            with st.container(border=True, height="stretch", gap="xsmall"):
                st.html(markup.tally(paper, own["verdict"]))
                for claim in own.itertuples():
                    _claim(claim, pages)
    if counts:
        cards.show(ask(origins.holdings))


def _claim(claim: Any, pages: Mapping[str, Any]) -> None:
    with st.container(horizontal=True, wrap=False, key=f"claim-{claim.key}"):
        with st.container(gap=None):
            st.page_link(pages[claim.page], label=claim.statement, query_params=claim.view)
            st.html(markup.evidence(claim))
        st.html(markup.verdict(claim.verdict), width="content")
