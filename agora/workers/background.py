"""Runs a coroutine on a loop of its own, so that it works the same in a notebook and a script."""

import asyncio
import gc
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, wait
from typing import Any, TypeVar

T = TypeVar("T")


def run_to_end(work: Coroutine[Any, Any, T], tick: Callable[[], None] = lambda: None) -> T:
    """`tick` is called here a few times a second. An interrupt cancels the work and lets it tidy
    up; a second interrupt does not wait for that.
    """
    loop = asyncio.new_event_loop()
    task = loop.create_task(work)
    ended: Future[None] = Future()

    def serve() -> None:
        try:
            with asyncio.Runner(loop_factory=lambda: loop) as runner:
                runner.run(asyncio.wait([task]))
        finally:
            ended.set_result(None)

    # Jobs and replies come and go by the million; the default threshold rescans them needlessly.
    threshold = gc.get_threshold()
    gc.set_threshold(50_000, 20, 100)
    threading.Thread(target=serve, name="agora", daemon=True).start()
    try:
        while not wait([ended], timeout=0.2).done:
            tick()
    except BaseException:
        if not loop.is_closed():
            loop.call_soon_threadsafe(task.cancel)
        ended.result()
        raise
    finally:
        gc.set_threshold(*threshold)
    return task.result()
