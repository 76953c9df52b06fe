"""One call's leave to go."""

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
