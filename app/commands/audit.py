"""Checking a store and taking results out of it: verify and export."""

import typer

commands = typer.Typer()
