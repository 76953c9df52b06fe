"""The executor for a platform, where what users do shapes later feeds.

Step t sees the platform as it was committed at step t - lag, so `lag` steps can be under way at
once. There are two histories: the simulation's, which metrics read, and the one that feeds read,
which gets each of the same changes `lag` steps later.
"""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from agora.core.actions import ON_ACCOUNTS, Screen
from agora.core.arrays import Bools, Floats, Ints
from agora.core.events import Given
from agora.core.history import History, sides
from agora.core.messages import Post
from agora.core.random import Random
from agora.core.settings import name_of
from agora.engine.jobs import JobExecutor
from agora.engine.phases import Written
from agora.engine.simulation import Simulation
from agora.engine.visits import Scored, Visited, Visits
from agora.errors import PluginError
from agora.protocols import FeedChannel

T = TypeVar("T")


class Step(NamedTuple):
    #: Each event that is due, by its place among the world's, and its post.
    events: Sequence[tuple[int, asyncio.Future[Scored]]]
    #: None if nobody is online.
    visit: asyncio.Future[Visited] | None

    @property
    def size(self) -> int:
        return 1

    def done(self) -> bool:
        visited = self.visit is None or self.visit.done()
        return visited and all(job.done() for _, job in self.events)


class PlatformExecutor(JobExecutor[Step]):
    def __init__(self, simulation: Simulation, channel: FeedChannel, *, overlap: bool) -> None:
        assert simulation.history is not None
        world, self._channel, self._now = simulation.world, channel, simulation.history
        super().__init__(simulation, overlap=overlap, ahead=channel.lag)
        self._seen = History(world.graph, world.ties, world.opinions)
        #: What `_seen` has yet to get, with the step of each change.
        self._unseen: deque[tuple[int, Callable[..., Any], tuple[Any, ...]]] = deque()
        #: The opinions that were replaced in the last `lag` steps.
        self._replaced: deque[tuple[int, int | Ints, float | Floats]] = deque()
        self._turns = channel.turns(world, Random(simulation.seed, name_of(channel), "turns"))
        self._events = world.events
        #: Each event's latest post, and those of its audience who have not been online since.
        self._pinned: dict[int, tuple[int, Bools]] = {}
        self._outside: dict[str, range] = {}
        #: The code of each tie that an intervention made, and its user has not chosen since.
        self._imposed = set(np.setdiff1d(world.added_ties.codes, world.graph.ties.codes).tolist())
        #: Each user's latest visit that is not committed.
        self._visiting: dict[int, asyncio.Future[Visited]] = {}

    def _phases_of(self, step: int) -> Visits:
        self._visits = Visits(self, step, self._channel)
        return self._visits

    def _change(self, step: int, change: Callable[..., T], *values: Any) -> T:
        self._unseen.append((step, change, values))
        return change(self._now, *values)

    async def opinions_before(self, step: int, agents: Ints) -> Floats:
        opinions = self.simulation.opinions.copy()
        for changed, who, was in reversed(self._replaced):
            if changed > step - self._channel.lag:
                opinions[who] = was
        return opinions[agents]

    async def _begin(self) -> None:
        world = self.simulation.world
        await self._start_agents(range(world.size))
        self._change(0, History.set_opinions, world.everyone, self.simulation.opinions.copy())
        await self._write_outside_posts(0)

    async def _enter_period(self) -> None:
        simulation, before = self.simulation, self.simulation.world.added_ties
        step, was = simulation.step + 1, simulation.opinions.copy()
        await super()._enter_period()
        who = np.flatnonzero(was != simulation.opinions)
        self._replaced.append((step, who, was[who]))
        self._change(step, History.set_opinions, who, simulation.opinions[who])
        if len(who):
            simulation.log.block("resets", step, who, simulation.opinions[who])
        now = simulation.world.added_ties
        for kind, these, those in (("untie", before, now), ("tie", now, before)):
            for code in np.setdiff1d(these.codes, those.codes).tolist():
                author, reader = divmod(code, now.size)
                if kind == "untie" and code in self._imposed:
                    self._imposed.remove(code)
                    self._commit_action(step, reader, kind, author, None)
                elif kind == "tie" and author not in self._now.following(reader):
                    self._imposed.add(code)
                    self._commit_action(step, reader, kind, author, None)
        await self._write_outside_posts(step)

    async def _write_outside_posts(self, step: int) -> None:
        jobs, number = [], len(self._now.posts)
        for name, stances in self.simulation.world.outside.items():
            self._outside[name] = range(number, number := number + len(stances))
            for n, stance in zip(self._outside[name], stances, strict=True):
                given = Given(n, -1 - n, stance, None, name)
                jobs.append(await self._start(self._given(step, f"{name}-{n}", given)))
        for job in jobs:
            self._commit_post(step, await job)

    # Planning

    async def _launch(self, step: int) -> Step:
        seen, unseen = self._seen, self._unseen
        seen.step = max(0, step - self._channel.lag)
        while unseen and unseen[0][0] <= seen.step:
            _, change, values = unseen.popleft()
            change(seen, *values)
        events = []
        for n, (steps, author, stance, text, _) in enumerate(self._events):
            if step in steps:
                given = Given(-1, -1 if author is None else author, stance, text)
                events.append((n, await self._start(self._given(step, f"event-{n}", given))))
        name, online = next(self._turns)
        if not len(online):
            return Step(events, None)
        if len(online) > 1:
            raise PluginError(f"A turn of '{name_of(self._channel)}' must have one user at most.")

        user, pinned = online.item(), []
        for post, waiting in self._pinned.values():
            if waiting[user]:
                waiting[user] = False
                pinned.append(post)
        known = len(seen.posts)
        outside = {
            key: one if one.stop <= known else range(0) for key, one in self._outside.items()
        }
        screen = self._visits.screen(name, user, self._behaviours[user], seen, pinned, outside)
        job = self._visit(step, name, user, screen, self._visiting.get(user))
        visit = self._visiting[user] = await self._start(job)
        return Step(events, visit)

    def _pin(self, history: History, event: int, post: int, audience: Ints) -> None:
        if history is self._seen:
            self._pinned[event] = post, np.isin(self.simulation.world.everyone, audience)

    # Jobs

    async def _given(self, step: int, name: str, given: Given) -> Scored:
        written = await self._visits.given_post(step, given)
        return Scored(written, await self._visits.score(step, str(step), name, written))

    async def _visit(
        self, step: int, turn: str, user: int, screen: Screen, last: asyncio.Future[Visited] | None
    ) -> Visited:
        me = self._committed[user] if last is None else (await last).state
        return await self._visits.visit(step, turn, self._behaviours[user], me, screen)

    # Committing

    async def _commit(self, step: Step) -> None:
        now = self.simulation.step + 1
        for n, job in step.events:
            post = self._commit_post(now, await job)
            self.simulation.planner.event_posts.append((post, now, self._events[n].reach))
            audience = self._events[n].audience(self._now.ties_at(now - 1))
            self._change(now, self._pin, n, post, audience)
        if step.visit is not None:
            visited = await step.visit
            if self._visiting[visited.state.index] is step.visit:
                del self._visiting[visited.state.index]
            self._commit_visit(now, visited)
        while self._replaced and self._replaced[0][0] <= now - self._channel.lag:
            self._replaced.popleft()
        self._now.step = now

    def _commit_visit(self, step: int, visited: Visited) -> None:
        me, screen, done, reply, unreadable, row = visited
        user, log = me.index, self.simulation.log
        self._replaced.append((step, user, self._committed[user].opinion))
        self._committed[user] = me
        self.simulation.opinions[user] = me.opinion
        vias = {one.number: one.via for one in screen.posts}
        read = sides([one.post for one in screen.posts])
        self._change(step, History.add_reading, user, read, me.opinion)
        shown = list(vias), list(vias.values()), [one.agent for one in screen.suggested]
        log.row("visits", step, user, *shown, me.opinion, reply, unreadable)
        if row is not None:
            log.row("updates", *row)
        for one in done:
            if isinstance(one, Scored):
                self._commit_post(step, one)
            elif one.target is not None:
                via = None if one.kind in ON_ACCOUNTS else vias[one.target]
                if self._imposed and one.kind in ON_ACCOUNTS:
                    self._imposed.discard(int(one.target) * self._now.graph.size + user)
                self._commit_action(step, user, one.kind, int(one.target), via)

    def _commit_post(self, step: int, scored: Scored) -> int:
        (_, post, draft, void), score, parent = scored
        number = len(self._now.posts)
        if post.author < 0:
            post = Post(author=-1 - number, stance=post.stance, text=post.text)
        self._log_post(step, Written(number, post, draft, void))
        kind = "post" if parent is None else "reply"
        self.simulation.log.row("actions", step, post.author, kind, number, parent, None, None)
        self._change(step, History.add_post, step, post, parent, score, void is not None)
        return number

    def _commit_action(self, step: int, user: int, kind: str, target: int, via: int | None) -> None:
        if self._change(step, History.add_action, step, user, kind, target, via):
            post, account = (target, None) if kind in ("like", "repost") else (None, target)
            self.simulation.log.row("actions", step, user, kind, post, None, account, via)
