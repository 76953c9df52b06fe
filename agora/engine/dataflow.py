"""The executor for runs with language: each job starts as soon as the values it reads exist.

An agent's state is a chain of versions, one for each planned step that may change it. A post
waits for its author's version; an update waits for its posts and its reader's version. Steps
are planned ahead within a window and committed in order, so the result is the plain loop's.
"""

import asyncio
from collections import defaultdict, deque
from collections.abc import Coroutine, Sequence
from math import isnan
from typing import Any, NamedTuple, TypeVar

import numpy as np

from agora.core.arrays import Bools, Floats, Ints
from agora.core.messages import Post, State
from agora.core.plan import Deliveries, Inbox, Mail, Plan
from agora.core.posts import Said
from agora.core.settings import name_of
from agora.core.world import Group, Kind
from agora.engine import eager
from agora.engine.context import HookContext, waits
from agora.engine.keep import kept
from agora.engine.setup import interventions_with
from agora.engine.simulation import Simulation, bounded
from agora.errors import PluginError, UnreadableError
from agora.protocols import Moved, defines

T = TypeVar("T")

WINDOW_JOBS = 20_000


class Void(NamedTuple):
    """Why a post came to nothing: the plugin that got no readable reply, and the last it got."""

    plugin: str
    cause: str
    reply: str | None

    @classmethod
    def of(cls, plugin: str, error: UnreadableError, ctx: HookContext) -> "Void":
        return cls(plugin, str(error), ctx.replies[-1] if ctx.replies else None)


class Written(NamedTuple):
    number: int
    post: Post
    #: The text before any rewriting.
    draft: str | None
    #: If set, nobody reads it.
    void: Void | None = None


class Version(NamedTuple):
    state: State
    #: The row for the table of updates, if a model was behind the change.
    row: tuple[Any, ...] | None = None


class Step(NamedTuple):
    posts: list[asyncio.Future[Written]]
    versions: dict[int, asyncio.Future[Version]]


class Part:
    """A kind of agent, with what the jobs need to know of it worked out once."""

    def __init__(self, kind: Kind) -> None:
        self.agent, self.updater = kind
        self.agent_name = name_of(self.agent)
        self.updater_name = name_of(self.updater) if self.updater else ""
        self.starts = defines(self.agent, "start")
        self.writes = defines(self.agent, "post")
        self.reads = self.updater is not None and defines(self.updater, "update")


