"""How much nearer each edit brings the training pairs to their originals."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from .edits import Edit, candidates, places

# An edit that the pairs seldom allow is taken to cost a little.
_PRIOR_GAIN, _PRIOR_COUNT = -1, 4


def _gain(text: str, edit: Edit, own: str, original: str) -> float:
    """The change in chrF, in characters: matched 1- to 6-grams, less a price for greater length.

    `own` and `original` have no white space, which chrF ignores.
    """
    left = "".join(text[max(0, edit.start - 12) : edit.start].split())[-5:]
    right = "".join(text[edit.end : edit.end + 12].split())[:5]
    change: Counter[str] = Counter()
    lengths = 0
    for sign, middle in (-1, text[edit.start : edit.end]), (1, edit.new):
        window = left + "".join(middle.split()) + right
        lengths += sign * len(window)
        for size in range(1, 7):
            for at in range(len(window) - size + 1):
                change[window[at : at + size]] += sign
    matched = 0
    for gram, more in change.items():
        if more and (wanted := original.count(gram)):
            had = own.count(gram)
            matched += min(had + more, wanted) - min(had, wanted)
    # chrF is 5 matches / (4 reference + length), so near 0.6 a character costs 0.6 / 5 matches.
    return matched / 6 - 0.12 * lengths


def mean_gains(texts: Sequence[str], originals: Sequence[str]) -> dict[str, dict[str, float]]:
    """For each phrase and replacement, the mean change in chrF, in characters."""
    table, seen = candidates(), defaultdict(list)
    for text, original in zip(texts, originals, strict=True):
        squeezed = "".join(text.split()), "".join(original.split())
        for place in places(text, table):
            for edit in place:
                seen[edit.phrase, edit.replacement].append(_gain(text, edit, *squeezed))

    def mean(gains: list[float]) -> float:
        return round((sum(gains) + _PRIOR_GAIN) / (len(gains) + _PRIOR_COUNT), 3)

    return {old: {new: mean(seen[old, new]) for new in news} for old, news in table.items()}
