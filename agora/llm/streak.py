"""What tells a run of failures from bad luck."""

from collections import deque

from agora.llm.ticket import Ticket


class Streak:
    """Eight failures in ten calls running, which chance does not bring at one failure in five.

    Calls count in the order that they left in, since failures come back sooner than replies.
    """

    def __init__(self) -> None:
        self._failed: deque[int] = deque(maxlen=128)

    def ends_with(self, ticket: Ticket, length: int = 8) -> bool:
        self._failed.append(ticket.number)
        near = sorted(one for one in self._failed if abs(one - ticket.number) < length + 2)
        ends = zip(near, near[length - 1 :], strict=False)
        return any(last - first < length + 2 for first, last in ends)
