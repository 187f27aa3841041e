"""Serving and sharing an atlas: serve and report."""

import os
from pathlib import Path
from typing import Annotated

import typer

from .common import StoreOption, open_store

commands = typer.Typer()

ENTRY_SCRIPT = Path(__file__).parents[1] / "streamlit_app.py"
STORE_VARIABLE = "LAYERATLAS_DB"


@commands.command()
def serve(
    db: StoreOption = None,
    port: Annotated[
        int | None,
        typer.Option(min=1, max=65535, help="By default 8501, or the next one that is free."),
    ] = None,
    host: Annotated[
        str, typer.Option(help="The address to listen on. 0.0.0.0 lets other machines connect.")
    ] = "localhost",
) -> None:
    """Open the dashboard."""
    os.environ[STORE_VARIABLE] = str(open_store(db or named_store()).path.absolute())

    from streamlit.web.cli import main as streamlit

    # Given an address to print, Streamlit does not ask an outside service for this machine's.
    shown = "localhost" if host in ("0.0.0.0", "::") else host
    options = [f"--server.address={host}", f"--browser.serverAddress={shown}"]
    options += [f"--server.port={port}"] if port else []
    streamlit(["run", str(ENTRY_SCRIPT), *options], prog_name="streamlit")


def named_store() -> Path | None:
    """The store that the environment names for the dashboard."""
    return Path(name) if (name := os.environ.get(STORE_VARIABLE)) else None
