"""Vectors in CSV and Parquet."""

from collections.abc import Collection
from itertools import chain, islice

import numpy as np
import pyarrow as pa

from .coordinates import all_whole, as_number, check_one_layer, checked_for_labels, find_coordinates
from .delimited import find_layout, plain, records
from .inputs import Source, check_columns, check_size
from .parquet import open_parquet

_SAMPLE_ROWS = 200


def delimited_vectors(source: Source, ignore: Collection[str], notes: list[str]) -> np.ndarray:
    layout = find_layout(source)
    comma = layout.separator != ","
    below = next(records(source, layout), [])
    header = [layout.header[0].removeprefix("# "), *layout.header[1:]]  # As np.savetxt marks it.
    headed = header != layout.header or _is_header(header, below, comma)
    names = header if headed else [f"#{i + 1}" for i in range(len(header))]
    check_one_layer(source, names, ignore)
    notes.append(f"{source.name}: the first row is {'a header' if headed else 'a point'}.")
    rows = records(source, layout, with_header=not headed)
    first = list(islice(rows, _SAMPLE_ROWS))
    if not first:
        raise ValueError(f"{source.name} has a header but no rows.")
    comma = comma and not any("." in cell and as_number(cell) for row in first for cell in row)
    sample = np.array(
        [[as_number(cell, comma) for cell in row[: len(names)]] for row in first], float
    )
    at, named = find_coordinates(source, names, sample, ignore, notes, headed=headed)
    points = []
    for number, row in enumerate(chain(first, rows), start=1):
        check_size(source, points=number, bytes=8 * number * len(at))
        cells = [row[i].replace(",", ".") for i in at] if comma else [row[i] for i in at]
        try:
            points.append(np.array(cells, dtype=np.float64))
        except ValueError:
            i = next(i for i, cell in zip(at, cells, strict=True) if as_number(cell) is None)
            raise ValueError(
                f"{source.name}, point {number:,}, column {names[i]!r}: {row[i][:40]!r} is not a "
                "number. Remove the point, or leave the column out with --ignore."
            ) from None
    stacked = np.stack(points)
    return stacked if named else checked_for_labels(source, [names[i] for i in at], stacked)


def parquet_vectors(
    source: Source, key: str | None, ignore: Collection[str], notes: list[str]
) -> np.ndarray:
    """From a column of lists, or of lists of lists (a point's layers), or else numeric columns."""
    with open_parquet(source) as file:
        schema, metadata = file.schema_arrow, file.metadata
        check_size(source, points=metadata.num_rows)
        if not metadata.num_rows:
            raise ValueError(f"{source.name} has no rows.")
        check_one_layer(source, schema.names, ignore)
        ignored = set(map(plain, ignore))
        lists = [f.name for f in schema if _number_type(f.type) and plain(f.name) not in ignored]
        if key is not None or lists:
            chosen = [name for name in lists if key is None or plain(name) == plain(key)]
            if len(chosen) != 1:
                raise ValueError(
                    f"Name the column of {source.name} that holds the vectors with --key. "
                    f"Its columns of lists are: {', '.join(map(repr, lists)) or 'none'}."
                )
            fractions = sum(pa.types.is_floating(field.type) for field in schema)
            whole = pa.types.is_integer(_number_type(schema.field(chosen[0]).type))
            if key is None and whole and fractions > 1:
                raise ValueError(
                    f"Column {chosen[0]!r} of {source.name} holds lists of whole numbers, as token "
                    "ids are, beside columns of fractions. Choose it with --key, or leave it out "
                    "with --ignore."
                )
            notes.append(f"{source.name}: vectors from column {chosen[0]!r}.")
            return _unnest(source, file.read(chosen).column(0).combine_chunks())
        check_columns(source, len(schema))
        index = (schema.pandas_metadata or {}).get("index_columns", [])
        names = [f.name for f in schema if _is_numeric(f.type) and f.name not in index]
        numbers = file.read(names).to_pandas(ignore_metadata=True)
    others = [name for name in ignore if plain(name) in map(plain, names)]
    sample = numbers[:_SAMPLE_ROWS].to_numpy(float)
    at, named = find_coordinates(source, names, sample, others, notes)
    points = numbers.iloc[:, at].to_numpy()
    return points if named else checked_for_labels(source, [names[i] for i in at], points)


def _is_header(row: list[str], below: list[str], decimal_comma: bool) -> bool:
    """Whether a row holds names, or the column numbers that pandas writes."""
    numbers, following = (
        np.array([n for cell in cells if (n := as_number(cell, decimal_comma)) is not None])
        for cells in (row, below)
    )
    if not numbers.size:
        return True
    if numbers.size == 1 or not all_whole(numbers):
        return False
    if (np.diff(numbers) <= 0).any():  # Chosen neurons can come in any order.
        indices = len(set(numbers)) == numbers.size > 3 and "".join(row).isdecimal()
        return indices and not all_whole(following)
    counting = numbers[0] in (0, 1) and (np.diff(numbers) == 1).all()
    return bool(counting) or not row[0].strip() or not all_whole(following)


def _is_numeric(kind: pa.DataType) -> bool:
    return pa.types.is_floating(kind) or pa.types.is_integer(kind)


def _is_list(kind: pa.DataType) -> bool:
    return isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType)


def _number_type(kind: pa.DataType) -> pa.DataType | None:
    """The type of the numbers in a column of lists. None for any other column."""
    if not _is_list(kind := getattr(kind, "storage_type", kind)):
        return None
    return kind.value_type if _is_numeric(kind.value_type) else _number_type(kind.value_type)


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
