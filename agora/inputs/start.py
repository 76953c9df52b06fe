"""From a network and a population's settings to what a seed starts with."""

import numpy as np

from agora.core.graph import Start
from agora.core.random import Random
from agora.inputs.population import Population
from agora.inputs.scale import rescale
from agora.protocols import Distribution, Network


class Starts:
    def get(self, network: Network, population: Population, seed: int) -> Start:
        graph = network.build(Random(seed, "network"))
        opinions = population.opinions.draw(graph, Random(seed, "opinions")).clip(-1, 1)
        if population.file:
            table = dict(line.split(",") for line in population.file.read_text().split())
            values = np.array([float(table[name]) for name in graph.ids])
            opinions = rescale(values, population.scale, population.file.name)
        activeness = population.activeness or Distribution.model_validate(
            {"type": "beta", "a": 0.6 if graph.synthetic else 0.4}
        )
        return Start(
            graph,
            opinions,
            population.stubbornness.draw(graph, Random(seed, "stubbornness")).clip(0, 1),
            activeness.draw(graph, Random(seed, "activeness")).clip(0, 1),
            (f"{graph.size} agents and {len(graph.ties)} ties.",),
        )
