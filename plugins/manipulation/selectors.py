"""The four selection strategies (section 4.1). All look at the network as it was read."""

from functools import lru_cache
from itertools import chain, zip_longest

import numpy as np

from agora import Array, Floats, Graph, Ints, Random, Selector, StudyError, World

_MOST_PATH_WORK = 50_000_000_000  # some minutes


def _best(scores: Array, candidates: Ints, rng: Random) -> Ints:
    """Candidates by falling score. Ties fall to chance, not to whoever has the lowest id."""
    shuffled = rng.shuffled(candidates)
    return shuffled[np.argsort(-scores[shuffled], kind="stable")]


def _interleaved(queues: list[list[int]]) -> list[int]:
    return [one for one in chain.from_iterable(zip_longest(*queues)) if one is not None]


def _by_community(ranked: Ints, communities: Ints, order: Ints, count: int) -> list[int]:
    """The best of each community in `order`, then the second best of each, and so on."""
    place = np.full(communities.max() + 1, -1)
    place[order] = np.arange(len(order))
    ranked = ranked[place[communities[ranked]] >= 0]
    ranked = ranked[np.argsort(place[communities[ranked]], kind="stable")]
    places = place[communities[ranked]]
    rank_inside = np.arange(len(ranked)) - np.searchsorted(places, places)
    chosen: list[int] = ranked[np.argsort(rank_inside, kind="stable")][:count].tolist()
    return chosen


class AtRandom(Selector):
    """Uniformly at random."""

    def select(self, world: World, candidates: Ints, count: int, rng: Random) -> Ints:
        return rng.shuffled(candidates)[:count]


class Degree(Selector):
    """Those with the most followers."""

    def select(self, world: World, candidates: Ints, count: int, rng: Random) -> Ints:
        return _best(world.graph.ties.out_degree, candidates, rng)[:count]


@lru_cache(maxsize=4)
def betweenness(graph: Graph) -> Floats:
    if graph.size * len(graph.ties) > _MOST_PATH_WORK:
        raise StudyError(
            f"Exact betweenness is limited to {_MOST_PATH_WORK:,} agents times ties. Choose the "
            "strategy degree or community, or a smaller network (population.sample)."
        )
    import networkit

    found = networkit.centrality.Betweenness(graph.ties.networkit(directed=True)).run().scores()
    # Single precision, so that agents who tie in theory tie here, in any order of summation.
    return np.asarray(found, dtype=np.float32).astype(np.float64)


class Betweenness(Selector):
    """Those on the most shortest paths."""

    def select(self, world: World, candidates: Ints, count: int, rng: Random) -> Ints:
        return _best(betweenness(world.graph), candidates, rng)[:count]


class Community(Selector):
    """Well-followed members of large, mild communities, from the two sides in turn."""

    def select(self, world: World, candidates: Ints, count: int, rng: Random) -> Ints:
        communities, opinions = world.graph.communities, world.opinions
        sizes = np.bincount(communities)
        leaning = np.bincount(communities, opinions) / sizes
        by_priority = np.argsort(-(1 - np.abs(leaning)) * sizes, kind="stable")

        shuffled = rng.shuffled(candidates)
        followers = world.graph.ties.out_degree[shuffled]
        ranked = shuffled[np.lexsort((np.abs(opinions[shuffled]), -followers))]
        is_aligned = opinions[ranked] * leaning[communities[ranked]] >= 0

        positive = leaning[by_priority] >= 0
        sides = by_priority[positive == positive[0]], by_priority[positive != positive[0]]
        queues = [_by_community(ranked[is_aligned], communities, side, count) for side in sides]
        # Only when every aligned candidate is taken does the budget go to the others.
        return np.array([*_interleaved(queues), *ranked[~is_aligned][:count]][:count], np.int64)


class Coverage(Selector):
    """The moderators' community rule (section 5.1): the best-followed candidate of each
    community in turn, starting with the community that has the most candidates.
    """

    def select(self, world: World, candidates: Ints, count: int, rng: Random) -> Ints:
        communities = world.graph.communities
        order = np.argsort(-np.bincount(communities[candidates]), kind="stable")
        ranked = _best(world.graph.ties.out_degree, candidates, rng)
        return np.array(_by_community(ranked, communities, order, count), np.int64)
