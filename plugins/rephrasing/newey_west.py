"""Least squares on a daily series, with the errors of Newey and West (1987)."""

import numpy as np

from agora import Floats, Ints


def default_lag(days: int) -> int:
    return int(4 * (days / 100) ** (2 / 9))


def newey_west(influence: Floats, day: Ints, lag: int) -> Floats:
    """Standard errors, from each day's influence on each coefficient.

    Days are weighted by their distance in the calendar, so a gap makes no false neighbours.
    """
    variance = (influence**2).sum(axis=0)
    for rows in range(1, min(lag, len(day) - 1) + 1):
        bartlett = np.maximum(1 - (day[rows:] - day[:-rows]) / (lag + 1), 0)
        variance += 2 * bartlett @ (influence[rows:] * influence[:-rows])
    return np.asarray(np.sqrt(np.maximum(variance, 0)))


def least_squares(x: Floats, y: Floats, day: Ints, lag: int) -> tuple[Floats, Floats, float]:
    """The coefficients, their errors and the adjusted R². `x` has a constant among its columns."""
    size = np.abs(x).max(axis=0)  # so that a count in billions can stand beside a dummy
    solver = np.linalg.pinv(x / size).T / size
    coefficients = y @ solver
    residuals = y - x @ coefficients
    errors = newey_west(solver * residuals[:, None], day, lag)
    unexplained = residuals @ residuals / (len(y) - x.shape[1])
    if not np.ptp(y):  # all that is left is rounding, which must not pass for an effect
        return np.where(np.ptp(x, axis=0), 0, y[0]), np.zeros_like(errors), np.nan
    return coefficients, errors, float(1 - unexplained / y.var(ddof=1))
