"""The line to one provider: pacing, the budget, a deadline and retries around each call."""

import asyncio

import orjson
import tenacity

from agora.core.messages import Reply, Request
from agora.errors import ProviderError, TransientError
from agora.llm.budget import Budget
from agora.llm.options import Options
from agora.llm.pacing import Pacer, Priority
from agora.llm.tally import Tally
from agora.protocols import Provider


def most_tokens(request: Request) -> int:
    """An upper bound on a request's input: no tokenizer makes more than a token a byte."""
    return len(orjson.dumps([request.messages, request.json_schema])) + 16


class Line:
    def __init__(self, provider: Provider, options: Options, budget: Budget, tally: Tally) -> None:
        self.provider = provider
        self.price = provider.price()
        #: The tasks whose call has left: cancelling one would waste money.
        self.in_flight: set[asyncio.Task[object] | None] = set()
        self.closing = False
        self._options = options
        self._budget = budget
        self._tally = tally
        self._pacer = Pacer(options)

    def cost(self, reply: Reply) -> float | None:
        if self.price is None:
            return None
        return self.price.cost(reply.input_tokens, reply.output_tokens, reply.cached_tokens)

    async def call(self, request: Request, priority: Priority) -> Reply:
        retrying = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_exception_type(TransientError),
            wait=tenacity.wait_random_exponential(0.25, 30),
            stop=tenacity.stop_after_attempt(8) | (lambda state: self.closing),  # type: ignore[operator]
            reraise=True,
        )
        try:
            return await retrying(self._attempt, request, priority)
        except TransientError as error:
            raise ProviderError(f"{error} Run the same command again to go on.") from error

    async def _attempt(self, request: Request, priority: Priority) -> Reply:
        worst = self.price.cost(most_tokens(request), request.max_tokens) if self.price else 0.0
        await self._pacer.acquire(priority)
        try:
            await self._budget.reserve(worst)
            cost, task = worst, asyncio.current_task()
            self.in_flight.add(task)
            try:
                async with asyncio.timeout(self._options.deadline or 120):
                    reply = await self.provider.complete(request)
                cost = self.cost(reply) or 0.0
                return reply
            except TimeoutError as error:
                self._tally.retries += 1
                raise TransientError("A call passed its deadline.", billed=True) from error
            except ProviderError as error:
                self._tally.retries += isinstance(error, TransientError)
                cost = worst if getattr(error, "billed", False) else 0.0
                raise
            finally:
                self.in_flight.discard(task)
                self._budget.settle(worst, cost)
        finally:
            self._pacer.release()
