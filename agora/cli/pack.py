"""`agora pack`."""

from pathlib import Path
from typing import Annotated

import typer

import agora


def pack(
    run: Annotated[str, typer.Argument(help="A finished run folder.")],
    file: Annotated[Path, typer.Argument(help="The file to write. A bare name gets .agora.")],
    replace_ids: Annotated[
        bool, typer.Option("--replace-ids", help="Put numbers in place of the agents' ids.")
    ] = False,
    attributes: Annotated[
        str | None,
        typer.Option(
            metavar="A,B|none",
            help="For a folder from Agora 0.1: the node attributes that your plugins read.",
        ),
    ] = None,
    columns: Annotated[
        str | None,
        typer.Option(metavar="A,B", help="For a batch: other columns to include than it reads."),
    ] = None,
) -> None:
    """Make one file that replays anywhere, with no key, network or input file."""
    from rich.filesize import decimal

    from agora.inputs.wording import some
    from agora.sharing.batches import column_names
    from agora.sharing.privacy import holds_ids, personal_data

    names = attributes and [name.strip() for name in attributes.split(",") if name != "none"]
    others = columns and [name.strip() for name in columns.split(",")]
    path = agora.pack(run, file, replace_ids=replace_ids, attributes=names, columns=others)
    typer.echo(
        f"Packed {path} ({decimal(path.stat().st_size)}). Check it with: agora replay {path}"
    )
    held = list(personal_data(packed := agora.load(path)))
    typer.echo(
        "Beside the study and its results, it holds" + (":" if held else " no data of yours.")
    )
    for phrase in held:
        typer.echo(f"  {phrase}")
    if packed.is_batch:
        stored = column_names(agora.load(run).rows)
        if left := [stored[name] for name in stored if name not in packed.rows.column_names]:
            typer.echo(f"It leaves out {some(left, 50)}. To include any, name them with --columns.")
    if holds_ids(packed):
        typer.echo("To put numbers in place of the ids, pack it with --replace-ids.")
