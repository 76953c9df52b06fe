"""Paired differences, where the rows that share an original count as one observation."""

from collections.abc import Sequence

import numpy as np
import pandas

from agora import Floats, Ints, stats

from ..tables import Frame
from .vader import MEASURES


def per_original(values: Floats, origin: Ints) -> Floats:
    """A row for each original, such that their mean and its error are those of all the rows.

    The error is the cluster-robust one. Where every original has as many rows, these are simply
    the originals' means.
    """
    centre, cluster = values.mean(axis=0), np.unique(origin, return_inverse=True)[1]
    sums = np.column_stack([np.bincount(cluster, one) for one in (values - centre).T])
    return np.asarray(centre + sums * len(sums) / len(values))


def paired(first: Floats, second: Floats, origin: Ints) -> stats.Difference:
    """The t test of first minus second."""
    return stats.paired(*per_original(np.column_stack([first, second]), origin).T)


def variance(values: Floats) -> float:
    return float(values.var(ddof=1)) if len(values) > 1 else np.nan


def _shift(before: Floats, after: Floats, origin: Ints) -> dict[str, float | None]:
    mean = paired(after, before, origin)
    # A paired test of the squared deviations, which needs no normal scores as Pitman's does.
    spread = paired((after - after.mean()) ** 2, (before - before.mean()) ** 2, origin)
    return {
        "shift": mean.value,
        "low": mean.low,
        "high": mean.high,
        "p": mean.p,
        "variance": variance(after - before),
        "mean_original": before.mean(),
        "mean_rephrased": after.mean(),
        "variance_original": variance(before),
        "variance_rephrased": variance(after),
        "p_variance": spread.p,
    }


def shifts(
    before: Floats, after: Floats, origin: Ints, measures: Sequence[str] = MEASURES
) -> Frame:
    """Table 1: a row for each measure, on after minus before. Rows with a NaN are left out."""
    whole = np.isfinite(before + after).all(axis=1)
    before, after, origin = before[whole], after[whole], origin[whole]
    rows = [_shift(a, b, origin) for a, b in zip(before.T, after.T, strict=True) if len(a)]
    columns = _shift(np.zeros(1), np.zeros(1), np.zeros(1, int))
    table = pandas.DataFrame(rows, range(len(measures)) if not rows else None, list(columns), float)
    table.insert(0, "measure", list(measures))
    return table.assign(pairs=len(origin), originals=len(np.unique(origin)))
