"""Texts as sets of hashed words and patterns of words. Saved detectors depend on every detail."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any
from zlib import crc32

import numpy as np
from scipy import sparse

from .ngrams import BITS, normalised

CHARACTERS = 3000
_TOKEN = re.compile(r"\w+(?:['-]\w+)*|[^\w\s]")
_FUNCTION_WORDS = (
    "the|of|and|to|a|in|is|that|for|with|it|this|on|as|are|be|by|i|we|not|was|from|at|have|an|or"
    "|but|which|has|can|all|our|they|their|so|more|these|you|also|one|if|my|other|there|such|will"
    "|its|than|were|when|no|some|out|very|he|like|been|up|had|only|into|about|his|would|may|what"
    "|them|do|just|most|because|over|who|then|both|how|even|between|where|any|many|while|through"
    "|much|after|does|should|me|those|could|however|us|it's|too|each|him|here|being|under|your"
)
COMMON = frozenset(_FUNCTION_WORDS.split("|"))


@lru_cache(maxsize=65_536)
def _shape(token: str) -> str:
    """A word without its subject, so that a pattern of shapes holds in any domain."""
    if not token[0].isalnum() or token.lower() in COMMON:
        return token
    if token[0].isdigit():
        return "0"
    if token[0].isupper():
        return "AA" if token.isupper() else "A"
    ending = re.search(r"(ing|ed|ly|s)$", token)
    return f"_{ending[0]}" if ending else "_" if len(token) < 7 else "__"


def _repeats(lower: Sequence[str], shapes: Sequence[str]) -> Iterator[str]:
    """How soon each kind of word comes again, and how long each sentence is."""
    last: dict[str, int] = {}
    start = 0
    for at, token in enumerate([*lower, "."]):
        if token[:6] in last and at < len(shapes):
            yield f"~{shapes[at]} {(at - last[token[:6]]).bit_length()}"
        last[token[:6]] = at
        if at and token in ".!?":
            yield f"~{min((at - start) // 4, 15)}"
            start = at


def _buckets(text: str, repeats: bool) -> list[int]:
    # Many corpora cut off a text's last full stop, which a model always writes.
    tokens = [".", *_TOKEN.findall(normalised(text, CHARACTERS).rstrip(". "))]
    lower, shapes = [one.lower() for one in tokens], list(map(_shape, tokens))
    features = {*lower, *(f"^{one[:5]}" for one in lower if len(one) > 5)}
    features.update(f"{a} {b}" for a, b in pairwise(lower))
    features.update(f"|{a} {b}" for a, b in pairwise(shapes))
    features.update(f"|{a} {b} {c}" for (a, b), (_, c) in pairwise(pairwise(shapes)))
    if repeats:
        features.update(_repeats(lower, shapes))
    return sorted({crc32(one.encode(errors="replace")) % 2**BITS for one in features})


def words(texts: Sequence[str], repeats: bool) -> Any:
    """A sparse row of unit length for each text, with equal weight on each feature that it has."""
    rows = [_buckets(text, repeats) for text in texts]
    counts = np.array(list(map(len, rows)))
    parts = np.repeat(counts**-0.5, counts), np.concatenate(rows), np.r_[0, np.cumsum(counts)]
    return sparse.csr_matrix(parts, shape=(len(rows), 2**BITS))
