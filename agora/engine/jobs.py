"""What the executors that overlap steps share: a window of steps, agents' states, periods, polls.

Steps are launched ahead within the window and committed in order.
"""

import asyncio
from collections import deque
from collections.abc import Coroutine, Iterable
from typing import Any, Generic, Protocol, TypeVar

import numpy as np

from agora.core.arrays import Floats, Ints
from agora.core.messages import State
from agora.engine.phases import Phases, Written
from agora.engine.polls import Polls
from agora.engine.simulation import Simulation

_MOST_JOBS = 20_000


class Launched(Protocol):
    """A step that is under way."""

    @property
    def size(self) -> int: ...
    def done(self) -> bool: ...


T = TypeVar("T")
S = TypeVar("S", bound=Launched)


class JobExecutor(Generic[S]):
    def __init__(self, simulation: Simulation, *, overlap: bool, ahead: int) -> None:
        """At most `ahead` steps are under way. Without `overlap` each job runs to its end as it is
        planned. That suits a run that never waits for a model, such as a replay, where a task
        would cost more than its job.
        """
        self.simulation, self._overlap, self._ahead = simulation, overlap, ahead
        self._committed = _first_states(simulation)
        self._group, self._loop = asyncio.TaskGroup(), asyncio.get_running_loop()
        self._polls = Polls(simulation)
        self._answers: list[asyncio.Future[tuple[Any, ...]]] = []
        self._look_up(0)

    def _phases_of(self, step: int) -> Phases:
        return Phases(self, step)

    def _look_up(self, step: int) -> None:
        self._phases = self._phases_of(step)
        self._behaviours = [self._phases.behaviours[n] for n in self.simulation.world.kind.tolist()]

    async def opinions_before(self, step: int, agents: Ints) -> Floats:
        raise NotImplementedError

    async def _begin(self) -> None:
        """Start the agents, and write the outside posts."""
        raise NotImplementedError

    async def _launch(self, step: int) -> S:
        raise NotImplementedError

    async def _commit(self, step: S) -> None:
        """Wait for a step's jobs, and put their results in place."""
        raise NotImplementedError

    async def run(self) -> None:
        async with self._group:
            simulation, window, jobs = self.simulation, deque[S](), 0
            await self._begin()
            simulation.observe()
            await self._poll(0)
            while simulation.step < simulation.last:
                planned = simulation.step + len(window)
                room = len(window) < self._ahead and jobs < _MOST_JOBS and not simulation.stepwise
                if not window and planned == simulation.period_end:
                    await self._enter_period()
                elif not window or (
                    room and planned < simulation.period_end and not window[0].done()
                ):
                    window.append(await self._launch(planned + 1))
                    jobs += window[-1].size
                else:
                    jobs -= window[0].size
                    await self._commit(window.popleft())
                    simulation.commit()
                    await self._poll(simulation.step)
                if simulation.should_yield():
                    await simulation.yield_to_others()
            # A run that has stopped early stays as it is, and so answers its later polls now.
            await self._poll(simulation.scenario.steps)
            await self._log_answers()

    async def _start(self, job: Coroutine[Any, Any, T]) -> asyncio.Future[T]:
        if self._overlap:
            return self._group.create_task(job)
        done: asyncio.Future[T] = asyncio.Future(loop=self._loop)
        done.set_result(await job)
        return done

    async def _start_agents(self, agents: Iterable[int]) -> None:
        pairs = [(self._behaviours[one], self._committed[one]) for one in agents]
        jobs = [await self._start(self._phases.start(*pair)) for pair in pairs if pair[0].starts]
        for me in [await job for job in jobs]:
            self._committed[me.index] = me
            self.simulation.opinions[me.index] = me.opinion

    async def _enter_period(self) -> None:
        """All earlier steps are committed by now, so no job sees the world change."""
        await self._log_answers()
        simulation, before, behaved = self.simulation, self.simulation.world, self._behaviours
        first, world, reset = simulation.enter_period()
        self._look_up(first)
        for field, was, now in (
            ("role", before.roles, world.roles),
            ("stubbornness", before.stubbornness, world.stubbornness),
            ("activeness", before.activeness, world.activeness),
            ("intrinsic", before.opinions, world.opinions),
        ):
            for one in np.flatnonzero(was != now).tolist():
                self._committed[one] = self._committed[one].replace(**{field: now[one]})
        for one in np.union1d(reset, np.flatnonzero(before.opinions != world.opinions)).tolist():
            opinion = simulation.opinions[one]
            self._committed[one] = self._committed[one].replace(opinion=opinion, latent=None)
        pairs = enumerate(zip(behaved, self._behaviours, strict=True))
        await self._start_agents(
            n for n, (was, now) in pairs if type(was.agent) is not type(now.agent)
        )

    async def _poll(self, until: int) -> None:
        """No step waits for an answer, unless it could change the ties that the agent sees."""
        for at, name, poll, agents in self._polls.due(until):
            for one in agents:
                if (mine := self._behaviours[one]).answers:
                    job = self._phases.poll(at, name, poll, mine, self._committed[one])
                    self._answers.append(await self._start(job))
        if self.simulation.stepwise:
            await self._log_answers()

    def _log_post(self, step: int, written: Written) -> None:
        number, post, draft, void = written
        if void is None:
            self.simulation.log_post(number, step, post.author, post.stance, post.text, draft)
            return
        original, log = None if draft == post.text else draft, self.simulation.log
        log.row("posts", number, step, post.author, post.stance, post.text, original)
        log.row("voids", number, *void)

    async def _log_answers(self) -> None:
        answers, self._answers = self._answers, []
        for job in answers:
            self.simulation.log.row("polls", *await job)


def _first_states(simulation: Simulation) -> list[State]:
    world = simulation.world
    columns = world.graph.ids, world.roles, world.opinions, world.stubbornness, world.activeness
    return [
        State(
            index=n,
            id=name,
            role=role,
            opinion=opinion,
            intrinsic=opinion,
            stubbornness=stubbornness,
            activeness=activeness,
            profile=world.graph.profile(n),
        )
        for n, (name, role, opinion, stubbornness, activeness) in enumerate(
            zip(*(column.tolist() for column in columns), strict=True)
        )
    ]
