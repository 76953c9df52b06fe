"""Measures of a text's style. Saved detectors depend on every detail, and on their order."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from agora import Floats

from .ngrams import normalised
from .words import CHARACTERS, COMMON

_WORD = re.compile(r"[a-z]+(?:['-][a-z]+)*")
_SENTENCE_END = re.compile(r'(?<=[.!?]) (?=[A-Z"])')
_NEARBY = 8
_HABITS = [
    re.compile(pattern)
    for pattern in (
        *(",", ";", ":", r"\(", "/", r"\.\.", r"\d+", r"\w-\w"),
        # Capitals: whole words, names, and a sentence that starts with no stop before it.
        *(r"\b[A-Z]{2,}\b", r"[a-z,] [A-Z][a-z]", r"[a-z] (?:The|This|In|We|It|These|As|Our) "),
        # Slips in typing.
        *(r"[.!?] [a-z]", r"[a-z][,.!?][A-Za-z]{2}", r" [,.!?;:]"),
        # Lists with and without the serial comma.
        *(r", \w+(?: \w+)?, (?:and|or) ", r", \w+(?: \w+)? (?:and|or) "),
        # How sentences and clauses begin.
        *(r"(?:^|[.!?]) [A-Z]\w+,", r"(?:^|[.!?]) [A-Z]\w+(?: \w+){1,6},", r", \w+ing\b"),
        *(r"[.!?] (?:And|But|So|Or|Also|Then) ", r"[a-z] which "),
        # Kinds of words.
        *(r"ing\b", r"ly\b", r"(?:tion|ment|ity|ness|ance|ence)s?\b"),
        r"\b(?:is|are|was|were|be|been)\b",
    )
]


def _variety(items: Sequence[object]) -> float:
    return len(set(items)) / len(items) if items else 1


def _measures(text: str) -> list[float]:
    text = normalised(text, CHARACTERS)
    words = _WORD.findall(text.lower()) or ["a"]
    content = [word for word in words if word not in COMMON]
    sentences = np.array([one.count(" ") + 1 for one in _SENTENCE_END.split(text.strip())])
    letters = np.array(list(map(len, words)))
    # A model avoids a word that it has just used, and writes sentences of even length.
    echoes = sum(word in content[max(0, at - _NEARBY) : at] for at, word in enumerate(content))
    return [
        *np.log([len(words), len(sentences), sentences.mean(), sentences.max()]),
        sentences.std() / sentences.mean(),
        *(letters.clip(max=20).mean(), (letters >= 8).mean(), (letters <= 3).mean()),
        *(len(content) / len(words), echoes / max(len(content), 1)),
        *map(_variety, (words, content, list(pairwise(words)))),
        *(min(len(habit.findall(text)) / len(words), 0.5) ** 0.5 for habit in _HABITS),
    ]


def style(texts: Sequence[str]) -> Floats:
    """A row of measures for each text."""
    return np.array(list(map(_measures, texts)))
