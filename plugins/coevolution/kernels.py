"""Whom each agent reads next (section 3.3). Both kernels search one sorted dimension.

Each returns a row of `k` sources for every agent, and never gives an agent itself.
"""

from typing import NamedTuple

import numpy as np

from agora import Floats, Ints, Random


class SortedOpinions(NamedTuple):
    """The expressed opinions in ascending order. A place is a position among them."""

    values: Floats
    #: The agent at each place, and the place of each agent.
    agents: Ints
    places: Ints
    #: For each agent, how many values lie below its intrinsic opinion.
    cuts: Ints

    @classmethod
    def of(cls, expressed: Floats, intrinsic: Floats) -> "SortedOpinions":
        agents = expressed.argsort(kind="stable")
        places = np.empty_like(agents)
        places[agents] = np.arange(len(agents))
        values = expressed[agents]
        return cls(values, agents, places, values.searchsorted(intrinsic))


def nearest_sources(expressed: Floats, intrinsic: Floats, k: int, rng: Random) -> Ints:
    """Equation 2: the `k` peers whose expressed opinions are nearest to one's intrinsic one."""
    ordered = SortedOpinions.of(expressed, intrinsic)
    padded = np.append(ordered.values, np.inf)  # read at -1 and past the end alike
    left, right = ordered.cuts - 1, ordered.cuts.copy()
    chosen = np.empty((k + 1, len(expressed)), dtype=np.int64)
    gaps = np.empty(chosen.shape)
    # Walk outward, one place further than is needed, to see whether the last choice was a tie.
    for nth in range(k + 1):
        left -= left == ordered.places
        right += right == ordered.places
        below, above = np.abs(padded[left] - intrinsic), padded[right] - intrinsic
        leftward = below <= above
        chosen[nth], gaps[nth] = np.where(leftward, left, right), np.minimum(below, above)
        if nth < k:
            left -= leftward
            right += ~leftward

    if len(tied := np.flatnonzero(gaps[k] == gaps[k - 1])):
        edge, left, right = gaps[k, tied], left[tied], right[tied]
        low = np.where(below[tied] == edge, ordered.values.searchsorted(padded[left]), left + 1)
        high = np.where(above[tied] == edge, padded.searchsorted(padded[right], "right"), right)
        own = ordered.places[tied]
        own = np.where((low <= own) & (own < high), own, np.iinfo(np.int64).max)
        for nth in range(k):
            drawn = gaps[nth, tied] == edge
            who = tied[drawn]
            taken = np.vstack((chosen[:nth, who], own[drawn]))
            chosen[nth, who] = _free_place(low[drawn], high[drawn], taken, rng.child(nth), who)
    return ordered.agents[chosen[:k].T]


def _free_place(low: Ints, high: Ints, taken: Ints, rng: Random, who: Ints) -> Ints:
    """For each agent, a uniform draw from low..high-1 that is not in its column of `taken`."""
    place = low + rng.integers(who, high - low - (taken < high).sum(axis=0))
    for row in np.sort(taken, axis=0):
        place += row <= place
    return place


def gibbs_sources(expressed: Floats, intrinsic: Floats, k: int, beta: float, rng: Random) -> Ints:
    """A set of `k` peers, drawn in proportion to the product of exp(-beta distance) over it.

    The tables behind the draw are shared by all agents, so they cannot leave one out. But a set
    of k that happens to lack the agent has the right distribution, and so has the rest of a set
    of k + 1 that holds it. Of two such tries, one succeeds at least three times in four.
    """
    ordered = SortedOpinions.of(expressed, intrinsic)
    below = _log_symmetric_sums(beta * ordered.values, k + 1)
    above = _log_symmetric_sums(-beta * ordered.values[::-1], k + 1)
    chosen = np.empty((len(expressed), k), dtype=np.int64)
    who, attempt = np.arange(len(expressed)), 0
    while len(who):
        extra = attempt % 2
        pull, attempt_rng = beta * intrinsic[who], rng.child(attempt)
        sets = _draw_sets(below, above, ordered.cuts[who], pull, k + extra, attempt_rng, who)
        others = sets != ordered.places[who, None]
        done = others.sum(axis=1) == k
        chosen[who[done]] = sets[done][others[done]].reshape(-1, k)
        who, attempt = who[~done], attempt + 1
    return ordered.agents[chosen]


def _log_symmetric_sums(log_weights: Floats, most: int) -> Floats:
    """At [n, p], the log of the total weight of all sets of n among the first p places."""
    table = np.full((most + 1, len(log_weights) + 1), -np.inf)
    table[0] = 0
    for size in range(1, most + 1):
        table[size, 1:] = np.logaddexp.accumulate(log_weights + table[size - 1, :-1])
    return table


def _draw_sets(
    below: Floats, above: Floats, cuts: Ints, pull: Floats, size: int, rng: Random, who: Ints
) -> Ints:
    """First how many of the set lie below the agent's opinion, then which ones on each side."""
    places = below.shape[1] - 1
    lower = np.arange(size + 1)[:, None]
    odds = below[lower, cuts] + above[size - lower, places - cuts] + (size - 2 * lower) * pull
    odds = np.exp(odds - odds.max(axis=0)).cumsum(axis=0)
    count = (odds <= odds[-1] * rng.child("split").uniform(who)).sum(axis=0)

    sets = np.empty((len(who), size), dtype=np.int64)
    for table, wanted, end in ((below, count, cuts.copy()), (above, size - count, places - cuts)):
        for nth in range(size, 0, -1):
            rows = np.flatnonzero(wanted >= nth)
            # A row of the table is the cumulative weight of sets by their last member.
            share = np.log1p(-rng.child(table is below, nth).uniform(who[rows]))
            end[rows] = table[nth].searchsorted(table[nth, end[rows]] + share) - 1
            if table is below:
                sets[rows, nth - 1] = end[rows]
            else:
                sets[rows, size - nth] = places - 1 - end[rows]
    return sets
