"""JSON Lines: one object a line."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from .delimited import plain
from .inputs import Source, check_row, open_text

_SAMPLE_ROWS = 1_000
_SURROGATE = re.compile("[\ud800-\udfff]")


def json_columns(source: Source) -> list[str]:
    first = islice(json_records(source), _SAMPLE_ROWS)
    names: dict[str, str] = {}
    for _, record in first:
        for name in record:
            names.setdefault(plain(name), name)
    return list(names.values())


def json_rows(source: Source, names: Sequence[str]) -> Iterator[tuple[str, ...]]:
    for number, record in json_records(source):
        cells = [record[name] if name in record else _respelled(record, name) for name in names]
        for name, cell in zip(names, cells, strict=True):
            if isinstance(cell, list | dict):
                raise ValueError(
                    f"{source.name}, line {number}: {name!r} holds a list or an object, not text. "
                    "Name another column."
                )
            if isinstance(cell, str) and not cell.isascii() and _SURROGATE.search(cell):
                raise ValueError(
                    f"{source.name}, line {number}: {name!r} holds half of a character, as when a "
                    "text is cut inside an emoji. Mend or remove that line."
                )
        yield tuple("" if cell is None else str(cell) for cell in cells)


def json_records(source: Source) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each record that is not blank, with its line number. A bare string is a `text`."""
    # Python writes a missing value as NaN.
    decode = json.JSONDecoder(parse_constant=lambda _: None).decode
    with open_text(source) as file:
        for number, line in enumerate(file, start=1):
            if line.isspace():
                continue
            check_row(source, len(line))
            try:
                record = decode(line)
            except ValueError, RecursionError:
                record = None
            if isinstance(record, str):
                record = {"text": record}
            if not isinstance(record, dict):
                raise ValueError(
                    f"{source.name}, line {number}: not a JSON object. JSONL has one whole object "
                    'a line, as pandas writes with to_json(orient="records", lines=True).'
                )
            if any(cell is not None and str(cell).strip() for cell in record.values()):
                yield number, record


def _respelled(record: dict[str, Any], name: str) -> Any:
    return next((cell for key, cell in record.items() if plain(key) == plain(name)), None)
