"""What a regressor is trained on, and in which order. None of it needs torch."""

from collections.abc import Iterable, Sequence
from random import Random
from typing import Self

from pydantic import Field, model_validator

from agora import Settings

from ..training.batches import of_like_length
from .variations import INFORMAL, Example, Variations


class Recipe(Settings):
    encoder: str = Field(
        default="cross-encoder/nli-deberta-v3-large",
        description="A name on the hub, or a folder that starts with ./, / or ~.",
    )
    examples: int = Field(default=4800, ge=1, le=10_000_000, description="How many to train on.")
    batch_size: int = Field(default=16, ge=1, le=4096)
    learning_rate: float = Field(default=3e-5, gt=0, le=1, description="At its peak.")
    frozen: float = Field(default=0.5, ge=0, le=1, description="The share of layers left as is.")
    vary: bool = Field(default=True, description="Whether claims and texts are put in other words.")
    informal: float = Field(
        default=INFORMAL, ge=0, le=1, description="The share of varied examples that are posts."
    )
    rank: int = Field(
        default=0, ge=0, le=1024, description="Of LoRA adapters. With 0, the layers are trained."
    )
    layers: int | None = Field(
        default=None,
        ge=1,
        exclude_if=lambda layers: layers is None,
        description="How many of the encoder's layers to keep, from the bottom. Needs `rank`.",
    )
    seed: int = Field(default=0, ge=0, lt=2**32)

    @model_validator(mode="after")
    def _every_setting_has_an_effect(self) -> Self:
        if not self.vary and self.informal != INFORMAL:
            raise ValueError("--no-vary trains on your rows alone, so --informal has no effect")
        if self.layers and not self.rank:
            raise ValueError("a scorer with --layers is saved as adapters, so give --rank too")
        return self

    def batches(
        self, corpus: Sequence[Example], withheld: Iterable[str] = ()
    ) -> list[list[Example]]:
        """Shuffled passes over the corpus, with no post on the subject of a withheld claim."""
        chance = Random(self.seed)
        rows: list[Example] = []
        while len(rows) < self.examples:
            rows += chance.sample(corpus, min(len(corpus), self.examples - len(rows)))
        if self.vary:
            rows = list(map(Variations(corpus, withheld, chance, self.informal).of, rows))
        return of_like_length(rows, self.batch_size, lambda row: len(row.text + row.claim), chance)
