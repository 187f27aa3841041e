"""The report's HTML, which holds its own styles, scripts and data."""

import base64
import gzip
import json
from html import escape
from importlib.metadata import version
from pathlib import Path
from string import Template
from typing import Any

import vl_convert

from ...db.spreadsheet import to_csv
from ...db.store import Store
from ..charts.rendering import framing, standalone
from ..figures import markup, origins, overview
from ..figures.figure import Figure
from ..figures.questions import CLAIMS, QUESTIONS
from .sections import Slice, slices


def report_html(store: Store) -> str:
    views: dict[str, list[dict[str, Any]]] = {}
    for each in [Slice("overview", "headlines", {}, overview.headlines(store)), *slices(store)]:
        entry = {"choices": each.choices, "figures": [_figure(one) for one in each.figures]}
        views.setdefault(f"{each.page}/{each.view}", []).append(entry)
    places = {
        page: "".join(f'<div data-view="{v}"></div>' for v in views if v.startswith(f"{page}/"))
        for page in QUESTIONS
    }
    pages = [page for page in QUESTIONS if places[page]]
    places["overview"] = markup.numbers(overview.counts(store)) + places["overview"]
    places["overview"] += _claims(store, pages)
    series = [*overview.id_series(store), *overview.hyperbolicity_series(store)]
    tables = [origins.holdings(store), origins.provenance(store, series)] if series else []
    return Template(_text("page.html")).substitute(
        icon=base64.b64encode(markup.LOGO.encode()).decode(),
        style=markup.STYLE + _text("page.css"),
        links="".join(f'<a href="#{page}">{QUESTIONS[page].name}</a>' for page in pages),
        sections="".join(_section(page, places[page]) for page in pages),
        tables="".join(_card(markup.heading(table) + markup.body(table)) for table in tables),
        footer=escape(f"Made by LayerAtlas {version('layeratlas')} from {store.path.name}."),
        # Packed, the data is a tenth of the size, and users' words cannot end the script element.
        data=base64.b64encode(gzip.compress(json.dumps(views).encode(), 6, mtime=0)).decode(),
        vega=vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed").replace(
            "</script", "<\\/script"
        ),
        script=_text("page.js"),
    )


def _figure(figure: Figure) -> dict[str, Any]:
    return {
        "name": figure.file_name,
        "heading": markup.heading(figure),
        "body": markup.body(figure),
        "chart": figure.chart and standalone(figure.chart),
        "framing": figure.chart and framing(figure.title, figure.caption),
        "csv": to_csv(figure.data) if len(figure.data) else None,
    }


def _section(page: str, content: str) -> str:
    _, title, lead = QUESTIONS[page]
    tag = "h1" if page == "overview" else "h2"
    heading = f"<{tag}>{escape(title)}</{tag}>{markup.text(lead, 'lead')}"
    return f'<section id="{page}">{heading}{content}</section>'


def _claims(store: Store, pages: list[str]) -> str:
    cards = []
    for paper, own in overview.claims(store).groupby("paper", sort=False):
        rows = [markup.tally(paper, own["verdict"])]
        for claim in own.itertuples():
            target = f' href="#{claim.page}"' * (claim.page in pages)
            link = f"<a{target}>{escape(claim.statement)}</a>"
            rows += [f'<div class="claim">{link}{markup.verdict(claim.verdict)}</div>']
            rows += [markup.evidence(claim)]
        cards.append(_card("".join(rows)))
    heading = f"<h2>{escape(CLAIMS[0])}</h2>{markup.text(CLAIMS[1], 'lead')}"
    return f'{heading}<div class="cards">{"".join(cards)}</div>'


def _card(content: str) -> str:
    return f'<div class="card">{content}</div>'


def _text(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")
