"""How a de-rephraser is trained, and in which order. None of it needs torch."""

from collections.abc import Sequence
from itertools import groupby
from random import Random

from pydantic import Field

from agora import Settings

from ...training.batches import of_like_length
from .examples import ORIGINALS, Example


class Recipe(Settings):
    model: str = Field(
        default="HuggingFaceTB/SmolLM2-360M-Instruct",
        description="A causal model's name on the hub, or a folder that starts with ./, / or ~.",
    )
    originals: int = Field(default=ORIGINALS, ge=1, description="The most to train on.")
    epochs: int = Field(default=2, ge=1, le=1000)
    batch_size: int = Field(default=8, ge=1, le=4096, description="Rephrasings in a step.")
    learning_rate: float = Field(default=5e-4, gt=0, le=1, description="At its peak.")
    rank: int = Field(default=16, ge=1, le=1024, description="Of LoRA's matrices.")
    seed: int = Field(default=0, ge=0, lt=2**32)

    def batches(self, examples: Sequence[Example]) -> list[list[Example]]:
        """An original's pair with itself is in the same step as one of its rephrasings. The two
        have the same subject, so the gradient teaches only how their wording differs.
        """
        chance, batches = Random(self.seed), []
        families = [list(family) for _, family in groupby(examples, lambda one: one.original)]
        for _ in range(self.epochs):
            units = []
            for identity, *rephrasings in families:
                chance.shuffle(rephrasings)
                units += [[*rephrasings[:1], identity], *([one] for one in rephrasings[1:])]
            chance.shuffle(units)
            steps = of_like_length(units, self.batch_size, _length, chance)
            batches += [[one for unit in step for one in unit] for step in steps]
        return batches


def _length(unit: list[Example]) -> int:
    return len(unit[0].text) + 2 * len(unit[0].original)
