"""Writing CSV that is safe to open in a spreadsheet."""

import re
from typing import Any

import pandas as pd

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|\.\d+)([eE][+-]?\d+)?")


def to_csv(frame: pd.DataFrame, separator: str = ",") -> str:
    """The frame without its index. Text that would run as a formula gets a leading apostrophe."""
    safe = frame.rename(columns=_as_text)
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind in "OU":
            cells = [_as_text(cell) for cell in frame.iloc[:, position]]
            safe.isetitem(position, pd.array(cells, dtype=object))
    # With this line end, a lone carriage return inside a cell is quoted too.
    return safe.to_csv(index=False, sep=separator, lineterminator="\r\n")


def is_formula(cell: Any) -> bool:
    return isinstance(cell, str) and bool(_FORMULA.match(cell)) and not _NUMBER.fullmatch(cell)


def _as_text(cell: Any) -> Any:
    return "'" + cell if is_formula(cell) else cell
