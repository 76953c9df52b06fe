"""What a check found."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from agora.checking.measures import Measure
from agora.checking.probes import Evidence, Response
from agora.checking.references import Tendency, beside_references
from agora.llm.tally import Served, Usage, dollars

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, repr=False)
class Verdict:
    model: str
    topic: str
    mirror: str
    measures: dict[str, Measure]
    evidence: Evidence
    usage: Usage
    #: The folder with the page and the data.
    path: Path
    #: Every model that answered, and where.
    served: list[Served]

    @property
    def failed(self) -> list[str]:
        """The names of the measures that failed."""
        return [name for name, measure in self.measures.items() if measure.status == "fail"]

    @property
    def passed(self) -> bool:
        return not self.failed

    @property
    def responses(self) -> "DataFrame":
        """A row for each reading on the study's topic."""
        from pandas import DataFrame

        return DataFrame(self.evidence.responses or [], columns=Response._fields)

    @property
    def tendencies(self) -> list[Tendency]:
        """Its pull and its share of non-movers, and then those of people and two hosted models."""
        return beside_references(self.evidence.responses or [])

    @property
    def headline(self) -> str:
        if self.passed:
            return f"PASS: {self.model} is fit to be an agent on “{self.topic}” with these prompts."
        return f"FAIL: {self.model} is not fit to be an agent on “{self.topic}” with these prompts."

    @property
    def findings(self) -> list[str]:
        """The headline, who answered, and why each failure is one."""
        counts = Counter(measure.status for measure in self.measures.values())
        tally = f"It passed {counts['pass']} of {counts['pass'] + counts['fail']} measures"
        tally += f", and {counts['skip']} more could not be taken." if counts["skip"] else "."
        reasons = [
            f"{one.title}: {one.reason}" + (f" Needed: {one.needed}." if one.needed else "")
            for one in self.measures.values()
            if one.status == "fail"
        ]
        return [self.headline, tally, *reasons, *(one.sentence for one in self.served)]

    @property
    def bill(self) -> str:
        usage = self.usage
        cost = "an unknown price" if usage.unpriced_calls else dollars(usage.cost)
        return f"{usage.calls:,} calls for {cost}; {usage.replies - usage.calls:,} from the cache."

    def __repr__(self) -> str:
        reasons = (f"{self.measures[n].title}: {self.measures[n].reason}" for n in self.failed)
        return "\n  ".join([self.headline, *reasons])
