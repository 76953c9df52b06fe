"""Estimates for a corpus from a domain that the pairs do not have.

The detector's outputs and the shift both differ from one domain to the next. So a new corpus is
taken as one more domain, and its intervals come from how far the domains of the pairs lie apart,
each read by a detector that never saw it. Two differences can be foreseen, and are allowed for:
the detector tells short texts apart less well, and a score near an end of its scale moves less.
"""

from typing import Self

import numpy as np
import pandas
from scipy.special import expit, stdtrit

from agora import Floats, InputError, Ints

from ..pairs import Pairs
from .detector import Reading
from .likeness import TRAITS, Likeness
from .mixture import Means, Mixture, adjusted_share, estimate_of, posterior, reason_to_doubt
from .plain import Plain, Vector
from .predictors import Linear

FEWEST_DOMAINS, _FEWEST_PAIRS = 5, 20
#: The share of people's texts whose evidence is above the bar.
FALSE_ALARMS = 0.02


def domains_of(pairs: Pairs, column: str) -> Ints:
    """A number for each row's domain."""
    names = pairs.table[column].fillna("").astype("str").str.strip().str.casefold()
    sizes = names.value_counts()
    if "" in sizes or len(sizes) < FEWEST_DOMAINS or sizes.min() < _FEWEST_PAIRS:
        raise InputError(
            f"The column '{column}' of {pairs.name} should name a domain in every row, and at "
            f"least {FEWEST_DOMAINS} domains of {_FEWEST_PAIRS} pairs each. It has {len(sizes):,} "
            f"values, and the rarest is '{sizes.idxmin()[:40]}', in {sizes.min():,} rows."
        )
    return np.asarray(pandas.factorize(names, sort=True)[0])


def _covariates(scores: Floats, sizes: Floats) -> Floats:
    """For each text and each of `Domains.spread`'s means, what that mean goes with."""
    return np.column_stack([np.log(sizes), np.log(sizes), 1 - np.abs(scores)])


class Domains(Plain):
    #: Weak evidence goes with a text's domain. Only what is near or above this bar counts.
    bar: float
    #: For a new domain: the detector's mean output on people's texts and on rephrasings, and then
    #: each measure's shift.
    spread: Means
    #: For each trait, the furthest that a domain of the pairs is from them all.
    limits: Vector
    #: How each mean changes with its covariate. `spread` is for covariates of zero.
    slopes: Vector | None = None

    @classmethod
    def fit(
        cls,
        y: Floats,
        x: Floats,
        human: Reading,
        rephrased: Reading,
        domain: Ints,
        likeness: Likeness,
    ) -> Self:
        """`y` has the originals' scores, and `x` their rephrasings'."""
        bar = float(np.quantile(human.evidence, 1 - FALSE_ALARMS))
        outputs = expit(np.column_stack([human.evidence, rephrased.evidence]) - bar)
        covariates = _covariates(x, np.sqrt(human.size * rephrased.size))
        by_length = Linear.fit(covariates[:, :1], outputs).slopes[0]
        by_room = (x - y).mean(axis=0) / covariates[:, 2:].mean(axis=0).clip(1e-9)
        slopes = np.r_[by_length, by_room]
        rest = np.hstack([outputs, x - y]) - slopes * covariates
        means = pandas.DataFrame(rest).groupby(domain).mean().to_numpy()
        # Student's prediction interval for one more of so few, as a wider normal curve.
        wider = (1 + 1 / len(means)) * (stdtrit(len(means) - 1, 0.975) / 1.96) ** 2
        found = cls(
            bar=bar,
            spread=Means(centre=means.mean(axis=0), covariance=wider * np.cov(means.T)),
            limits=np.ones(len(TRAITS)),
            slopes=slopes,
        )
        parts = (
            Reading(*np.array(side)[:, domain == one])
            for one in np.unique(domain)
            for side in (human, rephrased)
        )
        distances = [likeness.distances(part, found._share(part)) for part in parts]
        return found.model_copy(update={"limits": np.max(distances, axis=0)})

    def _expected(self, scores: Floats, sizes: Floats) -> Floats:
        """`spread`'s means, for texts with these scores and sizes."""
        slopes = 0 if self.slopes is None else self.slopes
        means = self.spread.centre + slopes * _covariates(scores, sizes).mean(axis=0)
        return np.concatenate([means[:2].clip(0, 1), means[2:]])

    def _share(self, reading: Reading) -> float:
        seen = expit(reading.evidence - self.bar).mean()
        scores = np.zeros((len(reading.size), len(self.spread.centre) - 2))
        return float(adjusted_share(seen, *self._expected(scores, reading.size)[:2]))

    def estimate(
        self,
        likeness: Likeness,
        scores: Floats,
        origin: Ints,
        reading: Reading | None,
        anyway: bool,
        fewest: int,
    ) -> Mixture:
        """As `Calibration.estimate`."""
        rng, count = np.random.default_rng(0), len(scores)
        output = np.ones(count) if reading is None else expit(reading.evidence - self.bar)
        drawn = Means.of(np.column_stack([output, scores]), origin).draws(rng)
        expected = self._expected(scores, np.ones(count) if reading is None else reading.size)
        domain = self.spread.draws(rng) + (expected - self.spread.centre)
        share, probability, doubt = np.ones(len(drawn)), output, ""
        if reading is not None:
            share = adjusted_share(drawn[:, 0], domain[:, 0], domain[:, 1])
            probability = posterior(reading.evidence, float(share[0]))
            unlike = likeness.differences(reading, origin, float(share[0]), self.limits)
            blind = bool(np.median(domain[:, 1] - domain[:, 0]) < FALSE_ALARMS)
            doubt = "" if anyway else reason_to_doubt(blind, unlike, origin, fewest)
        if doubt:
            share = rng.integers(2, size=len(share)).astype(float)
        corrected = drawn[:, 1:] - share[:, None] * domain[:, 2:]
        found = [estimate_of(one, count, doubt) for one in (share, *corrected.T)]
        return Mixture(found[0], found[1:], None if doubt else probability, doubt)
