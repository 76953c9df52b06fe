"""Learns how many calls a server takes at once."""

import sys
from contextlib import suppress

from agora.llm.streak import Streak
from agora.llm.ticket import Ticket

_FIRST, _RAMP_TO = 12, 128
MOST_HOSTED, _MOST_LOCAL = 2_000, 256
#: Replies between two tries at one more call than a crowded server took.
_CALM = 60


def sockets(wanted: int) -> int:
    """Each call holds a socket, and a process's usual limit on open files is 256 or 1,024."""
    if sys.platform == "win32":
        return wanted
    import resource

    spare = 200
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < wanted + spare:
        with suppress(ValueError, OSError):
            raised = wanted + spare if hard < 0 else min(wanted + spare, hard)
            resource.setrlimit(resource.RLIMIT_NOFILE, (raised, hard))
            soft = raised
    return wanted if soft < 0 else min(wanted, max(soft - spare, soft // 4))


class Window:
    """It widens for as long as it is full, and narrows only on a streak of failures: to the calls
    that the server has kept. A server that keeps none is down, and gets one call at a time.
    """

    def __init__(self, ceiling: int | None, *, local: bool) -> None:
        self._ceiling = sockets(ceiling or (_MOST_LOCAL if local else MOST_HOSTED))
        self._ramp_to = min(ceiling or _RAMP_TO, self._ceiling)
        self._reset()

    def _reset(self) -> None:
        self.size = min(_FIRST, self._ceiling)
        #: Failures in a row of calls that had the server to themselves.
        self.down = 0
        self._streak = Streak()
        #: What a crowded server is known to take; 0 while it has never been crowded.
        self._proven = 0
        self._replies_due = self._overflows = 0

    @property
    def ramping(self) -> bool:
        return not self._proven and self.size < self._ramp_to

    def ramp(self) -> None:
        """Opening in steps, a moment apart, lets the first rejections prevent the rest."""
        if self.ramping:
            self.size = min(self.size + 3, self._ramp_to)

    def replied(self, *, more_wanted: bool) -> None:
        if self.down:
            self._reset()
        elif more_wanted and not self._proven:
            self.size = min(self.size + 1, self._ceiling)
        elif more_wanted:
            self._replies_due -= 1
            if self._replies_due <= 0:
                step = 2 * (self.size - self._proven) or 1
                self._proven, self.size = self.size, min(self.size + step, self._ceiling)
                self._replies_due, self._overflows = self.size + 1, 0

    def failed(self, ticket: Ticket, in_flight: int) -> None:
        if self._streak.ends_with(ticket):
            self.down += ticket.load == 1 and not in_flight
            self._settle(min(self.size, in_flight))
        elif 0 < self._proven < ticket.load:
            self._overflows += 1
            if self._overflows >= self.size - self._proven:
                self._settle(self._proven)

    def _settle(self, size: int) -> None:
        self.size = self._proven = max(size, 1)
        self._replies_due = max(_CALM, self.size)
