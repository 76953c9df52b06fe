"""Pajek's networks (.net) and projects (.paj)."""

import re

import numpy as np

from agora.errors import InputError
from agora.inputs.cells import texts
from agora.inputs.files import decoded
from agora.inputs.listing import Listing, numbered_nodes
from agora.inputs.wording import quoted

_VERTEX = re.compile(r'(\d{1,9})(?:\s+(?:"([^"]*)"|(\S+)))?')
_SECTIONS = ("*vertices", "*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix")
_PART = re.compile(r"(?im)^[ \t]*\*(network|partition|vector|permutation|cluster|hierarchy)\b(.*)")


def read_pajek(data: bytes, name: str) -> Listing:
    """A project's partitions and vectors become node attributes."""
    first, *parts = _PART.split("\n".join(decoded(data, name).splitlines()))
    network, attributes = first, {}
    for kind, title, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        if kind.lower() == "network":
            network += body
            continue
        network += "\n" * body.count("\n")  # so that messages count lines rightly
        if kind.lower() in ("partition", "vector"):
            lines = (line.strip() for line in body.splitlines())
            values = texts(line for line in lines if line and line[0] not in "*%")
            attributes[re.sub(r"\.(clu|vec)$", "", title.strip()) or kind.lower()] = values
    listing = _network(network, name)
    size = len(listing.nodes or ())
    listing.attributes |= {title: one for title, one in attributes.items() if len(one) == size}
    return listing


def _network(text: str, name: str) -> Listing:
    section, count, row = "", None, 0
    labels: dict[int, str | None] = {}
    sources: list[str] = []
    targets: list[str] = []
    directed: list[bool] = []
    weights: list[str] = []
    for number, line in enumerate(text.splitlines(), 1):
        cells = line.split()
        if not cells or cells[0][0] in "%#":
            continue
        heads, values = [], []
        try:
            if cells[0][0] == "*":
                section, row = cells[0].lower(), 0
                if section not in _SECTIONS or (section == "*vertices" and count is not None):
                    raise ValueError
                if section == "*vertices":
                    count = int(cells[1])
            elif section == "*vertices" and (vertex := _VERTEX.match(line.strip())):
                labels[int(vertex[1])] = vertex[2] or vertex[3]
            elif section in ("*arcs", "*edges"):
                heads, values = [cells[1]], [cell for cell in cells[2:3] if not cell.isalpha()]
            elif section.endswith("list"):
                heads = cells[1:]
            elif section == "*matrix" and len(cells) == count:
                row += 1
                heads = [str(at) for at, cell in enumerate(cells, 1) if float(cell)]
                values = [cell for cell in cells if float(cell)]
            else:
                raise ValueError
        except (ValueError, IndexError):
            raise InputError(
                f"{name} is not one Pajek network: line {number:,} has {quoted(line.strip())}. "
                "Give '*Vertices N', then '*Arcs' or '*Edges' with two numbers a line."
            ) from None
        sources += [str(row) if section == "*matrix" else cells[0]] * len(heads)
        targets += heads
        weights += values or ["1"] * len(heads)
        directed += [not section.startswith("*edges")] * len(heads)
    if count is None:
        raise InputError(f"{name} has no line '*Vertices N', with which a Pajek file starts.")
    nodes = numbered_nodes(count, name)
    if len(labels) == count:  # some programs number them from 0
        nodes, named = texts(sorted(labels)), texts(map(labels.get, sorted(labels)))
    else:
        named = texts(labels.get(at + 1) for at in range(count if labels else 0))
    return Listing(
        name,
        texts(sources),
        texts(targets),
        np.array(directed, dtype=bool),
        nodes,
        {"label": named} if any(labels.values()) else {},
        named_by_label=True,
        edge_data={"weight": weights} if set(weights) - {"1", "1.0"} else {},
    )
