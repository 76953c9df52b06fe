"""Which interventions act when, and the world that they make in each period of a run."""

from collections import Counter
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from agora.core.arrays import NOBODY
from agora.core.random import Random
from agora.core.settings import name_of
from agora.core.world import Period, Setup, World
from agora.errors import PluginError
from agora.protocols import Intervention, defines
from agora.study.scenario import Scenario

Named = list[tuple[str, Intervention]]


class _Acting(NamedTuple):
    intervention: Intervention
    #: The worlds that it got and made when it started.
    before: World
    after: World
    #: The world that it makes without those that have ended since.
    now: World


def interventions_with(scenario: Scenario, hook: str, step: int | None = None) -> Named:
    """Those that act in `step`, or ever. Their order does not depend on the study file's, so that
    any stack has one meaning.

    Each comes with the name that seeds it: its own, so that a label moves no draw, unless it is
    used twice.
    """
    uses = Counter(map(type, scenario.interventions.values()))
    found = [
        (label if uses[type(one)] > 1 else name_of(one), one)
        for label, one in scenario.interventions.items()
        if defines(one, hook) and (step is None or one.acts_in(step))
    ]
    return sorted(found, key=lambda item: (item[1].precedence, item[0]))


def changes_at(scenario: Scenario) -> list[int]:
    """The steps before which an intervention starts or ends."""
    starts = {one.start for one in scenario.interventions.values() if one.start}
    ends = {one.until + 1 for one in scenario.interventions.values() if one.until is not None}
    return sorted(step for step in starts | ends if step <= scenario.steps)


def with_periods(scenario: Scenario, base: World, seed: int) -> World:
    """The world at step 0, which holds the later ones.

    An intervention is set up on the world as it stands when it starts, so no earlier step depends
    on it. When one ends, those that were set up after it are applied anew without it.
    """
    periods: list[Period] = []
    acting: dict[str, _Acting] = {}  # in the order in which they started
    events, outside = list(base.events), dict(base.outside)
    for step in [0, *changes_at(scenario)]:
        world, ended = base, False
        for label, done in list(acting.items()):
            if done.intervention.acts_in(step):
                world = _again(label, done, world, seed) if ended else done.now
                acting[label] = done._replace(now=world)
            else:
                ended = True
                del acting[label]
        reset = NOBODY
        for label, one in interventions_with(scenario, "setup", step):
            if label not in acting:
                so_far = [*(each.intervention for each in acting.values()), one]
                world = replace(world, setup=Setup(scenario, seed, _labels(scenario, so_far)))
                before, world = world, _set_up(label, one, world, seed)
                acting[label] = _Acting(one, before, world, world)
                made = world.assignments[len(before.assignments) :]
                given = [who for who, values in made if values["opinion"] is not None]
                changed = np.flatnonzero(world.opinions != before.opinions)
                reset = np.unique(np.concatenate([reset, changed, *given]))
                events += world.events[len(before.events) :]
        new = {name: stances for name, stances in world.outside.items() if name not in outside}
        outside |= new
        periods.append(Period(step, replace(world, outside=new), reset))
    return replace(periods[0].world, events=tuple(events), later=tuple(periods[1:]))


def ends_ties(world: World) -> bool:
    """Whether any tie that an intervention adds is taken away later."""
    added = (one.added_ties.codes for one in world.throughout)
    return not all(np.isin(before, after).all() for before, after in pairwise(added))


def _labels(scenario: Scenario, some: list[Intervention]) -> tuple[str, ...]:
    labels = {id(one): label for label, one in scenario.interventions.items()}
    return tuple(labels[id(one)] for one in some)


def _set_up(label: str, one: Intervention, world: World, seed: int) -> World:
    world = one.setup(world, Random(seed, label, "setup"))
    if not isinstance(world, World):
        raise PluginError(f"The intervention '{label}' must return a World from setup.")
    return world


def _again(label: str, done: _Acting, world: World, seed: int) -> World:
    """Set up anew, unless it would now choose other agents: then its first choice stands."""
    one, before, after, _ = done
    made = after.assignments[len(before.assignments) :]
    anew = _set_up(label, one, replace(world, setup=before.setup), seed)
    remade = anew.assignments[len(world.assignments) :]
    if [who.tolist() for who, _ in made] == [who.tolist() for who, _ in remade]:
        return anew
    for who, values in made:
        world = world.assign(who, **values)
    added = np.setdiff1d(after.added_ties.codes, before.added_ties.codes)
    return world.with_ties(*np.divmod(added, world.size)) if len(added) else world
