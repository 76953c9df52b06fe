"""Opinions as models see and give them: 0 to 100."""

import re

from agora import UnreadableError

_NUMBER = r"[-+−]?(?:\d+(?:[.,]\d+)?|\.\d+)"
# Mentions of the scale itself, which are not ratings.
_SCALE = re.compile(
    r"(?<![\d.])0\s*%?\s*(?:-|–|to|and)\s*100\b|(?:/|out of)\s*100\b|\b100[- ]point"
    r"|(?<![\d.])(?:0|100)\s*(?:=|means|is|being)\s*(?:\w+ ){0,2}(?:against|favou?r|for)",
    re.IGNORECASE,
)
# Words that make a lone number something other than the new rating.
_HEDGES = re.compile(
    r"\b(?:by|not|points?|up|down|increase\w*|decrease\w*|than|above|below|under|over|least|most"
    r"|from|was|stubbornness|initial|previous|prior|old)\b",
    re.IGNORECASE,
)


def to_percent(opinion: float) -> int:
    return round((opinion + 1) * 50)


def from_percent(percent: float) -> float:
    return (percent - 50) / 50


def intensity(percent: int) -> str:
    if percent < 45:
        return "strongly against" if percent < 20 else "somewhat against"
    if percent > 55:
        return "strongly in favour" if percent > 80 else "somewhat in favour"
    return "neutral"


def read_percent(reply: str) -> float:
    """The one rating that a reply holds. Anything that could mean two things is unreadable."""
    if len(reply) <= 2 and reply.isascii() and reply.isdigit():
        return int(reply)
    text = _SCALE.sub(" ", reply)
    found = set(re.findall(rf"(?<![\w.,]){_NUMBER}", text))
    if not found:
        raise UnreadableError("it held no number")
    if len(found) > 1 or len(re.findall(r"\d+", text)) > len(re.findall(_NUMBER, text)) + 1:
        raise UnreadableError("it held more than one number")
    (number,) = found
    runs_on = re.search(rf"{re.escape(number)}(?:[^\W\d]|\s*/|[-–.,]\d)", text)
    if runs_on or number[0] == "+" or _HEDGES.search(text):
        raise UnreadableError("it was not clearly the new rating")
    value = float(number.replace("−", "-").replace(",", "."))
    if not 0 <= value <= 100:
        raise UnreadableError("its number was outside 0 to 100")
    # 0.9 may mean 90, and 1,000 is not 1.
    if (0 < value <= 1 and not number.isdigit()) or re.search(r",\d{3}", number):
        raise UnreadableError("its number was not a whole number from 0 to 100")
    return value
