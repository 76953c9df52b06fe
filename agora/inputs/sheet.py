"""A table of text cells, whichever format it came from, and the search for its header."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice, zip_longest
from typing import Any

import pyarrow as pa

from agora.errors import InputError, suggest
from agora.inputs.names import key
from agora.inputs.wording import counted, quoted, some

#: An Arrow array of text, which may be chunked. An empty cell is null.
Column = Any
Row = Sequence[str | None]

MAX_COLUMNS = 16_384
MAX_CELLS = 500_000_000
#: How many rows are searched for the header.
TOP = 100


@dataclass(frozen=True)
class Expected:
    """What the caller knows of a table beforehand."""

    #: How many of these cells (as `key`s) are names that the caller knows; 0 for no header.
    recognise: Callable[[list[str]], int]
    #: Whether it is a list of agents or ties, which may have comments and may lack a header.
    is_list: bool = False

    def score(self, row: Row) -> int:
        return self.recognise([key(cell) for cell in row])


@dataclass
class Sheet:
    #: The file's base name.
    name: str
    #: None where the file has none.
    header: list[str] | None
    columns: list[Column]
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def find(self, *names: str) -> int | None:
        """The column with the first of these names that the table has."""
        header = self.header or []
        for name in names:
            found = [at for at, title in enumerate(header) if key(title) == key(name)]
            if len(found) > 1:
                raise InputError(
                    f"{self.name} has {len(found)} columns named '{name}'. Rename all but one."
                )
            if found:
                return found[0]
        return None

    def need(self, name: str, cure: str = "") -> int:
        if (found := self.find(name)) is None:
            choices = suggest(name, [quoted(title)[1:-1] for title in (self.header or [])[:30]])
            raise InputError(f"{self.name} has no column '{name}'. {choices} {cure}".strip())
        return found

    def others(self, used: Iterable[int | None]) -> list[str]:
        """The names of the remaining columns."""
        titles = self.header or [""] * len(self.columns)
        return [titles[at] or f"column {at + 1}" for at in sorted({*range(len(titles))} - {*used})]


def filled(row: Row) -> list[str]:
    return [cell for cell in row if cell and not cell.isspace()]


def first_row(rows: Sequence[Row], expected: Expected) -> tuple[int, bool]:
    """Where the table starts below any title, and whether that row is a header."""
    scores = [expected.score(row) for row in rows]
    if any(scores):
        return scores.index(max(scores)), True
    # A title fills one cell, and so is told from a table that fills more.
    widths = [len(filled(row)) for row in rows]
    wide = 2 * sum(width > 1 for width in widths) >= sum(map(bool, widths))
    return next((at for at, width in enumerate(widths) if width > wide), 0), not expected.is_list


def skipped(name: str, rows: Iterable[Row]) -> list[str]:
    titles = [" ".join(filled(row)) for row in rows if filled(row)]
    if not titles:
        return []
    return [f"Skipped {counted(len(titles), 'line')} at the top of {name}: {some(titles, 2)}."]


def check_size(name: str, rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(
            f"{name} is past the limit of {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells. "
            "Keep only the columns that are needed."
        )


def arrow_file(data: bytes) -> pa.NativeFile:
    """For Arrow's threaded readers. A thread that lets go of Python's bytes while the interpreter
    exits aborts the process, so a file that is quickly done with is copied to Arrow's own memory.
    """
    if len(data) > 2**26:
        return pa.BufferReader(data)
    pa.FixedSizeBufferWriter(copy := pa.allocate_buffer(len(data))).write(data)
    return pa.BufferReader(copy)


def to_columns(rows: Iterable[Row], width: int, name: str) -> list[Column]:
    """Rows, cut or padded to one width, a batch at a time to spare memory."""
    chunks: list[list[Column]] = [[] for _ in range(width)]
    rows, count = iter(rows), 0
    while batch := list(islice(rows, 20_000)):
        count += len(batch)
        check_size(name, count, width)
        cells = zip_longest(*batch)
        for column in chunks:
            values = next(cells, [None] * len(batch))
            column.append(pa.array([value or None for value in values], pa.string()))
    return [pa.chunked_array(column, pa.string()) for column in chunks]
