"""Working with studies: run, plan and status."""

import typer

commands = typer.Typer()
