"""Nodes and edges as a file lists them, and the one way from there to a graph."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from agora.core.arrays import Array, Bools, Ints
from agora.core.graph import Direction, Graph
from agora.core.ties import Ties
from agora.errors import InputError
from agora.inputs.cells import texts
from agora.inputs.ids import index_ids, near_duplicates, normalized_ids
from agora.inputs.names import OTHER_NAMES, key
from agora.inputs.sheet import Column, check_size
from agora.inputs.values import matching, plain_numbers
from agora.inputs.weights import both_ways, listed_weights, summed
from agora.inputs.wording import counted, some

#: The most agents that a file may declare without listing them.
MAX_DECLARED = 20_000_000


@dataclass
class Listing:
    name: str
    sources: Column
    targets: Column
    #: For all edges or for each; None where the file doesn't say.
    directed: bool | Bools | None
    #: None where only the edges name them.
    nodes: Column | None = None
    attributes: dict[str, Column] = field(default_factory=dict)
    #: Whether the format numbers its nodes only for its own use, so that labels are their names.
    named_by_label: bool = False
    #: By name, a value for each edge as a column or a list; None where there is no such value.
    edge_data: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    #: What an edge means, where the file's header says so.
    direction: Direction | None = None


def node_attributes(nodes: list[Mapping[Any, Any]], name: str) -> dict[str, Column]:
    titles = dict.fromkeys(title for node in nodes for title in node)
    check_size(name, len(nodes), len(titles))
    return {str(title): texts(node.get(title) for node in nodes) for title in titles}


def edge_data(edges: list[Mapping[Any, Any]], name: str) -> dict[str, Any]:
    titles = dict.fromkeys(title for edge in edges for title in edge)
    check_size(name, len(edges), len(titles))
    return {str(title): [edge.get(title) for edge in edges] for title in titles}


def numbered_nodes(count: int, name: str) -> Column:
    if count > MAX_DECLARED:
        raise InputError(f"{name} declares {count:,} nodes, past the limit of {MAX_DECLARED:,}.")
    return pa.array(np.arange(1, count + 1)).cast(pa.string())


def assemble(listing: Listing, direction: Direction | None, weights: str | None) -> Graph:
    ids, sources, targets, attributes = _indexed(listing)
    listed = None if weights is None else listed_weights(listing.edge_data, weights, listing.name)
    # The text of a large file's edges is as large as all that follows.
    listing.sources = listing.targets = None
    pa.default_memory_pool().release_unused()
    if not len(ids):
        raise InputError(f"{listing.name} has no nodes.")
    if direction is None and listing.direction:
        direction = listing.direction
        listing.notes.insert(0, "Its header gives that direction (see --direction).")
    two_way, reading = _reading(listing.directed, direction)
    if direction == "follows":
        sources, targets = targets, sources
    loops = int(np.count_nonzero(sources == targets))
    ties = Ties(len(ids), sources, targets)
    repeats = len(sources) - loops - len(ties)  # an edge listed once each way is no repeat
    one_way, sums = ties, None if listed is None else summed(ties, sources, targets, listed)
    if np.all(two_way):
        del sources, targets
        ties = ties.undirected
    elif np.any(two_way):
        ties = ties.adding(targets[two_way], sources[two_way])
    notes = [
        f"Read {counted(len(ids), 'agent')} and {counted(len(ties), 'tie')} from {listing.name}. "
        + reading,
        *listing.notes,
        *near_duplicates(ids, listing.name),
    ]
    dropped = [counted(n, noun) for n, noun in [(loops, "self-loop"), (repeats, "repeat")] if n]
    if dropped:
        added = ", whose weights were added up" if repeats and weights else ""
        notes.append(f"Dropped {' and '.join(dropped)}{added}.")
    if unused := sorted(title for title in listing.edge_data if key(title) != key(weights)):
        reason = "This" if weights else "Every tie counts alike, so this"
        notes.append(f"{reason} edge data is unused: {some(unused, 8)}.")
    aligned = None if sums is None else both_ways(one_way, sums, ties)
    return Graph(ids, ties, attributes, tuple(notes), weights=aligned)


def _reading(directed: bool | Bools | None, direction: Direction | None) -> tuple[Any, str]:
    """Which edges are ties both ways, and a sentence that says so."""
    if directed is None and direction is None:
        return True, "It states no direction, so each edge is read both ways (see --direction)."
    if direction == "both":
        return True, "Each edge is read both ways."
    if directed is not None and not np.any(directed):
        unheeded = f", whatever the direction '{direction}' says" if direction else ""
        return True, f"It is undirected, so each edge is read both ways{unheeded}."
    meaning = "A reads B" if direction == "follows" else "B reads A"
    sentence = f"An edge from A to B means that {meaning}"
    if directed is None or np.all(directed):
        return False, f"{sentence}{'' if direction else ' (see --direction)'}."
    return ~np.asarray(directed), f"{sentence}; undirected edges are read both ways."


def _indexed(listing: Listing) -> tuple[Array, Ints, Ints, dict[str, Array]]:
    name, ends = listing.name, [listing.sources, listing.targets]
    if listing.nodes is None:
        ids, (sources, targets) = index_ids(ends, name)
        return ids, sources, targets, {}
    ids, (nodes, sources, targets) = index_ids([listing.nodes, *ends], name)
    times = np.bincount(nodes, minlength=len(ids))
    if len(twice := ids[times > 1]):
        raise InputError(
            f"The nodes of {name} repeat {counted(len(twice), 'id')}: {some(twice)}. "
            "Give each node an id of its own."
        )
    if len(unknown := ids[times == 0]):
        raise InputError(
            f"The edges of {name} name {counted(len(unknown), 'id')} that no node has: "
            f"{some(unknown)}. Add those nodes, or remove their edges."
        )
    attributes = dict(listing.attributes)
    if listing.named_by_label and _distinct(attributes.get("label")):
        attributes["id"] = listing.nodes
        ids, (labelled,) = index_ids([attributes.pop("label")], name)
        moved = labelled[np.argsort(nodes)]
        nodes, sources, targets = labelled, moved[sources], moved[targets]
    rows = np.argsort(nodes)
    values = {title: _typed(title, column)[rows] for title, column in attributes.items()}
    return ids, sources, targets, values


def _distinct(labels: Column | None) -> bool:
    if labels is None or labels.null_count:
        return False
    return bool(pc.count_distinct(normalized_ids(labels)).as_py() == len(labels))


def _typed(title: str, column: Column) -> Array:
    """Floats where the values are numbers, and otherwise `str` or None."""
    # A float would lose part of a postcode, a telephone number or a long account number.
    is_code = key(title) in OTHER_NAMES or len(matching(column, r"^(0\d+|\+?\d{16,}|\+\d{6,})$"))
    values = None if is_code else plain_numbers(column)
    return np.asarray(column, dtype=object) if values is None else values
