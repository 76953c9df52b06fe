"""A run's committed state, and all that follows a commit: rewiring, read-outs, stopping."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, Protocol

import numpy as np

from agora.core.arrays import NOBODY, Array, Ints
from agora.core.history import History
from agora.core.posts import Posts, Said
from agora.core.random import Random
from agora.core.settings import name_of
from agora.core.ties import Ties
from agora.core.world import Period, View, World
from agora.engine.planner import Planner
from agora.errors import PluginError
from agora.llm.asker import Asker
from agora.protocols import FeedChannel, Metric, Stop, defines
from agora.study.scenario import KEY_COLUMNS, Scenario

ORDINARY_SUFFIX = "_ordinary"
_READ_OUTS = 1000
_SNAPSHOTS = 100
_SNAPSHOT_VALUES = 5_000_000
# Work that never waits for a model still lets other tasks run this often, in seconds.
_YIELD_EVERY = 0.02
# It takes several passes of the event loop to collect a worker's result and send its next task.
_PASSES = 8


class Log(Protocol):
    """Where a run's tables go, a row or a block of rows at a time."""

    def row(self, table: str, *values: Any) -> None: ...
    def block(self, table: str, step: int, *columns: Array) -> None: ...
    def metrics(self, step: int, values: Mapping[str, float]) -> None: ...


def measure(label: str, metric: Metric, view: View, seed: int) -> Mapping[str, float]:
    found = metric.measure(view, Random(seed, label, "measure", view.step))
    try:
        return {name: float(value) for name, value in found.items()}
    except (AttributeError, TypeError, ValueError) as error:
        raise PluginError(f"The metric '{label}' must return {{name: number}}.") from error


