"""Executes a study's unfinished runs, several at a time, on one pool of calls."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from pathlib import Path

from agora.engine.eager import together
from agora.engine.execute import execute
from agora.engine.setup import set_up
from agora.engine.simulation import Simulation
from agora.llm import recording
from agora.llm.asker import Asker
from agora.llm.pool import Pool
from agora.llm.recording import Answer, Recording
from agora.llm.templates import Templates
from agora.results.folder import Folder
from agora.results.manifest import Outcome
from agora.results.writer import RunWriter
from agora.study.study import Run, Study, digest

# Enough runs to keep a provider busy, and few enough that earlier seeds finish first.
RUNS_AT_ONCE = 24


@dataclass
class Progress:
    runs: int
    runs_done: int
    #: The steps that this process has to take, and how far each run under way has got.
    steps: int
    steps_done: int = 0
    under_way: dict[Run, int] = field(default_factory=dict)


class Siblings:
    """Replies that a seed's runs had recorded before this process began.

    With them, conditions stay paired and share calls even when the cache is gone.
    """

    def __init__(self, folder: Folder, study: Study, pending: list[Run]) -> None:
        self._left = Counter(run.seed for run in pending)
        self._folders: dict[int, list[Path]] = {seed: [] for seed in self._left}
        self._loaded: dict[int, dict[str, Answer]] = {}
        for variant, seed in study.runs if len(study.variants) > 1 else []:
            if seed in self._folders and recording.segments(path := folder.run(variant.id, seed)):
                self._folders[seed].append(path)

    def get(self, seed: int, key: str) -> Answer | None:
        if (answers := self._loaded.get(seed)) is None:
            answers = self._loaded[seed] = {}
            for path in self._folders[seed]:
                for record in recording.read(path):
                    answers[record["key"]] = recording.answer_of(record)
        return answers.get(key)

    def done(self, seed: int) -> None:
        self._left[seed] -= 1
        if not self._left[seed]:
            self._loaded.pop(seed, None)


class Runs:
    def __init__(self, study: Study, pending: list[Run], folder: Folder, pool: Pool) -> None:
        self._pending, self._folder, self._pool = pending, folder, pool
        self._siblings = Siblings(folder, study, pending)
        self._open: set[Recording] = set()
        steps = sum(run.variant.scenario.steps for run in pending)
        self.progress = Progress(len(study.runs), len(study.runs) - len(pending), steps)

    async def execute(self, seeds_at_once: int | None) -> None:
        """After the first `seeds_at_once`, no seed starts until those before it are whole."""
        later = sorted({run.seed for run in self._pending})[seeds_at_once or len(self._pending) :]
        alone = {seed: place for place, seed in enumerate(later)}
        waits = not self._pool.options.offline and any(
            run.variant.providers for run in self._pending
        )
        try:
            for _, batch in groupby(self._pending, lambda run: alone.get(run.seed)):
                queue = iter(list(batch))
                await together(self._work(queue) for _ in range(RUNS_AT_ONCE if waits else 1))
        finally:
            # Replies still in flight are paid for, so recordings stay open until they are in.
            await self._pool.close()
            for one in self._open:
                one.close()

    async def _work(self, queue: Iterator[Run]) -> None:
        for run in queue:
            await self._one(run)
            self._siblings.done(run.seed)
            self.progress.under_way.pop(run, None)
            self.progress.runs_done += 1
            self.progress.steps_done += run.variant.scenario.steps
            await asyncio.sleep(0)

    async def _one(self, run: Run) -> None:
        (variant, seed), folder = run, self._folder
        scenario, path = variant.scenario, folder.run(variant.id, seed)
        start = folder.starts.load(digest(variant.inputs), seed)
        world, stand_in = set_up(scenario, start, seed)
        self._open.add(replies := Recording(path))
        asker = Asker(
            self._pool,
            scenario.provider,
            Templates(scenario.templates),
            replies,
            label=run.label,
            rank=seed,
            siblings=partial(self._siblings.get, seed),
        )
        writer = RunWriter(path)
        advanced = partial(self.progress.under_way.__setitem__, run)
        simulation = Simulation(scenario, world, seed, asker, writer, advanced)
        try:
            await execute(simulation)
            replies.close()
            self._open.remove(replies)
            folder.starts.keep_communities(start.graph)
            writer.finish(world)
        finally:
            writer.abandon()
        outcome = Outcome(
            steps=scenario.steps,
            read_out=simulation.read_out,
            summary=dict(simulation.summary),
            stand_in=stand_in,
            usage=asker.meter.usage,
            models=asker.meter.served,
            examples=asker.examples,
            prompts=dict(sorted(asker.templates.used.items())),
        )
        folder.write_outcome(variant.id, seed, outcome)
