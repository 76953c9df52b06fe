"""Mistakes in a study that show only once its first seed's inputs are realised."""

from collections.abc import Iterator, Mapping
from itertools import combinations

import numpy as np

from agora.core.graph import Start
from agora.core.history import History
from agora.core.settings import written
from agora.core.world import View
from agora.engine.setup import set_up
from agora.engine.simulation import ORDINARY_SUFFIX, measure
from agora.errors import StudyError, suggest
from agora.inputs.names import key
from agora.inputs.wording import counted
from agora.results.grouping import Grouping
from agora.results.groups import MEAN_OPINION
from agora.study.scenario import RunSettings
from agora.study.study import Study, digest

# What an agents table decides, whatever the study says.
_FROM_TABLE = {
    *("network.agents", "population.opinions", "population.stubbornness", "population.activeness")
}


def refuse_idle_inputs(study: Study, starts: Mapping[str, Start]) -> None:
    """Variants that differ only in what their table overrides would be one run under two names."""
    with_table = {
        digest(one.inputs): (one.inputs, one.scenario.population.file)
        for one in study.variants
        if isinstance(one.scenario, RunSettings) and one.scenario.population.file
    }
    for first, second in combinations(with_table, 2):
        (one, table), (other, _) = with_table[first], with_table[second]
        keys = {
            f"{part}.{name}"
            for part in one
            for name in one[part] | other[part]
            if one[part].get(name) != other[part].get(name)
        }
        if keys <= _FROM_TABLE and _alike(starts[first], starts[second]):
            raise StudyError(
                f"The study varies {' and '.join(sorted(keys))}, but {table.name} decides that. "
                "Leave out the axis, or that part of the table."
            )


def _alike(one: Start, other: Start) -> bool:
    first, second = ((s.opinions, s.stubbornness, s.activeness) for s in (one, other))
    return one.graph.ties == other.graph.ties and np.array_equal(first, second)


def notes_on_equal_conditions(study: Study) -> Iterator[str]:
    """An option wins over the conditions, and so may take away all that told them apart."""
    variants = {one.id: one for one in study.variants}
    settings = {
        name: repr(written([one.scenario.own, one.inputs])) for name, one in variants.items()
    }
    for one in study.variants:
        for other in filter(None, (one.baseline, one.parent)):
            if settings[one.id] == settings.get(other):
                yield (
                    f"'{one.label}' has the same settings as '{variants[other].label}', so "
                    "it cannot show an effect. An option such as --set applies to every condition."
                )


def notes_on_groups(study: Study, starts: Mapping[str, Start]) -> Iterator[str]:
    """How `analysis.by` divides the agents, where that is not plain. It refuses what cannot."""
    graphs = [start.graph for start in starts.values()]
    columns = {name for graph in graphs for name in graph.profiles}
    for name in study.analysis.by:
        if key(name) not in map(key, columns):
            hint = suggest(name, columns) if columns else "Add it there."
            raise StudyError(f"analysis.by: '{name}' is not in population.profile. {hint}")
        grouping = Grouping(name, graphs)
        if grouping.rule:
            yield grouping.rule
        if empty := min(int((grouping.codes(graph)[1] < 0).sum()) for graph in graphs):
            yield f"'{name}' is empty for {counted(empty, 'agent')}, whom no group counts."


def refuse_unknown_margins(study: Study, starts: Mapping[str, Start]) -> None:
    unknown, known, seed = set(study.analysis.margins), set[str](), study.seeds[0]
    for variant in study.variants:
        if not unknown - known:
            return
        world = set_up(variant.scenario, starts[digest(variant.inputs)], seed)[0]
        view = View(0, world, world.opinions, world.ties)
        view.all_history = History(world.graph, world.ties, world.opinions)
        for label, metric in variant.scenario.metrics.items():
            names = measure(label, metric, view, seed)
            known |= {*names, *(name + ORDINARY_SUFFIX for name in names)}
        known |= {*variant.scenario.channel.unstopped, *variant.scenario.polls}
        known |= {MEAN_OPINION} if study.analysis.by else set()
    for name in sorted(unknown - known):
        raise StudyError(f"analysis.margins: '{name}' is not measured. {suggest(name, known)}")
