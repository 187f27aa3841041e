"""Figures' words and tables as HTML. Every piece of text is escaped here."""

from collections import Counter
from collections.abc import Iterable, Mapping
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd

from ...db.analysis import FAILS, HOLDS, UNTESTED
from ..charts.fields import field, filled
from ..checks.wording import counted, percent
from .figure import Figure

STYLE = Path(__file__).with_name("style.css").read_text(encoding="utf-8")
LOGO = Path(__file__).with_name("logo.svg").read_text(encoding="utf-8")
_VERDICTS = {
    HOLDS: ("holds", "✓ Holds"),
    FAILS: ("fails", "✕ Does not hold"),
    UNTESTED: ("untested", "Not tested"),
}


def text(words: str, style: str = "note") -> str:
    return f'<p class="la-{style}">{escape(words)}</p>'


def heading(figure: Figure) -> str:
    return _heading(figure.title, figure.subject)


def body(figure: Figure) -> str:
    """What follows the chart: any table, the warning and the notes."""
    shown = table(figure.data, figure.columns) if figure.columns and len(figure.data) else ""
    warning = text(figure.warning, "warning") if figure.warning else ""
    return shown + warning + "".join(map(text, figure.notes))


def table(data: pd.DataFrame, columns: Iterable[str]) -> str:
    """The distinct rows of those columns that have a value."""
    names = filled(data, columns)
    patterns = [field(name)[1] for name in names]
    sides = [' class="la-number"' if pattern else "" for pattern in patterns]
    head = "".join(f"<th{s}>{escape(field(n)[0])}</th>" for n, s in zip(names, sides, strict=True))
    rows = dict.fromkeys(
        "".join(
            f"<td{side}>{escape(_cell(value, pattern))}</td>"
            for value, pattern, side in zip(row, patterns, sides, strict=True)
        )
        for row in zip(*(data[name].tolist() for name in names), strict=True)
    )
    cells = "".join(f"<tr>{row}</tr>" for row in rows)
    return (
        f'<div class="la-table" tabindex="0"><table><thead><tr>{head}</tr></thead>'
        f"<tbody>{cells}</tbody></table></div>"
    )


def numbers(values: Mapping[str, str]) -> str:
    """A row of large numbers, each with its name."""
    items = (
        f"<div><b>{escape(v)}</b><span>{escape(name)}</span></div>" for name, v in values.items()
    )
    return f'<div class="la-numbers">{"".join(items)}</div>'


def symbols(values: Mapping[str, str]) -> str:
    """The same for quantities, whose symbol comes first."""
    items = (
        f"<div><span>{escape(name)} = </span><b>{escape(v)}</b></div>" for name, v in values.items()
    )
    return f'<div class="la-numbers">{"".join(items)}</div>'


def verdict(found: str) -> str:
    style, words = _VERDICTS[found]
    return f'<span class="la-verdict la-{style}">{words}</span>'


def evidence(claim: Any) -> str:
    """One line on a row of `overview.claims`, which unfolds to the test behind its verdict."""
    cases = f" · {claim.n_met} of {counted(claim.n_cases, 'case')}" if claim.n_cases else ""
    summary = f"<summary>{escape(claim.figure)}{cases}</summary>"
    return f'<details class="la-evidence">{summary}{text(claim.evidence)}</details>'


def tally(paper: str, verdicts: Iterable[str]) -> str:
    counts = Counter(verdicts)
    words = f"{counts[HOLDS]} hold · {counts[FAILS]} do not · {counts[UNTESTED]} not tested here"
    return _heading(paper, words)


def _heading(title: str, subject: str) -> str:
    """A line breaks between the subject's parts before it breaks within one."""
    parts = " · ".join(f"<span>{escape(part)}</span>" for part in subject.split(" · "))
    return f'<h3 class="la-title">{escape(title)}</h3><p class="la-subject">{parts}</p>'


def _cell(value: Any, pattern: str | None) -> str:
    if pd.isna(value):
        return "–"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if pattern == ".1%":
        return percent(value)
    return format(value, pattern) if pattern and not isinstance(value, str) else str(value)
