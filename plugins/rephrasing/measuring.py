"""What puts numbers on texts: VADER's three scores, or the one score of any other scorer."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas

import agora
from agora import Floats, InputError, PluginError, Scorer

from .. import stance
from ..tables import Frame
from .pairs import SIDES, UNSCORED, Pairs
from .vader import MEASURES, Vader, polarity

# These rate a stance, and would otherwise rate it on a study's default topic.
_OF_STANCE = {"entailment", "judge", "nli", "regressor", "trained"}


class Scored(NamedTuple):
    pairs: Pairs
    #: A row for each pair, and a column for each measure.
    original: Floats
    rephrased: Floats


@dataclass(frozen=True)
class Measurer:
    scorer: Any = "vader"
    topic: str | None = None
    #: Those of `agora.score`.
    options: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.is_vader:
            if self.options.get("provider"):
                raise InputError("VADER asks no model. To use --provider, add --scorer judge.")
            if given := {key: value for key, value in self.options.items() if value}:
                agora.score([], scorer="vader", **given)  # so that a misspelt keyword is refused
        elif not self.topic and (self.name.partition(":")[0] in _OF_STANCE or "/" in self.name):
            raise InputError(f"The scorer {self.name} rates a stance. Give its claim with --topic.")

    @property
    def is_vader(self) -> bool:
        return self.scorer == "vader" or type(self.scorer) is Vader

    @property
    def name(self) -> str:
        if isinstance(self.scorer, Scorer):
            return type(self.scorer).__name__.lower()
        return str(self.scorer.get("type") if isinstance(self.scorer, Mapping) else self.scorer)

    @property
    def label(self) -> str:
        if self.is_vader:
            return "VADER"
        model = self.options.get("provider")
        by = f" with {model}" if isinstance(model, str) else ""
        return f"the scorer {self.name}{by}" + (f" on '{self.topic}'" if self.topic else "")

    @property
    def measures(self) -> tuple[str, ...]:
        return MEASURES if self.is_vader else ("score",)

    def texts(self, texts: Frame) -> Floats:
        """A row for each text of a column, with NaN where it is empty or got no readable score."""
        rows, distinct = pandas.factorize(texts)
        if self.is_vader:
            return np.asarray(polarity(distinct, self.options.get("workers"))[rows])
        return np.asarray(self._asked(distinct.tolist())[rows])

    def _asked(self, texts: list[str]) -> Floats:
        if self.topic:
            table = pandas.DataFrame({"text": texts})
            scored = stance.score(table, claim=self.topic, scorer=self.scorer, **self.options)
            scores = np.asarray(scored["score"], float)
        else:
            scores = agora.score(texts, scorer=self.scorer, **self.options)
        # Predictions are clipped to the scale, and densities are drawn on it.
        if len(outside := scores[np.abs(scores) > 1 + 1e-9]):
            raise PluginError(
                f"The scorer {self.name} gave {outside[0]:g}. Have it scale its scores to -1 to 1."
            )
        return scores[:, None]

    def pairs(self, pairs: Pairs) -> Scored:
        sides = [pairs.table[side] for side in SIDES]
        if self.is_vader:  # one side at a time takes less memory
            original, rephrased = map(self.texts, sides)
        else:  # both under one cap on spending
            original, rephrased = np.split(self.texts(pandas.concat(sides)), 2)
        bad = np.isnan((original + rephrased).sum(axis=1))
        return Scored(pairs.without(bad, UNSCORED), original[~bad], rephrased[~bad])


def lowest(measure: str) -> float:
    """Every measure's highest value is 1."""
    return 0.0 if measure in ("negative", "positive") else -1.0
