"""Gathers concurrent requests into batches, for a model that runs in this process."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

T = TypeVar("T")
R = TypeVar("R")


class Batcher(Generic[T, R]):
    """`await batcher(item)` gives that item's result from `work`, which runs on a thread.

    One batch runs at a time, and what arrives meanwhile forms the next.
    """

    def __init__(self, work: Callable[[list[T]], Sequence[R]], size: int) -> None:
        self._work, self._size = work, size
        self._waiting: list[tuple[T, asyncio.Future[R]]] = []
        self._server: asyncio.Task[None] | None = None

    async def __call__(self, item: T) -> R:
        result: asyncio.Future[R] = asyncio.get_running_loop().create_future()
        self._waiting.append((item, result))
        if self._server is None or self._server.done():
            self._server = asyncio.create_task(self._serve())
        return await result

    async def _serve(self) -> None:
        while True:
            await asyncio.sleep(0.002)  # lets the callers that the last batch released ask again
            wanted = [entry for entry in self._waiting if not entry[1].done()]
            batch, self._waiting = wanted[: self._size], wanted[self._size :]
            if not batch:
                return
            try:
                values = await asyncio.to_thread(self._work, [item for item, _ in batch])
                for (_, result), value in zip(batch, values, strict=True):
                    if not result.done():
                        result.set_result(value)
            except Exception as error:
                for _, result in batch:
                    if not result.done():
                        result.set_exception(error)
