"""`agora report`."""

from typing import Annotated

import typer

import agora


def report(run: Annotated[str, typer.Argument(help="A run folder.")]) -> None:
    """Draw a run folder's report and statistics again."""
    typer.echo(f"Report: {agora.report(run)}")
