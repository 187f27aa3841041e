"""Vectors in CSV and Parquet: telling coordinates from the index and other columns."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import chain, islice

import numpy as np
import pyarrow as pa

from .delimited import find_layout, plain, records
from .inputs import Source, check_columns, check_size
from .labels import LABEL_NAMES
from .parquet import open_parquet
from .tables import is_index

_SAMPLE_ROWS = 200
_NOT_COORDINATES = (*LABEL_NAMES, "id", "idx", "group", "layer")
_NUMBERED = re.compile(r"(\D*)\d+\W*")


def delimited_vectors(source: Source, ignore: Collection[str], notes: list[str]) -> np.ndarray:
    layout = find_layout(source)
    comma = layout.separator != ","
    below = next(records(source, layout), [])
    headed = _is_header(layout.header, below, comma)
    names = layout.header if headed else [f"#{i + 1}" for i in range(len(layout.header))]
    _check_one_layer(source, names, ignore)
    notes.append(f"{source.name}: the first row is {'a header' if headed else 'a point'}.")
    rows = records(source, layout, with_header=not headed)
    first = list(islice(rows, _SAMPLE_ROWS))
    if not first:
        raise ValueError(f"{source.name} has a header but no rows.")
    comma = comma and not any("." in cell and _number(cell) for row in first for cell in row)
    sample = np.array(
        [[_number(cell, comma) for cell in row[: len(names)]] for row in first], float
    )
    at = _coordinates(source, names, sample, ignore, notes, headed=headed)
    points = []
    for number, row in enumerate(chain(first, rows), start=1):
        check_size(source, points=number, bytes=8 * number * len(at))
        cells = [row[i].replace(",", ".") for i in at] if comma else [row[i] for i in at]
        try:
            points.append(np.array(cells, dtype=np.float64))
        except ValueError:
            i = next(i for i, cell in zip(at, cells, strict=True) if _number(cell) is None)
            raise ValueError(
                f"{source.name}, point {number:,}, column {names[i]!r}: {row[i][:40]!r} is not a "
                "number. Remove the point, or leave the column out with --ignore."
            ) from None
    return np.stack(points)


def parquet_vectors(
    source: Source, key: str | None, ignore: Collection[str], notes: list[str]
) -> np.ndarray:
    """From a column of lists, or of lists of lists (a point's layers), or else numeric columns."""
    with open_parquet(source) as file:
        schema, metadata = file.schema_arrow, file.metadata
        check_size(source, points=metadata.num_rows)
        if not metadata.num_rows:
            raise ValueError(f"{source.name} has no rows.")
        _check_one_layer(source, schema.names, ignore)
        lists = [field.name for field in schema if _holds_vectors(field.type)]
        if key is not None or lists:
            chosen = [name for name in lists if key is None or plain(name) == plain(key)]
            if len(chosen) != 1:
                raise ValueError(
                    f"Name the column of {source.name} that holds the vectors with --key. "
                    f"Its columns of lists are: {', '.join(map(repr, lists)) or 'none'}."
                )
            notes.append(f"{source.name}: vectors from column {chosen[0]!r}.")
            return _unnest(source, file.read(chosen).column(0).combine_chunks())
        check_columns(source, len(schema))
        index = (schema.pandas_metadata or {}).get("index_columns", [])
        names = [f.name for f in schema if _is_numeric(f.type) and f.name not in index]
        numbers = file.read(names).to_pandas(ignore_metadata=True)
    others = [name for name in ignore if plain(name) in map(plain, names)]
    at = _coordinates(source, names, numbers[:_SAMPLE_ROWS].to_numpy(float), others, notes)
    return numbers.iloc[:, at].to_numpy()


def _coordinates(
    source: Source,
    names: Sequence[str],
    sample: np.ndarray,
    ignore: Collection[str],
    notes: list[str],
    *,
    headed: bool = True,
) -> list[int]:
    """The positions of the coordinates, given the first rows as numbers (NaN for text)."""
    ignored = set(map(plain, ignore))
    if unknown := ignored - set(map(plain, names)):
        raise ValueError(f"{source.name} has no column {min(unknown)!r}.")
    at = [
        i
        for i, name in enumerate(names)
        if not is_index(name) and plain(name) not in ignored and plain(name) not in _NOT_COORDINATES
    ]
    stems = {i: found[1] for i in at if (found := _NUMBERED.fullmatch(plain(names[i])))}
    stems |= {i: "" for i in at if _number(names[i]) is not None}
    families = [stem for stem, size in Counter(stems.values()).items() if size > 1]
    family = [i for i in at if [stems.get(i)] == families]
    # A column of words holds the odd number. One with more is checked cell by cell later.
    at = [i for i in at if np.isfinite(sample[:, i]).mean() > 0.2]
    if headed and len(family) > len(set(at) - set(family)):
        at = family
    else:
        whole = [i for i in at if _whole(sample[:, i])]
        varying = [i for i in whole if np.ptp(sample[:, i])] if len(whole) < len(at) else []
        if 0 in whole and (np.diff(sample[:, 0]) == 1).all():
            at.remove(0)
        if unclear := [names[i] for i in varying if i in at]:
            raise ValueError(
                f"Column {unclear[0]!r} of {source.name} holds whole numbers among fractions, as "
                f"an index or a label does. Leave it out with --ignore '{unclear[0]}', or save the "
                "vectors as .npy to keep it."
            )
    if not at:
        raise ValueError(f"{source.name} has no columns of numbers. Each coordinate is one column.")
    kept = set(at)
    if left := [repr(name[:40]) for i, name in enumerate(names) if i not in kept]:
        more = ", ..." * (len(left) > 10)
        notes.append(f"{source.name}: not read as coordinates: {', '.join(left[:10])}{more}.")
    return at


def _number(cell: str, decimal_comma: bool = False) -> float | None:
    try:
        return float(cell.replace(",", ".") if decimal_comma else cell)
    except ValueError:
        return None


def _is_header(row: list[str], below: list[str], decimal_comma: bool) -> bool:
    """Whether a row holds names, or the column numbers that pandas writes."""
    numbers, following = (
        np.array([n for cell in cells if (n := _number(cell, decimal_comma)) is not None])
        for cells in (row, below)
    )
    if not numbers.size:
        return True
    if numbers.size == 1 or not _whole(numbers) or (np.diff(numbers) <= 0).any():
        return False
    counting = numbers[0] in (0, 1) and (np.diff(numbers) == 1).all()
    return bool(counting) or not row[0].strip() or not _whole(following)


def _whole(numbers: np.ndarray) -> bool:
    return bool((numbers == numbers.round()).all())


def _check_one_layer(source: Source, names: Sequence[str], ignore: Collection[str]) -> None:
    if "layer" in set(map(plain, names)) - set(map(plain, ignore)):
        raise ValueError(
            f"{source.name} has a column named layer, and its rows would be pooled. Save a stack "
            "of (layers, points, width) as .npy or, if this is one layer, pass --ignore layer."
        )


def _is_numeric(kind: pa.DataType) -> bool:
    return pa.types.is_floating(kind) or pa.types.is_integer(kind)


def _is_list(kind: pa.DataType) -> bool:
    return isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType)


def _holds_vectors(kind: pa.DataType) -> bool:
    kind = getattr(kind, "storage_type", kind)
    return _is_list(kind) and (_is_numeric(kind.value_type) or _holds_vectors(kind.value_type))


def _unnest(source: Source, values: pa.Array) -> np.ndarray:
    shape = [len(values)]
    while _is_list((values := getattr(values, "storage", values)).type):
        lengths = values.value_lengths().fill_null(0).to_numpy()
        if not lengths.size or lengths.min() != lengths.max():
            raise ValueError(f"The vectors in {source.name} differ in length, or some are missing.")
        shape.append(int(lengths[0]))
        values = values.flatten()
    points = values.to_numpy(zero_copy_only=False).reshape(shape)
    return points.swapaxes(0, 1) if points.ndim == 3 else points
