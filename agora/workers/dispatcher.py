"""A study's workers: who joins, who is lost, and where each run and each call goes."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from operator import attrgetter

from agora.core.messages import Request
from agora.engine.eager import first_error
from agora.errors import PluginError, TransientError
from agora.llm.caller import Response, Send
from agora.llm.pool import Pool, Source
from agora.results.folder import Folder
from agora.study.study import Study
from agora.workers.briefing import Briefing, pack, scenarios_of
from agora.workers.cluster import Cluster
from agora.workers.peer import LostError
from agora.workers.processes import Child
from agora.workers.providers import Providers
from agora.workers.proxy import WorkerLink, WorkerProxy

# Enough runs to keep a provider busy, and few enough that earlier seeds finish first.
RUNS_AT_ONCE = 24
#: Runs that wait for nothing, sent ahead so that a worker is never idle between two.
_SENT_AHEAD = 3
_LOOK_EVERY = 0.5
#: Looks at a cluster whose workers are all taken, before the user is told.
_LOOKS_IN_SILENCE = 40

_log = logging.getLogger("agora")


class Dispatcher:
    """Until it has workers, and once a machine's have all been lost, work stays in this process.
    With a cluster it never does: this may be a login node.
    """

    def __init__(
        self, study: Study, versions: dict[str, str], folder: Folder, pool: Pool, *, waits: bool
    ) -> None:
        self._versions, self._folder, self._pool = versions, folder, pool
        self._scenarios = scenarios_of(study)
        self._providers = Providers(self._scenarios)
        self._options, self._waits = pool.options, waits
        self._connected: set[WorkerProxy] = set()
        self._ready: list[WorkerProxy] = []
        self._cluster: Cluster | None = None
        self._runs_here = 0
        self._works_here = self._options.cluster is None and (self._options.workers or 1) == 1
        self._changed = asyncio.Event()

    async def find_workers(self, runs: int, wanted: Callable[[], Awaitable[int]]) -> None:
        """Goes on beside the `runs`. `wanted` says how many workers they need, once they do."""
        if self._options.cluster is not None:
            with first_error():
                await self._follow_cluster(self._options.cluster)
        elif self._options.workers is None:
            if count := await wanted():
                try:
                    await self._start_processes(count)
                except (PluginError, OSError):  # nobody asked for workers, so the work stays here
                    await self.close()
        elif (count := self._options.workers) > 1:
            # A run is never split, so only calls can keep more workers than runs busy.
            await self._start_processes(count if self._waits else min(count, runs))

    async def _start_processes(self, count: int) -> None:
        briefing = self._briefing()
        workers = [self._connect(Child()) for _ in range(count)]
        # All start together, or the first to be ready would get every run.
        failures = await asyncio.gather(
            *(worker.peer.call("brief", *briefing) for worker in workers), return_exceptions=True
        )
        for failure in failures:
            if failure and not isinstance(failure, LostError):
                raise failure
        self._works_here = False
        await asyncio.gather(*map(self._use, workers))
        self._works_here = True
        self._changed.set()

    async def _follow_cluster(self, address: str) -> None:
        briefing, looks, told = self._briefing(), 0, False
        self._cluster = await asyncio.to_thread(Cluster, address)

        async def take_on(worker: WorkerProxy) -> None:
            with suppress(LostError):
                await worker.peer.call("brief", *briefing)
                await asyncio.sleep(_LOOK_EVERY)  # for those that joined with it
            await self._use(worker)

        async with asyncio.TaskGroup() as group:
            while True:
                for remote in await asyncio.to_thread(self._cluster.newcomers):
                    group.create_task(take_on(self._connect(remote)))
                looks, told = (0, False) if self._alive() else (looks + 1, told)
                if looks and not told and (not self._connected or looks > _LOOKS_IN_SILENCE):
                    told = True
                    _log.warning("The cluster has no free worker. Agora waits for one.")
                await asyncio.sleep(_LOOK_EVERY)

    def _briefing(self) -> tuple[bytes, dict[str, str]]:
        return pack(Briefing(self._scenarios, self._options, self._waits)), self._versions

    def _connect(self, link: WorkerLink) -> WorkerProxy:
        self._connected.add(worker := WorkerProxy(link, self._folder, self._pool, self._providers))
        return worker

    async def _use(self, worker: WorkerProxy) -> None:
        self._ready.append(worker)
        self._changed.set()
        with suppress(LostError):
            await worker.follow()
        _log.warning("A worker was lost. Its unfinished runs go on elsewhere.")
        self._ready.remove(worker)
        await worker.peer.served()
        await worker.stop()
        self._connected.remove(worker)

    async def _wait(self) -> None:
        self._changed.clear()
        await self._changed.wait()

    def _alive(self) -> list[WorkerProxy]:
        return [worker for worker in self._ready if not worker.peer.gone.is_set()]

    async def place(self, left: int) -> WorkerProxy | None:
        """Room for one of the `left` runs that wait; None is this process. Follow with `free`."""
        while True:
            room = RUNS_AT_ONCE if self._waits else 1
            if workers := self._alive():
                if left > _SENT_AHEAD * len(workers):
                    room = max(room, _SENT_AHEAD)
                if (worker := min(workers, key=attrgetter("runs"))).runs < room:
                    worker.runs += 1
                    return worker
            elif self._works_here and self._runs_here < room:
                self._runs_here += 1
                return None
            await self._wait()

    def free(self, worker: WorkerProxy | None) -> None:
        if worker is None:
            self._runs_here -= 1
        else:
            worker.runs -= 1
        self._changed.set()

    def sender(self, source: Source) -> Send | None:
        """How a worker carries a call; None while this process has to."""
        return partial(self._send, source) if self._cluster or self._alive() else None

    async def _send(self, source: Source, request: Request, timeouts: int) -> Response:
        while not (workers := self._alive()):
            await self._wait()
        worker = min(workers, key=attrgetter("calls"))
        what = self._providers.name(source), source.endpoint, request, timeouts
        worker.calls += 1
        try:
            response: Response = await worker.peer.call("send", *what)
        except LostError:
            raise TransientError("A worker was lost during a call.", billed=True) from None
        finally:
            worker.calls -= 1
        return response

    async def close(self) -> None:
        await asyncio.gather(*(worker.stop() for worker in self._connected))
        self._connected.clear()
        if self._cluster is not None:
            await asyncio.to_thread(self._cluster.close)
