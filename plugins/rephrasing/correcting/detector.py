"""Tells rephrasings from people's texts by their n-grams and their style."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import model_validator
from scipy import sparse

from agora import Floats, Ints

from .ngrams import BITS, ngrams
from .plain import Plain, Vector
from .style import style
from .words import words

_FOLDS = 10
_AT_ONCE = 500
# A standard deviation in a measure of style counts as much as this in a row of n-grams.
_STYLE_WEIGHT = 0.015

#: "style" reads words, their repeats and measures of style, which carry over best to another
#: domain. "words" is the first of these alone, as in some saved detectors.
Features = Literal["characters", "words", "style"]


class Reading(NamedTuple):
    """What the detector makes of each of some texts."""

    #: The log of how much likelier the text is as a rephrasing than as a person's.
    evidence: Floats
    #: How rare its n-grams were in the pairs, on average.
    novelty: Floats
    #: How many different n-grams it has, which goes with its length.
    size: Floats


def _counts(rows: Any) -> Ints:
    return np.bincount(rows.indices, minlength=2**BITS)


def _rarity(counts: Ints, texts: int) -> Floats:
    return np.asarray(np.log((texts + 1) / (counts + 1)))


def _average(rows: Any, values: Floats) -> Floats:
    """Over each text's n-grams."""
    return np.asarray(rows @ values / np.sqrt(np.diff(rows.indptr)))


def _batches(texts: Sequence[str], features: Features) -> Iterator[tuple[Any, Floats]]:
    """Sparse rows of n-grams, and dense rows of measures, which only "style" has."""
    for at in range(0, len(texts), _AT_ONCE):
        some, styled = texts[at : at + _AT_ONCE], features == "style"
        rows = ngrams(some) if features == "characters" else words(some, repeats=styled)
        yield rows, style(some) if styled else np.zeros((len(some), 0))


def _strength(rows: Any, features: Features) -> Floats:
    """Rows have unit length, but the same margin is stronger evidence in a longer text."""
    return np.asarray((np.diff(rows.indptr) / 300) ** (0.4 if features == "style" else 0))


class Detector(Plain):
    weights: Vector
    bias: float
    rarity: Vector
    features: Features = "characters"
    #: A weight for each measure of style.
    style_weights: list[float] = []

    @model_validator(mode="after")
    def _has_every_bucket(self) -> Self:
        if {len(self.weights), len(self.rarity)} != {2**BITS}:
            raise ValueError(f"it should have {2**BITS:,} weights")
        self.read(["a"])  # raises a ValueError if the measures of style lack their weights
        return self

    @classmethod
    def fit(
        cls,
        human: Sequence[str],
        rephrased: Sequence[str],
        origin: Ints,
        features: Features = "characters",
    ) -> tuple[Self, Reading, Reading]:
        """Also gives each side's readings, by models that saw no text of the same `origin`,
        which numbers the originals or their domains.

        The detector is the mean of those models, so what they do on unseen texts holds for it.
        """
        from sklearn.linear_model import LogisticRegression
        from sklearn.svm import LinearSVC

        grams, dense = zip(*_batches([*human, *rephrased], features), strict=True)
        rows, measures = sparse.vstack(grams, format="csr"), np.vstack(dense)
        centre, spread = measures.mean(axis=0), measures.std(axis=0).clip(0.01) / _STYLE_WEIGHT
        measures = (measures - centre) / spread
        label = np.repeat([0, 1], len(origin))
        fold = np.tile(np.unique(origin, return_inverse=True)[1] % _FOLDS, 2)
        # Leaving out the n-grams that no text has spares most of the work on a small table.
        used = np.flatnonzero(np.bincount(rows.indices))
        margin, novelty = np.zeros((2, len(label)))
        weights, rarity = np.zeros((2, 2**BITS))
        bias, style_weights = 0.0, np.zeros(len(centre))
        folds, cost = int(fold.max()) + 1, 3 if features == "style" else 1
        for test in (fold == number for number in range(folds)):
            people, models = (_counts(rows[~test & (label == side)]) for side in (0, 1))
            # Each n-gram counts by how one-sided it is, as in a naive Bayes SVM.
            scale = np.sqrt(np.abs(np.log((models + 1) / (people + 1))))
            seen = rows[~test]
            seen.data *= scale[seen.indices]
            model = LinearSVC(C=cost, dual=True, tol=0.01, random_state=0)
            model.fit(sparse.hstack([seen[:, used], measures[~test]], format="csr"), label[~test])
            of_grams, of_style = np.split(model.coef_[0], [len(used)])
            scale[used] *= of_grams
            rare = _rarity(people + models, seen.shape[0])
            margin[test] = rows[test] @ scale + measures[test] @ of_style + model.intercept_[0]
            novelty[test] = _average(rows[test], rare)
            weights += scale / folds
            style_weights += of_style / spread / folds
            bias += model.intercept_[0] / folds
            rarity += rare / folds
        # Platt's scaling. The sides are equally many, so its log odds are a likelihood ratio.
        size = margin.std() or 1.0
        strength = _strength(rows, features)
        terms = np.column_stack([strength * margin / size, strength])
        slope, offset = LogisticRegression(fit_intercept=False).fit(terms, label).coef_[0]
        slope /= size
        detector = cls(
            weights=(slope * weights).round(4),
            bias=slope * (bias - centre @ style_weights) + offset,
            rarity=rarity.round(2),
            features=features,
            style_weights=(slope * style_weights).tolist(),
        )
        readings = np.array([strength * (slope * margin + offset), novelty, np.diff(rows.indptr)])
        first, second = np.split(readings, 2, axis=1)
        return detector, Reading(*first), Reading(*second)

    def read(self, texts: Sequence[str]) -> Reading:
        parts = []
        for rows, measures in _batches(texts, self.features):
            margin = rows @ self.weights + measures @ np.array(self.style_weights) + self.bias
            evidence = _strength(rows, self.features) * margin
            parts.append((evidence, _average(rows, self.rarity), np.diff(rows.indptr)))
        return Reading(*np.hstack(parts))
