"""The stage game on one network: costs, best responses and the planner (section 3.4)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from agora import Array, Bools, Floats, Ints, Ties, View

# The planner's cost is off by the square of its residual, so this leaves only rounding error.
_TOLERANCE = 1e-9
# Below this for each agent, a cost is what rounding leaves of zero.
_NOTHING = 1e-14


def mean_sources(ties: Ties) -> float:
    """The paper's K, on any network."""
    return len(ties) / ties.size


def best_response(heard: Floats, sources: Ints, anchor: Floats, intrinsic: Floats) -> Floats:
    """Equation 1, from the sum of what was heard. `anchor` is rho K."""
    return (heard + anchor * intrinsic) / (sources + anchor)


class Cost(NamedTuple):
    disagreement: float
    conformity: float

    @property
    def total(self) -> float:
        return self.disagreement + self.conformity


class Efficiency(NamedTuple):
    """Equation 5, and the two parts of the cost as shares of the planner's."""

    poa: float
    disagreement: float
    conformity: float
    optimal_cost: float


@dataclass(frozen=True, eq=False)
class Game:
    """The costs of the `players`. Anyone else pays nothing, and is beyond the planner's reach."""

    #: The ties that players read.
    ties: Ties
    intrinsic: Floats
    #: Each player's rho K.
    anchor: Floats
    players: Bools

    @classmethod
    def on(cls, ties: Ties, intrinsic: Floats, rho: Floats, members: Ints | None = None) -> "Game":
        anchor, players = rho * mean_sources(ties), np.full(ties.size, members is None)
        if members is not None:
            players[members] = True
            read = players[ties.readers]
            ties = Ties(ties.size, ties.authors[read], ties.readers[read])
        return cls(ties, intrinsic, anchor * players, players)

    @classmethod
    def of(cls, view: View) -> "Game":
        return cls.on(view.all_ties, view.world.opinions, view.world.stubbornness, view.members)

    def social_cost(self, opinions: Floats) -> Cost:
        """Equation 3."""
        gaps = opinions[self.ties.readers] - opinions[self.ties.authors]
        shifts = opinions - self.intrinsic
        return Cost(_dot(gaps, gaps), _dot(self.anchor * shifts, shifts))

    def optimum(self, opinions: Floats) -> Floats:
        """The planner's opinions, which solve (Laplacian(A + A^T) + diag(rho K)) z = rho K s.

        Conjugate gradients, written out because a library's sums depend on its threads. They
        start from `opinions` and only lower the cost, and they need nobody to be stubborn.
        """
        forward = self.ties.matrix()
        backward = forward.T
        diagonal = self.ties.in_degree + self.ties.out_degree + self.anchor
        scale = self.players / np.where(diagonal > 0, diagonal, 1)

        def product(vector: Floats) -> Floats:
            result: Floats = diagonal * vector - forward @ vector - backward @ vector
            return result

        best = opinions.copy()
        residual = self.anchor * self.intrinsic - product(best)
        direction = scale * residual
        size = _dot(residual, direction)
        enough = max(size * _TOLERANCE**2, len(best) * 1e-28)
        while size > enough:
            change = product(direction)
            if (curvature := _dot(direction, change)) <= 0:
                break
            best += size / curvature * direction
            residual -= size / curvature * change
            scaled = scale * residual
            size, before = _dot(residual, scaled), size
            direction = scaled + size / before * direction
        return best

    def price_of_anarchy(self, opinions: Floats) -> Efficiency:
        """1 where both costs are 0, and undefined where only the planner's is."""
        cost, nothing = self.social_cost(opinions), _NOTHING * len(opinions)
        least = min(self.social_cost(self.optimum(opinions)).total, cost.total)
        if least <= nothing:
            return Efficiency(1.0 if cost.total <= nothing else np.nan, np.nan, np.nan, 0.0)
        return Efficiency(
            cost.total / least, cost.disagreement / least, cost.conformity / least, least
        )

    def nash_gap(self, opinions: Floats) -> float:
        """The most that any one player could save by changing its opinion alone."""
        weight = self.ties.in_degree + self.anchor
        return float((weight * np.square(opinions - self.best_responses(opinions))).max())

    def best_responses(self, opinions: Floats) -> Floats:
        """Equation 1 for everyone. An agent whose cost is 0 whatever it says stays as it is."""
        ties, sources = self.ties, self.ties.in_degree
        heard: Array = np.bincount(ties.readers, opinions[ties.authors], minlength=ties.size)
        cares, best = sources + self.anchor > 0, opinions.copy()
        best[cares] = best_response(
            heard[cares], sources[cares], self.anchor[cares], self.intrinsic[cares]
        )
        return best


def _dot(first: Floats, second: Floats) -> float:
    return float(np.add.reduce(first * second))
