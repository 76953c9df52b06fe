"""Plans steps from the seed alone, as far ahead of the opinions as an executor likes."""

import numpy as np

from agora.core.arrays import Growing, Ints
from agora.core.plan import Deliveries, Earlier, Plan
from agora.core.random import Random
from agora.core.settings import name_of
from agora.core.ties import Ties
from agora.core.world import World
from agora.engine.setup import interventions_with
from agora.protocols import defines
from agora.study.scenario import Scenario

# In a larger network authors seldom speak twice, so remembering their deliveries is no gain.
_REMEMBER_UP_TO = 20_000


class Planner:
    def __init__(self, scenario: Scenario, world: World, seed: int) -> None:
        self._channel = scenario.channel
        self._rng = Random(seed, name_of(self._channel))
        self._seed = seed
        self._turns = self._channel.turns(world, self._rng.child("turns"))
        self._routers = interventions_with(scenario, "route")
        self._to_followers = not defines(self._channel, "deliver")
        self._ties: Ties | None = None
        self._known: dict[int, Deliveries] = {}
        self._outside: dict[str, range] = {}
        #: How many posts there are so far: the number of the next one.
        self.posts = 0
        for name, stances in world.outside.items():
            self._outside[name] = range(self.posts, self.posts + len(stances))
            self.posts += len(stances)
        self._authors = Growing(-1 - np.arange(self.posts))

    @property
    def shows_earlier_posts(self) -> bool:
        return bool(self._routers)

    def authors_of(self, plan: Plan) -> Ints:
        """The author of each of a step's posts, new and earlier."""
        return np.concatenate((plan.authors, self._authors.values[plan.earlier]))

    def plan(self, ties: Ties) -> Plan:
        turn = next(self._turns)
        if ties is not self._ties:
            self._ties, self._known = ties, {}
        count, key = len(turn.authors), None
        if self._to_followers and count == ties.size:
            key = -1
        elif self._to_followers and count == 1 and ties.size <= _REMEMBER_UP_TO:
            key = turn.authors.item()
        if key is None or (deliveries := self._known.get(key)) is None:
            deliveries = self._channel.deliver(turn, ties, self._rng.child("deliver", turn.name))
            if key is not None:
                self._known[key] = deliveries

        plan = Plan(turn.name, turn.authors, deliveries)
        if self._routers:
            earlier = Earlier(self._authors.values, self._outside)
            for label, router in self._routers:
                plan = router.route(plan, earlier, Random(self._seed, label, "route", turn.name))
            self._authors.extend(plan.authors)
        self.posts += len(plan.authors)
        return plan
