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
from agora.llm.courier import Delivery, Send
from agora.llm.pool import Pool, Source
from agora.results.folder import Folder
from agora.study.study import Study
from agora.workers.briefing import Briefing, Providers, scenarios_of
from agora.workers.cluster import Cluster
from agora.workers.hand import Hand, Hired
from agora.workers.peer import LostError
from agora.workers.processes import Child

# Enough runs to keep a provider busy, and few enough that earlier seeds finish first.
RUNS_AT_ONCE = 24
#: Runs that wait for nothing, sent ahead so that a worker is never idle between two.
_SENT_AHEAD = 3
_LOOK_EVERY = 0.5

_log = logging.getLogger("agora")


class Crew:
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
        self._hired: set[Hand] = set()
        self._ready: list[Hand] = []
        self._cluster: Cluster | None = None
        self._runs_here = 0
        self._works_here = self._options.cluster is None and (self._options.workers or 1) == 1
        self._changed = asyncio.Event()

    async def staff(self, wanted: Callable[[], Awaitable[int]]) -> None:
        """Runs beside the study. `wanted` says how many workers it needs, once it needs any."""
        if self._options.cluster is not None:
            with first_error():
                await self._staff_from_cluster(self._options.cluster)
        elif self._options.workers is None:
            if count := await wanted():
                # Nobody asked for workers, so a plugin that cannot travel just stays here.
                with suppress(PluginError):
                    await self._staff_from_machine(count)
        elif self._options.workers > 1:
            await self._staff_from_machine(self._options.workers)

    async def _staff_from_machine(self, count: int) -> None:
        briefing = self._briefing()
        hands = [self._hire(Child()) for _ in range(count)]
        # All start together, or the first to be ready would get every run.
        failures = await asyncio.gather(
            *(hand.peer.call("brief", briefing) for hand in hands), return_exceptions=True
        )
        for failure in failures:
            if failure and not isinstance(failure, LostError):
                raise failure
        self._works_here = False
        await asyncio.gather(*map(self._employ, hands))
        self._works_here = True
        self._changed.set()

    async def _staff_from_cluster(self, address: str) -> None:
        briefing, told = self._briefing(), False
        self._cluster = await asyncio.to_thread(Cluster, address)

        async def take_on(hand: Hand) -> None:
            with suppress(LostError):
                await hand.peer.call("brief", briefing)
                await asyncio.sleep(_LOOK_EVERY)  # for those that joined with it
            await self._employ(hand)

        async with asyncio.TaskGroup() as group:
            while True:
                for remote in await asyncio.to_thread(self._cluster.newcomers):
                    group.create_task(take_on(self._hire(remote)))
                if not (self._hired or told):
                    _log.warning("The cluster has no workers. Agora waits for some to join.")
                told = not self._hired
                await asyncio.sleep(_LOOK_EVERY)

    def _briefing(self) -> Briefing:
        return Briefing(Briefing.pack(self._scenarios), self._versions, self._options, self._waits)

    def _hire(self, link: Hired) -> Hand:
        self._hired.add(hand := Hand(link, self._folder, self._pool, self._providers))
        return hand

    async def _employ(self, hand: Hand) -> None:
        self._ready.append(hand)
        self._changed.set()
        with suppress(LostError):
            await hand.follow()
        _log.warning("A worker was lost. Its unfinished runs go on elsewhere.")
        self._ready.remove(hand)
        await hand.peer.served()
        await hand.dismiss()
        self._hired.remove(hand)

    async def _wait(self) -> None:
        self._changed.clear()
        await self._changed.wait()

    def _alive(self) -> list[Hand]:
        return [hand for hand in self._ready if not hand.peer.gone.is_set()]

    async def place(self, left: int) -> Hand | None:
        """Room for one of the `left` runs that wait; None is this process. Follow with `free`."""
        while True:
            room = RUNS_AT_ONCE if self._waits else 1
            if hands := self._alive():
                if left > _SENT_AHEAD * len(hands):
                    room = max(room, _SENT_AHEAD)
                if (hand := min(hands, key=attrgetter("runs"))).runs < room:
                    hand.runs += 1
                    return hand
            elif self._works_here and self._runs_here < room:
                self._runs_here += 1
                return None
            await self._wait()

    def free(self, hand: Hand | None) -> None:
        if hand is None:
            self._runs_here -= 1
        else:
            hand.runs -= 1
        self._changed.set()

    def sender(self, source: Source) -> Send | None:
        """How a worker carries a call; None while this process has to."""
        return partial(self._send, source) if self._cluster or self._alive() else None

    async def _send(self, source: Source, request: Request, timeouts: int) -> Delivery:
        while not (hands := self._alive()):
            await self._wait()
        hand = min(hands, key=attrgetter("calls"))
        what = self._providers.name(source), source.endpoint, request, timeouts
        hand.calls += 1
        try:
            delivery: Delivery = await hand.peer.call("send", *what)
        except LostError:
            raise TransientError("A worker was lost during a call.", billed=True) from None
        finally:
            hand.calls -= 1
        return delivery

    async def close(self) -> None:
        await asyncio.gather(*(hand.dismiss() for hand in self._hired))
        if self._cluster is not None:
            await asyncio.to_thread(self._cluster.close)
