"""When a call may leave."""

import asyncio
import heapq
from itertools import count

from agora.llm.options import Options

Priority = tuple[int, ...]


class Pacer:
    def __init__(self, options: Options) -> None:
        self._free = options.concurrency or 128
        self._waiting: list[tuple[Priority, int, asyncio.Future[None]]] = []
        self._order = count()

    async def acquire(self, priority: Priority) -> None:
        turn = asyncio.get_running_loop().create_future()
        heapq.heappush(self._waiting, (priority, next(self._order), turn))
        self._admit()
        await turn

    def release(self) -> None:
        self._free += 1
        self._admit()

    def _admit(self) -> None:
        while self._free and self._waiting:
            turn = heapq.heappop(self._waiting)[2]
            if not turn.done():
                self._free -= 1
                turn.set_result(None)
