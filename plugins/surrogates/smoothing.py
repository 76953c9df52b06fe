"""Regression on splines at several scales, with the data deciding how much each scale matters."""

from collections.abc import Iterator

import numpy as np
from numpy.polynomial.legendre import legvander
from scipy.interpolate import BSpline
from scipy.linalg import cho_factor, cho_solve
from scipy.linalg.lapack import dpotri

from agora import Floats, Ints

_ROUNDS = 15
_ROWS_AT_ONCE = 5_000


def _splines(x: Floats, end: float, pieces: int) -> Floats:
    knots = end * (np.arange(-3, pieces + 4) * 2 / pieces - 1)
    basis: Floats = BSpline.design_matrix(x, knots, 3, extrapolate=True).toarray()
    return basis


def _products(first: Floats, *others: Floats) -> Floats:
    for other in others:
        first = (first[:, :, None] * other[:, None, :]).reshape(len(first), -1)
    return first


def _terms(inputs: Floats) -> Iterator[Floats]:
    """Groups of basis functions. A response bends most sharply along the gap between post and
    prior (a bound on confidence, a backlash), so that gets the finest ones.
    """
    prior, firm, stance = inputs[0], 2 * inputs[1] - 1, inputs[2:].mean(axis=0)
    gap = stance - prior
    for pieces in (4, 10, 24, 56):
        yield (along := _splines(gap, 2, pieces))
        yield along * firm[:, None]
        if pieces <= 24:
            yield _products(along, legvander(prior, 2)[:, 1:], legvander(firm, 1))
        if pieces <= 10:
            yield _products(along, legvander(firm, 3)[:, 2:], legvander(prior, 1))
    yield _products(_splines(prior, 1, 2), legvander(firm, 2), legvander(stance, 2))
    yield _products(_splines(prior, 1, 12), legvander(firm, 1), legvander(gap, 1))
    yield _products(_splines(stance, 1, 12), legvander(firm, 1), legvander(prior, 1))
    for one in inputs[2:] if len(inputs) > 3 else ():
        yield _products(_splines(gap, 2, 6), legvander(firm, 1)) * (one - stance)[:, None]
        for pieces in (4, 16):
            yield _products(_splines(one - prior, 2, pieces), legvander(firm, 1))


def _blocks(inputs: Floats) -> Iterator[tuple[slice, Floats]]:
    for start in range(0, inputs.shape[1], _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        yield rows, np.hstack(list(_terms(inputs[:, rows])))


def fit(inputs: Floats, *targets: Floats) -> Floats:
    """Coefficients for `predict`, a column for each target."""
    sizes = [term.shape[1] for term in _terms(inputs[:, :1])]
    group, values = np.repeat(np.arange(len(sizes)), sizes), np.column_stack(targets)
    means = values.mean(axis=0)
    values = values - means
    gram, moments = np.zeros((len(group), len(group))), np.zeros((len(group), len(targets)))
    for rows, basis in _blocks(inputs):
        gram += basis.T @ basis
        moments += basis.T @ values[rows]
    found = np.column_stack(
        [_ridge(gram, *one, group) for one in zip(moments.T, values.T, strict=True)]
    )
    found[group == 0] += means  # those splines add up to 1 everywhere
    return found


def _ridge(gram: Floats, moments: Floats, values: Floats, group: Ints) -> Floats:
    """Ridge regression with a penalty for each group, by MacKay's evidence updates."""
    total, penalty = float(values @ values), np.full(int(group.max()) + 1, 4.0)
    weights = np.zeros(len(group))
    for _ in range(_ROUNDS if total else 0):
        factor = cho_factor(gram + np.diag(penalty[group]), check_finite=False)
        weights = cho_solve(factor, moments, check_finite=False)
        used = np.maximum(1 - penalty[group] * np.diag(dpotri(factor[0])[0]), 0)
        left = total - 2 * weights @ moments + weights @ gram @ weights
        noise = max(left, 1e-9 * total) / max(len(values) - used.sum(), 1)
        sizes = np.bincount(group, weights**2) + 1e-12 * noise
        penalty = np.clip(noise * np.bincount(group, used) / sizes, 1e-5, 1e9)
    return weights


def predict(coefficients: Floats, inputs: Floats) -> Floats:
    """A row for each target."""
    return np.concatenate([basis @ coefficients for _, basis in _blocks(inputs)]).T
