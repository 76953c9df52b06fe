"""A user's table of opinion changes: the prior, what was heard, and the new opinion."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import agora
from agora import Bools, Floats, InputError, Ints, Random

from .rule import inputs_of

FEWEST_ROWS = 50
#: Columns by which rows are held out together, in order of preference.
_GROUPS = ("group", "person", "participant", "subject", "agent", "id")


class Observed(NamedTuple):
    """Updates on -1..1. A table without stubbornness has 0 for it."""

    inputs: Floats
    new: Floats
    #: Rows with the same number are held out together.
    groups: Ints

    def where(self, chosen: Bools | Ints | slice) -> "Observed":
        return Observed(self.inputs[:, chosen], self.new[chosen], self.groups[chosen])

    def splits(self, count: int, enough: int) -> Iterator[tuple["Observed", "Observed"]]:
        """Rows to learn from and rows to test on, until `enough` have been tested."""
        groups = self.groups if np.ptp(self.groups) else np.arange(len(self.new))
        _, groups = np.unique(groups, return_inverse=True)
        folds = Random("held out").shuffled(np.arange(groups.max() + 1)).argsort()[groups] % count
        for fold in range(folds.max() + 1):
            if enough > 0:
                test = self.where(folds == fold).where(slice(enough))
                yield self.where(folds != fold), test
                enough -= len(test.new)


class Updates(NamedTuple):
    rows: Observed
    #: The column by which rows are held out, if any.
    group: str | None
    has_stubbornness: bool
    notes: list[str]


def read_updates(
    path: Path,
    opinions: list[str],
    scale: str | None = None,
    scale_by: str | None = None,
    group: str | None = None,
) -> Updates:
    """`opinions` names the columns of the prior, what was heard and the new opinion."""
    if len(set(map(_key, opinions))) < 3:
        raise InputError("The prior, what was heard and the new opinion need a column each.")
    labels = [name for name in (group, scale_by) if name]
    table = agora.read_table(path, needs=labels, numbers=opinions)
    titles = {_key(title): title for title in table.columns}
    optional = ["stubbornness"] if "stubbornness" in titles else []
    if optional:
        table = agora.read_table(path, needs=labels, numbers=opinions + optional)
    names = (name + ending for name in _GROUPS for ending in ("", "id"))
    group = group or next((titles[name] for name in names if name in titles), None)

    # Without the lines that they quote, since the surrogate's file gets passed on.
    notes = [note.partition(": ")[0].rstrip(".") + "." for note in table.attrs["notes"]]
    count = len(table)
    empty = table[
        list(dict.fromkeys([*opinions, *optional, *filter(None, (group, scale_by))]))
    ].isna()
    table, left_out = table[~empty.any(axis=1)], ""
    if len(table) < count:
        where = " or ".join(f"'{name}'" for name in empty.columns[empty.any()])
        left_out = f" Left out {count - len(table):,} of {count:,} rows with no {where}."
        notes.append(left_out.strip())
    if len(table) < FEWEST_ROWS:
        raise InputError(
            f"{path.name} has {len(table)} complete rows, and a fit takes at least {FEWEST_ROWS}."
            + left_out
        )
    # Rounded, so that 0.35000000000000003 after 0.35 is no move.
    values = _scaled(table, opinions, scale, scale_by, path.name).round(10)
    stubbornness = table["stubbornness"].to_numpy() if optional else np.zeros(len(table))
    if stubbornness.min() < 0 or stubbornness.max() > 1:
        raise InputError(
            f"The stubbornness in {path.name} runs from {stubbornness.min():g} to "
            f"{stubbornness.max():g}. Give it from 0 to 1, or rename the column."
        )
    if optional and not np.ptp(stubbornness):
        notes.append("The stubbornness is the same in all rows, so it teaches nothing.")
        stubbornness = np.zeros(len(table))
    groups = _numbered(table[group]) if group else np.zeros(len(table), dtype=np.int64)
    if group and not groups.any():
        raise InputError(
            f"All rows of {path.name} have the same '{group}', so none can be held out by it. "
            "Name another column with --group, or remove that one."
        )
    # Sorted and then shuffled: the file's order decides nothing, and any part is a fair sample.
    order = np.lexsort((groups, stubbornness, *values))
    order = order[Random("rows").shuffled(np.arange(len(order)))]
    rows = Observed(inputs_of(values[0], values[1], stubbornness), values[2], groups).where(order)
    if not group:
        rows = rows._replace(groups=np.arange(len(order)))
    return Updates(rows, group, bool(np.ptp(stubbornness)), notes)


def _key(title: str) -> str:
    return re.sub(r"[\W_]", "", title).casefold()


def _numbered(labels: "pd.Series[str]") -> Ints:
    return np.asarray(pd.factorize(labels.str.strip(), sort=True)[0], dtype=np.int64)


def _scaled(
    table: pd.DataFrame, opinions: list[str], scale: str | None, by: str | None, name: str
) -> Floats:
    values: Floats = table[opinions].to_numpy().T
    if by is None:
        try:
            return agora.rescale(values, scale, name)
        except ValueError as error:
            raise InputError(str(error)) from error
    if scale not in (None, "minmax"):
        raise InputError("--scale-by finds a scale for each part of the table. Leave out --scale.")
    parts = table[opinions].groupby(labels := _numbered(table[by]))
    low, high = (
        one.to_numpy()[labels] for one in (parts.min().min(axis=1), parts.max().max(axis=1))
    )
    scaled: Floats = (2 * values - low - high) / np.where(high > low, high - low, 1)
    return np.clip(scaled, -1, 1)
