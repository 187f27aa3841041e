"""Opening a store for reading."""

import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import duckdb
lazy import pandas as pd

from .locations import readable_store

FORMAT_VERSION = 1


class StoreError(ValueError):
    """A file cannot be used as a store."""


def literal(path: Path) -> str:
    """A path as an SQL string, for ATTACH, which takes no bound parameters."""
    return "'" + str(path.absolute()).replace("'", "''") + "'"


def new_connection() -> duckdb.DuckDBPyConnection:
    """A DuckDB instance of its own. Connections opened by path share one, and with it a file
    that has since been replaced."""
    connection = duckdb.connect(config={"autoinstall_known_extensions": False})
    connection.execute("SET enable_progress_bar = false")
    return connection


def attach(connection: duckdb.DuckDBPyConnection, path: Path, name: str) -> None:
    """Attach a store read-only, after checking that this release can read it."""
    if not path.is_file():
        raise StoreError(f"There is no store at {path}. `layeratlas run demo` makes one.")
    try:
        connection.execute(f"ATTACH {literal(path)} AS {name} (TYPE duckdb, READ_ONLY)")
    except duckdb.Error as error:
        raise _unreadable(path, error) from error
    try:
        found = connection.execute(
            f"SELECT format_version FROM {name}.meta WHERE application = 'layeratlas'"
        ).fetchone()
    except duckdb.CatalogException, duckdb.BinderException:
        found = None
    except duckdb.Error as error:
        raise _unreadable(path, error) from error
    if found is None:
        raise StoreError(f"{path} is a DuckDB file, but not a LayerAtlas store. Name another file.")
    if found[0] != FORMAT_VERSION:
        raise StoreError(
            f"{path} has store format {found[0]}, and this LayerAtlas reads format "
            f"{FORMAT_VERSION}. Upgrade LayerAtlas to open it."
        )


def _unreadable(path: Path, error: duckdb.Error) -> StoreError:
    if "Could not set lock" in str(error):
        return StoreError(f"Another program has {path} open for writing. Close it and try again.")
    cause = str(error).splitlines()[0]
    return StoreError(f"{path} is damaged or is not a LayerAtlas store ({cause})")


class Store:
    """A read-only store that threads can share. It reopens when its file is replaced."""

    def __init__(self, path: Path | str | None = None) -> None:
        self.path = readable_store(None if path is None else Path(path))
        self._lock = threading.Lock()
        self._opened = self._open()

    @property
    def version(self) -> tuple[int, ...]:
        """Changes with every publication, so it can key a cache."""
        try:
            status = self.path.stat()
        except OSError:
            return ()
        return status.st_ino, status.st_mtime_ns, status.st_size

    def query(self, sql: str, parameters: Mapping[str, Any] | None = None) -> pd.DataFrame:
        """Run SQL whose parameters are written $name."""
        with self.cursor() as cursor:
            try:
                return cursor.execute(sql, parameters).df()
            except (duckdb.IOException, duckdb.SerializationException) as error:
                raise _unreadable(self.path, error) from error

    def cursor(self) -> duckdb.DuckDBPyConnection:
        """A cursor on the current file, for one thread. It can reach no other file."""
        with self._lock:
            if self._opened[0] != self.version:
                self._opened = self._open()
            return self._opened[1].cursor().execute("USE atlas")

    def _open(self) -> tuple[tuple[int, ...], duckdb.DuckDBPyConnection]:
        # Read before the file is opened: a swap in between then causes a reopening.
        version = self.version
        connection = new_connection()
        attach(connection, self.path, "atlas")
        connection.execute("SET enable_external_access = false")
        return version, connection
