"""Printing the results of checks on a user's data, as tables or as JSON."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from rich import box
from rich.table import Table

from ...geometry.regimes import REGIMES
from ..checks.wording import MEANINGS, counted, percent
from .common import output
lazy from ..checks.measuring import Measured

_BAR_WIDTH = 20
_BAR_MARKS = {"local": "░", "transition": "▒", "global": "█"}


def print_json(result: dict[str, Any]) -> None:
    print(json.dumps(result, indent=2, allow_nan=False, default=_plain))


def print_lines(lines: Iterable[str], style: str | None = None) -> None:
    for line in lines:
        output.print(_printable(line), style=style, soft_wrap=True)


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for number, name in enumerate(header):
        table.add_column(name, justify="right" if number else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(_cell_text, row))
    if output.measure(table).maximum < output.width:
        output.print(table)
    else:  # The margins give way before a word or number is split.
        table.padding, table.show_edge = 0, False
        output.print("", table, "")


def print_shares(frame: Any, columns: dict[str, str]) -> None:
    """A frame with a regime and its shares in each row. `columns` come first, by their titles."""
    rows = frame.reindex(columns=[*columns, "regime", *REGIMES, "rho_min"]).to_dict("records")
    # Each share's title holds its mark, as the legend of the bars.
    titles = [f"{_BAR_MARKS[name]} {name}" for name in REGIMES]
    charted = len(columns) == 1
    print_table(
        [*columns.values(), "regime", *(titles if charted else REGIMES), "ρ_min", *[""] * charted],
        (
            [
                *(row[name] for name in columns),
                row["regime"],
                *(percent(row[name]) if row[name] >= 0 else None for name in REGIMES),
                row["rho_min"],
                *([_bar(row)] if charted else []),
            ]
            for row in rows
        ),
    )


def print_measured(found: Measured) -> None:
    depth, total, width = found.cloud.vectors.shape
    words = "" if found.cloud.counts is None else f", {counted(len(found.cloud.counts), 'word')}"
    print_lines([f"{counted(depth, 'layer')} of {total:,} points, width {width:,}{words}."], "bold")
    estimates, layers = found.dimension_table(), found.layer_table()
    names = estimates["estimator"].unique().tolist()
    rows: dict[tuple[int, int | None], dict[str, Any]] = {}
    for row in _plain(estimates):
        cells = rows.setdefault((row["layer"], row["k"]), {"regime": row["regime"]})
        if row["dimension"] is not None:
            error = "" if row["error"] is None else f" ± {row['error']:.2f}"
            cells[row["estimator"]] = f"{row['dimension']:.2f}{error}"
    print_table(
        ["layer", "k", *names, "regime"],
        ([*place, *map(cells.get, [*names, "regime"])] for place, cells in rows.items()),
    )
    titles = {
        "layer": "layer",
        "n_points": "distinct points",
        "same_word_fraction": "same-word fraction",
        "chance": "chance",
        "delta_rel": "δ_rel",
        "null_delta_rel": "null δ_rel",
    }
    print_table(list(titles.values()), ([row[name] for name in titles] for row in _plain(layers)))
    seen = set(estimates["regime"].dropna())
    print_lines(f"{name}: {meaning}." for name, meaning in MEANINGS.items() if name in seen)
    reasons = dict.fromkeys([*estimates["note"].dropna(), *layers["note"].dropna()])
    print_lines([*(f"Missing: {reason}." for reason in reasons), *found.notes], "dim")


def _cell_text(cell: Any) -> str:
    if cell is None or cell != cell:
        return "-"
    if isinstance(cell, float):
        return f"{cell:.3f}"
    return f"{cell:,}" if isinstance(cell, int) else _printable(str(cell))


def _bar(shares: dict[str, float]) -> str:
    bar, reached = "", 0.0
    for name, mark in _BAR_MARKS.items():
        reached += shares[name]
        bar = bar.ljust(round(reached * _BAR_WIDTH), mark)
    return bar


def _printable(text: str) -> str:
    """Control characters in a user's text would otherwise reach the terminal."""
    return "".join(sign if sign.isprintable() else repr(sign)[1:-1] for sign in text)


def _plain(value: Any) -> Any:
    if hasattr(value, "columns"):
        return value.astype(object).where(value.notna(), None).to_dict("records")
    return value.item()
