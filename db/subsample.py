"""Copying chosen rows of users' tables, with all their columns."""

import json
from collections.abc import Sequence
from pathlib import PurePath

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from .arrays import ARRAYS
from .inputs import Source, extension
from .json_lines import json_records
from .labels import label_table
from .parquet import parquet_frame
from .spreadsheet import to_csv
from .tables import JSON_LINES, PARQUET

WRITTEN = (".csv", ".tsv", ".jsonl", ".parquet")


def take_rows(
    source: Source, rows: Sequence[int], column: str | None, group: str | None, headerless: bool
) -> pd.DataFrame:
    """The rows with these numbers, in rising order, as `read_labels` numbers them."""
    if extension(source) in PARQUET:
        return parquet_frame(source, np.asarray(rows))
    wanted = set(rows)
    if extension(source) in JSON_LINES:
        records = enumerate(json_records(source))
        return pd.DataFrame([record for i, (_, record) in records if i in wanted], dtype=object)
    table = label_table(source, column, group)
    cells = [row for i, row in enumerate(table.rows(range(len(table.columns)))) if i in wanted]
    if headerless:
        # The one-column file's first line is a sample, numbered -1.
        first = [tuple(table.columns)] if -1 in wanted else []
        return pd.DataFrame(first + cells, columns=["text"], dtype="str")
    frame = pd.DataFrame(cells, columns=table.columns, dtype="str")
    if extension(source) in ARRAYS and "row" not in table.columns:
        return frame.assign(row=rows)  # The vectors beside the labels do not fit in a table.
    return frame


def check_format(name: str) -> str:
    if (kind := PurePath(name).suffix.lower()) not in WRITTEN:
        raise ValueError(f"{name} must end in one of {', '.join(WRITTEN)}.")
    return kind


def table_bytes(frame: pd.DataFrame, name: str) -> bytes:
    """The content of a file with this name."""
    kind = check_format(name)
    if kind in (".csv", ".tsv"):
        return to_csv(frame, "," if kind == ".csv" else "\t").encode()
    if frame.columns.has_duplicates:
        raise ValueError(f"Two columns have the same name, which {kind} cannot hold. Write .csv.")
    if kind == ".jsonl":
        records = frame.astype(object).where(frame.notna(), None).to_dict("records")
        return "".join(json.dumps(record, default=_plain) + "\n" for record in records).encode()
    try:
        table = pa.Table.from_pandas(frame, preserve_index=False).replace_schema_metadata()
    except (pa.ArrowException, OverflowError) as error:
        raise ValueError(
            "A column mixes types, which Parquet cannot hold. Write .jsonl."
        ) from error
    pq.write_table(table, sink := pa.BufferOutputStream())
    return sink.getvalue().to_pybytes()


def _plain(cell: object) -> object:
    return cell.tolist() if isinstance(cell, np.ndarray | np.generic) else str(cell)
