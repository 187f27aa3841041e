"""Writing the rows of a store's view as tidy CSV or Parquet."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from .files import atomic
from .spreadsheet import to_csv
from .store import Store

VIEWS = (
    "id_results",
    "same_word_fractions",
    "hyperbolicity",
    "conditions",
    "prompts",
    "models",
    "parts",
    "reported",
)
_BATCH_ROWS = 100_000


def export(
    store: Store,
    view: str,
    path: Path,
    filters: Mapping[str, Sequence[Any]] | None = None,
    *,
    overwrite: bool = False,
) -> int:
    """Write the rows that have one of the listed values in each filter's column, and count them."""
    filters = {name: list(values) for name, values in (filters or {}).items()}
    if view not in VIEWS:
        raise ValueError(f"Unknown view {view!r}. Choose from {', '.join(VIEWS)}.")
    _check_target(store, path, overwrite)
    columns = store.query(f"FROM {view} LIMIT 0").columns.tolist()
    for name, values in filters.items():
        _check_filter(store, view, columns, name, values)
    as_csv = path.suffix.lower() == ".csv"
    selected = "* REPLACE (to_json(words) AS words)" if as_csv and "words" in columns else "*"
    rows = f"FROM {view} WHERE " + " AND ".join(["true", *(f"{c} IN ${c}" for c in filters)])
    count = int(store.query(f"SELECT count(*) AS size {rows}", filters)["size"].iloc[0])
    if filters and not count:
        raise ValueError(f"No row of {view} passes all of the filters. Leave one out.")
    with store.cursor() as cursor, atomic(path) as temporary:
        found = cursor.sql(f"SELECT {selected} {rows} ORDER BY ALL", params=filters)
        (_write_csv if as_csv else _write_parquet)(found.to_arrow_reader(_BATCH_ROWS), temporary)
    return count


def _check_target(store: Store, path: Path, overwrite: bool) -> None:
    if path.exists() and path.samefile(store.path):
        raise ValueError(f"{path} is the store itself. Name another file.")
    if path.suffix.lower() not in (".csv", ".parquet") or path.is_dir():
        raise ValueError(f"Cannot export to {path}. Name a file that ends in .csv or .parquet.")
    if path.exists() and not overwrite:
        raise ValueError(f"{path} exists. Name another file, or pass --overwrite.")


def _check_filter(
    store: Store, view: str, columns: list[str], name: str, values: list[Any]
) -> None:
    if name not in columns:
        raise ValueError(f"{view} has no column {name}. Its columns are {', '.join(columns)}.")
    held = store.query(f"SELECT DISTINCT {name} FROM {view} ORDER BY ALL")[name].dropna().tolist()
    if absent := [value for value in values if value not in held]:
        listed = ", ".join(map(str, held[:40])) + (", ..." if len(held) > 40 else "")
        raise ValueError(f"{view} has no {name} {absent[0]!r}. It has {listed or 'none'}.")


def _write_csv(batches: pa.RecordBatchReader, path: Path) -> None:
    header = to_csv(pd.DataFrame(columns=batches.schema.names))
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(header)
        for batch in batches:
            file.write(to_csv(batch.to_pandas(integer_object_nulls=True)).removeprefix(header))


def _write_parquet(batches: pa.RecordBatchReader, path: Path) -> None:
    with pq.ParquetWriter(path, batches.schema) as writer:
        for batch in batches:
            writer.write_batch(batch)
