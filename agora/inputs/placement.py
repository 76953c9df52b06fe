"""Places the people of a table on the nodes of a generated network."""

from dataclasses import replace

import numpy as np

from agora.core.arrays import Array, Floats, Ints
from agora.core.graph import Graph
from agora.core.random import Random
from agora.errors import InputError
from agora.inputs.population import Homophily

#: A column of numbers with more distinct values than this is a quantity, and not a set of groups.
_MOST_GROUPS = 12
_LIKE_A_NUMBER = r"^[-+−]?\d*(,\d{3})*[.,]?\d+([eE][-+]?\d+)?$"


def at_random(graph: Graph, seed: int) -> Graph:
    """The same ids in other places. Generators number nodes by age or position, and without
    this one agent would be the hub under every seed.
    """
    return _placed(graph, Random(seed, "places").shuffled(np.arange(graph.size)))


def by_likeness(graph: Graph, column: Array, homophily: Homophily, seed: int) -> Graph:
    """Fills the network's communities one after another with people in order of their value, and
    then shuffles some of them. The ties keep the generator's shape.
    """
    rng, everyone = Random(seed, "places"), np.arange(graph.size)
    values, is_quantity = _ordered(column, homophily.column)
    known = ~np.isnan(values)
    # Someone without a value borrows a random one, and so lands anywhere.
    borrowed = values[known][rng.child("borrow").integers(everyone, int(known.sum()))]
    people = np.lexsort((rng.child("people").uniform(everyone), np.where(known, values, borrowed)))
    communities = rng.child("communities").uniform(graph.communities)
    nodes = np.empty_like(everyone)
    nodes[people] = np.lexsort((rng.child("nodes").uniform(everyone), communities))
    moved = np.flatnonzero(rng.child("moved").uniform(everyone) >= homophily.strength)
    nodes[moved] = rng.child("shuffle").shuffled(nodes[moved])
    graph = _placed(graph, nodes)
    reached = _reached(graph, values, is_quantity)
    return replace(graph, notes=(*graph.notes, f"Homophily on '{homophily.column}': {reached}."))


def _placed(graph: Graph, nodes: Ints) -> Graph:
    return replace(graph.among(nodes), ids=graph.ids)


def _ordered(column: Array, name: str) -> tuple[Floats, bool]:
    """Numbers as they are, and words by their alphabetical rank; NaN for an empty cell."""
    # Imported late, so that a study without a table does not load Arrow.
    from agora.inputs.cells import texts
    from agora.inputs.values import all_match, to_numbers

    distinct = sorted(set(column) - {None})
    if len(distinct) < 2:
        raise InputError(f"Homophily needs people who differ, and in the column '{name}' none do.")
    if all_match(texts(distinct), _LIKE_A_NUMBER):
        return to_numbers(texts(column), f"the column '{name}'"), len(distinct) > _MOST_GROUPS
    ranks = {text: rank for rank, text in enumerate(distinct)}
    return np.array([ranks.get(text, np.nan) for text in column], dtype=float), False


def _reached(graph: Graph, values: Floats, is_quantity: bool) -> str:
    authors, readers = values[graph.ties.authors], values[graph.ties.readers]
    known = ~np.isnan(authors + readers)
    authors, readers = authors[known], readers[known]
    if not len(authors):
        return "no tie joins two people who have a value"
    if is_quantity and np.ptp(authors) and np.ptp(readers):
        return f"its correlation across ties is {np.corrcoef(authors, readers)[0, 1]:.2f}"
    counts = np.unique(values[~np.isnan(values)], return_counts=True)[1]
    chance = np.sum(counts * (counts - 1)) / (counts.sum() * (counts.sum() - 1))
    return f"{np.mean(authors == readers):.0%} of ties join equals, against {chance:.0%} by chance"
