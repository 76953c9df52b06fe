"""Random graphs. Every edge is a tie in both directions."""

import numpy as np
from pydantic import Field

from agora import Graph, Network, Random, Ties


class Hyperbolic(Network):
    """A hyperbolic random graph."""

    agents: int = Field(50, ge=2)
    degree: float = 4
    exponent: float = 5
    temperature: float = 0.25

    def build(self, rng: Random) -> Graph:
        import networkit

        networkit.setNumberOfThreads(1)
        networkit.setSeed(rng.seed, False)
        made = networkit.generators.HyperbolicGenerator(
            self.agents, self.degree, self.exponent, self.temperature
        ).generate()
        ends = np.array(list(made.iterEdges())).reshape(-1, 2)
        ids = np.arange(self.agents).astype(str).astype(object)
        return Graph(ids, Ties(self.agents, ends[:, 0], ends[:, 1]).undirected, synthetic=True)
