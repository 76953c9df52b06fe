"""Calls hooks outside any run: to probe a model, or to try a study."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from agora.core.arrays import Array, Floats, Ints
from agora.core.graph import Graph, Start
from agora.core.ties import Ties
from agora.core.world import Kind, World
from agora.engine.simulation import Simulation
from agora.llm.asker import Asker
from agora.study.scenario import Scenario


class Unlogged:
    """A `Log` that keeps nothing."""

    def row(self, table: str, *values: Any) -> None: ...
    def block(self, table: str, step: int, *columns: Array) -> None: ...
    def metrics(self, step: int, values: Mapping[str, float]) -> None: ...


class Detached:
    """An executor that takes no step, in a world of `size` neutral agents who all read all."""

    def __init__(
        self, scenario: Scenario, asker: Asker, size: int, profiles: Mapping[str, Array]
    ) -> None:
        ties, half = Ties(size, *np.divmod(np.arange(size**2), size)), np.full(size, 0.5)
        cells = {name: np.resize(column, size) for name, column in profiles.items()}
        graph = Graph(np.arange(size).astype(str), ties, profiles=cells)
        start = Start(graph, 0 * half, half, half)
        world = World.of(start, Kind(scenario.agent, scenario.updater))
        self.simulation = Simulation(scenario, world, 0, asker, Unlogged(), lambda step: None)

    async def opinions_before(self, step: int, agents: Ints) -> Floats:
        return np.zeros(len(agents))
