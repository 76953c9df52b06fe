"""Texts as sets of hashed character n-grams. Saved detectors depend on every detail here."""

import html
import re
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

BITS, LONGEST = 18, 5
#: Style shows in a text's first characters, and this bounds the work.
CHARACTERS = 1000
_MIXER = np.uint32(0x9E3779B1)
_LINK, _NAME = re.compile(r"(?:https?://|pic\.twitter\.com/|www\.)\S+"), re.compile(r"@\w+")


def normalised(text: str, characters: int) -> str:
    """Without what tells how a text was stored, and not who wrote it."""
    text = unicodedata.normalize("NFC", html.unescape(text[: 2 * characters]))
    text = text.replace("’", "'").replace("\u2018", "'").replace("“", '"').replace("”", '"')
    return f" {' '.join(_NAME.sub('@', _LINK.sub('', text)).split())[:characters]} "


def ngrams(texts: Sequence[str]) -> Any:
    """A sparse row of unit length for each text, with equal weight on each n-gram that it has."""
    plain = [normalised(text, CHARACTERS) for text in texts]
    points = np.frombuffer("".join(plain).encode("utf-32-le", "replace"), np.uint32)
    row = np.repeat(np.arange(len(plain)), [len(text) for text in plain])
    keys, hashes = [], np.ones_like(points)
    for n in range(LONGEST):
        hashes = hashes[: max(len(points) - n, 0)]
        hashes = ((hashes ^ hashes >> 15) + points[n:]) * _MIXER
        within = row[: len(hashes)] == row[n:]
        keys.append((row[n:] << BITS | hashes >> (32 - BITS))[within])
    found = np.sort(np.concatenate(keys))
    found = found[np.diff(found, prepend=-1) > 0]
    counts = np.bincount(found >> BITS)
    columns, starts = found & (2**BITS - 1), np.r_[0, np.cumsum(counts)]
    weights = np.repeat(counts**-0.5, counts)
    return sparse.csr_matrix((weights, columns, starts), shape=(len(plain), 2**BITS))
