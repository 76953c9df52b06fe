"""`agora replay`."""

from pathlib import Path
from typing import Annotated

import typer

import agora
from agora.cli.options import Cluster, Workers


def replay(
    run: Annotated[
        str, typer.Argument(help="A run folder, a packed file, or a shipped recording's name.")
    ],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep the recomputed folder here.")
    ] = None,
    workers: Workers = None,
    cluster: Cluster = None,
) -> None:
    """Recompute a study from its recording, offline, and verify its results."""
    from agora.cli.closing import print_results
    from agora.inputs.wording import counted

    results = agora.replay(run, out=out, workers=workers, cluster=cluster)
    if not results.is_batch:
        print_results(results)
    runs, replies = counted(len(results.runs), "run"), results.manifest.replies
    typer.echo(
        f"Verified: {runs}, replayed from {replies:,} recorded replies, reproduced the stored "
        "tables byte for byte."
    )
    if otherwise := results.manifest.read_otherwise:
        typer.echo(
            f"Replies were read as the study read them. Today's readers would take {otherwise:,} "
            "of them otherwise."
        )
    if out is not None:
        typer.echo(f"Report: {results.path / 'report.html'}")
