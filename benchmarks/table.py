"""The one table of results, in Markdown."""

from dataclasses import dataclass

from .measuring import Measure

HEAD = (
    "| Case | Work | Time | CPU | MB | Beside | Result | Target |\n"
    "|---|---|--:|--:|--:|---|--:|---|"
)


def amount(value):
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def duration(seconds):
    return f"{amount(seconds * 1000)} ms" if seconds < 0.1 else f"{amount(seconds)} s"


@dataclass(frozen=True)
class Row:
    case: str
    work: str
    ours: Measure | None
    peer: str | None
    theirs: Measure | None
    result: str | None
    #: Each target in words, and whether it was met.
    targets: dict

    def line(self, judged):
        ours, theirs = self.ours, self.theirs
        used = ["", "", ""]
        if ours:
            used = [duration(ours.seconds), duration(ours.cpu), f"{ours.megabytes:,.0f}"]
        beside = theirs and f"{self.peer}: {duration(theirs.seconds)}"
        targets = "; ".join(
            f"{words}: {'met' if met else '**missed**'}" if judged else words
            for words, met in self.targets.items()
        )
        cells = [self.case, self.work, *used, beside or "", self.result or "", targets]
        return f"| {' | '.join(cells)} |"
