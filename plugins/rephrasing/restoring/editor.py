"""A de-rephraser that edits words in place. It needs no torch, and can invent nothing.

A detector decides whether a text is touched at all. At each place, the editor then makes the edit
that is worth most: its measured gain in chrF, plus a reward for the sentiment that it takes back.
"""

from collections.abc import Sequence
from functools import cache
from math import log
from pathlib import Path
from string import punctuation
from typing import Literal, Self

import numpy as np
from pydantic import ValidationError

from agora import Floats, ProviderError

from .. import vader
from ..correcting.detector import Detector, Reading
from ..correcting.plain import Plain
from .edits import Edit, edited, places
from .gains import mean_gains
from .trained import CERTAINTY, EDITOR

#: The share of people's texts that pass for rephrasings, at the default certainty.
FALSE_ALARMS = 0.025
#: What one unit of VADER's compound may be worth, in characters of chrF.
_REWARDS = (0, 2, 5, 10, 20, 30)
# Praise in a text whose compound score is at its ceiling still counts with other scorers.
_LEAST_SLOPE = 0.02


@cache
def _lexicon() -> dict[str, float]:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    return dict(SentimentIntensityAnalyzer().lexicon)


def _valence(text: str) -> float:
    """The sum over the words in VADER's lexicon, without its slow rules for negation and stress."""
    return sum(_lexicon().get(word.strip(punctuation), 0) for word in text.lower().split())


def _log_odds(chance: float) -> float:
    return log(chance / (1 - chance))


class Editor(Plain):
    format: Literal[1] = 1
    #: For each phrase and replacement, the mean gain in chrF.
    gains: dict[str, dict[str, float]]
    #: Positive where rephrasing raises sentiment, and negative where it lowers it.
    reward: float
    #: The log odds of a rephrasing before a text is read. They set the rate of false alarms.
    prior: float
    detector: Detector

    @classmethod
    def fit(
        cls,
        originals: Sequence[str],
        texts: Sequence[str],
        shifts: Floats,
        detection: tuple[Detector, Reading, Reading],
    ) -> Self:
        """`shifts` are the pairs' in VADER's compound, and `detection` is `Detector.fit`'s."""
        detector, human, rephrased = detection
        threshold = float(np.quantile(human.evidence, 1 - FALSE_ALARMS))
        likely = np.flatnonzero(rephrased.evidence > 0).tolist()
        editor = cls(
            gains=mean_gains([texts[at] for at in likely], [originals[at] for at in likely]),
            reward=0,
            prior=round(_log_odds(CERTAINTY) - threshold, 4),
            detector=detector,
        )
        # The detected texts have to take back the shift of those that go undetected too.
        flagged = [texts[at] for at in np.flatnonzero(rephrased.evidence > threshold).tolist()]
        target = np.nansum(list(map(vader.compound, flagged))) - np.nansum(shifts)
        trials = [
            editor.model_copy(update={"reward": float(np.sign(np.nansum(shifts)) * reward)})
            for reward in _REWARDS
        ]
        return min(
            trials,
            key=lambda one: abs(np.nansum([vader.compound(one.edit(t)) for t in flagged]) - target),
        )

    @classmethod
    def read(cls, folder: Path) -> Self:
        try:
            return cls.model_validate_json((folder / EDITOR).read_bytes())
        except (OSError, ValidationError):
            raise ProviderError(
                f"{folder / EDITOR} cannot be read. Delete it, and run `agora rephrase train` "
                "again as before."
            ) from None

    def edit(self, text: str) -> str:
        """The text as it might have been, if it is a rephrasing."""
        # The compound score is s / sqrt(s² + 15), for a sum s of valences.
        slope: float = 15 / (_valence(text) ** 2 + 15) ** 1.5 + _LEAST_SLOPE

        def worth(edit: Edit) -> float:
            taken = _valence(edit.phrase) - _valence(edit.replacement)
            return self.gains[edit.phrase][edit.replacement] + self.reward * slope * taken

        best = (max(place, key=worth) for place in places(text, self.gains))
        return edited(text, [edit for edit in best if worth(edit) > 0])

    def restore(self, texts: Sequence[str], certainty: float = CERTAINTY) -> list[str]:
        flagged = self.detector.read(texts).evidence + self.prior > _log_odds(certainty)
        return [self.edit(one) if flag else one for one, flag in zip(texts, flagged, strict=True)]
