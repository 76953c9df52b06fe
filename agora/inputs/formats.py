"""Chooses the reader for a network's file."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from agora.errors import InputError
from agora.inputs.cells import texts
from agora.inputs.edges import read_edges
from agora.inputs.files import content, kind
from agora.inputs.gml import read_gml
from agora.inputs.listing import Listing, edge_data, node_attributes
from agora.inputs.matrix_market import read_matrix_market
from agora.inputs.pajek import read_pajek
from agora.inputs.xml_graphs import read_xml

if TYPE_CHECKING:
    import networkx

#: Each reader, with its files' endings and how they open.
_FORMATS = [
    (read_xml, (".graphml", ".gexf", ".xml"), rb"<(\?xml|graphml|gexf)"),
    (read_gml, (".gml",), rb'(Creator\s+"|graph\s*\[)'),
    (read_pajek, (".net", ".paj"), rb"\*(vertices|network)"),
    (read_matrix_market, (".mtx",), rb"%%?MatrixMarket"),
]


def from_file(path: Path, nodes: Path | None) -> Listing:
    """A file in no graph format is a table of edges."""
    opening = content(path, 1000).lstrip()
    by_opening = (read for read, _, start in _FORMATS if re.match(start, opening, re.IGNORECASE))
    by_ending = (read for read, endings, _ in _FORMATS if kind(path) in endings)
    if kind(path) == ".json" and re.match(rb'\{\s*"(directed|multigraph|nodes|links)"', opening):
        raise InputError(f"{path.name} is a node-link file. Save it as GraphML or an edge list.")
    if re.match(rb"(strict\s+)?(di)?graph\b[^\n]*\{\s", opening) and kind(path) != ".gml":
        raise InputError(f"{path.name} is a Graphviz file. Save it as GraphML or an edge list.")
    if (read := next(by_opening, None) or next(by_ending, None)) is None:
        return read_edges(path, nodes)
    if nodes:
        raise InputError(f"{path.name} lists its own nodes, so leave out the node table.")
    return read(content(path), path.name)


def from_networkx(graph: "networkx.Graph") -> Listing:
    import networkx

    if not isinstance(graph, networkx.Graph):
        raise InputError(f"A network is a file or a networkx graph, not a {type(graph).__name__}.")
    name = "the networkx graph"
    edges = list(graph.edges(data=True))
    # 1 and 1.0 are one node to networkx, whichever of them an edge was added with.
    ids = {node: str(node) for node in graph}
    return Listing(
        name,
        texts(ids[source] for source, _, _ in edges),
        texts(ids[target] for _, target, _ in edges),
        graph.is_directed(),
        texts(ids.values()),
        node_attributes(list(graph.nodes.values()), name),
        edge_data=edge_data([data for _, _, data in edges], name),
    )
