"""The one reader of users' tables: CSV, TSV, JSONL, Parquet or one text a line, gzipped or not."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from .delimited import find_layout, mostly_phrases, plain, records
from .inputs import Source, extension, open_text
from .json_lines import json_columns, json_rows
from .parquet import parquet_columns, parquet_rows

DELIMITED = (".csv", ".tsv", ".tab")
JSON_LINES = (".jsonl", ".ndjson", ".json")
PARQUET = (".parquet", ".pq")
LINES = (".txt", "")
TEXT_NAMES = ("text", "prompt")

_SAMPLE_ROWS = 20
_INDEX = re.compile(r"|unnamed: \d+(\.\d+)?|__index_level_\d+__|index|level_\d+")
_COLUMN_NAME = re.compile(rf"[\w-]+|\w+ ({'|'.join(TEXT_NAMES)})")


@dataclass(frozen=True)
class Table:
    name: str
    columns: list[str]
    rows: Callable[[Sequence[int]], Iterator[tuple[str, ...]]]
    """Streams the cells at these positions, for each row that is not wholly blank."""

    def position(self, column: str | None, obvious: Sequence[str] = TEXT_NAMES) -> int:
        """Where a column is. None means the only one, or the one with an obvious name."""
        names = obvious if column is None else [plain(column)]
        found = [i for i, name in enumerate(self.columns) if plain(name) in names]
        content = [i for i, name in enumerate(self.columns) if not is_index(name)]
        if column is None and len(content) == 1:
            return content[0]
        if len(found) == 1:
            return found[0]
        listed = ", ".join(repr(self.columns[i][:40]) for i in content[:20])
        listed += ", ..." * (len(content) > 20)
        if column is None:
            raise ValueError(
                f"It is unclear which column of {self.name} to read. Name one: {listed}."
            )
        if found:
            raise ValueError(f"{self.name} has {len(found)} columns named {column!r}. Rename one.")
        raise ValueError(f"{self.name} has no column {column!r}. Its columns are {listed}.")


def read_columns(path: Source, columns: Sequence[str | None]) -> Iterator[tuple[str, ...]]:
    """Stream the named columns as text, verbatim. A null or absent cell is "".

    Names match whatever their letter case and surrounding spaces. None means the only column, or
    the one named text or prompt. Wholly blank rows are skipped.
    """
    expected = [name for column in columns for name in (TEXT_NAMES if column is None else [column])]
    table = open_table(path, expected)
    at = [table.position(column) for column in columns]
    if None in columns and len(table.columns) == 1 and extension(path) in DELIMITED:
        _check_is_header(table)
    if extension(path) in LINES and len(table.columns) == 1:
        headed = any(plain(line) in TEXT_NAMES for (line,) in islice(table.rows([0]), 1))
        return islice(table.rows(at), headed, None)
    return table.rows(at)


def open_table(source: Source, expected: Sequence[str] = ()) -> Table:
    """Read a table's header. Names that are `expected` in it tell it from a title."""
    kind = extension(source)
    sought = {plain(name) for name in expected}
    if kind in DELIMITED or (kind in LINES and _is_table(source, sought)):
        layout = find_layout(source, sought)
        return Table(
            source.name,
            layout.header,
            lambda at: (tuple([row[i] for i in at]) for row in records(source, layout)),
        )
    if kind in LINES:
        return Table(source.name, ["text"], lambda at: _lines(source, len(at)))
    if kind not in JSON_LINES + PARQUET:
        raise ValueError(
            f"{source.name} is not a table that LayerAtlas reads. Save it as .csv, .tsv, .jsonl, "
            ".parquet or .txt (one entry a line), gzipped or not."
        )
    names = parquet_columns(source) if kind in PARQUET else json_columns(source)
    if not names:
        raise ValueError(f"{source.name} has no rows.")
    read = parquet_rows if kind in PARQUET else json_rows
    return Table(source.name, names, lambda at: read(source, [names[i] for i in at]))


def is_index(column: str) -> bool:
    """Whether pandas gives this name to the row numbers that it writes."""
    return _INDEX.fullmatch(plain(column)) is not None


def _check_is_header(table: Table) -> None:
    """Above a single column, the first line could also be a text or a title."""
    heading = table.columns[0].strip()
    first, *others = [cell.strip() for (cell,) in islice(table.rows([0]), _SAMPLE_ROWS)] or [""]
    title = first.isascii() and first.isidentifier() and mostly_phrases(others)
    if plain(heading) not in TEXT_NAMES and (title or not _COLUMN_NAME.fullmatch(plain(heading))):
        raise ValueError(
            f"It is unclear whether the first line of {table.name}, {heading[:40]!r}, is its "
            'header. Name the header with column, or add the header "text" if there is none.'
        )


def _is_table(source: Source, sought: set[str]) -> bool:
    """Tables are saved as .txt too. In a line with spaces, a comma is a sentence's."""
    with open_text(source) as file:
        lines = [line for _ in range(_SAMPLE_ROWS) if (line := file.readline(2**16)).strip()]
    if not lines:
        return False
    cells = re.split("\t" if " " in lines[0].strip() else "[\t,;]", lines[0].replace('"', ""))
    named = len(cells) > 1 and any(plain(cell) in sought for cell in cells)
    even = len(lines) > 1 and len({line.count("\t") for line in lines}) == 1
    return named or (even and "\t" in lines[-1].strip())


def _lines(source: Source, copies: int) -> Iterator[tuple[str, ...]]:
    with open_text(source) as file:
        yield from ((line.rstrip("\r\n"),) * copies for line in file if not line.isspace())
