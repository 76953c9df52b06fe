"""Ends calls that hang, and leaves alone those that are only slow: each one cut is paid twice."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

_TICK = 0.1
#: In seconds: the least that a call gets, on a hosted service and on the user's own hardware.
_LEAST_HOSTED, _LEAST_LOCAL = 3.0, 120.0
_FIRST_LOCAL = 900.0
_MOST_DOUBLINGS = 6


@dataclass(slots=True, eq=False)
class _Call:
    timeout: asyncio.Timeout
    max_tokens: int
    doublings: int
    began: float
    #: When its time started to count, and whether a later call has been answered.
    since: float
    overtaken: bool = False


class Deadlines:
    """A call gets three times as long as the slowest recent call of its length took."""

    def __init__(self, fixed: float | None, *, local: bool) -> None:
        #: Whether the event loop is running late.
        self.overloaded = False
        self._fixed, self._local = fixed, local
        self._loop = asyncio.get_running_loop()
        self._calls: dict[_Call, None] = {}
        self._slowest: dict[int, float] = {}
        self._answered: list[float] = []
        self._timer: asyncio.TimerHandle | None = None
        self._stalled = 0.0
        self._shared_doublings = 0

    def _now(self) -> float:
        """A clock that stands while the loop does: for an import, say, or a laptop's sleep."""
        now = self._loop.time()
        return (now if self._timer is None else min(now, self._timer.when())) - self._stalled

    @asynccontextmanager
    async def watch(self, max_tokens: int, timeouts: int) -> AsyncIterator[None]:
        """Raises `TimeoutError`. `timeouts` counts this call's earlier ones."""
        async with asyncio.timeout(None) as timeout:
            if self._timer is None:
                self._timer = self._loop.call_later(_TICK, self._tick)
            call = _Call(timeout, max_tokens, timeouts, self._now(), self._now())
            self._calls[call] = None
            try:
                yield
            finally:
                self._calls.pop(call, None)
        slowest = 0.98 * self._slowest.get(max_tokens, 0)
        self._slowest[max_tokens] = max(slowest, self._now() - call.began)
        self._answered.append(call.began)
        self._shared_doublings = 0

    def _allowed(self, max_tokens: int) -> float:
        first = _FIRST_LOCAL if self._local else 15 + max_tokens / 20
        slowest = self._slowest.get(max_tokens)
        if slowest is None:
            others = (took * max(1, max_tokens / size) for size, took in self._slowest.items())
            slowest = min(max(others, default=first), first / 3)
        return max(_LEAST_LOCAL if self._local else _LEAST_HOSTED, 3 * slowest)

    def _tick(self) -> None:
        assert self._timer is not None
        late = max(0.0, self._loop.time() - self._timer.when())
        self._stalled, self.overloaded = self._stalled + late, late > _TICK
        self._timer = self._loop.call_later(_TICK, self._tick) if self._calls else None
        now, answered, self._answered = self._now(), self._answered, []
        earliest, latest = min(answered, default=now + 1), max(answered, default=-1.0)
        for call in list(self._calls):
            call.overtaken |= latest > call.began
            if earliest <= call.began and not self._fixed:
                call.since = now  # the server is working through a queue that it is in
            if now - call.since > (self._fixed or _LEAST_HOSTED) and self._overdue(call, now):
                del self._calls[call]
                call.timeout.reschedule(0)

    def _overdue(self, call: _Call, now: float) -> bool:
        if self._fixed:
            return True
        # When no call is answered, the whole service may have slowed down. So for each call that
        # is cut then, the others get twice as long.
        doublings = max(call.doublings, 0 if call.overtaken else self._shared_doublings)
        if now - call.since <= self._allowed(call.max_tokens) * 2 ** min(
            doublings, _MOST_DOUBLINGS
        ):
            return False
        if self._slowest and not call.overtaken:
            self._shared_doublings = min(self._shared_doublings + 1, 4)
        return True
