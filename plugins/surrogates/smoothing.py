"""Regression on splines at several scales, with the data deciding how much each scale matters."""

from collections.abc import Iterator

import numpy as np
from numpy.polynomial.legendre import legvander
from scipy.interpolate import BSpline
from scipy.linalg import cho_factor, cho_solve
from scipy.linalg.lapack import dpotri
from scipy.special import expit, logit

from agora import Bools, Floats

_ROUNDS, _REWEIGHTINGS = 10, 5
_ROWS_AT_ONCE = 5_000
#: The groups at the two coarsest scales.
_MARKED_TERMS = 8


def _splines(x: Floats, end: float, pieces: int) -> Floats:
    knots = end * (np.arange(-3, pieces + 4) * 2 / pieces - 1)
    found: Floats = BSpline.design_matrix(x, knots, 3, extrapolate=True).toarray()
    return found


def _products(first: Floats, *others: Floats) -> Floats:
    for other in others:
        first = (first[:, :, None] * other[:, None, :]).reshape(len(first), -1)
    return first


def _terms(inputs: Floats) -> Iterator[Floats]:
    """Groups of basis functions. A response bends most sharply along the gap between post and
    prior (a bound on confidence, a backlash), so that gets the finest ones.
    """
    prior, stubborn, stance = inputs[0], 2 * inputs[1] - 1, inputs[2:].mean(axis=0)
    gap = stance - prior
    for pieces in (4, 10, 24, 56):
        yield (along := _splines(gap, 2, pieces))
        yield along * stubborn[:, None]
        if pieces <= 24:
            yield _products(along, legvander(prior, 2)[:, 1:], legvander(stubborn, 1))
        if pieces <= 10:
            yield _products(along, legvander(stubborn, 3)[:, 2:], legvander(prior, 1))
    yield _products(_splines(prior, 1, 2), legvander(stubborn, 2), legvander(stance, 2))
    yield _products(_splines(prior, 1, 12), legvander(stubborn, 1), legvander(gap, 1))
    yield _products(_splines(stance, 1, 12), legvander(stubborn, 1), legvander(prior, 1))
    for one in inputs[2:] if len(inputs) > 3 else ():
        yield _products(_splines(gap, 2, 6), legvander(stubborn, 1)) * (one - stance)[:, None]
        for pieces in (4, 16):
            yield _products(_splines(one - prior, 2, pieces), legvander(stubborn, 1))


def basis(inputs: Floats) -> Floats:
    return np.hstack(list(_terms(inputs)))


class Smoother:
    """Ridge regression with a penalty for each group of terms, by MacKay's evidence updates."""

    def __init__(self, inputs: Floats, marked: Bools | None = None) -> None:
        """The `marked` cases get terms of their own, which `predict` leaves out."""
        terms = list(_terms(inputs))
        if marked is not None:
            terms += [term * marked[:, None] for term in terms[:_MARKED_TERMS]]
        self._basis = np.hstack(terms)
        sizes = [term.shape[1] for term in terms]
        self._group = np.repeat(np.arange(len(sizes)), sizes)
        # The first group's splines add up to 1 everywhere.
        self._constant: Floats = (self._group == 0).astype(float)
        self._first_penalty = np.full(len(sizes), 4.0)

    def at_data(self, coefficients: Floats) -> Floats:
        return self._basis @ coefficients

    def mean(self, values: Floats, weights: Floats | None = None) -> Floats:
        """Coefficients for the mean of `values`."""
        weights = np.ones(len(values)) if weights is None else weights / weights.mean()
        centre = float(np.average(values, weights=weights))
        found = self._ridge(values - centre, weights, self._first_penalty, _ROUNDS)[0]
        return found + centre * self._constant

    def log_odds(self, happened: Bools) -> Floats:
        """Coefficients for the log odds of an event, by iteratively reweighted least squares."""
        centre = float(logit((happened.sum() + 0.01) / (len(happened) + 0.02)))
        found, penalty = np.zeros(len(self._group)), self._first_penalty / 4
        for _ in range(_REWEIGHTINGS):
            chance = expit(centre + (odds := self.at_data(found)))
            weights = np.maximum(chance * (1 - chance), 1e-4)
            working = odds + (happened - chance) / weights
            found, penalty = self._ridge(working, weights, penalty, 2, noise=1)
        return found + centre * self._constant

    def _ridge(
        self, values: Floats, weights: Floats, penalty: Floats, rounds: int, noise: float = 0
    ) -> tuple[Floats, Floats]:
        """The coefficients, and the next penalties. A `noise` of 0 is one to be estimated."""
        group, scaled = self._group, self._basis * np.sqrt(weights)[:, None]
        gram, moments = scaled.T @ scaled, self._basis.T @ (weights * values)
        total, found = float(weights @ values**2), np.zeros(len(group))
        for _ in range(rounds if total else 0):
            factor = cho_factor(gram + np.diag(penalty[group]), check_finite=False)
            found = cho_solve(factor, moments, check_finite=False)
            used = np.maximum(1 - penalty[group] * np.diag(dpotri(factor[0])[0]), 0)
            left = max(total - 2 * found @ moments + found @ gram @ found, 1e-9 * total)
            variance = noise or left / max(len(values) - used.sum(), 1)
            sizes = np.bincount(group, found**2) + 1e-12 * variance
            penalty = np.clip(variance * np.bincount(group, used) / sizes, 1e-5, 1e9)
        return found, penalty


def predict(inputs: Floats, *coefficients: Floats) -> Floats:
    """A row for each set of coefficients."""
    parts = np.array_split(inputs, 1 + inputs.shape[1] // _ROWS_AT_ONCE, axis=1)
    size = basis(inputs[:, :1]).shape[1]
    stacked = np.array([one[:size] for one in coefficients])
    return np.hstack([stacked @ basis(part).T for part in parts])
