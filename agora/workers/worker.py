"""What a worker does: compute the runs and carry the calls that it is sent."""

import asyncio
import shutil
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from agora.core.messages import Request
from agora.engine.eager import together
from agora.errors import ProviderError
from agora.llm.asker import Asker, Draw
from agora.llm.caller import Caller, Response
from agora.llm.pool import Pool, Source
from agora.llm.recording import Record, Recording
from agora.llm.templates import Templates
from agora.llm.window import MOST_HOSTED, sockets
from agora.protocols import Question
from agora.results.folder import Folder
from agora.results.manifest import Outcome
from agora.study.scenario import Scenario
from agora.workers.background import run_to_end
from agora.workers.briefing import unpack
from agora.workers.job import Job, perform
from agora.workers.peer import Link, Peer
from agora.workers.providers import ProviderName, Providers
from agora.workers.transfer import FileServer, copy

_REPORT_EVERY = 0.5


class Worker(FileServer):
    def __init__(self, link: Link, scratch: Path) -> None:
        super().__init__(scratch)
        self.peer = Peer(link, self)
        self._folder = Folder(scratch)
        self._inputs: dict[str, asyncio.Task[None]] = {}
        #: The input files of each run that has not been forgotten.
        self._needs: dict[Job, list[str]] = {}
        self._callers: dict[ProviderName, Caller] = {}
        self._steps: dict[Job, int] = {}

    async def brief(self, packed: bytes, versions: dict[str, str]) -> None:
        briefing = unpack(packed, versions)
        self._scenarios = briefing.scenarios
        self.providers = Providers(self._scenarios)
        # This pool only counts: every reply that is not in a run's recording is asked for.
        self._pool = Pool(briefing.options, self._folder.ledger, use_cache=False)
        self._turn = nullcontext() if briefing.waits else asyncio.Lock()
        if briefing.waits:
            sockets(MOST_HOSTED)
            for provider in self.providers.own:
                provider.warm_up()

    async def run(
        self, job: Job, inputs: list[str], recordings: list[str]
    ) -> tuple[Outcome, list[str]]:
        """The outcome, and the names of the files that there are to fetch."""
        scenario, path = self._scenarios[job.variant], self._folder.run(job.variant, job.seed)
        self._needs[job] = inputs
        for name in self._inputs.keys() - set[str]().union(*self._needs.values()):
            del self._inputs[name]  # or the scratch folder would grow with every seed
            (self.root / name).unlink(missing_ok=True)
        for name in set(inputs) - self._inputs.keys():
            self._inputs[name] = asyncio.create_task(copy(self.peer, name, self.root / name, path))
        await together(copy(self.peer, name, self.root / name, path) for name in recordings)
        await asyncio.shield(asyncio.gather(*map(self._inputs.__getitem__, inputs)))
        asker = _Relay(self, job, self._pool, scenario, Recording(path))
        try:
            async with self._turn:
                advanced = partial(self._steps.__setitem__, job)
                outcome = await perform(job, scenario, self._folder, asker, advanced)
        finally:
            self._steps.pop(job, None)
        made = [*path.glob("*.parquet"), *self._folder.starts.files(job.inputs, job.seed)]
        return outcome, self.names(made)

    async def forget(self, job: Job) -> None:
        del self._needs[job]
        shutil.rmtree(self._folder.run(job.variant, job.seed))

    async def progress(self) -> tuple[dict[Job, int], int]:
        """After a moment: each run's step, and the recorded replies used since the last time."""
        await asyncio.sleep(_REPORT_EVERY)
        hits, self._pool.tally.hits = self._pool.tally.hits, 0
        return dict(self._steps), hits

    async def send(
        self, name: ProviderName, endpoint: str, request: Request, timeouts: int
    ) -> Response:
        if name not in self._callers:
            provider = self.providers.named(name)
            try:
                provider.ready()
            except ProviderError as error:
                raise ProviderError(f"On a worker: {error}") from None
            if provider.endpoint() != endpoint:  # its replies would be cached as the other's
                raise ProviderError(
                    f"A worker would ask '{provider.endpoint()}', and this process '{endpoint}'. "
                    "Start the workers with the same environment variables."
                )
            self._callers[name] = Caller(provider, self._pool.options.deadline)
        return await self._callers[name].send(request, timeouts)

    async def close(self) -> None:
        await self.peer.close()
        for caller in self._callers.values():
            await caller.provider.close()


class _Relay(Asker):
    def __init__(
        self, worker: Worker, job: Job, pool: Pool, scenario: Scenario, recording: Recording
    ) -> None:
        super().__init__(pool, scenario.provider, Templates(scenario.templates), recording)
        self._worker, self._job = worker, job

    async def fetch(
        self,
        source: Source,
        question: Question,
        key: str,
        prompt: str,
        draw: Draw,
        attempt: int,
        step: int,
    ) -> Record:
        what = question._replace(provider=None, example=""), key, prompt, draw, attempt, step
        name = self._worker.providers.name(source)
        record: Record = await self._worker.peer.call("fetch", self._job, name, what)
        return record


def serve(link: Link, scratch: Path) -> None:
    """Work until the other end has gone."""

    async def work() -> None:
        worker = Worker(link, scratch)
        await worker.peer.gone.wait()
        await worker.close()

    try:
        run_to_end(work())
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
