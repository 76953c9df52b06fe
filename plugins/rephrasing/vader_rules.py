"""VADER's rules over many texts at once, with the library's word lists and constants.

The library goes through the whole text again for each word with a valence. Here each rule is one
array operation over all such words. Sums keep the library's order, so that every value is equal.
"""

import re
import string
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, lru_cache, reduce
from heapq import heappush, heappushpop
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from vaderSentiment.vaderSentiment import BOOSTER_DICT, C_INCR, N_SCALAR, NEGATE, SPECIAL_CASES

from agora import Array, Bools, Floats, Ints

from .vader import analyzer

_BYTES_AT_ONCE = 8_000_000
_RULE_WORDS = "at but doubt kind least never no nor of or so this very without"


class _Vocabulary:
    """A number for each word that a rule looks at. Every other word is 0."""

    def __init__(self) -> None:
        lexicon = analyzer().lexicon
        phrases = " ".join([_RULE_WORDS, *NEGATE, *BOOSTER_DICT, *SPECIAL_CASES])
        words = ["", *sorted({*lexicon, *phrases.split()})]
        self.number = {word: at for at, word in enumerate(words)}
        self.rated = np.array([word in lexicon for word in words])
        self.valence = np.array([lexicon.get(word, 0.0) for word in words])
        self.boost = np.array([BOOSTER_DICT.get(word, 0.0) for word in words])
        self.negates = np.array([word in NEGATE or "n't" in word for word in words])
        # The library looks up one character at a time, and so never finds a longer emoji.
        self.plain = {key: f" {name}" for key, name in analyzer().emojis.items() if len(key) == 1}
        self.plain |= {one: " " for one in map(chr, range(0x1C, 0x3001)) if one.isspace()}
        self.unusual = f"[{''.join(self.plain).replace(' ', '')}]"


_vocabulary = cache(_Vocabulary)


@lru_cache(maxsize=1 << 18)
def _code(token: str) -> int:
    """Twice the word's number, plus one if it is in capitals."""
    bare, number = token.strip(string.punctuation), _vocabulary().number
    word = (bare if len(bare) > 2 else token).lower()  # what is shorter may be an emoticon
    return 2 * number.get(word, number["isn't"] if "n't" in word else 0) + token.isupper()


class _Words:
    """The words that have a valence, each with the three before it and the two after."""

    def __init__(self, codes: Array, ends: Ints) -> None:
        known = _vocabulary()
        #: Where each stands among all words, in which text, and where in that text.
        self.at = np.flatnonzero(np.repeat(known.rated & (known.boost == 0), 2)[codes])
        self.text = np.searchsorted(ends, self.at, side="right")
        lengths = np.diff(ends, prepend=0)
        self.place = self.at - (ends - lengths)[self.text]
        left = lengths[self.text] - self.place
        # Capitals stress a word only in a text that is not all capitals.
        mixed = ~np.logical_and.reduceat(codes & 1, ends - lengths)[self.text]
        self.word: dict[int, Array] = {}
        self.stressed: dict[int, Bools] = {}
        for offset in range(-3, 3):
            inside = (self.place >= -offset) & (offset < left)
            near = codes.take(self.at + offset, mode="clip") * inside
            self.word[offset], self.stressed[offset] = near >> 1, mixed & (near & 1 == 1)

    def among(self, offset: int, *words: str) -> Bools:
        number = _vocabulary().number
        return np.asarray(reduce(np.logical_or, (self.word[offset] == number[w] for w in words)))

    def spell(self, offset: int, phrase: str) -> Bools:
        parts = enumerate(phrase.split(), offset)
        return reduce(np.logical_and, (self.among(at, word) for at, word in parts))


def _valences(words: _Words) -> Floats:
    known, word = _vocabulary(), words.word
    listed = known.valence[word[0]]
    valence = np.where(words.among(0, "no") & known.rated[word[1]], 0.0, listed)
    denied = words.among(-1, "no") | words.among(-2, "no")
    denied |= words.among(-3, "no") & words.among(-1, "or", "nor")
    valence = np.where(denied, listed * N_SCALAR, valence)
    valence += words.stressed[0] * np.where(valence > 0, C_INCR, -C_INCR)
    for offset, reach in (-1, 1.0), (-2, 0.95), (-3, 0.9):
        boost = known.boost[word[offset]] * np.where(valence < 0, -1, 1)
        boost += (words.stressed[offset] & (boost != 0)) * np.where(valence > 0, C_INCR, -C_INCR)
        changed = (valence + boost * reach) * _negation(words, offset)
        if offset == -3:
            _idioms(words, changed)
        valence = np.where((words.place >= -offset) & ~known.rated[word[offset]], changed, valence)
    valence[words.among(-1, "least") & ~words.among(-2, "at", "very")] *= N_SCALAR
    valence[words.spell(0, "kind of")] = 0
    return valence


def _negation(words: _Words, offset: int) -> Floats:
    factor = np.where(_vocabulary().negates[words.word[offset]], N_SCALAR, 1.0)
    for between in range(offset + 1, 0):
        factor[words.among(offset, "without") & words.among(between, "doubt")] = 1
    if offset < -1:
        factor[words.among(offset, "never") & words.among(offset + 1, "so", "this")] = 1.25
    if offset == -3:
        factor[words.among(-1, "so", "this")] = 1.25  # the library asks for no "never" here
    return factor


