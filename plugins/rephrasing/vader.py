"""VADER (Hutto and Gilbert, 2014): the values of vaderSentiment, in linear time."""

from collections.abc import Iterable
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


def polarity(texts: Iterable[str | None]) -> Floats:
    """A row of `MEASURES` for each text. An empty or missing text has NaN, and is not neutral."""
    given = [text if isinstance(text, str) and not text.isspace() else "" for text in texts]
    present = list(filter(None, given))
    scores = np.full((len(given), len(MEASURES)), np.nan)
    there = np.fromiter(map(bool, given), bool, len(given))
    if sum(map(len, present)) > _FEW:
        from .vader_rules import score_texts

        scores[there] = score_texts(present)
    elif present:
        found = map(analyzer().polarity_scores, present)
        scores[there] = [(one["neg"], one["pos"], one["compound"]) for one in found]
    return scores


@lru_cache(maxsize=16_384)
def compound(text: str) -> float:
    return float(polarity([text])[0, -1])


class Vader(Scorer):
    """VADER's compound sentiment. It asks no model, and takes no notice of the topic."""

    async def score(self, ctx: Context, text: str) -> float:
        return compound(text)
