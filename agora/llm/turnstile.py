"""Lets calls set out one at a time unless many wait, the most urgent first."""

import asyncio
import heapq
from itertools import count

from agora.llm.pacing import Priority

#: About how many turns of the event loop a call takes to reach its socket.
_TURNS_TO_SEND = 6
#: So many waiting calls show that this process is the limit, and not the model. They then leave
#: together: the client's code stays in the processor's cache, which nearly halves a call's work.
_CROWD = 48


class Turnstile:
    """Calls that set out together share the event loop, so all leave with the last of them. They
    then come back together and do the same again, and every link of a run's critical path waits.
    """

    def __init__(self) -> None:
        self._waiting: list[tuple[Priority, int, asyncio.Future[None]]] = []
        self._order = count()
        self._turning = False

    async def wait(self, priority: Priority) -> None:
        turn = asyncio.get_running_loop().create_future()
        heapq.heappush(self._waiting, (priority, next(self._order), turn))
        if not self._turning:
            self._turn(0)
        await turn

    def _turn(self, left: int) -> None:
        self._turning = bool(left or self._waiting)
        if not self._turning:
            return
        if not left:
            left = _TURNS_TO_SEND
            for _ in range(_CROWD if len(self._waiting) >= _CROWD else 1):
                if not (turn := heapq.heappop(self._waiting)[2]).done():
                    turn.set_result(None)
        asyncio.get_running_loop().call_soon(self._turn, left - 1)
