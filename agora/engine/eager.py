"""Starts a coroutine at once, and pays for a task only if it has to wait."""

import asyncio
import types
from collections.abc import Coroutine, Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

T = TypeVar("T")


async def together(jobs: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
    """All the results, or else the first error, with the other jobs cancelled."""
    with first_error():
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(job) for job in jobs]
    return [task.result() for task in tasks]


@contextmanager
def first_error() -> Iterator[None]:
    """Raise what went wrong first in a task group; the rest only followed from it."""
    try:
        yield
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from errors.exceptions[0].__cause__


def start(group: asyncio.TaskGroup, coroutine: Coroutine[Any, Any, T]) -> "asyncio.Future[T]":
    """Most jobs of a replay never wait, and a task costs more than they do.

    This is Python 3.12's eager task factory, for 3.11.
    """
    try:
        waiting = coroutine.send(None)
    except StopIteration as end:
        done: asyncio.Future[T] = asyncio.Future()
        done.set_result(end.value)
        return done
    # A bare await marks its future as claimed; the task will claim it anew.
    if waiting is not None:
        waiting._asyncio_future_blocking = False
    task = group.create_task(_resume(coroutine, waiting))
    task.add_done_callback(lambda _: coroutine.close())
    return task


async def _resume(coroutine: Coroutine[Any, Any, T], waiting: "asyncio.Future[Any] | None") -> T:
    if waiting is not None:
        with suppress(Exception):  # the coroutine meets it when it asks the future for its result
            await waiting
    result: T = await _rest(coroutine)
    return result


@types.coroutine
def _rest(coroutine: Any) -> Generator[Any, Any, Any]:
    return (yield from coroutine.__await__())