class Simulation:
    def __init__(
        self,
        scenario: Scenario,
        world: World,
        seed: int,
        asker: Asker,
        log: Log,
        advanced: Callable[[int], None],
    ) -> None:
        self.scenario, self.world, self.seed = scenario, world, seed
        self.asker, self.log = asker, log
        self.planner = Planner(scenario, world, seed)
        self._later = deque(world.later)
        self.opinions = world.opinions.copy()
        self.ties = world.ties
        #: The last committed step, and the last that there will be.
        self.step, self.last = 0, scenario.steps
        self.summary: dict[str, float | str | None] = {}
        self.read_out = scenario.steps
        self.posts = Posts() if any(one.reads_posts for one in scenario.metrics.values()) else None

        channel = scenario.channel
        #: What has happened on the platform, if the channel is one.
        self.history: History | None = None
        self._lag = self._ties_built = 0
        if isinstance(channel, FeedChannel):
            self.history, self._lag = History(world.graph, world.ties, world.opinions), channel.lag
        self._rewires, self._may_stop = defines(channel, "rewire"), defines(channel, "stop")
        #: The codes of the added ties that a rewiring channel did not have of its own.
        self._imposed = NOBODY
        if self._rewires and world.later:
            self._imposed = np.setdiff1d(world.added_ties.codes, world.graph.ties.codes)
        self._stop: Stop | None = None
        self._ties_so_far = [self.ties]
        self._previous: Ties | None = None
        self._stored = world.graph.ties  # the folder has these already
        ordinary = world.with_all_roles.ordinary
        self._ordinary: Ints | None = ordinary if len(ordinary) < world.size else None
        self._measure_every = scenario.measure_every or max(1, scenario.steps // _READ_OUTS)
        snapshots = max(1, min(_SNAPSHOTS, _SNAPSHOT_VALUES // max(world.size, 1)))
        self._snapshot_every = scenario.snapshot_every or max(1, scenario.steps // snapshots)
        self._advanced = advanced
        self._yielded = time.monotonic()

    @property
    def stepwise(self) -> bool:
        """Whether the next step cannot be planned until this one is committed."""
        return self._rewires or (self._may_stop and self._stop is None)

    @property
    def post_count(self) -> int:
        return self.planner.posts if self.history is None else len(self.history.posts)

    def ties_seen(self, step: int) -> Ties:
        """The ties that the hooks of a step see."""
        return self.ties if self.history is None else self.history.ties_at(step - self._lag)

    @property
    def period_end(self) -> int:
        """The last step in the present world. None after it is planned before `enter_period`."""
        return min(self.last, self._later[0].first - 1) if self._later else self.last

    def enter_period(self) -> Period:
        world = (period := self._later.popleft()).world
        if not self._rewires:
            self.ties = world.ties
        elif world.added_ties != self.world.added_ties:
            self._change_added_ties(world.added_ties.codes)
        self.world = world
        self.opinions[period.reset] = world.opinions[period.reset]
        self.planner.enter(world, period.first)
        return period

    def _change_added_ties(self, added: Ints) -> None:
        """Under a rewiring channel. A tie that is no longer added stays if it is the channel's."""
        size, codes = self.world.size, self.ties.codes
        if len(ended := np.setdiff1d(self.world.added_ties.codes, added)):
            # A channel may keep whatever it finds, so it is asked what it makes without them.
            assert self._previous is not None
            own = Ties(size, *np.divmod(np.setdiff1d(self._previous.codes, self._imposed), size))
            view = replace(self._view(None, None), all_ties=own, all_previous_ties=own)
            codes = np.setdiff1d(codes, np.setdiff1d(ended, self._rewired(view).codes))
        self._imposed = np.union1d(np.intersect1d(self._imposed, added), np.setdiff1d(added, codes))
        self.ties = Ties(size, *np.divmod(np.append(codes, added), size))

    def _rewired(self, view: View) -> Ties:
        channel = self.scenario.channel
        return channel.rewire(view, Random(self.seed, name_of(channel), "rewire", self.step))

    def log_post(
        self,
        number: int,
        step: int,
        author: int,
        stance: float,
        text: str | None,
        draft: str | None,
    ) -> None:
        """A post that was published. `draft` is its text before any rewriting."""
        self.log.row("posts", number, step, author, stance, text, None if draft == text else draft)
        if self.posts is not None and author >= 0 and text is not None:
            self.posts.add(Said(step, author, stance, text, draft or text))

    def commit(self) -> None:
        """Close a step whose opinions are in place."""
        self.step += 1
        self._previous = self.ties
        channel = self.scenario.channel
        if self._rewires:
            ties, added = self._rewired(self._view(None, None)), self.world.added_ties
            if self._later and len(added):
                self._imposed = np.union1d(self._imposed, np.setdiff1d(added.codes, ties.codes))
            self.ties = ties.adding(added.authors, added.readers) if len(added) else ties
        if self._may_stop and self._stop is None:
            self._ties_so_far.append(self.ties)
            if (stop := channel.stop(self.step, self._ties_so_far)) is not None:
                self._stop, self._ties_so_far = stop, []
                self.last = min(self.last, max(stop.last, self.step))
                self.read_out = min(self.last, max(stop.read_out, self.step))
        self.observe()

    def pass_unobserved(self, until: int) -> None:
        """Count off steps at which nothing is observed, so that the next commit is of one that is,
        or of `until`. Not for a run that is `stepwise`.
        """
        cadences = self._measure_every, self._snapshot_every
        due = [until, self.read_out, *((self.step // each + 1) * each for each in cadences)]
        self.step = min(step for step in due if step > self.step) - 1

    def observe(self) -> None:
        step = self.step
        special = step == self.read_out or step == self.last
        if special or step % self._measure_every == 0:
            values = self._measure()
            self.log.metrics(step, values)
            if step == self.read_out:
                findings = self._stop.findings if self._stop else self.scenario.channel.unstopped
                self.summary = {**values, **findings}
        if special or step % self._snapshot_every == 0:
            self._build_ties()
            self.log.block("opinions", step, self.world.everyone, self.opinions.copy())
            if self.ties is not self._stored and self.ties != self._stored:
                self._stored = self.ties
                self.log.block("ties", step, self.ties.authors, self.ties.readers)

    def _build_ties(self) -> None:
        """A platform's ties change in most steps, so they are built only when they are read."""
        if self.history is not None and self._ties_built < self.step:
            self._previous, self.ties = map(self.history.ties_at, (self.step - 1, self.step))
            self._ties_built = self.step

    def _view(self, members: Ints | None, posts: Posts | None) -> View:
        self._build_ties()
        state = self.step, self.world, self.opinions, self.ties, self._previous
        return View(*state, members, posts, self.history)

    def _measure(self) -> dict[str, float]:
        if np.isnan(self.opinions.sum()):
            raise PluginError(f"An updater gave an opinion that is no number by step {self.step}.")
        everyone, members = self._view(None, self.posts), self._ordinary
        ordinary = None if members is None else self._view(members, self.posts)
        values: dict[str, float] = {}
        of_ordinary: dict[str, float] = {}
        for label, metric in self.scenario.metrics.items():
            found = measure(label, metric, everyone, self.seed)
            if not (values.keys().isdisjoint(found) and KEY_COLUMNS.isdisjoint(found)):
                raise PluginError(f"The metric '{label}' gives a column whose name is taken.")
            values.update(found)
            if metric.over_ordinary:
                if members is not None and not len(members):
                    found = dict.fromkeys(found, np.nan)
                elif ordinary is not None:
                    found = measure(label, metric, ordinary, self.seed)
                for name, value in found.items():
                    of_ordinary[name + ORDINARY_SUFFIX] = value
        return values | of_ordinary

    def should_yield(self) -> bool:
        return time.monotonic() - self._yielded > _YIELD_EVERY

    async def yield_to_others(self) -> None:
        self._advanced(self.step)
        for _ in range(_PASSES):
            await asyncio.sleep(0)
        self._yielded = time.monotonic()
