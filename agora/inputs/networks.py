"""Reads a network from a file of any supported format, or from networkx."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from agora.core.graph import Direction as Direction
from agora.core.graph import Graph
from agora.errors import InputError, suggest

if TYPE_CHECKING:
    import networkx


def read_graph(
    source: "str | PathLike[str] | networkx.Graph",
    direction: Direction | None = None,
    nodes: str | PathLike[str] | None = None,
    *,
    weights: str | None = None,
) -> Graph:
    """A graph, with notes on what was read. `nodes` is a node table to go with an edge list.

    Without `direction`, a file's own is obeyed, and a bare edge list is read both ways.
    `weights` names the edges' column or attribute to read into `Graph.weights`.
    """
    # Imported late, so that reading a study does not load Arrow.
    from agora.inputs.formats import from_file, from_networkx
    from agora.inputs.listing import assemble

    if direction not in (None, *get_args(Direction)):
        raise InputError(
            f"'{direction}' is not a direction. {suggest(direction, get_args(Direction))}"
        )
    if isinstance(source, str | PathLike):
        listing = from_file(Path(source).expanduser(), Path(nodes).expanduser() if nodes else None)
    elif nodes:
        raise InputError("A networkx graph lists its own nodes, so leave out the node table.")
    else:
        listing = from_networkx(source)
    return assemble(listing, direction, weights)
