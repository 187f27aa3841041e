"""A part: the immutable Parquet file that one unit of work writes and publishing reads."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from .files import atomic

RESULT_TABLES = ("condition_rows", "layer_rows", "estimate_rows", "prompt_rows", "four_point_rows")


@dataclass(frozen=True, kw_only=True)
class Part:
    """What is known of a part before it is computed. The fields are columns of `parts`."""

    key: str
    study: str
    kind: str
    model: str
    domain: str
    design: str
    word_class: str | None = None
    total: int | None = None
    vocabulary_seed: int | None = None
    partition_id: int | None = None
    settings_key: str
    data_key: str
    revision: str
    settings: str
    source: str | None = field(default=None, compare=False)
    """A description, which can be corrected without making it another part."""
    dtype: str
    final_norm: bool | None = None


@dataclass(frozen=True, kw_only=True)
class Provenance:
    """What computing a part found out. The fields are the other columns of `parts`."""

    n_layers: int
    width: int
    parameters: int | None = None
    device: str
    software: str = field(default_factory=lambda: software_versions())
    created_at: str = field(default_factory=lambda: f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S}")


def software_versions(*others: str) -> str:
    return json.dumps({name: version(name) for name in ("layeratlas", "numpy", *others)})


def rows_of(table: str, columns: dict[str, Any]) -> pa.Table:
    """Rows for one of RESULT_TABLES, without part_id. NaN becomes NULL."""
    rows = pa.table({name: pa.array(values, from_pandas=True) for name, values in columns.items()})
    return rows.append_column("table", pa.repeat(table, len(rows)))


def joined(rows: Iterable[pa.Table]) -> pa.Table:
    return pa.concat_tables(rows, promote_options="permissive").combine_chunks()


def write_part(path: Path, rows: Iterable[pa.Table], provenance: Provenance) -> None:
    with atomic(path) as temporary:
        metadata = {"provenance": json.dumps(asdict(provenance))}
        pq.write_table(joined(rows).replace_schema_metadata(metadata), temporary)


def read_part(path: Path) -> tuple[pa.Table, Provenance]:
    try:
        with pq.ParquetFile(path) as file:
            table = file.read()
    except pa.ArrowInvalid as error:
        raise ValueError(f"{path} is damaged. Delete it and run again to recompute it.") from error
    return table, Provenance(**json.loads(table.schema.metadata[b"provenance"]))
