"""CSV and TSV as spreadsheets and pandas write them: finding the separator and the header."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from .inputs import Source, check_columns, check_row, extension, open_text

_SAMPLE_CHARACTERS = 2**21
_SAMPLE_ROWS = 60
_MOST_TITLES = 3
_FENCE = "```"
_TITLE = re.compile(f" |^sep=|^{_FENCE}")
_NUMBERS = re.compile(r"[-+.,\deE\s]+")

# The default of 128 KiB is less than one article of a corpus.
csv.field_size_limit(2**28)


@dataclass(frozen=True)
class Layout:
    separator: str
    skip: int
    """Rows above the header, blank ones aside."""
    header: list[str]
    fenced: bool
    """Whether it was copied with the fences of a Markdown block."""
    padded: bool
    """Whether the header shows that a space follows each separator."""


def plain(name: str) -> str:
    """A column's name as it is compared."""
    return name.strip().casefold()


def mostly_phrases(cells: Collection[str]) -> bool:
    return 2 * sum(" " in cell.strip() for cell in cells) > len(cells)


def find_layout(source: Source, expected: Collection[str] = ()) -> Layout:
    """The reading whose header has an expected name and whose rows agree best in width."""
    with open_text(source) as file:
        lines = list(io.StringIO(file.read(_SAMPLE_CHARACTERS), newline=""))
    readings = []
    usual = "," if extension(source) == ".csv" else "\t"
    # The comma loses ties, because it is also a decimal mark.
    for separator in "\t;,|":
        if not (rows := list(islice(_sample(lines, separator), _SAMPLE_ROWS))):
            continue
        [(width, agreeing)] = Counter(map(len, rows)).most_common(1)
        skip = _header_row(rows, width, expected)
        fenced = rows[0][0].startswith(_FENCE)
        marked = fenced or rows[0][0].startswith("sep=")
        header = rows[skip := max(skip, int(marked and len(rows) > 1))]
        if len(header) == 1 and separator != usual:
            continue
        padded = len(header) > 1 and all(name.startswith(" ") for name in header[1:])
        even = len(header) == width
        if padded:
            header = next(islice(_sample(lines, separator, padded=True), skip, None), header)
        named = sum(plain(cell) in expected for cell in header)
        rank = (named, len(header) > 1, even, agreeing / len(rows), -skip)
        readings.append((rank, Layout(separator, skip, header, fenced, padded)))
    if not readings:
        raise ValueError(f"{source.name} has no rows.")
    layout = max(readings, key=lambda reading: reading[0])[1]
    check_columns(source, len(layout.header))
    return layout


def records(source: Source, layout: Layout, *, with_header: bool = False) -> Iterator[list[str]]:
    """The rows below the header that are not blank, each at least as wide as it."""
    width = len(layout.header)
    skip, size, end = layout.skip + (not with_header), 0, 0

    def sized(lines: Iterator[str]) -> Iterator[str]:
        nonlocal size
        for line in lines:
            size += len(line)
            check_row(source, size)
            yield line

    with open_text(source) as file:
        reader = csv.reader(
            sized(file), delimiter=layout.separator, skipinitialspace=layout.padded, strict=True
        )
        try:
            for row in reader:
                size, start, end = 0, end + 1, reader.line_num
                if end > start and layout.separator == "\t" and _are_whole_rows(row, width):
                    raise csv.Error(f"a quote in line {start} joins the rows from there into one")
                if not "".join(row).strip() or (skip := skip - 1) >= 0:
                    continue
                if layout.fenced and row == [_FENCE]:
                    continue
                if len(row) != width:
                    # After a lone phrase, a comma may be its own last character.
                    lone = width == 1 and layout.separator == "," and mostly_phrases(row[:1])
                    if lone or "".join(row[width:]).strip():
                        raise csv.Error(f"{len(row)} cells, but the header has {width}")
                    row += [""] * (width - len(row))
                yield row
        except csv.Error as error:
            raise ValueError(
                f"{source.name}, line {reader.line_num}: {error}. A cell that holds "
                f'{layout.separator!r}, a quote or a line break goes in quotes, with " doubled.'
            ) from error


def _are_whole_rows(record: list[str], width: int) -> bool:
    """Whether each line of a record is a row by itself, as when a TSV's quotes are only text."""
    lines = "\t".join(record).split("\n")
    return width > 1 and all(line.count("\t") == width - 1 and line[0] != "\t" for line in lines)


def _sample(lines: list[str], separator: str, *, padded: bool = False) -> Iterator[list[str]]:
    # The sample can end inside a quote, and a wrong separator can follow one.
    with suppress(csv.Error):
        for row in csv.reader(lines, delimiter=separator, skipinitialspace=padded):
            if "".join(row).strip():
                yield row


def _header_row(rows: list[list[str]], width: int, expected: Collection[str]) -> int:
    """Titles fill fewer cells than the table does. Over one column, they are phrases.

    Several numbers are a row with a gap.
    """
    extents = [max(i for i, cell in enumerate(row) if cell.strip()) + 1 for row in rows]
    usual = min(width, Counter(extents).most_common(1)[0][0])
    if width == 1:
        full = (i for i, row in enumerate(rows) if not _TITLE.search(row[0].strip()))
    else:
        full = (
            i
            for i, extent in enumerate(extents)
            if extent >= usual or (extent > 1 and _NUMBERS.fullmatch("".join(rows[i])))
        )
    last = next(full, 0)
    named = [i for i, row in enumerate(rows) if any(plain(cell) in expected for cell in row)]
    if named and named[0] <= last:
        return last if last in named else named[0]
    if named and named[0] <= _MOST_TITLES and set(extents[: named[0]]) == {1}:
        # An expected name could be a label too, but not in a wider row or above phrases.
        below = [row[0] for row in rows[named[0] + 1 :]]
        if extents[named[0]] > 1 or mostly_phrases(below):
            return named[0]
    return last if width > 1 else 0
