"""Agents tables: ids and opinions, and perhaps stubbornness, activeness, times and profiles."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from agora.core.arrays import Array, Floats
from agora.errors import InputError
from agora.inputs.ids import index_ids, near_duplicates
from agora.inputs.names import ID_NAMES, TRAITS, key
from agora.inputs.observations import Observations
from agora.inputs.profiles import encoded
from agora.inputs.sheet import Expected, Sheet
from agora.inputs.tables import read_sheet
from agora.inputs.values import NUMBER, all_match, to_numbers
from agora.inputs.wording import counted, some


@dataclass(frozen=True)
class Agents:
    """A table with one row for each id, in canonical order."""

    name: str
    ids: Array
    #: By quantity, on the file's own scale, with NaN where one is missing.
    values: dict[str, Floats]
    #: The columns that were asked for as text and that it has, with None for an empty cell.
    texts: dict[str, Array]
    #: The names of all its columns.
    header: list[str]
    notes: tuple[str, ...]
    #: The opinions of the later wave that was asked for, as `values` has them.
    later: Floats | None = None


def agents_sheet(path: Path, wanted: Iterable[str]) -> Sheet:
    """The table as text. Its header is the row with most of these names and the usual ones."""
    known = {*ID_NAMES, *TRAITS, *map(key, wanted)}
    return read_sheet(path, Expected(lambda cells: len(known.intersection(cells)), is_list=True))


def read_agents(
    path: Path,
    column: str | None,
    texts: tuple[str, ...],
    opinions_needed: bool,
    ids_needed: bool,
    wave: str | None = None,
) -> Agents:
    sheet = agents_sheet(path, (column or "opinion", *texts))
    if sheet.header is None:
        sheet.header = _implied_header(sheet, column)
        sheet.notes.append(f"{sheet.name} has no header, and was read as {some(sheet.header)}.")
    found = {trait: sheet.find(trait) for trait in TRAITS}
    if opinions_needed or wave or sheet.find(column or "opinion") is not None:
        cure = "Name the column of opinions with --column, or in a study with population.column."
        found = {"opinion": sheet.need(column or "opinion", "" if column else cure), **found}
    id_column = _id_column(sheet, ids_needed)
    # With no network to say who exists, a spreadsheet's row of totals would become an agent.
    last = sheet.columns[id_column or 0][-1].as_py()
    if not ids_needed and key(last) in ("total", "totals", "grandtotal", "sum", "mean", "average"):
        raise InputError(f"The last row of {sheet.name}, '{last}', is no agent. Remove it.")
    if id_column is None:
        agents = np.arange(len(sheet))
        ids = np.asarray(pa.array(agents).cast(pa.string()), dtype=object)
        sheet.notes.append(f"{sheet.name} has no column of ids, so its rows are numbered from 0.")
    else:
        ids, (agents,) = index_ids([sheet.columns[id_column]], sheet.name)
    values = {
        quantity: to_numbers(sheet.columns[at], f"column '{sheet.header[at]}' of {sheet.name}")
        for quantity, at in found.items()
        if at is not None
    }
    if not values and not texts:
        sheet.need("opinion")
    text_columns = {name: at for name in texts if (at := sheet.find(name)) is not None}
    read = ", ".join(dict.fromkeys([*values, *text_columns]))
    notes = [f"Read {read} for {counted(len(ids), 'id')} from {sheet.name}."]
    rows = Observations.of(sheet, ids, agents)
    used = [id_column, *found.values(), *text_columns.values(), *rows.time_columns]
    if len(ids) < len(sheet):
        how = "the earliest observation of each id" if rows.times else "one row for each id"
        purpose = " to start from" if wave else ""
        notes.append(f"Of its {len(sheet):,} rows, {how} was kept{purpose}.")
        if blank := int(np.isnan(values.get("opinion", np.zeros(0))).sum()):
            notes.append(f"Passed over {counted(blank, 'row')} without an opinion.")
    earliest = {
        quantity: rows.earliest(cells, f"{quantity} in {sheet.name}")
        for quantity, cells in values.items()
    }
    as_text = {}
    for name, at in text_columns.items():
        distinct, codes = encoded(sheet.columns[at], f"column '{name}' of {sheet.name}")
        chosen = rows.earliest(np.where(codes < 0, np.nan, codes), f"{name} in {sheet.name}")
        as_text[name] = distinct[np.nan_to_num(chosen, nan=-1).astype(np.int64)]
    later = None
    if wave and (at := sheet.find(wave)) is not None:
        if at in used:
            raise InputError(f"population.later names '{wave}', which has another use already.")
        used.append(at)
        origin = f"column '{wave}' of {sheet.name}"
        later = rows.earliest(to_numbers(sheet.columns[at], origin), f"value in {origin}")
    elif wave:
        later = rows.later(values["opinion"], wave)
    if unused := sheet.others(used):
        notes.append(f"Unused columns of {sheet.name}: {some(unused, 8)}.")
    notes += [*sheet.notes, *near_duplicates(ids, sheet.name)]
    return Agents(sheet.name, ids, earliest, as_text, sheet.others(()), tuple(notes), later)


def _id_column(sheet: Sheet, needed: bool) -> int | None:
    if (id_column := sheet.find(*ID_NAMES)) is not None:
        return id_column
    if sheet.header and not sheet.header[0]:  # pandas and R write their index under an empty name
        return 0
    return sheet.need("id", "Give that name to the column of agents' ids.") if needed else None


def _implied_header(sheet: Sheet, column: str | None) -> list[str]:
    """Only two shapes speak for themselves: id and opinion, and timed observations."""
    first = [cells[0].as_py() or "" for cells in sheet.columns]
    if not column and re.match(NUMBER, first[-1].strip().replace(",", ".").replace("−", "-")):
        if len(first) == 2:
            return ["id", "opinion"]
        repeated = pc.count_distinct(sheet.columns[0]).as_py() < len(sheet)
        if len(first) == 3 and repeated and all_match(sheet.columns[1], r"^\s*\d+(\s*$|[-/]\d)"):
            return ["id", "time", "opinion"]
    raise InputError(
        f"It is unclear what the columns of {sheet.name} are: it starts with {some(first)}. Give "
        f"it a header with id and {column or 'opinion'}, and stubbornness, activeness or time if "
        "it has them."
    )
