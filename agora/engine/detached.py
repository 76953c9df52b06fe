"""Calls hooks outside any run: to probe a model, or to score a table."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from agora.core.arrays import Array, Floats, Ints
from agora.core.graph import Graph, Start
from agora.core.ties import Ties
from agora.core.world import Kind, World
from agora.engine.context import HookContext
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

    def __init__(self, scenario: Scenario, asker: Asker, size: int = 1) -> None:
        ties, half = Ties(size, *np.divmod(np.arange(size**2), size)), np.full(size, 0.5)
        start = Start(Graph(np.arange(size).astype(str), ties), 0 * half, half, half)
        world = World.of(start, Kind(scenario.agent, scenario.updater))
        self.simulation = Simulation(scenario, world, 0, asker, Unlogged(), lambda step: None)

    async def opinions_before(self, step: int, agents: Ints) -> Floats:
        return np.zeros(len(agents))

    def context(self, turn: str, plugin: str, hook: str, agent: str = "") -> HookContext:
        return HookContext(self, 1, turn, plugin, hook, agent)
