"""Checking a visitor's own design, labels or vectors."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from ...db.inputs import UPLOAD_LIMITS, Upload
from ...db.labels import label_table, read_labels
from ...db.store import StoreError
from ...db.subsample import WRITTEN, table_bytes
from ..checks.balanced import check_design
from ..checks.comparison import compare_groups
from ..checks.labelled import check_counts
from ..checks.matching import match_groups
from ..checks.measuring import measure_cloud, read_cloud
from ..figures import markup
from ..figures import own_data as figures
from . import atlas, cards, controls, uploads

_LAST_WORD = {None: "Decide for me", True: "A text's last word", False: "The whole cell"}
_CONTROLS = {
    "`layeratlas match`": "Matching",
    "--column": "“Label column”",
    "--group": "“Group column”",
    "--last-word": "“The label is”",
    "--whole-label": "“The label is”",
    "--key": "“Array to read”",
    "--ignore": "“Columns to ignore”",
}
_LABEL_FORMATS = "CSV, TSV, JSONL, Parquet, or one label a line"


def page() -> None:
    view = controls.views(
        {"design": "N, n and k", "labels": "Labels or texts", "vectors": "Vectors"}
    )
    try:
        {"design": _design, "labels": _labels, "vectors": _vectors}[view]()
    except ValueError as error:
        cards.say(_reworded(str(error)), "error")


def _design() -> None:
    with cards.toolbar():
        total = controls.number("Samples, N", "samples", 10_000)
        words = controls.number("Distinct words, n", "words", 100)
        k = _scale()
    try:
        check = check_design(total, words, k, atlas.store())
    except StoreError as error:
        cards.say(str(error), "error")
        check = check_design(total, words, k)
    cards.say(check.summary, "answer")
    facts = {
        "m": f"{check.m:,}",
        "k/m": f"{check.k_over_m:,.3g}",
        "ρ_min": f"{check.rho_min:.3f}",
    }
    st.html(markup.symbols(facts | {"N/k": f"{check.n_transition:,.1f}"}))
    _advise(check.advice)
    cards.show(figures.design(check))


def _labels() -> None:
    limits = f"{UPLOAD_LIMITS.labels:,} labels"
    files = uploads.files(f"Labels or texts: {_LABEL_FORMATS}", "labels", limits, several=True)
    if not files:
        return cards.say("To compare groups, give a file for each, or one with a group column.")
    with cards.toolbar():
        k = _scale()
        columns = uploads.kept("columns", files, lambda: label_table(files[0]).columns)
        column = _column("Label column", columns, "Decide for me")
        name = _LAST_WORD.__getitem__
        last_word = st.selectbox("The label is", list(_LAST_WORD), format_func=name, width=190)
        default = columns.index("group") + 1 if "group" in columns and len(files) == 1 else 0
        group = _column("Group column", columns, "None", default)
    reading: dict[str, Any] = {"column": column, "group": group, "last_word": last_word}

    def count() -> tuple[Any, ...]:
        labels = read_labels(files, **reading)
        return labels.counts, labels.group_counts(), labels.notes

    counts, groups, notes = uploads.kept("counts", files, count, reading)
    _advise(notes, "note")
    if len(groups) > 1:
        compared = compare_groups(groups, k)
        cards.say(compared.summary, "answer")
        _advise(compared.advice)
        cards.show(figures.groups(compared))
        _match(files, reading)
    else:
        check = check_counts(counts, k)
        cards.say(check.summary, "answer")
        _advise(check.advice)
        cards.show(figures.scales(check))


def _match(files: Sequence[Upload], reading: dict[str, Any]) -> None:
    if not st.toggle("Match the groups in words and in samples a word"):
        return
    with cards.toolbar():
        uneven = (
            st.selectbox("Counts", ["Equal", "Unequal, alike in each group"], width=230) != "Equal"
        )
        m = (
            None
            if uneven
            else st.number_input(
                "Samples a word, m", 1, value=None, placeholder="Most rows", width=170
            )
        )
        seed = st.number_input("Seed", 0, width=130)
        kind = st.selectbox("Format", WRITTEN, width=130)
        settings = reading | {"m": m, "uneven": uneven, "seed": seed}
        found = uploads.kept("matched", files, lambda: match_groups(files, **settings), settings)
        name = f"matched{kind}"
        content = uploads.kept("file", files, lambda: table_bytes(found.rows, name), settings, name)
        label = f"Download {len(found.rows):,} rows"
        st.download_button(label, content, name, type="primary", on_click="ignore")
    cards.show(figures.matched(found))


def _vectors() -> None:
    limits = UPLOAD_LIMITS
    sizes = (
        f"{limits.points:,} points, {limits.width:,} columns, {limits.layers} layers and "
        f"{limits.vectors:,} vectors in all"
    )
    with st.grid(2, min_column_width=340):
        with st.container():
            vectors = uploads.files(
                "Vectors: NPY, NPZ, safetensors, Parquet or CSV", "vectors", sizes
            )
        with st.container():
            words = uploads.files("Their labels, if any", "vector-labels", "a label for each point")
    if not vectors:
        return cards.say(
            "Give one layer as (points, width), or a stack as (layers, points, width)."
        )
    with cards.toolbar():
        key = st.text_input("Array to read", placeholder="Decide for me", width=190) or None
        column = st.text_input("Label column", placeholder="Decide for me", width=190) or None
        ignored = st.text_input("Columns to ignore", placeholder="id, split", width=190)
    ignore = [name.strip() for name in ignored.split(",") if name.strip()]

    def measure() -> tuple[Any, ...]:
        cloud = read_cloud(vectors[0], words[0] if words else None, column, key=key, ignore=ignore)
        found = measure_cloud(cloud)
        return figures.measured(found), found.notes

    shown, notes = uploads.kept("measured", [*vectors, *words], measure, key, column, ignore)
    _advise(notes, "note")
    cards.show(*shown[:-1])
    cards.show(shown[-1])


def _scale() -> int:
    return controls.number("Neighbours, k", "neighbours", 128, least=2)


def _column(label: str, columns: Sequence[str], unset: str, default: int = 0) -> str | None:
    def name(column: str | None) -> str:
        return unset if column is None else column

    return st.selectbox(label, [None, *columns], default, name, width=190)


def _reworded(message: str) -> str:
    """A message of the command line's, with this page's controls in place of its options."""
    for option, control in _CONTROLS.items():
        message = message.replace(option, control)
    return message


def _advise(lines: Sequence[str], style: str = "plain") -> None:
    if lines:
        st.html("".join(markup.text(_reworded(line), style) for line in lines))
