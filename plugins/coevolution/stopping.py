"""The stopping rule and the classes of attractor (section 4.4.3)."""

from collections.abc import Sequence
from itertools import pairwise
from math import fsum

from pydantic import Field

from agora import Settings, Ties

from .change import retention


class StoppingRule(Settings):
    """A run has settled once its ties recur, or once the share that it keeps stops changing."""

    window: int = Field(default=10, ge=1, description="Steps in each mean of retention (W).")
    tolerance: float = Field(
        default=0.01, ge=0, description="The relative change between windows that is a plateau."
    )
    patience: int = Field(default=5, ge=1, description="Steps in a row that a condition must hold.")
    max_period: int = Field(default=20, ge=1, description="The longest cycle that is looked for.")
    post_window: int = Field(default=10, ge=0, description="Steps from settling to the read-out.")
    min_steps: int = Field(
        default=35, ge=0, description="A run that settles early goes on to here, for fixed steps."
    )

    def attractor(self, history: Sequence[Ties]) -> str | None:
        """The class of attractor that the last step completes. `history[t]` follows step t."""
        if (period := self._period(history)) is not None:
            return "fixed_point" if period == 1 else f"limit_cycle:{period}"
        return "plateau" if self._on_plateau(history) else None

    def _period(self, history: Sequence[Ties]) -> int | None:
        for period in range(1, min(self.max_period, len(history) - self.patience) + 1):
            if all(history[-ago] == history[-ago - period] for ago in range(1, self.patience + 1)):
                return period
        return None

    def _on_plateau(self, history: Sequence[Ties]) -> bool:
        # Retention counts from step 2: step 1 replaces a graph that rewiring did not make.
        window, needed = self.window, 2 * self.window + self.patience
        if len(history) <= needed:
            return False
        kept = [retention(*pair) for pair in pairwise(history[-needed:])]
        for first in range(self.patience):
            earlier = fsum(kept[first : first + window])
            later = fsum(kept[first + window : first + 2 * window])
            if abs(later - earlier) >= self.tolerance * earlier:
                return False
        return True
