"""VADER (Hutto and Gilbert, 2014), as the library vaderSentiment computes it."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np

from agora import Context, Floats, InputError, Scorer

from ..references import VADER
from .english import is_foreign, not_english

MEASURES = ("negative", "positive", "compound")
#: The library's time grows with the square of a text's length, and is about 5 s at this one.
MAX_WORDS = 10_000
# With fewer characters than this, one core is done before a second has started.
_CHARACTERS_FOR_WORKERS = 2_000_000
_CHARACTERS_A_TASK = 200_000
_SAMPLE = 200
_OTHER_SCORER = "Use a scorer that reads that language, such as judge with a --provider."


@cache
def _analyzer() -> Any:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    return SentimentIntensityAnalyzer()


def _check_length(text: str) -> None:
    if len(text) > MAX_WORDS // 3:  # the library spells an emoji out, in about three words
        words = len(text.split()) + 3 * sum(map(_analyzer().emojis.__contains__, text))
        if words > MAX_WORDS:
            raise InputError(
                f"The text that starts {text[:60]!r} is past VADER's limit of {MAX_WORDS:,} "
                "words, in which an emoji counts as three. Shorten it, or leave it out."
            )


def _scores_of(text: str) -> tuple[float, ...]:
    if not text.strip() or is_foreign(text):
        return (np.nan,) * len(MEASURES)
    found = _analyzer().polarity_scores(text)
    return found["neg"], found["pos"], found["compound"]


def _scores(texts: list[str]) -> Floats:
    return np.array(list(map(_scores_of, texts))).reshape(-1, len(MEASURES))


def _scores_in_parallel(texts: list[str], workers: int | None) -> Floats:
    characters = sum(map(len, texts))
    if workers == 1 or (workers is None and characters < _CHARACTERS_FOR_WORKERS):
        return _scores(texts)
    from joblib import Parallel, delayed

    size = 1 + len(texts) * _CHARACTERS_A_TASK // (characters + 1)
    tasks = (delayed(_scores)(texts[at : at + size]) for at in range(0, len(texts), size))
    return np.concatenate([_scores([]), *Parallel(workers or -1)(tasks)])


def require_english(texts: Sequence[str], cure: str = _OTHER_SCORER) -> None:
    """Refuse texts of which most, by an even sample, are in other languages."""
    sample = [text for text in texts[:: 1 + len(texts) // _SAMPLE] if text.strip()]
    if 2 * len(foreign := list(filter(is_foreign, sample))) > len(sample):
        raise not_english(f"{len(foreign) / len(sample):.0%} of the texts are", foreign[0], cure)


def polarity(texts: Sequence[str | None], workers: int | None = None) -> Floats:
    """A row of `MEASURES` for each text, on all cores unless `workers` says how many.

    A text that is missing, empty or not English has NaN, and is not neutral. If most of them are
    not English, that is an `InputError`.
    """
    given = [text if isinstance(text, str) else "" for text in texts]
    for text in given:
        _check_length(text)
    require_english(given)
    return _scores_in_parallel(given, workers)


@lru_cache(maxsize=16_384)
def scores_of(text: str) -> tuple[float, ...]:
    """The `MEASURES` of one text; NaN if it is empty or not English."""
    _check_length(text)
    return _scores_of(text)


def negative(text: str) -> float:
    return scores_of(text)[0]


def positive(text: str) -> float:
    return scores_of(text)[1]


def compound(text: str) -> float:
    return scores_of(text)[2]


class Vader(Scorer):
    """VADER's compound sentiment of English text. It asks no model, and ignores the topic."""

    cites = (VADER,)

    languages = ("en",)

    async def score(self, ctx: Context, text: str) -> float:
        if np.isnan(score := compound(text)) and text.strip():
            raise not_english("this text is", text, _OTHER_SCORER)
        return score

    def scores(self, texts: Sequence[str], workers: int | None) -> Floats:
        return polarity(texts, workers)[:, 2]
