"""Learns a service's rate limit from its rejections alone.

There is no limit until calls are rejected. A streak of rejections is a *wall*: single calls probe
until it opens, and the calls accepted from one opening to the next give the rate. Between walls,
each call raises the rate a little and each rejection lowers it, which balances at `_SHARE`
rejected. Rejections that go on although the rate has halved are *noise*, and are then ignored.
"""

import math
from collections import deque
from itertools import islice

from agora.llm.ticket import Streak, Ticket

_SHARE = 0.01
#: Rejections up to this share are no reason to start pacing.
_TOLERATED = 0.035
_STEP = 0.03
#: The longest period over which services count, in seconds.
_PERIOD = 60.0
_MOST_NOISE = 0.35
#: Timers fire late; a schedule may catch up by this many seconds.
CATCH_UP = 0.02


class Rate:
    def __init__(self) -> None:
        #: Calls a second, and the time before which none may leave.
        self.limit = math.inf
        self.next_at = -math.inf
        self._recent: deque[Ticket] = deque()
        self._streak = Streak()
        self._noise = self._excess = 0.0
        self._since_rejection = 0
        self._confirmed = self._walled_in_noise = self._by_the_minute = False
        # The wall: when it closed, the call that is probing it, and when it last opened.
        self._closed_at: float | None = None
        self._probe: Ticket | None = None
        self._opened_at = -math.inf
        self._calls_a_cycle = self._answered_until = 0
        self._round_trip = 0.0
        # The fall under way: its first rate and call, its rejections, and the fall before it.
        self._fall = (math.inf, 0)
        self._fall_rejections = 0
        self._earlier_share = 1.0

    def sent(self, ticket: Ticket, *, held: bool) -> None:
        """`held` says that the call had to wait for this rate."""
        now = ticket.left_at
        if self._closed_at is not None and self._probe is not None:
            self._open(self._probe, self._closed_at)
        self._recent.append(ticket)
        while self._recent[0].left_at < now - _PERIOD - 15:
            self._recent.popleft()
        self.next_at = max(self.next_at, now - CATCH_UP) + 1 / self.limit
        if self._closed_at is not None:
            # A probe that has not come back in this time was accepted.
            self._probe, self.next_at = ticket, max(self.next_at, now + 2 * self._round_trip + 0.02)
            return
        self._since_rejection += 1
        self._noise *= 0.9995 if held else 0.9999
        if self._since_rejection * self._noise > 10:  # a calm that noise would not have left
            self._noise = 0.0
        self._excess = max(0.0, self._excess - 1.3 * self._noise - _TOLERATED)
        if held:
            self.limit *= 1 + self._growth()
            self._confirmed |= self._since_rejection > 100
            if self.limit > 1.1 * self._fall[0]:
                self._start_fall(earlier_share=1)

    def _growth(self) -> float:
        # A limit by the minute answers a minute late, so it is approached more slowly.
        cycle = max(3 * self.limit, self._calls_a_cycle * self._by_the_minute)
        steady = min(_STEP * _SHARE, 0.03 / cycle)
        calm = self._since_rejection / max(100, cycle)
        eager = min(steady * calm**3, 0.12 / self.limit, 0.02)
        return 1.5 * _STEP * self._noise + max(steady, eager)

    def rejected(self, ticket: Ticket, now: float, wait: float | None) -> None:
        ticket.rejected = True
        self._since_rejection = 0
        self._round_trip = min(now - ticket.left_at, 1.0)
        streak = self._streak.ends_with(ticket, 12 if self._noise > 0.1 else 8)
        if ticket.number <= self._answered_until:
            return
        if streak or self._closed_at is not None:
            self._closed_at = now if self._closed_at is None else self._closed_at
            self._probe, self._answered_until = None, self._last_number(ticket)
            closed_for = now - self._closed_at
            pause = min(max(0.25, closed_for / 2), 5.0 if closed_for < _PERIOD else 20.0)
            self.next_at = max(self.next_at, now + max(wait or 0, 0.05 if wait else pause))
        elif self.limit < math.inf and not self._noise and (rate := self._crowded_rate()):
            self.limit, self._answered_until = rate, self._last_number(ticket)
            self._start_fall(earlier_share=1)
        elif self.limit < math.inf:
            self._slow_down()
        else:
            self._excess += 1
            if self._excess > 4 + 60 * self._noise:
                self._excess, self._confirmed = 0, False
                self.limit = self._accepted(now - 2, now)[1] / (1 - self._noise)
                self._start_fall(earlier_share=1)

    def _crowded_rate(self) -> float | None:
        """Where rejections are too dense for noise, the rate of the calls accepted among them."""
        last = list(islice(reversed(self._recent), 40))[::-1]
        places = [n for n, t in enumerate(last) if t.rejected and t.left_at > self._opened_at][-8:]
        if len(places) < 8 or not 3 <= (accepted := places[-1] - places[0] - 7) <= 8:
            return None
        span = last[places[-1]].left_at - last[places[0]].left_at
        return max(self.limit / 3, min(self.limit * 0.8, 1.05 * accepted / max(span, 0.001)))

    def _last_number(self, ticket: Ticket) -> int:
        return (self._recent[-1] if self._recent else ticket).number

    def _accepted(self, since: float, until: float) -> tuple[int, float]:
        """The calls accepted in a span, and their rate."""
        times = [t.left_at for t in self._recent if not t.rejected and since <= t.left_at < until]
        span = until - max(since, self._recent[0].left_at)
        return len(times), max(len(times), 1) / max(span, 0.05)

    def _open(self, probe: Ticket, closed_at: float) -> None:
        now = probe.left_at
        count, rate = self._accepted(max(self._opened_at, now - _PERIOD - 10), now)
        if count and now - closed_at < _PERIOD + 10:  # or else it was an outage, and no rate
            rate /= 1 - self._noise
            if count < 5:  # too few to go by
                rate = max(rate, min(self.limit / 2, 3 * rate))
            # A pause that outlasted the wall makes the rate look lower than it is.
            self.limit = self.limit if rate < self.limit < 1.5 * rate else rate
            self._calls_a_cycle, self._walled_in_noise = count, self._noise > 0
        self._by_the_minute |= now - closed_at > 2.5
        self._closed_at, self._probe, self._opened_at = None, None, now
        self._start_fall(earlier_share=1)

    def _start_fall(self, earlier_share: float) -> None:
        self._fall = self.limit, self._recent[-1].number
        self._fall_rejections, self._earlier_share = 0, earlier_share

    def _slow_down(self) -> None:
        # With no wall so far, the rejections may well be noise: find out quickly.
        step = _STEP if self._calls_a_cycle or self._confirmed else 2 * _STEP
        self.limit = max(self.limit * (1 - step), 1 / _PERIOD)
        self._fall_rejections += 1
        if self.limit < 0.7 * self._fall[0]:
            share = self._fall_rejections / max(self._recent[-1].number - self._fall[1], 1)
            # Under a real limit, two such falls would have put an end to so few rejections.
            if max(share, self._earlier_share) < min(_MOST_NOISE, 2.5 * share):
                self._noise = (share + self._earlier_share) / 2
                self.limit, share = 2 * self.limit if self._walled_in_noise else math.inf, 1
            self._start_fall(earlier_share=share)
