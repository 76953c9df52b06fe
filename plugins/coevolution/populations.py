"""Synthetic populations that are shaped like the paper's."""

import numpy as np
from pydantic import Field

from agora import Distribution, Floats, Graph, Random


class TwoCamps(Distribution):
    """Opinions of tanh(spread × Normal ± centre): two camps, with few people between them."""

    against: float | None = Field(
        default=None,
        ge=0,
        le=1,
        description="The exact share below 0. Unless set, a coin decides each agent's side.",
    )
    centre: float = Field(
        default=1.1, ge=0, description="Each camp's distance from 0, before tanh."
    )
    spread: float = Field(default=0.8, ge=0, description="The sd within a camp, before tanh.")

    def draw(self, graph: Graph, rng: Random) -> Floats:
        generator, size = rng.generator(), graph.size
        strength = np.abs(np.tanh(generator.normal(self.centre, self.spread, size)))
        # An agent has the same rank under any settings, so that two topics' stances correlate.
        ranks = generator.permutation(size)
        against = generator.binomial(size, 0.5) if self.against is None else self.against * size
        return np.sort(np.where(np.arange(size) < round(against), -strength, strength))[ranks]
