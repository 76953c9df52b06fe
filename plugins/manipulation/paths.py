"""Betweenness centrality, exact and from a sample of sources."""

from functools import lru_cache

import numpy as np

from agora import Floats, Graph, Random, StudyError, Ties

_MOST_PATH_WORK = 5_000_000_000  # some minutes
# Up to this many agents, going from every source here is quicker than importing networkit.
_SMALL = 200


def _rounded(scores: Floats) -> Floats:
    # Single precision, so that agents who tie in theory tie here, in any order of summation.
    return scores.astype(np.float32).astype(np.float64)


@lru_cache(maxsize=4)
def betweenness(graph: Graph) -> Floats:
    if graph.size * len(graph.ties) > _MOST_PATH_WORK:
        raise StudyError(
            f"Exact betweenness is limited to {_MOST_PATH_WORK:,} agents times ties. Choose the "
            "strategy sampled-betweenness, which estimates it, or degree or community."
        )
    if graph.size <= _SMALL:
        return sampled_betweenness(graph, graph.size)
    directed = graph.ties.networkit(directed=True)
    from networkit.centrality import Betweenness

    return _rounded(np.array(Betweenness(directed).run().scores()))


@lru_cache(maxsize=4)
def sampled_betweenness(graph: Graph, sources: int) -> Floats:
    """Brandes and Pich's estimate. A graph has one sample, as it has one exact answer.

    networkit's estimate draws its sources from a generator that differs between its builds.
    """
    authors = np.flatnonzero(graph.ties.out_degree)
    sample = Random("betweenness").shuffled(authors)[:sources]
    total = sum((dependencies(graph.ties, one) for one in sample), np.zeros(graph.size))
    return _rounded(total * (len(authors) / max(len(sample), 1)))


def dependencies(ties: Ties, source: int) -> Floats:
    """Each agent's share of the shortest paths from `source` (Brandes), a distance at a time."""
    paths, unseen = np.zeros(ties.size), np.ones(ties.size, dtype=np.bool_)
    front, levels = np.array([source]), []
    paths[source] = 1
    while len(front):
        unseen[front] = False
        first = ties.starts[front]
        counts = ties.starts[front + 1] - first
        heads = ties.readers[
            np.arange(counts.sum()) + (first + counts - counts.cumsum()).repeat(counts)
        ]
        onward = np.flatnonzero(unseen[heads])
        tails, heads = front.repeat(counts)[onward], heads[onward]
        np.add.at(paths, heads, arriving := paths[tails])
        levels.append((tails, heads, arriving / paths[heads]))
        front = np.sort(heads)
        front = front[np.diff(front, prepend=-1) != 0]
        # Only ratios within a distance matter, and on a lattice the counts outgrow a float.
        paths[front] = np.maximum(paths[front] / paths[front].max(initial=1), 1e-300)
    found = np.zeros(ties.size)
    for tails, heads, share in reversed(levels[1:]):
        np.add.at(found, tails, share * (1 + found[heads]))
    return found
