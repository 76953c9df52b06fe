"""Rewords and negates English claims, from model-written templates."""

import re
from functools import cache
from importlib.resources import files
from random import Random
from typing import Any

import yaml

# A claim's shape, how its subject is named, and whether the claim is for that subject.
_SHAPES = [
    (r"we should subsidi[sz]e (.+)", "public funding of {}", 1),
    (r"we should (?:adopt|allow|introduce|legali[sz]e|support) (.+)", "{}", 1),
    (r"we should fight for the abolition of (.+)", "{}", -1),
    (r"we should (?:abandon|abolish|ban|cancel|close|end|limit|oppose) (.+)", "{}", -1),
    (r"we should (?:prohibit|stop|fight(?! for )) (.+)", "{}", -1),
    (r"(.+) should be (?:allowed|legal|legali[sz]ed)", "{}", 1),
    (r"(.+) should be (?:abandoned|abolished|banned|ended|a criminal offen[cs]e)", "{}", -1),
    (r"(.+) brings? more harm than good", "{}", -1),
]


@cache
def read_data(name: str) -> Any:
    return yaml.safe_load(files(__package__).joinpath(f"{name}.yaml").read_text(encoding="utf-8"))


def _clause(sentence: str) -> str:
    """Fit to stand inside another sentence."""
    sentence = sentence.strip().rstrip(".!")
    keeps_capital = sentence[1:2].isupper() or sentence.startswith(("I ", "I'"))
    return sentence if keeps_capital else sentence[:1].lower() + sentence[1:]


def fill(template: str, *parts: str) -> str:
    filled = template.format(*map(_clause, parts))
    return filled[:1].upper() + filled[1:]


def subject_of(claim: str) -> tuple[str, int] | None:
    """("zoos", -1) for "We should abolish zoos"; None for a claim of no known shape."""
    for shape, name, side in _SHAPES:
        if found := re.fullmatch(shape, _clause(claim), re.IGNORECASE):
            return name.format(found[1]), side
    return None


def reword(claim: str, chance: Random, *, phrases: bool = True) -> tuple[str, int]:
    """Another claim, and 1 or -1 as it agrees with this one or opposes it."""
    wordings, sign, kind = read_data("wordings"), 1, chance.random()
    if kind > 0.2 and (parsed := subject_of(claim)):
        (subject, side), against = parsed, chance.random() < 0.5
        sign, direction = (-side, "against") if against else (side, "for")
        if kind > 0.6 and subject in read_data("subjects"):
            claim = chance.choice(read_data("subjects")[subject][against])
        elif kind < 0.32 and phrases:
            return chance.choice(wordings["phrases"][direction]).format(subject), sign
        else:
            claim = fill(chance.choice(wordings["claims"][direction]), subject)
    if chance.random() < 0.15 and (denied := deny(claim, chance)):
        return denied, -sign
    return claim, sign


def deny(claim: str, chance: Random) -> str | None:
    """None for a claim that is negative already, or may be a mere phrase."""
    if re.search(r"\b(not|never|no|cannot)\b|n['’]t", claim, re.IGNORECASE):
        return None
    if not re.search(r"\b(should|must|need|needs|is|are|have|has|deserves?|brings?)\b", claim):
        return None
    if chance.random() < 0.75:
        for plain, negative in [("should", "should not"), ("We need", "We do not need")]:
            if re.search(rf"\b{plain} ", claim):
                return re.sub(rf"\b{plain} ", f"{negative} ", claim, count=1)
        if len(re.findall(r" (is|are) ", claim)) == 1:
            return re.sub(r" (is|are) ", r" \1 not ", claim)
    return fill(chance.choice(read_data("wordings")["denials"]), claim)
