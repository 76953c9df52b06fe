"""From a network and a population's settings to what a seed starts with."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from agora.core.arrays import Floats
from agora.core.graph import Graph, Start
from agora.core.random import Random
from agora.core.settings import Settings, written
from agora.errors import InputError, PluginError, StudyError, suggest
from agora.inputs import placement
from agora.inputs.names import key
from agora.inputs.population import WAVES, Homophily, Population
from agora.inputs.subsample import among, connected_agents
from agora.inputs.wording import counted, without_cells
from agora.protocols import Distribution, Network

if TYPE_CHECKING:
    from agora.inputs.agents import Agents

#: Recent starts are kept until they hold this many agents and ties in all.
_KEPT = 5_000_000
#: How the note begins that names what did not come from data. Stored starts have these words.
DRAWN = "Drawn from distributions"
_LOWEST = {"opinion": -1, "stubbornness": 0, "activeness": 0}


@dataclass(frozen=True)
class Matched:
    """A graph and what the data says of its agents. A quantity left out is to be drawn."""

    graph: Graph
    values: dict[str, Floats]
    notes: tuple[str, ...]


class Starts:
    """Serves one study, and reads each of its files once."""

    def __init__(self) -> None:
        self._read_agents = cache(_read_agents)
        self._fixed: dict[str, Graph] = {}
        self._matched: dict[str, Matched] = {}
        self._starts: dict[tuple[str, int], Start] = {}

    def get(self, network: Network, population: Population, seed: int) -> Start:
        name = _named(network, population), seed
        start = self._starts.pop(name, None) or self._start(network, population, seed)
        held = [kept.graph.size + len(kept.graph.ties) for kept in self._starts.values()]
        while sum(held) > _KEPT:
            del self._starts[next(iter(self._starts))], held[0]
        self._starts[name] = start
        return start

    def matched(self, network: Network, population: Population, seed: int) -> Matched:
        """The graph with its data, before any subsample or draw."""
        graph = self.graph(network, population, seed)
        if graph.synthetic or not network.fixed:  # each seed places a table's people anew
            return self._join(graph, population, seed)
        if (name := _named(network, population)) not in self._matched:
            self._matched[name] = self._join(graph, population, seed)
        return self._matched[name]

    def graph(self, network: Network, population: Population, seed: int) -> Graph:
        """A network that declares itself `fixed` is built once. A generator, known by its
        setting `agents`, is resized to fit the table.
        """
        if population.file and "agents" in type(network).model_fields:
            table = self._table(population.file, population, has_opinions=False, generated=True)
            if len(table.ids) < 2:
                raise InputError(f"{table.name} has one agent, and a network needs at least two.")
            network = network.model_copy(update={"agents": len(table.ids)})
        if not network.fixed:
            return network.build(Random(seed, "network"))
        if (name := _named(network)) not in self._fixed:
            self._fixed[name] = network.build(Random(seed, "network"))
        return self._fixed[name]

    def _table(
        self, path: Path, population: Population, *, has_opinions: bool, generated: bool
    ) -> "Agents":
        """A table that gives profiles may leave the opinions to a distribution."""
        texts = population.profile
        if population.homophily:
            texts += (population.homophily.column,)
        needed = not has_opinions and bool(population.column or population.scale or not texts)
        column, wave = population.column, population.later
        return self._read_agents(path, column, texts, needed, not generated, wave)

    def _join(self, graph: Graph, population: Population, seed: int) -> Matched:
        column, scale = population.column, population.scale
        values: dict[str, Floats] = {}
        notes: list[str] = []
        placed = False
        if population.file or population.profile or graph.attributes:  # else Arrow is not loaded
            from agora.inputs.joining import attribute_names, join

            table = None
            if path := population.file:
                has = "opinion" in attribute_names(graph, column)
                table = self._table(path, population, has_opinions=has, generated=graph.synthetic)
                if placed := graph.synthetic and graph.size == len(table.ids):
                    graph = _with_people(graph, table, population.homophily, seed)
            graph, values, notes = join(graph, table, population)
        if population.later and not population.file:
            raise InputError(
                "population.later names a wave of an agents table. Give one with --agents."
            )
        if population.homophily and not placed:
            raise InputError(
                "population.homophily places a table's people on a generated network, so it needs "
                "population.file and a network such as hyperbolic."
            )
        if "opinion" not in values and (column or scale):
            wanted = f"the column '{column}'" if column else f"the scale {scale}"
            if not graph.synthetic:
                raise InputError(
                    f"There are no opinions for {wanted}. Give a table with --agents, or name a "
                    "node attribute with --column."
                )
            notes.append(f"There is no agents table, so {wanted} is unused.")
        return Matched(graph, values, tuple(notes))

    def _start(self, network: Network, population: Population, seed: int) -> Start:
        if not network.social:
            graph = self.graph(network, population, seed)
            zeros = np.zeros(graph.size)
            return Start(graph, zeros, zeros, zeros + 1, graph.notes)
        matched = self.matched(network, population, seed)
        graph, values = matched.graph, dict(matched.values)
        if population.replace_ids:
            graph = replace(graph, ids=np.arange(graph.size).astype(str).astype(object))
        if population.sample and population.sample != graph.size:
            kept = connected_agents(graph, population.sample, Random(seed, "sample"))
            graph = among(graph, kept)
            values = {quantity: cells[kept] for quantity, cells in values.items()}
        drawn = [quantity for quantity in _LOWEST if quantity not in values]
        if population.resample or seed == 0 or not drawn:
            values |= {quantity: _draw(quantity, population, graph, seed) for quantity in drawn}
        else:
            first = self.get(network, population, 0)
            if not np.array_equal(first.graph.ids, graph.ids):
                raise StudyError(
                    "Each seed has other agents here, so they cannot share one population. Set "
                    "population.resample to true, or take the whole network."
                )
            if graph.synthetic and not population.file:
                graph = placement.at_random(graph, seed)
            shared = zip(
                _LOWEST, (first.opinions, first.stubbornness, first.activeness), strict=True
            )
            values = dict(shared) | values
        notes = [*graph.notes, *matched.notes]
        if drawn:
            notes.append(f"{DRAWN}: {', '.join(drawn)}.")
        notes += remarks(graph, values)
        for cells in values.values():
            cells.flags.writeable = False  # every condition of the seed gets these very arrays
        if not graph.synthetic:
            named = set(map(key, (*population.profile, *(WAVES if population.later else ()))))
            graph = graph.with_attributes([one for one in graph.attributes if key(one) in named])
        return Start(
            graph,
            values["opinion"],
            values["stubbornness"],
            values["activeness"],
            without_cells(notes),
        )


def _named(*settings: Settings) -> str:
    """Not their own `repr`, from which a plugin may leave out a setting."""
    return repr(written(settings))


def _read_agents(*arguments: Any) -> "Agents":
    # Imported late, so that a study without a table does not load Arrow.
    from agora.inputs.agents import read_agents

    return read_agents(*arguments)


def _with_people(graph: Graph, table: "Agents", homophily: Homophily | None, seed: int) -> Graph:
    note = (
        f"The ids in {table.name} set the size{'' if homophily else ', and are placed at random'}."
    )
    graph = replace(graph, ids=table.ids, notes=(*graph.notes, note))
    if homophily is None:
        return placement.at_random(graph, seed)
    if (name := homophily.column) not in table.texts:
        raise InputError(f"{table.name} has no column '{name}'. {suggest(name, table.header)}")
    return placement.by_likeness(graph, table.texts[name], homophily, seed)


def usual_activeness(graph: Graph) -> dict[str, object]:
    return {"type": "beta", "a": 0.6 if graph.synthetic else 0.4, "b": 3}


def _draw(quantity: str, population: Population, graph: Graph, seed: int) -> Floats:
    setting = "opinions" if quantity == "opinion" else quantity
    distribution = getattr(population, setting) or Distribution.model_validate(
        usual_activeness(graph)
    )
    values = np.asarray(distribution.draw(graph, Random(seed, setting)), dtype=float)
    if values.shape != (graph.size,) or np.isnan(values).any():
        raise PluginError(f"{type(distribution).__name__}.draw must give a number for each agent.")
    return values.clip(_LOWEST[quantity], 1)


def remarks(graph: Graph, values: dict[str, Floats]) -> list[str]:
    """What would surprise someone who reads the results."""
    notes = []
    if alone := np.count_nonzero(graph.ties.out_degree + graph.ties.in_degree == 0):
        notes.append(f"Without any tie: {counted(int(alone), 'agent')}.")
    opinions = values.get("opinion", np.zeros(1))
    if (positive := opinions.max() > 0) != (opinions.min() < 0):
        notes.append(
            f"The whole population is on the {'positive' if positive else 'negative'} side, so an "
            "attack will shift it more than it splits it."
        )
    if "activeness" in values and not values["activeness"].any():
        notes.append("Nobody is active: every agent's activeness is 0.")
    return notes
