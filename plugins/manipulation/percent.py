"""Opinions as models see and give them: 0 to 100."""

import re

from agora import UnreadableError

_NUMBER = re.compile(r"[-+−]?(?:[0-9]+(?:[.,][0-9]+)?|\.[0-9]+)")
# Mentions of the scale itself, and emphasis.
_NOISE = re.compile(
    r"(?:from |between )?(?<![\d.])0\s*%?\s*(?:-|–|to|and)\s*100\b|(?:/|out of)\s*100\b"
    r"|(?<![\d.])(?:0|100)\s*(?:=|means|is|being)\s*(?:\w+ ){0,2}(?:against|favou?r|for)"
    r"|\b100[- ]point|\b_+|_+\b|[*`\"“”{}\[\]#]",
    re.IGNORECASE,
)
# A number is the rating only in these shapes: "closer to 100" and "Increase: 5" are not.
_LEAD = re.compile(
    r"(?:^|[.!?]\s|(?<!:)\n)\s*(?:on (?:a|the) +scale(?: of)? *[,:]?|:)?\s*"
    r"(?:I(?: am|['’]m| stand| remain| stay|(?: would|['’]d) (?:say|be|stand))"
    r"(?: now| still)?(?: at)?|I (?:now|still) stand at"
    r"|(?:my |the )?(?:(?:new|updated|final|current)[ _]?)?"
    r"(?:opinion|rating|score|stand|stance|position|answer)(?: strength)?"
    r"(?: is| remains| would be)?(?: now| still)?\s*[:=]?)?\s*$",
    re.IGNORECASE,
)
_TAIL = re.compile(r"[ \t]*(?:%|percent|now)?[ \t]*(?:$|[\n.,:;!(]|[-–—] )", re.IGNORECASE)
_LONGEST_LEAD = 80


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
    text = _NOISE.sub(" ", reply).strip()
    found = list(_NUMBER.finditer(text))
    if not found:
        raise UnreadableError("it held no number")
    if len({match[0] for match in found}) > 1:
        raise UnreadableError("it held more than one number")
    number, before, after = found[0][0], text[: found[0].start()], text[found[0].end() :]
    starts_a_list = re.match(r"1[.)]\s+\w", text)
    set_apart = _LEAD.search(before, max(0, len(before) - _LONGEST_LEAD)) and _TAIL.match(after)
    if not set_apart or starts_a_list or number[0] == "+":
        raise UnreadableError("it was not clearly the new rating")
    value = float(number.replace("−", "-").replace(",", "."))
    if not 0 <= value <= 100:
        raise UnreadableError("its number was outside 0 to 100")
    # 0.9 may mean 90, and 1,000 is not 1.
    if (0 < value <= 1 and not number.isdigit()) or re.search(r",\d{3}", number):
        raise UnreadableError("its number was not a whole number from 0 to 100")
    return value
