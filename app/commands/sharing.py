"""Serving and sharing an atlas: serve and report."""

import os
from pathlib import Path
from typing import Annotated

import typer
lazy from streamlit.web.cli import main as streamlit

from .common import StoreOption, messages, open_store, output
lazy from ...db.files import atomic
lazy from ...db.memo import RememberingStore
lazy from ..report.page import report_html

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

    # Given an address to print, Streamlit does not ask an outside service for this machine's.
    shown = "localhost" if host in ("0.0.0.0", "::") else host
    options = [f"--server.address={host}", f"--browser.serverAddress={shown}"]
    options += [f"--server.port={port}"] if port else []
    streamlit(["run", str(ENTRY_SCRIPT), *options], prog_name="streamlit")


@commands.command()
def report(
    out: Annotated[
        Path, typer.Option("--out", "--output", "-o", metavar="FILE", help="The file to write.")
    ] = Path("report.html"),
    db: StoreOption = None,
) -> None:
    """Write the atlas as one interactive HTML file that works offline."""
    if out.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"{out} must end in .html.")

    store = RememberingStore(open_store(db).path)
    with atomic(out) as temporary, messages.status("Drawing the figures"):
        temporary.write_text(report_html(store), encoding="utf-8")
    output.print(f"Wrote {out} ({out.stat().st_size / 1e6:.1f} MB).", soft_wrap=True)


def named_store() -> Path | None:
    """The store that the environment names for the dashboard."""
    return Path(name) if (name := os.environ.get(STORE_VARIABLE)) else None
