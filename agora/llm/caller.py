"""Carries a call that has been cleared to leave, in whichever process is to make it."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

from agora.core.messages import Reply, Request
from agora.llm.deadlines import Deadlines
from agora.protocols import Provider


class Response(NamedTuple):
    reply: Reply
    #: Whether the process has no time to spare for more calls.
    overloaded: bool


Send = Callable[[Request, int], Awaitable[Response]]


class Caller:
    def __init__(self, provider: Provider, deadline: float | None) -> None:
        self.provider = provider
        self._deadlines = Deadlines(deadline, local=provider.local)

    async def send(self, request: Request, timeouts: int) -> Response:
        """Raises `TimeoutError`. `timeouts` counts this call's earlier ones."""
        async with self._deadlines.watch(request.max_tokens, timeouts):
            reply = await self.provider.complete(request)
        return Response(reply, self._deadlines.overloaded)
