"""The executor for numeric runs: a plain loop that updates arrays in place."""

from typing import TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from agora.core.arrays import Bools, Floats, Growing, Ints
from agora.core.plan import Deliveries, Inbox, Mail, Plan
from agora.core.settings import Plugin, name_of
from agora.core.world import Group
from agora.engine.context import HookContext, waits
from agora.engine.keep import kept
from agora.engine.setup import interventions_with
from agora.engine.simulation import Simulation, bounded
from agora.protocols import Agent, Moved, Updater

P = TypeVar("P", bound=Plugin)


def _users(plugins: list[P | None], kind: Ints) -> list[tuple[P, str, Bools]]:
    """Each distinct plugin, its name, and which agents use it."""
    found = []
    for number, plugin in enumerate(plugins):
        users = np.array([other == plugin for other in plugins])[kind]
        if plugin is not None and plugins.index(plugin) == number and users.any():
            found.append((plugin, name_of(plugin), users))
    return found


class ArrayExecutor:
    def __init__(self, simulation: Simulation) -> None:
        self.simulation = simulation
        world = simulation.world
        self._agents: list[tuple[Agent, str, Bools]] = _users(
            [kind.agent for kind in world.kinds], world.kind
        )
        self._updaters: list[tuple[Updater, str, Bools]] = _users(
            [kind.updater for kind in world.kinds], world.kind
        )
        self._latent = world.opinions.copy()
        self._keepers = interventions_with(simulation.scenario, "keep")
        self._sorted: WeakKeyDictionary[Deliveries, list[tuple[Updater, str, Mail]]] = (
            WeakKeyDictionary()
        )

    async def opinions_before(self, step: int, agents: Ints) -> Floats:
        return self.simulation.opinions[agents]

    async def run(self) -> None:
        simulation = self.simulation
        planner, opinions, log = simulation.planner, simulation.opinions, simulation.log
        outside = [stance for stances in simulation.world.outside.values() for stance in stances]
        for number, stance in enumerate(outside):
            log.row("posts", number, 0, -1 - number, stance, None, None)
        history = Growing(np.array(outside, dtype=np.float64))
        simulation.observe()

        while (step := simulation.step + 1) <= simulation.last:
            first, plan = planner.posts, planner.plan(simulation.ties)
            stances = await self._stances(step, plan)
            if len(stances) == 1:
                log.row("posts", first, step, plan.authors.item(), stances.item(), None, None)
            if planner.shows_earlier_posts:
                history.extend(stances)
                if len(plan.earlier):
                    stances = np.concatenate((stances, history.values[plan.earlier]))
            deliveries = plan.deliveries
            if self._keepers and len(deliveries):
                authors = planner.authors_of(plan)
                mask = await kept(self, self._keepers, step, plan, authors, stances, None)
                deliveries = deliveries if mask.all() else deliveries.where(mask)

            moves = []
            for updater, name, mail in self._sort(deliveries):
                ctx = HookContext(self, step, plan.name, name, "update")
                moved = updater.opinions(ctx, self._group(mail.readers), Inbox(mail, stances))
                moves.append((mail.readers, await moved if waits(moved) else moved))
            for who, result in moves:
                if isinstance(result, Moved):
                    result, self._latent[who] = result
                opinions[who] = bounded(result)
            simulation.commit()
            if simulation.out_of_breath():
                await simulation.breathe()

    def _group(self, who: Ints) -> Group:
        return Group(self.simulation.world, who, self.simulation.opinions[who], self._latent[who])

    async def _stances(self, step: int, plan: Plan) -> Floats:
        stances = np.empty(len(plan.authors))
        for agent, name, users in self._agents:
            mine = slice(None) if len(self._agents) == 1 else users[plan.authors]
            if len(who := plan.authors[mine]):
                ctx = HookContext(self, step, plan.name, name, "post")
                found = agent.stances(ctx, self._group(who))
                stances[mine] = await found if waits(found) else found
        return stances

    def _sort(self, deliveries: Deliveries) -> list[tuple[Updater, str, Mail]]:
        """Each updater's readers and their mail, remembered while the planner reuses them."""
        if (found := self._sorted.get(deliveries)) is None:
            found = self._sorted[deliveries] = []
            for updater, name, users in self._updaters:
                mine = deliveries.where(users[deliveries.readers])
                readers = np.flatnonzero(users) if updater.every_step else mine.audience
                if len(readers):
                    found.append((updater, name, Mail(readers, mine)))
        return found
