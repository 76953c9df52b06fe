"""When a call may leave: in order of priority, within the window, the rate and the budget."""

import asyncio
import heapq
import math
from itertools import count

from agora.core.messages import Reply
from agora.errors import AgoraError, TransientError
from agora.llm.budget import Budget
from agora.llm.options import Options
from agora.llm.quota import Quota
from agora.llm.rate import Rate
from agora.llm.ticket import Ticket
from agora.llm.window import Window

Priority = tuple[int, ...]

_RAMP_EVERY = 0.01
#: The longest pause between two calls to a server that is down, in seconds.
_LONGEST_PAUSE = 15.0


class Pacer:
    def __init__(self, options: Options, budget: Budget, *, local: bool) -> None:
        self.in_flight = 0
        #: Dollars that a call may cost beyond its worst, for all we know before the first reply.
        self.doubt = 0.0
        self._budget = budget
        self._window = Window(options.concurrency, local=local)
        self._rate = Rate()
        self._requests = Quota(options.requests_per_minute)
        self._tokens = Quota(options.tokens_per_minute)
        self._waiting: list[tuple[Priority, int, Ticket, asyncio.Future[None]]] = []
        self._order = count()
        self._loop = asyncio.get_running_loop()
        self._timer: asyncio.TimerHandle | None = None
        self._paused_until = -math.inf
        self._ramp_at = self._loop.time()
        self._held = self._has_replied = False
        budget.watchers.append(self._admit)

    async def acquire(self, priority: Priority, ticket: Ticket) -> None:
        """Wait for leave to go, with the ticket's worst cost set aside. Follow with `release`."""
        turn = self._loop.create_future()
        heapq.heappush(self._waiting, (priority, next(self._order), ticket, turn))
        self._admit()
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled() and turn.exception() is None:
                self.release(ticket, 0.0)
            raise

    def release(self, ticket: Ticket, cost: float | None) -> None:
        self.in_flight -= 1
        self._budget.settle(ticket, cost)

    def replied(self, ticket: Ticket, reply: Reply, *, overloaded: bool) -> None:
        """`overloaded` says that this process has no time to spare for more calls."""
        self.doubt, self._has_replied = 0.0, True
        full = bool(self._waiting) and self.in_flight >= self._window.size
        self._window.replied(more_wanted=full and not overloaded)
        if (excess := reply.input_tokens + reply.output_tokens - ticket.tokens) > 0:
            self._tokens.spend(excess, self._loop.time())
        if said := reply.limits:
            self._requests.hear(
                said.requests, said.requests_left, said.requests_reset, ticket.number
            )
            self._tokens.hear(said.tokens, said.tokens_left, said.tokens_reset, ticket.tokens_sent)

    def failed(self, ticket: Ticket, error: TransientError) -> None:
        now = self._loop.time()
        if self._rate.unknown if error.throttled else not self._has_replied:
            # Let other calls come back before sending more: this may be the first of many.
            self._paused_until = max(self._paused_until, now + 0.04)
        if error.throttled:
            if ticket.number > 1:
                self._rate.rejected(ticket, now, error.wait)
            return
        self._window.failed(ticket, self.in_flight - 1)
        if down := self._window.down:
            pause = min(0.1 * 2 ** min(down, 10), _LONGEST_PAUSE)
            self._paused_until = now + max(pause, error.wait or 0)

    def _admit(self) -> None:
        while self._waiting:
            _, _, ticket, turn = self._waiting[0]
            if not turn.done():
                if not self._may_leave(now := self._loop.time()):
                    return
                try:
                    if not self._budget.reserve(ticket, self.doubt):
                        return
                except (AgoraError, OSError) as error:
                    turn.set_exception(error)
                else:
                    self._send(ticket, now)
                    turn.set_result(None)
            heapq.heappop(self._waiting)

    def _may_leave(self, now: float) -> bool:
        """If not, and only time stands in the way, arranges to look again."""
        due = max(self._paused_until, self._requests.next_at, self._tokens.next_at)
        if self.in_flight >= self._window.size:
            self._held = False
            if not self._window.ramping:
                return False
            if now >= (due := max(due, self._ramp_at, self._rate.next_at)):
                self._window.ramp()
                self._ramp_at = now + _RAMP_EVERY
        elif max(due, self._rate.next_at) > now:
            due, self._held = max(due, self._rate.next_at), self._rate.next_at > due
        if due > now and (self._timer is None or self._timer.when() > due + 0.001):
            if self._timer is not None:
                self._timer.cancel()
            self._timer = self._loop.call_at(due + 1e-6, self._wake)
        return due <= now

    def _wake(self) -> None:
        self._timer = None
        self._admit()

    def _send(self, ticket: Ticket, now: float) -> None:
        self.in_flight += 1
        self._requests.spend(1, now)
        self._tokens.spend(ticket.tokens, now)
        ticket.number, ticket.tokens_sent = int(self._requests.sent), self._tokens.sent
        ticket.left_at, ticket.load = now, self.in_flight
        if ticket.number == 1:
            # It may stall the loop on an import, which must not look like a slow service.
            self._paused_until = now + 0.001
            return
        self._rate.sent(ticket, held=self._held)
        # Calls that a late timer lets go together have all been held.
        self._held = self._held and len(self._waiting) > 1 and self._rate.limit < math.inf
