"""GML. Unlike networkx's reader, this takes the repeated edges that published files have."""

import html
import re
from typing import Any

import numpy as np

from agora.errors import InputError
from agora.inputs.cells import texts
from agora.inputs.files import MAX_DEPTH, decoded
from agora.inputs.listing import Listing, edge_data, node_attributes
from agora.inputs.wording import quoted

# Gephi writes ids without quotes, spaces and all. igraph writes Inf and NaN.
_TOKEN = re.compile(
    r"""\s*(?:
        (?P<key>(?P<end>(?:id|source|target)\b)|[A-Za-z_]\w*)\s*(?:
            (?P<open>\[) | "(?P<text>[^"]*)"
            | (?<=\s)(?P<bare>
                [-+]?(?:[\d.][-+\w.]*|(?i:inf(?:inity)?|nan|true|false))(?=[\s\]]|\Z)
                | (?(end)(?:
                    (?:(?!\s(?:label|source|target|value|weight)\s)[^][\r\n"])+(?=[\r\n])
                    | [^][\s"]+
                )|(?!))
            )
        ) | (?P<close>\]) | \#.* | (?P<wrong>\S.*) | \Z
    )""",
    re.VERBOSE,
)

Block = dict[str, Any]


def read_gml(data: bytes, name: str) -> Listing:
    graphs = _parse(decoded(data, name), name).get("graph")
    if not isinstance(graphs, list) or len(graphs) != 1:
        raise InputError(f"{name} must hold exactly one 'graph [ ... ]' to be read as GML.")
    graph = graphs[0]
    nodes, edges = (_blocks(graph, part) for part in ("node", "edge"))
    ids = texts(node.pop("id", None) for node in nodes)
    sources, targets = (
        texts(edge.pop(end, None) for edge in edges) for end in ("source", "target")
    )
    # Nested blocks hold drawing instructions.
    flat = [{k: v for k, v in node.items() if isinstance(v, str)} for node in nodes]
    stated = (edge.pop("directed", graph.get("directed", "0")) for edge in edges)
    directed = np.array([str(one).lower() not in ("0", "false") for one in stated], dtype=bool)
    return Listing(
        name,
        sources,
        targets,
        directed,
        nodes=ids,
        attributes=node_attributes(list(flat), name),
        named_by_label=True,
        edge_data={k: v for k, v in edge_data(list(edges), name).items() if k != "id"},
    )


def _blocks(block: Block, title: str) -> list[Block]:
    found = block.get(title)
    return found if isinstance(found, list) else []


def _parse(text: str, name: str) -> Block:
    """Each key's text, or the list of its blocks."""
    stack: list[Block] = [{}]
    for token in _TOKEN.finditer(text):
        kind = token.lastgroup
        if kind == "bare":
            stack[-1][token["key"]] = token[kind]
        elif kind == "text":
            stack[-1][token["key"]] = html.unescape(token[kind])
        elif kind == "open":
            stack[-1][token["key"]] = blocks = _blocks(stack[-1], token["key"])
            blocks.append({})
            stack.append(blocks[-1])
            if len(stack) > MAX_DEPTH:
                raise InputError(f"{name} nests deeper than the limit of {MAX_DEPTH} levels.")
        elif kind == "close" and len(stack) > 1:
            stack.pop()
        elif kind:
            line = text.count("\n", 0, token.start(kind)) + 1
            raise InputError(
                f"{name} is not valid GML: line {line:,} has {quoted(token[kind].strip())}. "
                "A value must be a number, a [ block ] or text in double quotes."
            )
    if len(stack) > 1:
        raise InputError(f"{name} ends before its last ']'. It may be cut off; get it again.")
    return stack[0]
