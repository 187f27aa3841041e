"""Where stores and the files that go with them lie."""

from pathlib import Path

SHIPPED_STORE = Path(__file__).with_name("atlas.duckdb")
LOCAL_STORE = Path("atlas.duckdb")


def readable_store(given: Path | None) -> Path:
    """The store that readers open: the one named, else ./atlas.duckdb, else the shipped atlas."""
    return given or (LOCAL_STORE if LOCAL_STORE.exists() else SHIPPED_STORE)


def writable_store(given: Path | None) -> tuple[Path, Path | None]:
    """The store that writers publish to, and the store that it starts as a copy of, if any."""
    if given is not None:
        return given, None
    if LOCAL_STORE.resolve() == SHIPPED_STORE.resolve():
        raise ValueError("./atlas.duckdb is the shipped atlas here. Name a store with --db.")
    return LOCAL_STORE, SHIPPED_STORE if SHIPPED_STORE.exists() else None


def kept_states(store: Path, key: str) -> Path:
    """The folder of one part's kept hidden states.

    It holds states.npy, of (layers, samples, width), and samples.parquet, whose columns
    condition, row and word say which rows of the states make up each condition.
    """
    return store.with_suffix(".states") / key
