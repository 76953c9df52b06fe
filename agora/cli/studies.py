"""`agora studies`."""

import json
from pathlib import Path
from typing import Annotated

import typer

import agora
from agora.cli.printing import plain_console


def studies(
    name: Annotated[str | None, typer.Argument(help="A study to write out for editing.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Where to write it: NAME.yaml.")
    ] = None,
    schema: Annotated[
        bool, typer.Option("--schema", help="Print a study file's JSON Schema, for an editor.")
    ] = False,
) -> None:
    """List the built-in studies, or write one out to edit."""
    if schema and (name or out):
        raise agora.StudyError("--schema takes no name or --out. To keep it, add > schema.json.")
    if out and not name:
        raise agora.StudyError("--out needs the name of a study to write: agora studies demo, say.")
    if schema:
        typer.echo(json.dumps(agora.study_schema(), indent=1))
        return
    if name is not None:
        path = agora.copy_study(name, out)
        typer.echo(f"Wrote {path}. Edit it, then: agora run {path}")
        return
    from rich.table import Table

    table = Table("Study", "Presets", "Description", box=None)
    for study, document in agora.studies().items():
        table.add_row(study, ", ".join(document.presets), document.description.strip())
    plain_console().print(table)
