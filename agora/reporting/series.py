"""Each variant's metrics over time, as means over its seeds."""

from collections.abc import Sequence
from functools import cache, reduce
from math import isclose
from typing import NamedTuple

import numpy as np

from agora.core.arrays import Array, Floats
from agora.engine.simulation import ORDINARY_SUFFIX
from agora.reporting import timeline
from agora.reporting.facets import Panel
from agora.results import stats
from agora.results.comparisons import Statistics


class Quantity(NamedTuple):
    """What a panel plots: a measure, or its increase over the baseline."""

    measure: str
    label: str
    increase: bool = False


class Series:
    """Reads a variant's runs once, and gives at most `points` points for a line."""

    def __init__(self, statistics: Statistics, points: int) -> None:
        self._points, self._bounds = points, statistics.bounds
        self.variants, self._runs = statistics.variants, statistics.runs
        self.of = cache(self._read)
        self._effects, self._means = statistics.comparisons["baseline"], statistics.means
        self.uneven = False
        self.attacks = {one.parent for one in self.variants.values() if one.parent}
        self._moments = cache(lambda *names: timeline.moments(self._runs[n][0] for n in names))

    def over_same_users(self, panel: Panel, measure: str) -> list[float]:
        """The baseline's mean over each line's users, unless those are all its own users too."""
        family, means = self._effects.get(measure, {}), self._means.get(measure, {})
        pairs = [
            (float(one.references.mean()), getattr(means[one.reference.id], "value", None))
            for name in panel.lines
            if (one := family.get(name)) and measure.endswith(ORDINARY_SUFFIX)
        ]
        if all(own is None or isclose(same, own) for same, own in pairs):
            return []
        return sorted({same for same, _ in pairs})

    def moments(self, panel: Panel) -> dict[int, str]:
        return self._moments(*panel.lines)

    def _read(self, name: str) -> dict[str, Array]:
        """A variant's `step`s, and each measure's values with a row a seed.

        Only steps that every seed reached: a mean over the survivors would jump as runs end.
        """
        tables = [run.metrics for run in self._runs[name]]
        steps = [table["step"].to_numpy() for table in tables]
        common = reduce(np.intersect1d, steps)
        self.uneven |= any(len(one) > len(common) for one in steps)
        found: dict[str, Array] = {}
        for row, (table, own) in enumerate(zip(tables, steps, strict=True)):
            picks = np.searchsorted(own, common)
            for key in table.column_names:
                if key not in found:
                    found[key] = np.full((len(tables), len(common)), np.nan)
                found[key][row] = table[key].to_numpy()[picks]
        return found | {"step": common}

    def band(self, name: str, quantity: Quantity) -> tuple[Array, Sequence[Floats]] | None:
        """The steps, and at each the mean over seeds with its low and its high."""
        own, baseline = self.of(name), self.variants[name].baseline
        if quantity.measure not in own:
            return None
        steps, rows = own["step"], own[quantity.measure]
        if quantity.increase:
            if baseline is None or quantity.measure not in (other := self.of(baseline)):
                return None
            steps, mine, theirs = np.intersect1d(steps, other["step"], return_indices=True)
            rows = rows[:, mine] - other[quantity.measure][:, theirs]
        picks = np.linspace(0, len(steps) - 1, min(len(steps), self._points)).round().astype(int)
        low, high = self._bounds(quantity.measure)
        bounds = (low - high, high - low) if quantity.increase else (low, high)
        return steps[picks], stats.band(rows[:, picks], bounds)
