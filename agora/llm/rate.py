"""Learns a service's rate limit from its rejections alone.

There is no limit until calls are rejected. A streak of rejections is a *wall*: single calls probe
until it opens, and the calls accepted from one opening to the next give the rate. Between walls,
each call raises the rate a little and each rejection lowers it, which balances at `_SHARE`
rejected. Rejections that go on although the rate has halved are *noise*, and are then ignored.

The constants were tuned with `python -m benchmarks pacing-simulated`; run it after any change.
"""

import math
from collections import deque
from itertools import islice

from agora.llm.noise import Noise
from agora.llm.streak import Streak
from agora.llm.ticket import Ticket

_SHARE = 0.01
_STEP = 0.03
#: The longest period over which services count, with time to notice its end, in seconds.
_PERIOD = 70.0
#: Timers fire late; a schedule may catch up by this many seconds.
CATCH_UP = 0.02


class Rate:
    def __init__(self) -> None:
        #: Calls a second, and the time before which none may leave.
        self.limit = math.inf
        self.next_at = -math.inf
        self._recent: deque[Ticket] = deque()
        self._streak, self._noise = Streak(), Noise()
        self._round_trip = 0.0
        #: Calls since the last rejection, and the last call that has been reacted to.
        self._calm = self._answered_until = 0
        #: Whether a calm has ended in a rejection at this rate, as it does near a real limit.
        self._confirmed = False
        # The wall: when it closed, the call that is probing it, and when it last opened.
        self._closed_at: float | None = None
        self._probe: Ticket | None = None
        self._opened_at = -math.inf
        # What walls have shown.
        self._calls_a_cycle = 0
        self._walled_in_noise = self._by_the_minute = False

    @property
    def unknown(self) -> bool:
        return self.limit == math.inf and not self._noise.share

    def sent(self, ticket: Ticket, *, held: bool) -> None:
        """`held` says that the call had to wait for this rate."""
        now, ticket.rate = ticket.left_at, self.limit
        if self._closed_at is not None and self._probe is not None:
            self._open(self._probe.left_at, self._closed_at)
        self._recent.append(ticket)
        while self._recent[0].left_at < now - _PERIOD - 5:
            self._recent.popleft()
        self.next_at = max(self.next_at, now - CATCH_UP) + 1 / self.limit
        if self._closed_at is not None:
            # A probe that has not come back in this time was accepted.
            self._probe, self.next_at = ticket, max(self.next_at, now + 2 * self._round_trip + 0.02)
            return
        self._calm += 1
        if held:
            self.limit *= 1 + self._growth()
        self._noise.sent(self.limit, self._calm, held=held)

    def _growth(self) -> float:
        """Steady near the limit, and ever faster as a calm suggests that the limit is far off."""
        # A limit by the minute answers a minute late, so it is approached more slowly.
        cycle = max(3 * self.limit, 1.5 * self._calls_a_cycle * self._by_the_minute)
        steady = min(_STEP * _SHARE, 0.03 / cycle)
        # An estimate that no rejection has borne out yet may be far too low.
        tried = self._noise.fall.rejections or self._confirmed or self._by_the_minute
        calm = self._calm / (max(100, cycle) if tried else max(25, self.limit))
        eager = min(steady * calm**3, 0.12 / self.limit, 0.02)
        return 1.5 * _STEP * self._noise.share + max(steady, eager)

    def rejected(self, ticket: Ticket, now: float, wait: float | None) -> None:
        ticket.rejected = True
        self._confirmed |= self._calm > 50 and self.limit < math.inf
        self._calm, self._round_trip = 0, min(now - ticket.left_at, 1.0)
        noisy = self._noise.share > 0 or self._walled_in_noise
        streak = self._streak.ends_with(ticket, 12 if noisy else 8)
        if ticket.number <= self._answered_until:
            return
        if streak or self._closed_at is not None:
            self._close(now, wait)
        elif self.limit == math.inf:
            if self._noise.is_exceeded():
                rate = max(self._accepted(now - span, now)[1] for span in (0.5, 2))
                self._set(rate / (1 - self._noise.share))
                self._confirmed = False
        elif ticket.rate > 1.3 * self.limit:
            return  # it tells of a rate that has been given up already
        elif not noisy and (crowded := self._crowded_rate()):
            self._set(crowded)
            self._answered_until = self._recent[-1].number
        else:
            self._slow_down()

    def _set(self, limit: float) -> None:
        self.limit = limit
        self._noise.restart(limit)

    def _slow_down(self) -> None:
        # With no wall so far, the rejections may well be noise: find out quickly.
        step = _STEP if self._calls_a_cycle or self._confirmed else 2 * _STEP
        self.limit = max(self.limit * (1 - step), 1 / _PERIOD)
        if self._noise.is_proved(self.limit):
            self._set(2.5 * self.limit if self._walled_in_noise else math.inf)

    def _crowded_rate(self) -> float | None:
        """Where rejections are too dense for noise, the rate of the calls accepted among them."""
        last = list(islice(reversed(self._recent), 40))[::-1]
        places = [n for n, t in enumerate(last) if t.rejected and t.left_at > self._opened_at][-8:]
        if len(places) < 8 or not 3 <= (accepted := places[-1] - places[0] - 7) <= 8:
            return None
        span = last[places[-1]].left_at - last[places[0]].left_at
        return max(self.limit / 3, min(self.limit * 0.8, 1.05 * accepted / max(span, 0.001)))

    def _accepted(self, since: float, until: float) -> tuple[int, float]:
        """The calls accepted in a span, and their rate."""
        count = sum(not t.rejected and since <= t.left_at < until for t in self._recent)
        span = until - max(since, self._recent[0].left_at)
        return count, max(count, 1) / max(span, 0.05)

    def _close(self, now: float, wait: float | None) -> None:
        self._closed_at = now if self._closed_at is None else self._closed_at
        self._probe, self._answered_until = None, self._recent[-1].number
        closed_for = now - self._closed_at
        pause = min(max(0.25, 0.7 * closed_for), 5.0 if closed_for < _PERIOD else 20.0)
        # A wait is taken at its word, until the service has gone back on it for some seconds.
        least = 0.05 if wait and closed_for < 3 else pause
        self.next_at = max(self.next_at, now + max(wait or 0, least))

    def _open(self, now: float, closed_at: float) -> None:
        count, rate = self._accepted(max(self._opened_at, now - _PERIOD), now)
        if count and now - closed_at < _PERIOD:  # or else it was an outage, and shows no rate
            rate /= 1 - self._noise.share
            if count < 5:  # too few to go by
                rate = max(rate, min(self.limit / 2, 3 * rate))
            # A pause that outlasted the wall makes the rate look lower than it is.
            self.limit = self.limit if rate < self.limit < 1.5 * rate else rate
            self._calls_a_cycle = count
            self._walled_in_noise |= self._noise.share > 0
        self._by_the_minute |= now - closed_at > 2.5
        self._closed_at, self._probe, self._opened_at = None, None, now
        self._noise.restart(self.limit)
