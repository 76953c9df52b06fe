"""Text whose cells are parted by tabs, semicolons, commas, bars or white space."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, takewhile

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from agora.errors import InputError
from agora.inputs.comments import refuse_doubtful, without_comment_lines, without_trailing_comments
from agora.inputs.files import decoded
from agora.inputs.sheet import (
    TOP,
    Column,
    Expected,
    Row,
    Sheet,
    arrow_file,
    check_size,
    filled,
    first_row,
    skipped,
    to_columns,
)
from agora.inputs.wording import counted, quoted

SPACE = " "
DELIMITERS = "\t;,|"
_SAMPLE = 2**20
_MAX_CELL = 2**27


def read_delimited(data: bytes, name: str, expected: Expected) -> Sheet:
    csv.field_size_limit(max(csv.field_size_limit(), _MAX_CELL))
    decoded(data[:200] if data.isascii() else data, name)  # refuses what is not UTF-8 text
    opening = list(takewhile(lambda line: line[0] in "#%", _top(data)))
    data, comments = without_comment_lines(data) if expected.is_list else (data, [])
    notes = [f"Skipped {counted(len(comments), 'comment line')} in {name}."] if comments else []
    delimiter = _delimiter(_top(data), expected)
    if delimiter == SPACE:
        data = single_spaced(data)
    if expected.is_list:
        data = without_trailing_comments(data, spaced=delimiter == SPACE)
    lines = _top(data)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows, ends = [], [0]
    for row in islice(reader, TOP):
        rows.append(row)
        ends.append(reader.line_num)
    if not any(map(filled, rows)):
        return Sheet(name, None, [], notes)
    at, titled = first_row(rows, expected)
    above = ends[at + titled]
    start = len("".join(lines[:above]).encode())
    width = len(rows[at]) if titled else max(map(len, rows[at:]))
    if delimiter != SPACE:
        refuse_doubtful(comments[len(opening) :], name, delimiter, width)
    columns = split(data[start:], name, delimiter, width, exact=titled)
    header = rows[at] if titled else _commented_header(opening, delimiter, width, expected)
    return Sheet(name, header, columns, notes + skipped(name, rows[:at]))


def _commented_header(
    lines: list[str], delimiter: str, width: int, expected: Expected
) -> list[str] | None:
    """A header behind a comment mark, as NumPy and SNAP write it."""
    rows = _cells([line[1:].strip() for line in lines[-1:]], delimiter)
    return next((row for row in rows if len(row) == width and expected.score(row) > 1), None)


def single_spaced(data: bytes) -> bytes:
    data = data.translate(bytes.maketrans(b"\t\r", b" \n"))
    while b"  " in data:
        data = data.replace(b"  ", b" ")
    return data.replace(b"\n ", b"\n").replace(b" \n", b"\n").strip(b" ")


def _top(data: bytes) -> list[str]:
    """The first whole lines, with their endings."""
    lines = data[:_SAMPLE].splitlines(keepends=True)
    if len(data) > _SAMPLE:
        lines.pop()
    return [line.decode() for line in lines[: 20 * TOP]]


def _cells(lines: list[str], delimiter: str) -> list[list[str]]:
    if delimiter == SPACE:
        lines = [" ".join(line.split()) for line in lines]
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    return list(islice(filter(filled, rows), TOP))


def _delimiter(lines: list[str], expected: Expected) -> str:
    """The one that shows the expected header or, failing that, parts the most rows."""
    tables = {delimiter: _cells(lines, delimiter) for delimiter in DELIMITERS + SPACE}
    parted = {mark: sum(len(row) > 1 for row in rows) for mark, rows in tables.items()}
    scores = {mark: max(map(expected.score, rows), default=0) for mark, rows in tables.items()}
    best = max(DELIMITERS, key=lambda mark: (scores[mark], parted[mark]))
    if scores[best] and not any(len(row) > 1 for row in tables[best] if expected.score(row)):
        return ","  # a single column
    if scores[SPACE] > max(scores[best], 1):
        return SPACE
    if scores[best]:
        return best
    rows = tables[best]
    if 2 * parted[best] < len(rows) or not parted[best]:
        return SPACE if expected.is_list else ","
    if not expected.is_list:
        return best
    # Commas within attributes, as in "1 2 {'a': 1, 'b': 2}" and "1 2 0,5".
    if re.fullmatch(r"\S+\s+\S+\s+\{.*|[-\d.]+(\s+[-\d.]+)+", rows[-1][0].strip()):
        return SPACE
    first = next(at for at, row in enumerate(rows) if len(row) > 1)
    mixed = any(len(row) == 1 and len(row[0].split()) > 1 for row in rows[first:])
    return SPACE if best == "\t" and mixed else best


def split(data: bytes, name: str, delimiter: str, width: int, *, exact: bool) -> list[Column]:
    """`width` columns. Short rows are padded; long ones are cut or, if `exact`, refused."""
    check_size(name, 1, width)
    if _soundly_quoted(data, delimiter):
        with suppress(pa.ArrowInvalid):  # rows of several widths, which only the slow way reads
            return _split_regular(data, delimiter, width)
    # Tab-separated text is often written with no quoting, and then a quote is just a character.
    if delimiter == "\t":
        with suppress(InputError):
            return to_columns(_rows(data, name, delimiter, width, exact), width, name)
        return to_columns(_rows(data, name, delimiter, width, exact, quote=None), width, name)
    return to_columns(_rows(data, name, delimiter, width, exact), width, name)


def _soundly_quoted(data: bytes, delimiter: str) -> bool:
    """Arrow lets a stray quote swallow the rows after it, so it is given none."""
    if b'"' not in data:
        return True
    end = rf"\x{ord(delimiter):02x}\r\n"
    cell = rf'(?:"(?:[^"]|"")*"| *(?:[^" {end}][^{end}]*)?)'
    whole = pa.array([data], pa.large_binary())
    return bool(pc.match_substring_regex(whole, rf"\A(?:{cell}[{end}])*{cell}\z")[0].as_py())


def _split_regular(data: bytes, delimiter: str, width: int) -> list[Column]:
    names = [str(at) for at in range(width)]
    table = pyarrow.csv.read_csv(
        arrow_file(data),
        pyarrow.csv.ReadOptions(column_names=names, block_size=2**22),
        pyarrow.csv.ParseOptions(delimiter=delimiter, newlines_in_values=b'"' in data),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
        ),
    )
    return list(table.columns)


def _rows(
    data: bytes, name: str, delimiter: str, width: int, exact: bool, quote: str | None = '"'
) -> Iterator[Row]:
    reader = csv.reader(
        io.TextIOWrapper(io.BytesIO(data), "utf-8", newline=""),
        delimiter=delimiter,
        quotechar=quote,
        strict=True,
        skipinitialspace=f'{delimiter} "'.encode() in data,
    )
    row: list[str] = []
    try:
        for row in reader:
            if exact and len(row) > width and filled(row[width:]):
                raise InputError(
                    f"A row of {name} has {len(row)} cells under a header of {width}: "
                    f"{quoted(delimiter.join(row))}. Name every column, and put double quotes "
                    f"around values that hold {delimiter!r}."
                )
            yield row[:width]
    except csv.Error as error:
        where = f"after {quoted(delimiter.join(row))}" if row else "in its first row"
        raise InputError(
            f"{name} has a stray or unclosed double quote {where} ({error}). Close it, and "
            "write a quote within a value twice."
        ) from None
