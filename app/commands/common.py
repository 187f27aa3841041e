"""What the commands share: the --db option and the consoles."""

from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

lazy from ...db.store import Store

# Without markup and emoji codes, users' words and file names print as they are.
output = Console(markup=False, emoji=False, highlight=False)
messages = Console(markup=False, emoji=False, highlight=False, stderr=True, soft_wrap=True)

StoreOption = Annotated[
    Path | None,
    typer.Option(
        "--db", metavar="FILE", help="The store. By default ./atlas.duckdb, else the shipped atlas."
    ),
]


def open_store(path: Path | None) -> Store:
    """Open a store for reading, and say which."""
    store = Store(path)
    messages.print(f"Store: {store.path}", style="dim")
    return store
