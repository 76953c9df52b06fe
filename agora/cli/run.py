"""`agora run`."""

from typing import Any

import typer

import agora
from agora.cli.options import with_study_options


@with_study_options
def run(**settings: Any) -> None:
    """Run a study, or go on with one that was stopped."""
    try:
        results = agora.run(**settings)
    except KeyboardInterrupt as stop:
        lines = ["Stopped. Nothing is lost: the same command goes on from here."]
        typer.echo("\n".join([*lines, *getattr(stop, "__notes__", [])]), err=True)
        raise typer.Exit(130) from None
    from agora.cli.closing import print_results

    print_results(results)
    typer.echo(f"Report: {results.path / 'report.html'}")
