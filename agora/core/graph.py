"""A network as it was read or generated, and the population that starts on it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from agora.core.arrays import Array, Floats, Ints
from agora.core.libraries import import_networkit
from agora.core.ties import Ties


@dataclass(frozen=True, eq=False)
class Graph:
    """Agents and their ties. Everywhere else an agent is its position in `ids`."""

    #: Each agent's name in the user's data, as `str` objects.
    ids: Array
    ties: Ties
    #: Node attributes by name, a value for each agent.
    attributes: Mapping[str, Array] = field(default_factory=dict)
    #: Sentences for the user on what was read, dropped or left unused.
    notes: tuple[str, ...] = ()
    #: Whether a generator made it.
    synthetic: bool = False

    @property
    def size(self) -> int:
        return self.ties.size

    @cached_property
    def communities(self) -> Ints:
        """Each agent's Louvain community, ignoring direction, numbered by first member."""
        networkit, graph = import_networkit(), self.ties.networkit(directed=False)
        networkit.setSeed(0, False)
        found = networkit.community.PLM(graph, par="none").run().getPartition().getVector()
        _, first, labels = np.unique(found, return_index=True, return_inverse=True)
        return np.argsort(np.argsort(first))[labels]


@dataclass(frozen=True, eq=False)
class Start:
    """What all conditions of one seed share: the graph, and who is on it."""

    graph: Graph
    opinions: Floats
    stubbornness: Floats
    activeness: Floats
    #: All that the user should be told of the graph and the population.
    notes: tuple[str, ...] = ()
