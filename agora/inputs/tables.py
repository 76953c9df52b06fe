"""The one reader of users' tables."""

from collections.abc import Sequence
from functools import reduce
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow.compute as pc

from agora.errors import InputError
from agora.inputs.delimited import read_delimited
from agora.inputs.files import content, kind
from agora.inputs.formulas import unguarded
from agora.inputs.names import key
from agora.inputs.records import read_excel, read_json, read_parquet
from agora.inputs.sheet import Expected, Sheet
from agora.inputs.values import to_numbers

if TYPE_CHECKING:
    import pandas

_READERS = {
    **dict.fromkeys([".xlsx", ".xlsm"], read_excel),
    **dict.fromkeys([".parquet", ".pq"], read_parquet),
    **dict.fromkeys([".json", ".jsonl", ".ndjson"], read_json),
}
_CURES = {
    **dict.fromkeys([".xls", ".xlsb", ".ods", ".numbers"], "Save it as .xlsx or CSV"),
    **dict.fromkeys([".sav", ".dta", ".rds", ".rdata", ".mat", ".gephi"], "Export it as CSV"),
    **dict.fromkeys([".zip", ".tar", ".tgz", ".bz2", ".xz", ".zst", ".7z"], "Unpack it first"),
    **dict.fromkeys([".pkl", ".pickle", ".gpickle"], "A pickle can run code; export it as CSV"),
    ".adjlist": "Save it as an edge list",
}


def read_table(
    path: str | PathLike[str], needs: Sequence[str] = (), numbers: Sequence[str] = ()
) -> "pandas.DataFrame":
    """A table from delimited text, Excel, Parquet or JSON lines, gzipped or not.

    Cells are text, as written, and empty ones are missing. The columns in `needs` and `numbers`
    must exist: they are found whatever their case, and get the spelling given here. Those in
    `numbers` become floats. `attrs["notes"]` has sentences on anything that was skipped.
    A .csv file loses the apostrophes with which `write_table` guards against formulas.
    """
    import pandas

    wanted = {key(name) for name in (*needs, *numbers)}
    path = Path(path).expanduser()
    sheet = read_sheet(path, Expected(lambda cells: len(wanted.intersection(cells))))
    titles = sheet.others(())
    for name in (*needs, *numbers):
        titles[sheet.need(name)] = name
    columns = {}
    for title, column in zip(titles, sheet.columns, strict=True):
        if title in columns:
            raise InputError(f"{sheet.name} has two columns named '{title}'. Rename one.")
        column = unguarded(column) if kind(path) == ".csv" else column
        origin = f"column '{title}' of {sheet.name}"
        columns[title] = to_numbers(column, origin) if title in numbers else column.to_pandas()
    table = pandas.DataFrame(columns)
    table.attrs["notes"] = tuple(sheet.notes)
    return table


def read_sheet(path: Path, expected: Expected) -> Sheet:
    if cure := _CURES.get(kind(path)):
        raise InputError(f"Agora does not read {kind(path)} files such as {path.name}. {cure}.")
    sheet = _tidy(_READERS.get(kind(path), read_delimited)(content(path), path.name, expected))
    if not len(sheet):
        raise InputError(f"{path.name} has no rows of data.")
    return sheet


def _tidy(sheet: Sheet) -> Sheet:
    """Without empty rows, unnamed empty columns, and the headers of files that were joined."""
    titles = [title.strip() for title in sheet.header or [""] * len(sheet.columns)]
    kept = [
        (title, column)
        for title, column in zip(titles, sheet.columns, strict=True)
        if title or column.null_count < len(column)
    ]
    titles, columns = [title for title, _ in kept], [column for _, column in kept]
    if columns:
        blank = (pc.fill_null(pc.utf8_is_space(column), True) for column in columns)
        drop = reduce(pc.and_, blank)
        if sheet.header and len(kept) > 1:
            again = (pc.fill_null(pc.equal(column, title), not title) for title, column in kept)
            drop = pc.or_(drop, reduce(pc.and_, again))
        if pc.any(drop).as_py():
            columns = [column.filter(pc.invert(drop)) for column in columns]
    return Sheet(sheet.name, titles if sheet.header else None, columns, sheet.notes)
