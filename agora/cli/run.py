"""`agora run`."""

from typing import Any

import typer

import agora
from agora.cli.options import with_study_options


@with_study_options
def run(**settings: Any) -> None:
    """Run a study, or go on with one that was stopped."""
    results = agora.run(**settings)
    from agora.cli.closing import print_results

    print_results(results)
    typer.echo(f"Report: {results.path / 'report.html'}")
