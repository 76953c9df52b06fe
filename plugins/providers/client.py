"""litellm, set up to make one plain call and nothing else. It is imported on the first call."""

import os
from functools import cache
from typing import Any

_ENVIRONMENT = {
    # Without these it contacts other hosts, and loads any .env file that it finds.
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_OFFLINE_MODE": "true",
    "LITELLM_MODE": "PRODUCTION",
    "LITELLM_LOG": "ERROR",
}


@cache
def client() -> Any:
    for name, value in _ENVIRONMENT.items():
        os.environ.setdefault(name, value)
    import litellm

    litellm.suppress_debug_info = True
    return litellm


async def disconnect() -> None:
    """Close litellm's connections, which belong to an event loop that is about to end."""
    if client.cache_info().currsize:
        await client().close_litellm_async_clients()
        client().in_memory_llm_clients_cache.flush_cache()
