"""Serving and sharing an atlas: serve and report."""

import typer

commands = typer.Typer()
