"""Calls between two event loops, in both directions, over any link that carries bytes.

Messages are pickled, as Dask's own are. They pass only between the user's own processes, and none
is ever stored.
"""

import asyncio
import pickle
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain, count
from queue import SimpleQueue
from typing import Any, Protocol

import cloudpickle

from agora.errors import AgoraError, PluginError

_CALL, _RESULT, _ERROR, _CANCEL = range(4)


class LostError(Exception):
    """The other end has gone."""


class Link(Protocol):
    """Both block, and raise `EOFError` or `OSError` once the other end has gone."""

    def send(self, batches: list[bytes]) -> None:
        """An empty list says that no more will come."""

    def receive(self) -> list[bytes]: ...


class Peer:
    def __init__(self, link: Link, service: object) -> None:
        """The other end may call `service`'s coroutine methods."""
        self._link, self._service = link, service
        self._loop = asyncio.get_running_loop()
        self.gone = asyncio.Event()
        self._numbers = count()
        self._waiting: dict[int, asyncio.Future[Any]] = {}
        self._serving: dict[int, asyncio.Task[None]] = {}
        self._messages: list[tuple[int, int, Any]] = []
        self._outbox: SimpleQueue[bytes] = SimpleQueue()
        self._writer = threading.Thread(target=self._write, daemon=True)
        self._writer.start()
        threading.Thread(target=self._read, daemon=True).start()

    async def call(self, method: str, *arguments: Any) -> Any:
        if self.gone.is_set():
            raise LostError
        result = self._waiting[number := next(self._numbers)] = self._loop.create_future()
        self._post(_CALL, number, (method, arguments))
        try:
            return await result
        finally:
            if self._waiting.pop(number, None):
                self._post(_CANCEL, number, None)

    async def served(self) -> None:
        """Wait for the end of what the other end has asked for."""
        if self._serving:
            await asyncio.wait(self._serving.values())

    async def close(self) -> None:
        self._lose()
        for task in self._serving.values():
            task.cancel()
        await self.served()
        await asyncio.to_thread(self._writer.join, 2)

    def _post(self, kind: int, number: int, content: Any) -> None:
        if not self._messages:
            self._loop.call_soon(self._flush)
        self._messages.append((kind, number, content))

    def _flush(self) -> None:
        messages, self._messages = self._messages, []
        with self._losing_on_error():
            self._outbox.put(pickle.dumps(messages))

    @contextmanager
    def _losing_on_error(self) -> Iterator[None]:
        """Someone would wait for ever for a message that cannot be written or read."""
        try:
            yield
        except Exception:
            self._lose()
            raise

    def _write(self) -> None:
        with suppress(EOFError, OSError):
            while batch := self._outbox.get():
                batches = [batch]
                while batch and not self._outbox.empty():
                    batches.append(batch := self._outbox.get())
                self._link.send(list(filter(None, batches)))
                if not batch:
                    break
            self._link.send([])

    def _read(self) -> None:
        with suppress(RuntimeError):  # the loop has closed
            try:
                with suppress(EOFError, OSError):
                    while batches := self._link.receive():
                        self._loop.call_soon_threadsafe(self._take, batches)
            finally:
                self._loop.call_soon_threadsafe(self._lose)

    def _take(self, batches: list[bytes]) -> None:
        if self.gone.is_set():
            return
        with self._losing_on_error():
            for kind, number, content in chain.from_iterable(map(pickle.loads, batches)):
                if kind == _CALL:
                    self._serving[number] = self._loop.create_task(self._serve(number, *content))
                elif kind == _CANCEL:
                    if task := self._serving.get(number):
                        task.cancel()
                elif (result := self._waiting.pop(number, None)) and not result.done():
                    if kind == _RESULT:
                        result.set_result(content)
                    else:
                        result.set_exception(_unpacked(*content))

    async def _serve(self, number: int, method: str, arguments: tuple[Any, ...]) -> None:
        try:
            self._post(_RESULT, number, await getattr(self._service, method)(*arguments))
        except Exception as error:
            self._post(_ERROR, number, _packed(error))
        finally:
            del self._serving[number]

    def _lose(self) -> None:
        self.gone.set()
        self._outbox.put(b"")
        waiting, self._waiting = self._waiting, {}
        for result in waiting.values():
            if not result.done():
                result.set_exception(LostError())


def _packed(error: Exception) -> tuple[bytes, str]:
    """A plugin's own fault keeps its traceback, even where the error itself cannot travel."""
    expected = isinstance(error, AgoraError | TimeoutError)
    story = "" if expected else "".join(traceback.format_exception(error))
    try:
        return cloudpickle.dumps(error), story
    except Exception:
        return b"", story or str(error)


def _unpacked(packed: bytes, story: str) -> Exception:
    try:
        error: Exception = pickle.loads(packed)
    except Exception:
        return PluginError(f"A plugin failed on a worker:\n{story}")
    if story:
        error.add_note(f"In the other process:\n{story}")
    return error