class DataflowExecutor:
    def __init__(self, simulation: Simulation) -> None:
        self.simulation = simulation
        world = simulation.world
        self._kinds = [Part(kind) for kind in world.kinds]
        self._parts = [self._kinds[number] for number in world.kind.tolist()]
        self._restless = [
            agent
            for agent, part in enumerate(self._parts)
            if part.updater is not None and part.updater.every_step
        ]
        self._rewriters = interventions_with(simulation.scenario, "rewrite")
        self._keepers = interventions_with(simulation.scenario, "keep")
        self._committed: list[State] = []
        self._chains: dict[int, deque[tuple[int, asyncio.Future[Version]]]] = defaultdict(deque)
        self._history: list[asyncio.Future[Written]] = []
        self._group = asyncio.TaskGroup()

    async def run(self) -> None:
        async with self._group:
            await self._begin()
            simulation, window, jobs = self.simulation, deque[Step](), 0
            ahead = simulation.scenario.channel.look_ahead
            while simulation.step < simulation.last:
                planned = simulation.step + len(window)
                room = len(window) < ahead and jobs < WINDOW_JOBS and not simulation.stepwise
                if not window or (room and planned < simulation.last and not _done(window[0])):
                    window.append(self._launch(planned + 1))
                    jobs += len(window[-1].versions)
                else:
                    jobs -= len(window[0].versions)
                    await self._commit(window.popleft())
                if simulation.out_of_breath():
                    await simulation.breathe()

    def _start(self, job: Coroutine[Any, Any, T]) -> asyncio.Future[T]:
        return eager.start(self._group, job)

    async def _begin(self) -> None:
        simulation, world = self.simulation, self.simulation.world
        columns = world.graph.ids, world.roles, world.opinions, world.stubbornness, world.activeness
        self._committed = [
            State(index=n, id=i, role=r, opinion=o, intrinsic=o, stubbornness=s, activeness=a)
            for n, (i, r, o, s, a) in enumerate(zip(*(c.tolist() for c in columns), strict=True))
        ]
        voices = [(name, stance) for name, stances in world.outside.items() for stance in stances]
        self._history = [self._start(self._outside(n, *voice)) for n, voice in enumerate(voices)]
        pairs = zip(self._parts, self._committed, strict=True)
        started = [self._start(self._started(part, me)) for part, me in pairs if part.starts]
        for me in [await job for job in started]:
            self._committed[me.index] = me
            simulation.opinions[me.index] = me.opinion
        for job in self._history:
            self._log_post(0, await job)
        simulation.observe()

    async def _started(self, part: Part, me: State) -> State:
        ctx = HookContext(self, 0, "start", part.agent_name, "start", me.id)
        try:
            new = _checked(await part.agent.start(ctx, me), State, part.agent_name)
        except UnreadableError:
            return me
        return new if part.updater is not None else new.replace(opinion=me.opinion)

    async def _outside(self, number: int, name: str, stance: float) -> Written:
        part = self._kinds[0]
        if not part.writes:
            return Written(number, Post(author=-1 - number, stance=stance), None)
        given = {"opinion": stance, "intrinsic": stance, "stubbornness": 1, "activeness": 0}
        me = State(index=-1 - number, id=f"{name}-{number}", role="outside", **given)
        if part.starts:
            me = (await self._started(part, me)).replace(opinion=stance)
        return await self._draft(0, "start", number, part, me)

    # Reading

    async def _state_before(self, step: int, agent: int) -> State:
        for written_at, version in reversed(self._chains[agent]):
            if written_at < step:
                written: Version = await version
                return written.state
        return self._committed[agent]

    async def opinions_before(self, step: int, agents: Ints) -> Floats:
        wanted = np.asarray(agents).tolist()
        return np.array([(await self._state_before(step, one)).opinion for one in wanted])

    # Planning

    def _launch(self, step: int) -> Step:
        planner = self.simulation.planner
        first, plan = planner.posts, planner.plan(self.simulation.ties)
        authors = enumerate(plan.authors.tolist(), first)
        posts = shown = [self._start(self._post(step, plan.name, *each)) for each in authors]
        if planner.shows_earlier_posts:
            self._history += posts
            shown = posts + [self._history[number] for number in plan.earlier.tolist()]
        mask = None
        if self._keepers and len(plan.deliveries):
            mask = self._start(self._keep(step, plan, shown))

        inboxes: dict[int, list[tuple[int, asyncio.Future[Written]]]] = defaultdict(list)
        pairs = zip(plan.deliveries.readers.tolist(), plan.deliveries.posts.tolist(), strict=True)
        for delivery, (reader, post) in enumerate(pairs):
            inboxes[reader].append((delivery, shown[post]))
        readers = sorted({*inboxes, *self._restless}) if self._restless else list(inboxes)
        versions = {
            reader: self._start(self._update(step, plan.name, reader, inboxes[reader], mask))
            for reader in readers
            if self._parts[reader].updater is not None
        }
        for reader, version in versions.items():
            self._chains[reader].append((step, version))
        return Step(posts, versions)

    # Jobs

    async def _post(self, step: int, turn: str, number: int, author: int) -> Written:
        me = await self._state_before(step, author)
        written = await self._draft(step, turn, number, self._parts[author], me)
        if written.void or written.draft is None:
            return written
        for label, rewriter in self._rewriters:
            ctx = HookContext(self, step, turn, label, "rewrite", me.id)
            try:
                post = _checked(await rewriter.rewrite(ctx, written.post), Post, label)
            except UnreadableError as error:
                return written._replace(void=Void.of(label, error, ctx))
            written = written._replace(post=post)
        return written

    async def _draft(self, step: int, turn: str, number: int, part: Part, me: State) -> Written:
        ctx = HookContext(self, step, turn, part.agent_name, "post", me.id)
        if not part.writes:
            found = part.agent.stances(ctx, self._alone(me))
            stances = np.asarray(await found if waits(found) else found)
            return Written(number, Post(author=me.index, stance=stances.item()), None)
        try:
            post = _checked(await part.agent.post(ctx, me), Post, part.agent_name)
        except UnreadableError as error:
            void = Void.of(part.agent_name, error, ctx)
            return Written(number, Post(author=me.index, stance=me.opinion), None, void)
        return Written(number, post, post.text)

    async def _keep(self, step: int, plan: Plan, shown: list[asyncio.Future[Written]]) -> Bools:
        posts = [(await job).post for job in shown]
        authors = np.array([post.author for post in posts])
        stances, texts = np.array([post.stance for post in posts]), [post.text for post in posts]
        return await kept(self, self._keepers, step, plan, authors, stances, texts)

    async def _update(
        self,
        step: int,
        turn: str,
        reader: int,
        mail: list[tuple[int, asyncio.Future[Written]]],
        mask: asyncio.Future[Bools] | None,
    ) -> Version:
        if mask is not None:
            passed = await mask
            mail = [item for item in mail if passed[item[0]]]
        numbers, inbox = [], []
        for _, job in mail:
            written = await job
            if not written.void:
                numbers.append(written.number)
                inbox.append(written.post)
        me, part = await self._state_before(step, reader), self._parts[reader]
        if part.updater is None or not (inbox or part.updater.every_step):
            return Version(me)
        ctx = HookContext(self, step, turn, part.updater_name, "update", me.id)
        if not part.reads:
            found = part.updater.opinions(ctx, self._alone(me), _inbox(reader, inbox))
            moved = await found if waits(found) else found
            if isinstance(moved, Moved):
                me, moved = me.replace(latent=moved.latent.item()), moved.opinions
            if isnan(opinion := bounded(moved).item()):
                raise PluginError(f"'{part.updater_name}' gave an opinion that is no number.")
            return Version(me.replace(opinion=opinion))
        try:
            new = _checked(await part.updater.update(ctx, me, inbox), State, part.updater_name)
            unreadable = False
        except UnreadableError:
            new, unreadable = me, True
        heard = sum([post.stance for post in inbox]) / len(inbox) if inbox else None
        reply = ctx.replies[0] if ctx.replies else None
        row = step, reader, numbers, heard, me.opinion, new.opinion, reply, unreadable
        return Version(new, row)

    def _alone(self, me: State) -> Group:
        values = me.index, me.opinion, me.intrinsic if me.latent is None else me.latent
        return Group(self.simulation.world, *(np.array([value]) for value in values))

    # Committing

    async def _commit(self, step: Step) -> None:
        simulation = self.simulation
        posts = [await job for job in step.posts]
        versions = [await job for job in step.versions.values()]
        for written in posts:
            if len(posts) == 1 or written.draft is not None or written.void:
                self._log_post(simulation.step + 1, written)
        for reader, (state, row) in zip(step.versions, versions, strict=True):
            self._chains[reader].popleft()
            self._committed[reader] = state
            simulation.opinions[reader] = state.opinion
            if row is not None:
                simulation.log.row("updates", *row)
        simulation.commit()

    def _log_post(self, step: int, written: Written) -> None:
        number, post, draft, void = written
        original = None if draft == post.text else draft
        row = number, step, post.author, post.stance, post.text, original
        self.simulation.log.row("posts", *row)
        if void:
            self.simulation.log.row("voids", number, *void)
        elif self.simulation.posts is not None and step and post.text is not None:
            said = Said(step, post.author, post.stance, post.text, draft or post.text)
            self.simulation.posts.add(said)


def _done(step: Step) -> bool:
    return all(job.done() for job in step.versions.values()) and all(j.done() for j in step.posts)


def _checked(value: Any, expected: type[T], plugin: str) -> T:
    if not isinstance(value, expected):
        raise PluginError(f"'{plugin}' returned {value!r} where a {expected.__name__} was due.")
    return value


def _inbox(reader: int, posts: Sequence[Post]) -> Inbox:
    deliveries = Deliveries(np.full(len(posts), reader), np.arange(len(posts)))
    return Inbox(Mail(np.array([reader]), deliveries), np.array([post.stance for post in posts]))
