"""litellm, set up to make one plain call and nothing else. It is imported on the first call."""

import asyncio
import gc
import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar
from datetime import datetime
from functools import cache
from typing import Any
from weakref import WeakSet

_ENVIRONMENT = {
    # Without these it contacts other hosts, and loads any .env file that it finds.
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_OFFLINE_MODE": "true",
    "LITELLM_MODE": "PRODUCTION",
    "LITELLM_LOG": "ERROR",
    # Agora decides how many calls are in flight.
    "AIOHTTP_CONNECTOR_LIMIT": "100000",
    "AIOHTTP_CONNECTOR_LIMIT_PER_HOST": "100000",
}


@cache
def client() -> Any:
    for name, value in _ENVIRONMENT.items():
        os.environ.setdefault(name, value)
    # The import makes a million objects that last. Scanning them slows it, each call and the exit.
    collecting = gc.isenabled()
    gc.disable()
    try:
        import litellm

        gc.freeze()
    finally:
        if collecting:
            gc.enable()
    litellm.suppress_debug_info = True
    return litellm


@cache
def _unlogged() -> tuple[Callable[..., Any], ContextVar[bool]]:
    """A logger that does nothing, and the flag that keeps a call from litellm's callbacks.

    Pricing and logging a call, which Agora does itself, are over a third of litellm's work.
    """
    from litellm import utils
    from litellm.litellm_core_utils.litellm_logging import Logging

    skipped = dict.fromkeys(("pre_call", "post_call", "response_cost_calculator"), _nothing)
    flag = getattr(utils, "is_internal_call", None) or ContextVar("unused")
    return type("Unlogged", (Logging,), skipped), flag


def _nothing(*arguments: Any, **keywords: Any) -> None:
    pass


class _Inline(ThreadPoolExecutor):
    """Prepares litellm's requests on the event loop, and runs all else on threads as usual.

    That work holds the interpreter lock, so on a thread it only slows every call under way.
    """

    def submit(self, work: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
        inner = (getattr(work, "args", None) or [None])[0]
        if not (_quick.get() and getattr(inner, "func", None) is client().main.completion):
            return super().submit(work, *arguments, **keywords)
        done: Future[Any] = Future()
        try:
            done.set_result(work())
        except Exception as error:
            done.set_exception(error)
        return done


_quick = ContextVar("quick", default=False)
_prepared: WeakSet[asyncio.AbstractEventLoop] = WeakSet()


async def call(arguments: dict[str, Any], *, quick: bool) -> Any:
    """`quick` says that litellm prepares this service's requests without waiting on anything."""
    if (loop := asyncio.get_running_loop()) not in _prepared:
        _prepared.add(loop)
        loop.set_default_executor(_Inline())
    _quick.set(quick)
    litellm, (logger, internal) = client(), _unlogged()
    log = logger(
        model=arguments["model"],
        messages=arguments["messages"],
        stream=False,
        call_type="acompletion",
        start_time=datetime.now(),
        litellm_call_id="",
        function_id="",
    )
    before = internal.set(True)
    try:
        return await litellm.acompletion(**arguments, litellm_logging_obj=log)
    finally:
        internal.reset(before)


async def disconnect() -> None:
    """Close litellm's connections, which belong to an event loop that is about to end."""
    if client.cache_info().currsize:
        await client().close_litellm_async_clients()
        client().in_memory_llm_clients_cache.flush_cache()
