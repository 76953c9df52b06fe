"""How far a study has got."""

from dataclasses import dataclass, field

from agora.study.study import Run


@dataclass
class Progress:
    runs: int
    runs_done: int
    #: The steps that this process has to take, and how far each run under way has got.
    steps: int
    steps_done: int = 0
    under_way: dict[Run, int] = field(default_factory=dict)

    @property
    def share(self) -> float:
        return (self.steps_done + sum(self.under_way.copy().values())) / max(self.steps, 1)
