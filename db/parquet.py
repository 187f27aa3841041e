"""Users' Parquet files."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
lazy import pandas as pd
lazy import pyarrow.compute as pc

from .inputs import Source, Upload, check_size, open_bytes

_BATCH_ROWS = 1_024


@contextmanager
def open_parquet(source: Source) -> Iterator[pq.ParquetFile]:
    with open_bytes(source) as file:
        try:
            metadata = pq.read_metadata(file)
            if isinstance(source, Upload):
                _check_upload(source, file, metadata)
            yield pq.ParquetFile(file, metadata=metadata, buffer_size=2**20, pre_buffer=False)
        except (pa.ArrowException, OSError) as error:
            raise ValueError(f"{source.name} cannot be read as Parquet: {error}") from error


def parquet_columns(source: Source) -> list[str]:
    with open_parquet(source) as file:
        return file.schema_arrow.names


def parquet_rows(source: Source, names: Sequence[str]) -> Iterator[tuple[str, ...]]:
    with open_parquet(source) as file:
        for name in names:
            if pa.types.is_nested(kind := file.schema_arrow.field(name).type):
                raise ValueError(
                    f"{source.name}: {name!r} holds {kind}, not text. Name another column."
                )
        for group in range(file.num_row_groups):
            filled = None
            for number, row in enumerate(_texts(file, group, names)):
                if not "".join(row).strip():
                    # The other columns can be large, so they are read only to settle this.
                    if filled is None:
                        batches = file.iter_batches(_BATCH_ROWS, [group])
                        filled = np.concatenate([_filled(batch) for batch in batches])
                    if not filled[number]:
                        continue
                yield row


def parquet_frame(source: Source, rows: np.ndarray) -> pd.DataFrame:
    """The rows with these rising numbers, blank ones not counted, with their columns' types."""
    batches, seen = [], 0
    with open_parquet(source) as file:
        for batch in file.iter_batches(_BATCH_ROWS):
            filled = np.flatnonzero(_filled(batch))
            first, last = np.searchsorted(rows, [seen, seen + len(filled)])
            batches.append(batch.take(filled[rows[first:last] - seen]))
            seen += len(filled)
    table = pa.Table.from_batches(batches)
    return table.to_pandas(ignore_metadata=True, types_mapper=pd.ArrowDtype)


def _texts(file: pq.ParquetFile, group: int, names: Sequence[str]) -> Iterator[tuple[str, ...]]:
    for batch in file.iter_batches(_BATCH_ROWS, [group], list(dict.fromkeys(names))):
        yield from zip(*(_cells(batch[name]) for name in names), strict=True)


def _cells(column: pa.Array) -> list[str]:
    cells = column.cast(pa.large_string()).fill_null("").to_pylist()
    return (
        [cell * (cell != "nan") for cell in cells] if pa.types.is_floating(column.type) else cells
    )


def _filled(batch: pa.RecordBatch) -> np.ndarray:
    """Which rows are not wholly blank."""
    filled = np.zeros(len(batch), bool)
    for column in batch.columns:
        if filled.all():
            break
        try:
            filled |= [bool(cell.strip()) for cell in _cells(column)]
        except pa.ArrowException:
            filled |= column.is_valid().to_numpy(zero_copy_only=False)
    return filled


def _check_upload(source: Upload, file: Any, metadata: pq.FileMetaData) -> None:
    """Parquet stores a repeated value once, so a small file can unpack to any size."""
    check_size(source, labels=metadata.num_rows)
    groups = [metadata.row_group(i) for i in range(metadata.num_row_groups)]
    check_size(source, bytes=sum(group.total_byte_size for group in groups))
    size, texts = 0, []
    for i in range(metadata.num_columns):
        chunks, column = [group.column(i) for group in groups], metadata.schema.column(i)
        size += max(column.length, 4) * sum(chunk.num_values for chunk in chunks)
        if column.physical_type == "BYTE_ARRAY":
            texts.append(column.path)
            if any("DELTA" in name for chunk in chunks for name in chunk.encodings):
                raise ValueError(
                    f"{source.name} has delta-encoded text, whose size cannot be checked. "
                    "Save it again with pandas, or as CSV."
                )
    check_size(source, bytes=size)
    undecoded = pq.ParquetFile(file, metadata=metadata, read_dictionary=texts)
    for path in texts:
        for group in range(len(groups)):
            size += _text_bytes(undecoded.read_row_group(group, [path]).column(0).chunks)
            check_size(source, bytes=size)


def _text_bytes(arrays: Sequence[Any]) -> int:
    """The size that arrays of dictionary-encoded text have once decoded."""
    size = 0
    for array in arrays:
        if pa.types.is_dictionary(array.type):
            lengths = pc.call_function("binary_length", [array.dictionary])
            size += lengths.take(array.indices).sum().as_py() or 0
        elif pa.types.is_struct(array.type):
            size += _text_bytes(array.flatten())
        else:
            size += _text_bytes([array.values]) if pa.types.is_nested(array.type) else array.nbytes
    return size
