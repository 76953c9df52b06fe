"""One worker, as the study's own process sees it."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, Protocol

from agora.engine.eager import together
from agora.llm import recording
from agora.llm.asker import Asker
from agora.llm.pool import Pool
from agora.llm.recording import Record
from agora.results.folder import Folder
from agora.results.manifest import Outcome
from agora.results.writer import TABLES
from agora.workers.job import Job
from agora.workers.peer import Link, LostError, Peer
from agora.workers.providers import ProviderName, Providers
from agora.workers.transfer import FileServer, copy


class WorkerLink(Link, Protocol):
    def stop(self) -> None: ...


class WorkerProxy(FileServer):
    def __init__(self, link: WorkerLink, folder: Folder, pool: Pool, providers: Providers) -> None:
        super().__init__(folder.path)
        self.peer = Peer(link, self)
        #: The runs and the calls that it has been given, and has not finished.
        self.runs = self.calls = 0
        self._link, self._folder, self._pool = link, folder, pool
        self._jobs: dict[Job, tuple[Asker, Callable[[int], None]]] = {}
        self._source = cache(lambda name: pool.source(providers.named(name)))

    async def perform(self, job: Job, asker: Asker, advanced: Callable[[int], None]) -> Outcome:
        """Have the run computed there, with its replies asked for and recorded here."""
        path = self._folder.run(job.variant, job.seed)
        inputs = self._folder.starts.files(job.inputs, job.seed)
        self._jobs[job] = asker, advanced
        try:
            files = self.names(inputs), self.names(recording.segments(path))
            done: tuple[Outcome, list[str]] = await self.peer.call("run", job, *files)
        except LostError:
            # So that the next worker finds these replies in the recording, marked as paid for.
            await self.peer.served()
            raise
        finally:
            del self._jobs[job]
        outcome, made = done
        tables = [path / f"{name}.parquet" for name in TABLES]
        for table in tables:
            table.unlink(missing_ok=True)
        wanted = [one for one in (*tables, *inputs) if self.name(one) in made and not one.exists()]
        await together(copy(self.peer, self.name(one), one, path) for one in wanted)
        with suppress(LostError):
            await self.peer.call("forget", job)
        return outcome

    async def fetch(self, job: Job, provider: ProviderName, what: tuple[Any, ...]) -> Record:
        record = await self._jobs[job][0].fetch(self._source(provider), *what)
        self._pool.check_served(record["asked"], record["model"])
        return {**record, "prompt": ""}  # the worker has it

    async def follow(self) -> None:
        """Pass on its progress until it is lost."""
        while True:
            steps, hits = await self.peer.call("progress")
            self._pool.tally.hits += hits
            for job in steps.keys() & self._jobs.keys():
                self._jobs[job][1](steps[job])

    async def stop(self) -> None:
        await self.peer.close()
        await asyncio.to_thread(self._link.stop)
