"""Executes a study's unfinished runs, several at a time, on one pool of calls."""

import asyncio
from functools import partial
from itertools import groupby

from agora.engine.eager import first_error
from agora.errors import PluginError
from agora.llm.asker import Asker
from agora.llm.pool import Pool
from agora.llm.recording import Recording
from agora.llm.templates import Templates
from agora.results.folder import Folder
from agora.results.manifest import Outcome
from agora.runner.progress import Progress
from agora.runner.scaling import workers_wanted
from agora.runner.siblings import Siblings
from agora.study.study import Run, Study
from agora.workers.dispatcher import Dispatcher
from agora.workers.job import Job, perform
from agora.workers.peer import LostError
from agora.workers.proxy import WorkerProxy

_MOST_LOSSES = 5


class Runs:
    def __init__(
        self, study: Study, pending: list[Run], folder: Folder, pool: Pool, versions: dict[str, str]
    ) -> None:
        """`versions` has the packages that a worker must have too."""
        self._pending, self._folder, self._pool = pending, folder, pool
        self._siblings = Siblings(folder, study, pending)
        self._open: set[Recording] = set()
        steps = sum(run.variant.scenario.steps for run in pending)
        self.progress = Progress(len(study.runs), len(study.runs) - len(pending), steps)
        variants = () if pool.options.offline else {run.variant for run in pending}
        self._providers = [provider for variant in variants for provider in variant.providers]
        self._dispatcher = Dispatcher(study, versions, folder, pool, waits=bool(self._providers))
        pool.elsewhere = self._dispatcher.sender

    async def execute(self, seeds_at_once: int | None) -> None:
        """After the first `seeds_at_once`, no seed starts until those before it are whole."""
        later = sorted({run.seed for run in self._pending})[seeds_at_once or len(self._pending) :]
        alone = {seed: place for place, seed in enumerate(later)}
        try:
            with first_error():
                async with asyncio.TaskGroup() as group:
                    find = self._dispatcher.find_workers(len(self._pending), self._workers_wanted)
                    finding = group.create_task(find)
                    for _, batch in groupby(self._pending, lambda run: alone.get(run.seed)):
                        await self._hand_out(list(batch))
                    finding.cancel()
        finally:
            # Replies still in flight are paid for, so all stays open until they are in.
            try:
                await self._pool.close()
            finally:
                await self._dispatcher.close()
            for one in self._open:
                one.close()

    async def _workers_wanted(self) -> int:
        # Each worker would load its own copy of a model that runs in process.
        if any(provider.local for provider in self._providers):
            return 0
        return await workers_wanted(self.progress, self._pool.tally)

    async def _hand_out(self, runs: list[Run]) -> None:
        with first_error():
            async with asyncio.TaskGroup() as group:
                for done, run in enumerate(runs):
                    group.create_task(
                        self._one(run, await self._dispatcher.place(len(runs) - done))
                    )

    async def _one(self, run: Run, worker: WorkerProxy | None) -> None:
        (variant, seed), progress = run, self.progress
        progress.under_way[run] = 0
        self._open.add(replies := Recording(self._folder.run(variant.id, seed)))
        asker = Asker(
            self._pool,
            variant.scenario.provider,
            Templates(variant.scenario.templates),
            replies,
            label=run.label,
            rank=seed,
            siblings=partial(self._siblings.get, seed),
        )
        outcome = await self._perform(run, asker, worker)
        replies.close()
        self._open.remove(replies)
        self._folder.write_outcome(variant.id, seed, outcome)
        self._siblings.done(seed)
        del progress.under_way[run]
        progress.runs_done += 1
        progress.steps_done += variant.scenario.steps

    async def _perform(self, run: Run, asker: Asker, worker: WorkerProxy | None) -> Outcome:
        job, advanced = Job.of(run), partial(self.progress.under_way.__setitem__, run)
        for losses in range(_MOST_LOSSES):
            if losses:
                worker = await self._dispatcher.place(1)
            try:
                if worker is None:
                    return await perform(job, run.variant.scenario, self._folder, asker, advanced)
                outcome = await worker.perform(job, asker, advanced)
            except LostError:
                pass
            else:
                for served in outcome.models:
                    self._pool.check_served(served.asked, served.model)
                return outcome
            finally:
                self._dispatcher.free(worker)
        raise PluginError(
            f"{_MOST_LOSSES} workers were lost while they computed {run.label}. It may need more "
            "memory than they have. Finished runs are kept: the same command goes on from here."
        )
