"""From a seed's population to the world that one run starts in."""

from collections import Counter
from dataclasses import replace

import numpy as np

from agora.core.graph import Start
from agora.core.random import Random
from agora.core.settings import name_of, plugins_in
from agora.core.world import Kind, World
from agora.errors import PluginError, StudyError
from agora.protocols import Intervention, defines
from agora.study.scenario import Scenario


def interventions_with(scenario: Scenario, hook: str) -> list[tuple[str, Intervention]]:
    """In an order that does not depend on the study file's, so that any stack has one meaning.

    Each comes with the name that seeds it: its own, so that a label moves no draw, unless it is
    used twice.
    """
    uses = Counter(map(type, scenario.interventions.values()))
    found = [
        (label if uses[type(one)] > 1 else name_of(one), one)
        for label, one in scenario.interventions.items()
        if defines(one, hook)
    ]
    return sorted(found, key=lambda item: (item[1].precedence, item[0]))


def kinds_in_use(world: World) -> list[Kind]:
    # Outside posts are written by the study's own kind of agent.
    numbers = set(np.flatnonzero(np.bincount(world.kind)).tolist())
    kinds = [world.kinds[number] for number in sorted(numbers)]
    return kinds + [Kind(world.kinds[0].agent, None)] * bool(world.outside)


def set_up(scenario: Scenario, start: Start, seed: int) -> tuple[World, bool]:
    """The world at step 0, and whether numeric agents stand in for language agents in it."""
    world = World.of(start, Kind(scenario.agent, scenario.updater))
    for label, intervention in interventions_with(scenario, "setup"):
        world = intervention.setup(world, Random(seed, label, "setup"))
        if not isinstance(world, World):
            raise PluginError(f"The intervention '{label}' must return a World from setup.")
    for one in plugins_in(scenario):
        one.check_world(world)
    meant = kinds_in_use(world)
    if scenario.provider is None:
        kinds = (Kind(a.stand_in(), u and u.stand_in()) for a, u in world.kinds)
        world = replace(world, kinds=tuple(kinds))

    kinds_used = kinds_in_use(world)
    for agent, updater in kinds_used:
        for plugin, hooks in ((agent, ("post", "stances")), (updater, ("update", "opinions"))):
            if plugin is not None and not any(defines(plugin, hook) for hook in hooks):
                raise PluginError(f"'{name_of(plugin)}' must define {' or '.join(hooks)}.")
    if not any(defines(agent, "post") for agent, _ in kinds_used):
        for label, _ in interventions_with(scenario, "rewrite"):
            raise StudyError(
                f"'{label}' changes the text of posts, and numeric agents write none. "
                "Name a model with --provider."
            )
    return world, kinds_used != meant
