"""Series: the slices of a store within which results may be averaged, and their provenance."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from math import prod
from typing import Any

import pandas as pd

from ..store import Store


@dataclass(frozen=True, kw_only=True)
class IdSeries:
    """Intrinsic dimensions that differ only in condition, layer, estimator, k and partition."""

    study: str
    model: str
    domain: str
    design: str
    word_class: str | None
    total: int | None


@dataclass(frozen=True, kw_only=True)
class HyperbolicitySeries:
    """Four-point results that differ only in prompt and layer."""

    study: str
    model: str
    domain: str
    design: str
    span: str
    tokens: str
    distance: str


IdSlice = IdSeries | Iterable[IdSeries]
HyperbolicitySlice = HyperbolicitySeries | Iterable[HyperbolicitySeries]

ID_COLUMNS = [field.name for field in fields(IdSeries)]
HYPERBOLICITY_COLUMNS = [field.name for field in fields(HyperbolicitySeries)]
PART_COLUMNS = [name for name in ID_COLUMNS if name in HYPERBOLICITY_COLUMNS]
ID_KEY = ", ".join(ID_COLUMNS)
HYPERBOLICITY_KEY = ", ".join(HYPERBOLICITY_COLUMNS)


def id_series(store: Store) -> list[IdSeries]:
    """Every series of intrinsic dimensions in a store, with smaller models first."""
    with store.cursor() as cursor:
        rows = cursor.execute(f"""
            SELECT {ID_KEY} FROM parts WHERE kind = 'dimension'
            GROUP BY ALL ORDER BY study, min(parameters), {ID_KEY}
        """).fetchall()
    return [IdSeries(**dict(zip(ID_COLUMNS, row, strict=True))) for row in rows]


def hyperbolicity_series(store: Store) -> list[HyperbolicitySeries]:
    """Every series of four-point results, with smaller models and the paper's protocol first."""
    with store.cursor() as cursor:
        rows = cursor.execute(f"""
            SELECT {HYPERBOLICITY_KEY}
            FROM (
                SELECT part_id, span, tokens, distance FROM four_point_rows WHERE layer = 0
                UNION  -- A user's own vectors need not have a layer 0.
                SELECT part_id, span, tokens, distance FROM hyperbolicity WHERE design = 'measured'
            ) JOIN parts USING (part_id)
            ORDER BY study, parameters, model, domain, design, span DESC, tokens,
                     distance <> 'euclidean', distance
        """).fetchall()
    return [HyperbolicitySeries(**dict(zip(HYPERBOLICITY_COLUMNS, r, strict=True))) for r in rows]


def provenance(store: Store, series: IdSeries | HyperbolicitySeries) -> pd.DataFrame:
    """A row for each part of a series: its revision, data, settings, dtype, software and date."""
    is_id = isinstance(series, IdSeries)
    return query_series(
        store,
        "parts",
        series,
        ID_COLUMNS if is_id else PART_COLUMNS,
        """
        SELECT * EXCLUDE (part_id) FROM chosen
        LEFT JOIN model_labels USING (model) LEFT JOIN studies USING (study)
        WHERE kind = $kind ORDER BY vocabulary_seed, partition_id
        """,
        kind="dimension" if is_id else "hyperbolicity",
    )


def reported_numbers(store: Store) -> pd.DataFrame:
    """The numbers that the papers state. They are not results of this pipeline."""
    return store.query("SELECT * FROM reported ORDER BY rowid")


def listed(series: IdSlice | HyperbolicitySlice) -> list[Any]:
    return [series] if isinstance(series, IdSeries | HyperbolicitySeries) else list(series)


def query_series(
    store: Store,
    view: str,
    series: IdSlice | HyperbolicitySlice,
    columns: list[str],
    sql: str,
    **parameters: Any,
) -> pd.DataFrame:
    """Run `sql`, in which `chosen` is the rows of `view` that agree with a series in `columns`."""
    wanted = listed(series)
    values = {name: [getattr(one, name) for one in wanted] for name in columns}
    lists = {name: f"${name}::{'INTEGER' if name == 'total' else 'VARCHAR'}[]" for name in columns}
    # The filters let DuckDB skip other parts unread. The join drops unwanted combinations.
    filters = [f"{name} IN {lists[name]}" for name in columns if None not in values[name]]
    chosen = f"SELECT * FROM {view} WHERE {' AND '.join(filters)}"
    distinct = {name: list(dict.fromkeys(found)) for name, found in values.items()}
    combinations = set(zip(*values.values(), strict=True))
    if len(combinations) == prod(map(len, distinct.values())) and len(filters) == len(columns):
        values = distinct
    else:
        chosen = f"""
            SELECT * FROM ({chosen}) AS found
            SEMI JOIN (SELECT {", ".join(f"unnest({lists[c]}) AS {c}" for c in columns)}) AS wanted
            ON {" AND ".join(f"found.{c} IS NOT DISTINCT FROM wanted.{c}" for c in columns)}
        """
    return store.query(
        f"WITH chosen AS NOT MATERIALIZED ({chosen}) FROM ({sql})", values | parameters
    )
