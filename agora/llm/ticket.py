"""One call's leave to go, and what tells a run of failures from bad luck."""

from collections import deque
from dataclasses import dataclass


@dataclass(slots=True)
class Ticket:
    #: The tokens that it is expected to use, and the most dollars that it can cost.
    tokens: float
    worst: float
    #: Its place in the order of leaving, and when it left.
    number: int = 0
    left_at: float = 0.0
    #: Calls in flight as it left, and tokens sent until then, itself included in both.
    load: int = 0
    tokens_sent: float = 0.0
    #: The calls a second that were allowed as it left.
    rate: float = 0.0
    rejected: bool = False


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
