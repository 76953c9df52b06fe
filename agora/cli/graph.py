"""`agora graph`: what Agora reads from a network and its agents table."""

from json import dumps
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo


def graph(
    file: Annotated[str, Argument(help="A network file, or a name such as twitter or hyperbolic.")],
    json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
    direction: Annotated[
        str | None,
        Option(metavar="both|influences|follows", help="What an edge from A to B means."),
    ] = None,
    nodes: Annotated[Path | None, Option(help="A node table, as Gephi exports it.")] = None,
    agents: Annotated[Path | None, Option(help="A table of ids and opinions.")] = None,
    column: Annotated[
        str | None, Option(help="The column or node attribute that holds the opinion.")
    ] = None,
    scale: Annotated[
        str | None, Option(metavar="LOW:HIGH|minmax", help="The scale of the opinions.")
    ] = None,
) -> None:
    """Show what is read from a network: agents, ties, and what is dropped or unused."""
    from agora.inputs.describe import describe

    found = describe(file, direction, nodes, agents, column, scale)
    if json:
        echo(dumps(found))
        return
    notes = found.pop("notes")
    for name, value in found.items():
        echo(f"{name:<15}{value:,}" if isinstance(value, int) else f"{name:<15}{value:z.6f}")
    echo("\n".join(["", *notes]))