def _idioms(words: _Words, valence: Floats) -> None:
    """Phrases, by where they start and their length. The last that is found decides."""
    for offset, length in (-3, 2), (-3, 3), (-2, 2), (-2, 3), (-1, 2), (0, 2), (0, 3):
        for phrase, value in SPECIAL_CASES.items():
            if phrase.count(" ") == length - 1:
                valence[words.spell(offset, phrase)] = value
    for offset in -3, -2:
        for phrase, boost in BOOSTER_DICT.items():
            if " " in phrase:
                valence[words.spell(offset, phrase)] += boost


def _contrast(valences: list[float], before: int) -> list[float]:
    """The first valences, before a "but", count half, and the others one and a half times.

    The library finds each valence by its value, and so scales an earlier one a second time if
    that has come to equal it. Published scores have this slip in them, so it is kept.
    """
    places: defaultdict[float, list[int]] = defaultdict(list)
    sought = set(valences)
    for at, valence in enumerate(valences):
        first = heappushpop(places[valence], at) if valence in places else at
        valences[first] = scaled = valence * (0.5 if first < before else 1.5)
        if scaled in sought:
            heappush(places[scaled], first)
    return valences


def _emphasis(texts: pa.Array) -> Floats:
    cries, queries = (pc.count_substring(texts, mark).to_numpy() for mark in "!?")
    asked = np.where(queries > 3, 0.96, np.where(queries > 1, queries * 0.18, 0))
    return np.asarray(np.minimum(cries, 4) * 0.292 + asked)


def _totals(valences: Floats, text: Ints, sums: Floats, lengths: Ints, emphasis: Floats) -> Floats:
    count = len(lengths)
    sums = sums + np.sign(sums) * emphasis
    positive: Array = np.bincount(text, (valences + 1) * (valences > 0), count)
    negative: Array = np.bincount(text, (1 - valences) * (valences < 0), count)
    lead = positive - negative
    positive, negative = positive + emphasis * (lead > 0), negative + emphasis * (lead < 0)
    total = positive + negative + (lengths - np.bincount(text, valences != 0, count))
    exact = np.column_stack([negative / total, positive / total, sums / np.sqrt(sums * sums + 15)])
    # numpy rounds some halves the other way.
    return np.array([(round(a, 3), round(b, 3), round(c, 4)) for a, b, c in exact.tolist()])


def _spell_out(texts: pa.Array) -> pa.Array:
    """Puts emojis into words, and rare kinds of space into plain ones."""
    known = _vocabulary()
    found = pc.match_substring_regex(texts, known.unusual)
    plain = [
        re.sub(r"[^!-~ ]", lambda one: known.plain.get(one[0], one[0]), text)
        for text in texts.filter(found).to_pylist()
    ]
    return pc.replace_with_mask(texts, found, pa.array(plain, texts.type)) if plain else texts


def _score(part: pa.ChunkedArray) -> Floats:
    known = _vocabulary()
    texts = pc.ascii_trim_whitespace(_spell_out(part.fill_null("").combine_chunks()))
    split = pc.ascii_split_whitespace(texts)
    tokens, ends = split.flatten().dictionary_encode(), split.offsets.to_numpy()[1:].astype(int)
    codes = np.fromiter(map(_code, tokens.dictionary.to_pylist()), np.int32)[tokens.indices]
    words = _Words(codes, ends)

    valences = _valences(words).tolist()
    bounds = [0, *np.searchsorted(words.at, ends).tolist()]
    buts = np.flatnonzero(codes >> 1 == known.number["but"])
    turning, first = np.unique(np.searchsorted(ends, buts, side="right"), return_index=True)
    for text, turn in zip(turning, np.searchsorted(words.at, buts[first]).tolist(), strict=True):
        start, end = bounds[text], bounds[text + 1]
        valences[start:end] = _contrast(valences[start:end], turn - start)
    # Python's own sum: whether valences cancel exactly decides whether "!" counts.
    sums = np.array([sum(valences[start:end]) for start, end in pairwise(bounds)], np.float64)
    lengths = np.diff(ends, prepend=0)
    scores = _totals(np.array(valences), words.text, sums, lengths, _emphasis(texts))
    scores[pc.binary_length(texts).to_numpy() == 0] = np.nan
    return scores


def score_texts(texts: Sequence[str | None]) -> Floats:
    """The rows of `polarity`. A data frame's column is read where it lies, with no copy."""
    column = pa.table([pa.array(texts, pa.large_string(), from_pandas=True)], ["text"])[0]
    batch = np.cumsum(pc.binary_length(column).fill_null(0).to_numpy()) // _BYTES_AT_ONCE
    cuts = [0, *np.flatnonzero(np.diff(batch)) + 1, len(column)]
    _vocabulary()
    with ThreadPoolExecutor(min(4, pa.cpu_count())) as pool:
        return np.concatenate(list(pool.map(_score, (column[a:b] for a, b in pairwise(cuts)))))
