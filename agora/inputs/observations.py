"""A table may have several rows for an agent. This chooses among them by their times."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from agora.core.arrays import Array, Floats, Ints
from agora.errors import InputError, suggest
from agora.inputs.names import TIME_NAMES
from agora.inputs.sheet import Sheet
from agora.inputs.values import NUMBER, to_times
from agora.inputs.wording import counted, some


@dataclass(frozen=True)
class Observations:
    sheet: Sheet
    ids: Array
    #: For each row, the position of its id.
    agents: Ints
    #: The columns that date the rows, and each way to read them. Both are empty if none is needed.
    time_columns: list[int]
    times: list[Array]

    @classmethod
    def of(cls, sheet: Sheet, ids: Array, agents: Ints) -> "Observations":
        names = TIME_NAMES if len(ids) < len(agents) else ()
        found = {name: at for name in names if (at := sheet.find(name)) is not None}
        columns = [sheet.columns[at] for at in found.values()]
        if list(found) == ["time", "date"]:
            columns = [pc.binary_join_element_wise(columns[1], columns[0], " ")]
        if len(columns) > 1:
            raise InputError(
                f"{sheet.name} has several columns of times: {some(list(found))}. Rename all "
                "but the one that orders the observations."
            )
        times = to_times(columns[0], sheet.name) if columns else []
        return cls(sheet, ids, agents, list(found.values()), times)

    def earliest(self, values: Floats, what: str) -> Floats:
        """Each agent's earliest value. The order of rows never decides."""
        if len(self.ids) == len(self.agents):
            return values[np.argsort(self.agents)]
        if not self.times:
            return self._first(values, np.zeros(len(values)), what)
        what = f"earliest {what}"
        return _agreed([self._first(values, reading, what) for reading in self.times], what)

    def later(self, opinions: Floats, wave: str) -> Floats:
        """Each agent's opinion at the time `wave`, or its last, if that follows its earliest."""
        sheet, agents = self.sheet, self.agents
        if not self.times:
            raise InputError(
                f"population.later is '{wave}', but {sheet.name} has neither that column nor "
                f"several timed rows for an id. {suggest(wave, sheet.others(()))}"
            )
        filled = ~np.isnan(opinions)
        chosen = filled if wave == "last" else self._rows_at(wave)
        found = []
        for reading in self.times:
            when = np.unique(reading, return_inverse=True)[1]
            first = np.full(len(self.ids), len(agents))
            np.minimum.at(first, agents[filled], when[filled])
            after = np.where(chosen & (when > first[agents]), opinions, np.nan)
            found.append(self._first(after, -when, f"latest opinion in {sheet.name}"))
        return _agreed(found, f"later opinion in {sheet.name}")

    def _rows_at(self, wave: str) -> Array:
        written = pc.utf8_trim_whitespace(self.sheet.columns[self.time_columns[-1]])
        rows = np.asarray(pc.equal(written, wave))
        if re.match(NUMBER, wave) and self.times[0].dtype.kind == "f":
            rows = self.times[0] == float(wave)
        if not rows.any():
            raise InputError(
                f"population.later is '{wave}', but {self.sheet.name} has no such time or column. "
                f"Its times are {some(pc.unique(written))}. `last` takes each id's last "
                "observation."
            )
        return rows

    def _first(self, values: Floats, order: Array, what: str) -> Floats:
        """Each agent's value that comes first in this order, or NaN if it has none."""
        present = np.flatnonzero(~np.isnan(values))
        rows = present[np.lexsort((order[present], self.agents[present]))]
        who, when, values = self.agents[rows], order[rows], values[rows]
        starts = np.diff(who, prepend=-1) != 0
        first = np.flatnonzero(starts)[np.cumsum(starts) - 1]
        differing = (when == when[first]) & (values != values[first])
        if len(conflicting := self.ids[np.unique(who[differing])]):
            cure = "Keep one row for each" + ("" if self.times else ", or add a column named time")
            raise InputError(
                f"There is more than one {what} for {counted(len(conflicting), 'id')}: "
                f"{some(conflicting)}. {cure}."
            )
        found = np.full(len(self.ids), np.nan)
        found[who[starts]] = values[starts]
        return found


def _agreed(results: list[Floats], what: str) -> Floats:
    """The result, if it is the same under each way to read the dates."""
    if not np.array_equal(results[0], results[-1], equal_nan=True):
        raise InputError(
            f"The {what} depends on whether its dates put the day or the month first. Write them "
            "as 2024-03-31."
        )
    return results[0]
