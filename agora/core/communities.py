"""Louvain communities (Blondel et al., 2008), the same for a graph on every run."""

import numpy as np

from agora.core.arrays import Ints
from agora.core.libraries import import_networkit
from agora.core.ties import Ties

#: Up to this size, plain Python has the answer long before networkit is imported. Importing any
#: part of networkit loads Matplotlib and scikit-learn, which would delay a study's first call by
#: over a second. Other libraries find other communities, and so would give other opinions.
MOST_TIES_IN_PYTHON = 10_000
_MOST_SWEEPS = 33

#: For each node, the weight of its edge to each neighbour. An edge to itself counts twice.
Weights = list[dict[int, int]]


def communities_of(ties: Ties) -> Ints:
    """Each agent's community, ignoring direction, numbered by first member."""
    small = max(len(ties), ties.size) <= MOST_TIES_IN_PYTHON
    return _by_first_member(in_python(ties) if small else in_networkit(ties))


def _by_first_member(labels: list[int]) -> Ints:
    _, first, found = np.unique(labels, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[found]


def in_networkit(ties: Ties) -> list[int]:
    networkit, graph = import_networkit(), ties.networkit(directed=False)
    networkit.setSeed(0, False)
    found: list[int] = networkit.community.PLM(graph, par="none").run().getPartition().getVector()
    return found


def in_python(ties: Ties) -> list[int]:
    """Visits nodes and breaks ties in networkit's order, and so finds the same communities."""
    weights: Weights = [{} for _ in range(ties.size)]
    both_ways = ties.undirected
    for one, other in zip(both_ways.authors.tolist(), both_ways.readers.tolist(), strict=True):
        weights[one][other] = 1
    labels = np.arange(ties.size)
    while (moved := _moved(weights)) != list(range(len(weights))):
        groups = _by_first_member(moved)
        labels, weights = groups[labels], _merged(weights, groups.tolist())
    found: list[int] = labels.tolist()
    return found


def _moved(weights: Weights) -> list[int]:
    """Each node in turn joins the neighbouring community that adds most to modularity."""
    degrees = [sum(edges.values()) for edges in weights]
    total = sum(degrees) / 2
    community, volumes = list(range(len(weights))), list(degrees)
    for _ in range(_MOST_SWEEPS):
        before = list(community)
        for node, edges in enumerate(weights):
            links: dict[int, int] = {}
            for other, weight in edges.items():
                if other != node:
                    links[community[other]] = links.get(community[other], 0) + weight
            own, degree = community[node], degrees[node]
            volumes[own] -= degree
            inside, most = links.pop(own, 0), 0.0
            for candidate, weight in links.items():
                expected = (volumes[own] - volumes[candidate]) * degree / (2 * total * total)
                if (gain := (weight - inside) / total + expected) > most:
                    community[node], most = candidate, gain
            volumes[community[node]] += degree
        if community == before:
            break
    return community


def _merged(weights: Weights, groups: list[int]) -> Weights:
    """The graph with one node for each group."""
    merged: Weights = [{} for _ in range(max(groups) + 1)]
    for node, edges in enumerate(weights):
        into = merged[groups[node]]
        for other, weight in edges.items():
            into[groups[other]] = into.get(groups[other], 0) + weight
    return merged
