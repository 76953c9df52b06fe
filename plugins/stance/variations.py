"""Varies a corpus's rows, so that a regressor has to read both the text and the claim.

A corpus with one wording for each claim, and only firm arguments, teaches a model to guess from
the claim's verb and to answer -1 or 1. Every label made here follows from a row's own label and a
model-written template.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from random import Random
from typing import NamedTuple

from .wording import fill, read_data, reword, subject_of

#: The share of examples that are informal posts.
INFORMAL = 0.15
# The size of an informal post's stance.
_POST_STANCE = 0.85


class Example(NamedTuple):
    text: str
    claim: str
    stance: float


def _posts() -> Iterator[tuple[str, str, list[tuple[str, float]]]]:
    """Each informal post: its subject, its text, and some claims with its stance on each."""
    for subject, sides in read_data("posts").items():
        for texts, sign in zip(sides, (1, -1), strict=True):
            for text in texts:
                yield subject, text, [(f"We should support {subject}", sign * _POST_STANCE)]
    for subject, sides in read_data("debates").items():
        for own, other in (sides, sides[::-1]):
            stances = [(claim, _POST_STANCE) for claim in own["claims"]]
            stances += [(claim, -_POST_STANCE) for claim in other["claims"]]
            for text in own["posts"]:
                yield subject, text, stances


class Variations:
    """Draws a fresh variation of any row of a corpus, or now and then an informal post.

    No post is on a subject that a withheld claim names, or that claim would be no fair test.
    """

    def __init__(
        self,
        corpus: Sequence[Example],
        withheld: Iterable[str],
        chance: Random,
        informal: float = INFORMAL,
    ) -> None:
        self._corpus, self._chance = corpus, chance
        withheld_claims = "\n".join(withheld).casefold()
        self._by_side: dict[tuple[str, bool], list[Example]] = defaultdict(list)
        self._informal = informal
        self._posts = [
            (text, stances)
            for subject, text, stances in _posts()
            if subject.casefold().removeprefix("the ") not in withheld_claims
        ]
        for row in corpus:
            if abs(row.stance) >= 0.5:
                self._by_side[row.claim, row.stance > 0].append(row)

    def of(self, row: Example) -> Example:
        if self._chance.random() < self._informal and self._posts:
            text, stances = self._chance.choice(self._posts)
            row = Example(text, *self._chance.choice(stances))
            text, stance = row.text, row.stance
        else:
            text, stance = self._vary_text(row)
        claim, sign = reword(row.claim, self._chance)
        return Example(text, claim, stance * sign)

    def _template(self, kind: str) -> tuple[str, float]:
        templates: dict[str, float] = read_data("wordings")[kind]
        return self._chance.choice(list(templates.items()))

    def _vary_text(self, row: Example) -> tuple[str, float]:
        """A text and its stance: hedged, a bare verdict, with a concession, off the topic, or
        joined to others of its side. Most rows stay as they are.
        """
        chance, kind = self._chance, self._chance.random()
        agreeing, opposing = (
            self._by_side[row.claim, (row.stance > 0) == same] for same in (True, False)
        )
        if kind < 0.13:
            template, share = self._template("tones")
            return fill(template, row.text), share * row.stance
        if kind < 0.23 and subject_of(row.claim):
            template, stance = self._template("verdicts")
            said, sign = reword(row.claim, chance, phrases=False)
            return fill(template, said), stance * sign
        if 0.23 <= kind < 0.29 and opposing:
            template, share = self._template("concessions")
            return fill(template, chance.choice(opposing).text, row.text), share * row.stance
        if 0.29 <= kind < 0.33 and (other_row := chance.choice(self._corpus)).claim != row.claim:
            return other_row.text, 0
        if 0.33 <= kind < 0.35 and agreeing:
            texts = [row.text, *(other.text for other in chance.choices(agreeing, k=2))]
            return " ".join(fill("{}.", text) for text in texts), row.stance
        return row.text, row.stance
