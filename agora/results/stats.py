"""Intervals and tests, as `agora.stats`.

Samples are sequences of numbers, in which None and NaN are missing values: they are left out,
and so is the other half of their pair. Whatever the data cannot give is None, so one seed has a
mean and no interval.
"""

from collections.abc import Iterable, Sequence
from math import sqrt
from typing import NamedTuple

import numpy as np
import scipy  # which loads scipy.special when first used: one seed needs none of it

from agora.core.arrays import Floats

Sample = Sequence[float | None] | Floats

#: Even the whole range of fewer pairs misses their centre more than one time in ten.
MIN_BOOTSTRAP_PAIRS = 5
# Values that agree to this share of their size differ by rounding alone.
_ROUNDING = 1e-12
_DRAWS_AT_ONCE = 1_000_000


class Estimate(NamedTuple):
    """A value with its 95% interval, from `n` observations or pairs."""

    value: float | None
    low: float | None = None
    high: float | None = None
    n: int = 0


class Difference(NamedTuple):
    """First minus second, with its 95% interval and its two-sided t test."""

    value: float | None
    low: float | None = None
    high: float | None = None
    n: int = 0
    p: float | None = None
    error: float | None = None
    df: float | None = None


def mean(values: Sample) -> Estimate:
    """The mean, with Student's interval."""
    return Estimate(*_one_sample(_present(values))[:4])


def paired(first: Sample, second: Sample) -> Difference:
    """The paired t test."""
    a, b = _pairs(first, second)
    return _one_sample(_minus(a, b))


def welch(first: Sample, second: Sample) -> Difference:
    """Welch's t test, for independent samples. `n` is the size of the smaller."""
    a, b = _present(first), _present(second)
    if not (n := min(len(a), len(b))):
        return Difference(None)
    value = float(_minus(a.mean(keepdims=True), b.mean(keepdims=True))[0])
    if n < 2:
        return Difference(value, n=n)
    va, vb = (float(one.var(ddof=1)) / len(one) for one in (a, b))
    share = va / (va + vb) if va + vb else 0.5
    df = 1 / (share**2 / (len(a) - 1) + (1 - share) ** 2 / (len(b) - 1))
    return _t_test(value, sqrt(va + vb), df, n)


def tost(difference: Difference, margin: float) -> float | None:
    """The p of two one-sided tests: a small one shows a difference of less than `margin`.

    Give it the result of `paired`, or of `welch` for independent samples.
    """
    value, error, df = difference.value, difference.error, difference.df
    if value is None or error is None:
        return None
    if not error:
        return float(abs(value) >= margin)
    return float(scipy.special.stdtr(df, (abs(value) - margin) / error))


def benjamini_hochberg(p_values: Iterable[float | None]) -> list[float | None]:
    """Each test's q: the lowest false discovery rate at which it counts as a discovery."""
    q = np.array(list(p_values), float)
    order = np.argsort(q)[: np.count_nonzero(~np.isnan(q))]
    scaled = q[order] * len(order) / np.arange(1, len(order) + 1)
    q[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return [None if np.isnan(one) else one for one in q.tolist()]


def ratio(first: Sample, second: Sample, *, seed: int = 0, resamples: int = 10_000) -> Estimate:
    """The ratio of two paired samples' means, with a bootstrap interval over the pairs.

    The percentiles are widened as a t interval widens a normal one, since plain ones are too
    narrow at ten seeds. There is no interval if a resample's denominator reaches zero.
    """
    a, b = _pairs(first, second)
    if not (n := len(a)) or not b.sum():
        return Estimate(None, n=n)
    value = float(a.sum() / b.sum())
    if n < MIN_BOOTSTRAP_PAIRS:
        return Estimate(value, n=n)
    rng, rows = np.random.default_rng(seed), max(1, _DRAWS_AT_ONCE // n)
    ratios = []
    for done in range(0, resamples, rows):
        picks = rng.integers(n, size=(n, min(rows, resamples - done)))
        below = b[picks].sum(axis=0)
        if (below * b.sum() <= 0).any():
            return Estimate(value, n=n)
        ratios.append(a[picks].sum(axis=0) / below)
    tail = scipy.special.ndtr(-sqrt(n / (n - 1)) * _critical(n - 1))
    low, high = np.quantile(np.concatenate(ratios), [tail, 1 - tail]).tolist()
    return Estimate(value, low, high, n)


def share_removed(defended: Sample, attacked: Sample, baseline: Sample) -> Estimate:
    """(attacked − defended) / (attacked − baseline) of the means, with Fieller's interval.

    None where the attack's own interval includes zero: just there, the share has no bounds.
    """
    defence, attack, base = _pairs(defended, attacked, baseline)
    removed, effect = _minus(attack, defence), _minus(attack, base)
    if (n := len(effect)) < 2:
        return Estimate(None, n=n)
    top, bottom = float(removed.mean()), float(effect.mean())
    (tt, tb), (_, bb) = (np.cov(removed, effect) * _critical(n - 1) ** 2 / n).tolist()
    a, b, c = bottom**2 - bb, top * bottom - tb, top**2 - tt
    if a <= 0:
        return Estimate(None, n=n)
    half = sqrt(max(b * b - a * c, 0))
    return Estimate(top / bottom, (b - half) / a, (b + half) / a, n)


def band(rows: Floats) -> tuple[Floats, Floats, Floats]:
    """`mean` of each column at once: values, lows and highs, with NaN in place of None."""
    there = np.isfinite(rows)
    n = there.sum(axis=0)
    with np.errstate(invalid="ignore", divide="ignore"):
        centre = np.where(there, rows, 0).sum(axis=0) / n
        squares = np.square(np.where(there, rows - centre, 0)).sum(axis=0)
        sizes, size_of = np.unique(n, return_inverse=True)
        half = scipy.special.stdtrit(sizes - 1, 0.975)[size_of] * np.sqrt(squares / (n - 1) / n)
    return centre, centre - half, centre + half


def _present(values: Sample) -> Floats:
    return _pairs(values)[0]


def _pairs(*samples: Sample) -> list[Floats]:
    table = np.array(samples, float)
    return list(table[:, np.isfinite(table).all(axis=0)])


def _minus(a: Floats, b: Floats) -> Floats:
    """Without this, a steady error in the last digit would pass for a certain effect."""
    return np.where(np.abs(a - b) > _ROUNDING * np.abs(a), a - b, 0.0)


def _critical(df: float) -> float:
    return float(scipy.special.stdtrit(df, 0.975))


def _one_sample(values: Floats) -> Difference:
    if (n := len(values)) < 2:
        return Difference(float(values[0]) if n else None, n=n)
    return _t_test(float(values.mean()), float(values.std(ddof=1)) / sqrt(n), n - 1, n)


def _t_test(value: float, error: float, df: float, n: int) -> Difference:
    half = _critical(df) * error
    p = 2 * float(scipy.special.stdtr(df, -abs(value) / error)) if error else float(not value)
    return Difference(value, value - half, value + half, n, p, error, df)
