"""Checking one's own data: regime, measure and match."""

import typer

commands = typer.Typer()
