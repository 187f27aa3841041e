"""Users' Parquet files."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.parquet as pq

from .inputs import Source, Upload, check_size, open_bytes

_BATCH_ROWS = 1_024


@contextmanager
def open_parquet(source: Source) -> Iterator[pq.ParquetFile]:
    with open_bytes(source) as file:
        try:
            metadata = pq.read_metadata(file)
            if isinstance(source, Upload):
                groups = map(metadata.row_group, range(metadata.num_row_groups))
                unpacked = sum(group.total_byte_size for group in groups)
                check_size(source, bytes=unpacked, labels=metadata.num_rows)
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
        wanted = list(dict.fromkeys(names))
        others = [name for name in file.schema_arrow.names if name not in wanted]
        for group in range(file.num_row_groups):
            filled = None
            for number, row in enumerate(_texts(file, group, wanted, names)):
                if not "".join(row).strip():
                    # The other columns can be large, so they are read only to settle this.
                    filled = filled or _filled_rows(file, group, others)
                    if not filled[number]:
                        continue
                yield row


def _texts(
    file: pq.ParquetFile, group: int, wanted: list[str], names: Sequence[str]
) -> Iterator[tuple[str, ...]]:
    for batch in file.iter_batches(_BATCH_ROWS, [group], wanted):
        cells = (batch[name].cast(pa.large_string()).fill_null("").to_pylist() for name in names)
        yield from zip(*cells, strict=True)


def _filled_rows(file: pq.ParquetFile, group: int, names: list[str]) -> list[bool]:
    if not names:
        return [False] * file.metadata.row_group(group).num_rows
    return [
        any(cell is not None and str(cell).strip() for cell in row.values())
        for batch in file.iter_batches(_BATCH_ROWS, [group], names)
        for row in batch.to_pylist()
    ]
