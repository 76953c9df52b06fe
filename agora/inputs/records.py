"""Tables whose cells have types of their own: Excel, Parquet and JSON. All become text."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime
from itertools import chain, islice
from typing import Any

import orjson
import pyarrow as pa

from agora.errors import InputError
from agora.inputs.cells import as_text, text_column
from agora.inputs.files import check_growth
from agora.inputs.sheet import (
    TOP,
    Expected,
    Row,
    Sheet,
    check_size,
    filled,
    first_row,
    skipped,
    to_columns,
)
from agora.inputs.wording import quoted

_EXCEL_ROWS = 2**20


def read_excel(data: bytes, name: str, expected: Expected) -> Sheet:
    """The first worksheet with the expected header or, failing that, with any content."""
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_growth(name, len(data), sum(part.file_size for part in archive.infolist()))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of styles and charts that it leaves out
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            return _best_worksheet(book.worksheets, name, expected)
    except InputError:
        raise
    except Exception as error:  # openpyxl has no error of its own for a damaged part
        raise InputError(
            f"{name} is not a readable workbook ({error}). Save it again as .xlsx or CSV, "
            "without a password."
        ) from None


def _worksheet_rows(worksheet: Any) -> Iterator[Row]:
    worksheet.reset_dimensions()  # some programs state them wrongly
    for row in islice(worksheet.iter_rows(), _EXCEL_ROWS):
        yield [_shown(cell) for cell in row]


def _shown(cell: Any) -> str | None:
    """Excel keeps the postcode 02139 as 2139 with a format, and a date as its midnight."""
    value = cell.value
    if type(value) is int and cell.has_style and re.fullmatch("00+", form := cell.number_format):
        return str(value).zfill(len(form))
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    return as_text(value)


def _best_worksheet(worksheets: list[Any], name: str, expected: Expected) -> Sheet:
    tops = {sheet: list(islice(_worksheet_rows(sheet), TOP)) for sheet in worksheets}
    used = [sheet for sheet, top in tops.items() if any(map(filled, top))]
    if not used:
        return Sheet(name, None, [])
    chosen = max(used, key=lambda sheet: max(map(expected.score, tops[sheet])))
    top = tops[chosen]
    at, titled = first_row(top, expected)
    width = max(map(len, top[at:]))
    header = [cell or "" for cell in islice(chain(top[at], [""] * width), width)]
    columns = to_columns(islice(_worksheet_rows(chosen), at + titled, None), width, name)
    notes = []
    if len(used) > 1:
        notes.append(f"Read the worksheet {quoted(chosen.title)} of {name}, and no other.")
    return Sheet(name, header if titled else None, columns, notes + skipped(name, top[:at]))


def read_parquet(data: bytes, name: str, expected: Expected) -> Sheet:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
        about = file.metadata
        check_size(name, about.num_rows, about.num_columns)
        groups = map(about.row_group, range(about.num_row_groups))
        check_growth(name, len(data), sum(group.total_byte_size for group in groups))
        table = file.read()
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{name} is not a whole Parquet file ({error}). Get it again.") from None
    return Sheet(name, table.column_names, [text_column(column) for column in table.columns])


def read_json(data: bytes, name: str, expected: Expected) -> Sheet:
    """An object on each line, or one list of objects."""
    cells: dict[str, list[str | None]] = {}
    count = 0
    for record in _objects(data, name):
        for title, value in record.items():
            column = cells.setdefault(title, [])
            if len(column) < count:
                column.extend([None] * (count - len(column)))
            column.append(as_text(value))
        count += 1
        check_size(name, count, len(cells))
    columns = [
        pa.chunked_array([column + [None] * (count - len(column))], pa.string())
        for column in cells.values()
    ]
    return Sheet(name, list(cells), columns)


# A text that was cut in the middle of an emoji ends in half of a pair of escapes.
_HALVES = re.compile(rb"(?i)\\(?:(\\|ud[89ab]\w\w\\ud[c-f]\w\w)|ud[89a-f]\w\w)")


def _objects(data: bytes, name: str) -> Iterator[dict[str, Any]]:
    whole = data[:1000].lstrip().startswith(b"[")
    for number, line in enumerate([data] if whole else io.BytesIO(data)):
        if line.isspace():
            continue
        try:
            value = orjson.loads(
                _HALVES.sub(lambda found: found[0] if found[1] else rb"\ufffd", line)
            )
        except orjson.JSONDecodeError as error:
            raise InputError(
                f"Line {number + (error.lineno if whole else 1):,} of {name} is not valid JSON "
                f"({error.msg}). Give one object on each line, or one list of objects."
            ) from None
        for record in value if whole else [value]:
            if not isinstance(record, dict):
                raise InputError(f"{name} holds {quoted(record)} where a JSON object belongs.")
            yield record
