"""Counts of what was asked: for one run's record, and for a study as it goes."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from agora.llm.recording import Record


def dollars(cost: float) -> str:
    return f"${cost:,.2f}" if cost >= 0.1 or not cost else f"${cost:.4f}"


@dataclass
class Tally:
    """What this process has done so far."""

    calls: int = 0
    #: Replies that cost nothing now: from the recording, the cache or another run.
    hits: int = 0
    retries: int = 0


class Served(BaseModel, frozen=True):
    #: The model that was asked for.
    asked: str
    #: Where, without credentials or query.
    endpoint: str
    #: The model that answered.
    model: str
    #: The service's mark of its build, if it gives one.
    fingerprint: str | None

    @property
    def sentence(self) -> str:
        build = f" (fingerprint {self.fingerprint})" if self.fingerprint else ""
        asked = f" for {self.asked}" if self.asked != self.model else ""
        where = f" at {self.endpoint}" if "//" in self.endpoint else f" {self.endpoint}".rstrip()
        return f"{self.model or 'No model'}{build} answered{asked}{where}."


class Usage(BaseModel):
    """The replies that results rest on. Calls, tokens and cost count those paid for here."""

    #: From a call, the cache or another run.
    replies: int = 0
    #: The replies that were paid for here.
    calls: int = 0
    #: Of those calls.
    input_tokens: int = 0
    #: Of those calls, reasoning included.
    output_tokens: int = 0
    #: In US dollars.
    cost: float = 0.0
    #: Calls to a model of unknown price, which `cost` leaves out.
    unpriced_calls: int = 0
    #: What plugins asked. Each takes one reply or more.
    questions: int = 0
    #: Further attempts after an unreadable reply.
    asked_again: int = 0
    #: Questions that never got a readable reply.
    unreadable: int = 0
    #: Recorded replies that today's readers would take otherwise than the run did.
    read_otherwise: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(**{name: value + getattr(other, name) for name, value in self})


class Meter:
    """Adds up a run's `Usage`. A plain class, since it is touched for every reply."""

    def __init__(self) -> None:
        self.questions = self.asked_again = self.unreadable = self.read_otherwise = 0
        self._by_model = defaultdict[str, dict[str, Any]](lambda: defaultdict(int))
        self._dates = defaultdict[str, set[str | None]](set)
        self._served: set[tuple[str, str, str, str | None]] = set()

    def count(self, record: Record) -> bool:
        """Count a reply, and say whether it is the first from its model."""
        spent = self._by_model[record["asked"]]
        spent["replies"] += 1
        self._dates[record["asked"]].add(record.get("date"))
        if record.get("paid"):
            spent["calls"] += 1
            spent["input_tokens"] += record["input_tokens"]
            spent["output_tokens"] += record["output_tokens"]
            spent["cost"] += record["cost"] or 0.0
            spent["unpriced_calls"] += record["cost"] is None
        served = record["asked"], record["endpoint"], record["model"], record.get("fingerprint")
        if served in self._served:
            return False
        self._served.add(served)
        return True

    @property
    def usage(self) -> Usage:
        counts = {name: value for name, value in vars(self).items() if name in Usage.model_fields}
        return sum(self._usages().values(), Usage(**counts))

    @property
    def by_model(self) -> dict[str, Usage]:
        """Empty unless several models were asked."""
        return self._usages() if len(self._by_model) > 1 else {}

    @property
    def dates(self) -> dict[str, list[str | None]]:
        return {name: sorted(days, key=str) for name, days in sorted(self._dates.items())}

    def _usages(self) -> dict[str, Usage]:
        return {name: Usage(**self._by_model[name]) for name in sorted(self._by_model)}

    @property
    def served(self) -> list[Served]:
        rows = sorted(self._served, key=str)
        return [Served(asked=a, endpoint=e, model=m, fingerprint=f) for a, e, m, f in rows]
