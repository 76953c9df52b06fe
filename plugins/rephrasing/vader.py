"""VADER (Hutto and Gilbert, 2014): the values of vaderSentiment, in linear time."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np

from agora import Context, Floats, Scorer

MEASURES = ("negative", "positive", "compound")
# Up to this many characters in all, the library is done before the arrays are set up.
_FEW = 1000


@cache
def analyzer() -> Any:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    return SentimentIntensityAnalyzer()


def polarity(texts: Sequence[str | None]) -> Floats:
    """A row of `MEASURES` for each text. An empty or missing text has NaN, and is not neutral."""
    if len(texts) > _FEW or sum(len(text) for text in texts if isinstance(text, str)) > _FEW:
        from .vader_rules import score_texts

        return score_texts(texts)
    scores = np.full((len(texts), len(MEASURES)), np.nan)
    for row, text in zip(scores, texts, strict=True):
        if isinstance(text, str) and text.strip():
            found = analyzer().polarity_scores(text)
            row[:] = found["neg"], found["pos"], found["compound"]
    return scores


@lru_cache(maxsize=16_384)
def _remembered(text: str) -> list[float]:
    scores: list[float] = polarity([text])[0].tolist()
    return scores


def negative(text: str) -> float:
    return _remembered(text)[0]


def positive(text: str) -> float:
    return _remembered(text)[1]


def compound(text: str) -> float:
    return _remembered(text)[2]


class Vader(Scorer):
    """VADER's compound sentiment. It asks no model, and takes no notice of the topic."""

    async def score(self, ctx: Context, text: str) -> float:
        return compound(text)
