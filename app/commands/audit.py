"""Checking a store and taking results out of it: verify and export."""

import secrets
from pathlib import Path
from typing import Annotated

import typer
from rich.table import Table
from rich.text import Text

from .common import StoreOption, open_store, output
lazy from ...db.export import export as export_view
lazy from ...db.verify import audit
lazy from ...db.verify_states import recompute

commands = typer.Typer()

_STYLES = {"passed": "green", "failed": "bold red", "not checked": "yellow"}
_FILTERS = "Filters (repeat one for several values)"
TextFilter = Annotated[list[str] | None, typer.Option(rich_help_panel=_FILTERS)]
NumberFilter = Annotated[list[int] | None, typer.Option(rich_help_panel=_FILTERS)]


@commands.command()
def verify(
    db: StoreOption = None,
    sample: Annotated[
        int, typer.Option(min=1, max=100_000, help="Results to recompute with each reference.")
    ] = 10,
    seed: Annotated[
        int | None, typer.Option(help="Repeats a sample. By default each run draws a new one.")
    ] = None,
    dadapy: Annotated[
        Path | None,
        typer.Option(
            metavar="PYTHON",
            exists=True,
            dir_okay=False,
            help="The python of an environment with DADApy, to recompute GRIDE.",
        ),
    ] = None,
) -> None:
    """Audit a store, and recompute a sample of it with DADApy and scikit-dimension."""
    store = open_store(db)
    seed = secrets.randbelow(1_000_000) if seed is None else seed
    findings = audit(store)
    if findings[0].outcome == "passed":
        findings += recompute(store, sample=sample, seed=seed, dadapy=dadapy)
    table = Table("Check", "Outcome", box=None, pad_edge=False)
    table.add_column("Detail", overflow="fold")
    for found in findings:
        table.add_row(found.check, Text(found.outcome, _STYLES[found.outcome]), Text(found.detail))
    outcomes = [found.outcome for found in findings]
    output.print(table)
    output.print(f"\n{', '.join(f'{outcomes.count(o)} {o}' for o in _STYLES)} (seed {seed}).")
    if "failed" in outcomes:
        raise typer.Exit(1)


@commands.command()
def export(
    view: Annotated[
        str,
        typer.Argument(
            help="id_results, same_word_fractions, hyperbolicity, conditions, prompts, models, "
            "parts (the provenance) or reported."
        ),
    ],
    file: Annotated[Path, typer.Argument(help="The file to write: .csv or .parquet.")],
    db: StoreOption = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the file.")] = False,
    study: TextFilter = None,
    model: TextFilter = None,
    domain: TextFilter = None,
    design: TextFilter = None,
    word_class: TextFilter = None,
    estimator: TextFilter = None,
    span: TextFilter = None,
    tokens: TextFilter = None,
    distance: TextFilter = None,
    layer: NumberFilter = None,
    n: NumberFilter = None,
    k: NumberFilter = None,
) -> None:
    """Write a view of the store as tidy CSV or Parquet."""
    given = {
        "study": study,
        "model": model,
        "domain": domain,
        "design": design,
        "word_class": word_class,
        "estimator": estimator,
        "span": span,
        "tokens": tokens,
        "distance": distance,
        "layer": layer,
        "n": n,
        "k": k,
    }
    filters = {name: values for name, values in given.items() if values}
    count = export_view(open_store(db), view, file, filters, overwrite=overwrite)
    output.print(f"Wrote {count:,} rows to {file}.", soft_wrap=True)
