"""Publishing: build a new store from the old one and new parts, then rename it into place."""

import shutil
from collections.abc import Collection, Mapping
from dataclasses import asdict
from pathlib import Path

import duckdb
import pyarrow as pa

from .files import atomic, locked, remove_unfinished
from .parts import RESULT_TABLES, Part, read_part
from .store import FORMAT_VERSION, StoreError, attach, literal, new_connection

ModelLabels = Mapping[str, tuple[str | None, str | None]]
"""For each model, its family and specialisation."""

_DELETE_SUPERSEDED = """
    DELETE FROM parts AS p USING record AS r
    WHERE p.study = r.study AND p.kind = r.kind AND (
        p.settings_key <> r.settings_key
        OR (p.domain = r.domain AND p.data_key <> r.data_key)
        OR (p.model = r.model AND p.revision <> r.revision)
        OR (p.model, p.domain, p.design, p.word_class, p.vocabulary_seed, p.partition_id)
            IS NOT DISTINCT FROM
           (r.model, r.domain, r.design, r.word_class, r.vocabulary_seed, r.partition_id)
    )
"""


# Partitions and seeds are pooled, so a study may hold none that it does not list, for any model.
# Nor may one result stand under both its old name and its new one.
_DELETE_UNLISTED = """
    DELETE FROM parts AS p
    USING (FROM parts SEMI JOIN listed USING (key, study, model, domain)) AS kept
    WHERE p.study = kept.study AND p.kind = kept.kind
      AND (p.key, p.model, p.domain) NOT IN (SELECT (key, model, domain) FROM listed)
      AND (p.key = kept.key OR NOT EXISTS (
          FROM listed AS l WHERE l.kind = p.kind
          AND l.vocabulary_seed IS NOT DISTINCT FROM p.vocabulary_seed
          AND l.partition_id IS NOT DISTINCT FROM p.partition_id
      ))
"""
_UPDATE_SOURCES = """
    UPDATE parts AS p SET source = l.source FROM listed AS l
    WHERE (p.key, p.study, p.model, p.domain) = (l.key, l.study, l.model, l.domain)
"""


def publish(
    store: Path,
    parts: Mapping[Part, Path],
    *,
    listed: Collection[Part] = (),
    descriptions: Mapping[str, str] | None = None,
    labels: ModelLabels | None = None,
    start_from: Path | None = None,
) -> None:
    """Add parts to a store, in place of the results that they make stale. All else stays.

    `listed` are all the parts of the study as it now stands, new or not.
    A store that does not exist yet starts as a copy of `start_from`, or empty.
    """
    store = store.resolve()
    with locked(store):
        remove_unfinished(store)
        if store.with_name(f"{store.name}.wal").exists():
            raise StoreError(
                f"{store} has changes in {store.name}.wal that another program has not saved. "
                "Close that program, or open and close the store once with DuckDB."
            )
        previous = store if store.exists() else start_from
        try:
            with atomic(store) as temporary, new_connection() as connection:
                _start(connection, temporary, previous)
                connection.begin()
                _add_parts(connection, parts)
                _drop_leftovers(connection, listed)
                _add_labels(connection, descriptions or {}, labels or {})
                connection.commit()
                connection.execute("CHECKPOINT fresh")
                if store.exists():
                    shutil.copymode(store, temporary)
        except (duckdb.OperationalError, duckdb.FatalException) as error:
            remove_unfinished(store)
            cause = str(error).splitlines()[0]
            raise StoreError(
                f"Could not publish to {store}, which is unchanged: {cause}"
            ) from error


def _start(connection: duckdb.DuckDBPyConnection, path: Path, previous: Path | None) -> None:
    if previous is not None:
        attach(connection, previous, "previous")
    # Small blocks keep a store of many small tables small.
    connection.execute(f"ATTACH {literal(path)} AS fresh (TYPE duckdb, BLOCK_SIZE 16384)")
    connection.execute("USE fresh")
    if previous is not None:
        connection.execute("COPY FROM DATABASE previous TO fresh; DETACH previous")
    else:
        connection.execute(Path(__file__).with_name("schema.sql").read_text(encoding="utf-8"))
        connection.execute("INSERT INTO meta VALUES ('layeratlas', ?)", [FORMAT_VERSION])
    connection.execute("DELETE FROM reported")
    connection.execute(
        "INSERT INTO reported BY NAME FROM read_csv(?, header = true, all_varchar = true)",
        [str(Path(__file__).with_name("reported.csv"))],
    )


def _add_parts(connection: duckdb.DuckDBPyConnection, parts: Mapping[Part, Path]) -> None:
    [(last_id,)] = connection.execute("SELECT coalesce(max(part_id), 0) FROM parts").fetchall()
    for part_id, (part, path) in enumerate(parts.items(), start=last_id + 1):
        rows, provenance = read_part(path)
        record = {"part_id": part_id, **asdict(part), **asdict(provenance)}
        connection.register("record", pa.Table.from_pylist([record]))
        connection.execute(_DELETE_SUPERSEDED)
        connection.execute("INSERT INTO parts BY NAME FROM record")
        connection.register("incoming", rows)
        for table in rows["table"].unique().to_pylist():
            columns = [
                name for name in connection.table(table).columns if name in rows.schema.names
            ]
            connection.execute(
                f"INSERT INTO {table} BY NAME SELECT $part_id AS part_id, {', '.join(columns)} "
                'FROM incoming WHERE "table" = $table',
                {"part_id": part_id, "table": table},
            )


def _drop_leftovers(connection: duckdb.DuckDBPyConnection, listed: Collection[Part]) -> None:
    if listed:
        connection.register("listed", pa.Table.from_pylist([asdict(part) for part in listed]))
        connection.execute(_DELETE_UNLISTED)
        connection.execute(_UPDATE_SOURCES)
    for table in RESULT_TABLES:
        connection.execute(f"DELETE FROM {table} WHERE part_id NOT IN (SELECT part_id FROM parts)")


def _add_labels(
    connection: duckdb.DuckDBPyConnection, descriptions: Mapping[str, str], labels: ModelLabels
) -> None:
    for study, description in descriptions.items():
        connection.execute("DELETE FROM studies WHERE study = ?", [study])
        connection.execute("INSERT INTO studies VALUES (?, ?)", [study, description])
    for model, (family, specialisation) in labels.items():
        connection.execute(
            """
            MERGE INTO model_labels USING (
                SELECT $1 AS model, $2::VARCHAR AS family, $3::VARCHAR AS specialisation
            ) AS given USING (model)
            WHEN MATCHED THEN UPDATE SET
                family = coalesce(given.family, model_labels.family),
                specialisation = coalesce(given.specialisation, model_labels.specialisation)
            WHEN NOT MATCHED THEN INSERT
            """,
            [model, family, specialisation],
        )
