"""`agora report`."""

from typing import Annotated

import typer

import agora


def report(
    run: Annotated[str, typer.Argument(help="A run folder.")],
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="CONDITION", help="Explore only this condition or label. Repeatable."),
    ] = None,
    seed: Annotated[
        list[int] | None, typer.Option(metavar="N", help="Explore only this seed. Repeatable.")
    ] = None,
    explorer_mb: Annotated[
        float | None,
        typer.Option(metavar="MB", help="Room for the explorer's runs: 8, or 0 for no explorer."),
    ] = None,
) -> None:
    """Draw a run folder's report and statistics again."""
    path = agora.report(run, only=only or (), seeds=seed or (), explorer_mb=explorer_mb)
    typer.echo(f"Report: {path}")
