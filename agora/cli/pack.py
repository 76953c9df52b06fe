"""`agora pack`."""

from pathlib import Path
from typing import Annotated

import typer

import agora


def pack(
    run: Annotated[str, typer.Argument(help="A finished run folder.")],
    file: Annotated[Path, typer.Argument(help="The file to write. A bare name gets .agora.")],
) -> None:
    """Make one file that replays anywhere, with no key, network or input file."""
    from rich.filesize import decimal

    path = agora.pack(run, file)
    typer.echo(
        f"Packed {path} ({decimal(path.stat().st_size)}). Check it with: agora replay {path}"
    )
