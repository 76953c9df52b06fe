"""Writing files whole or not at all, and the two table formats."""

import csv
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from agora.errors import FolderError
from agora.inputs.formulas import guarded

_ALWAYS_ALLOWED, _MAX_GROWTH = 256_000_000, 5_000


@contextmanager
def disk_errors() -> Iterator[None]:
    """Turns an `OSError` in the block into a `FolderError` that says how to go on."""
    try:
        yield
    except OSError as error:
        where = f" ({error.filename})" if error.filename else ""
        raise FolderError(
            f"A file could not be read or written: {error.strerror or error}{where}. Once that is "
            "mended, the same command goes on from where it stopped."
        ) from error


def unfinished(path: Path) -> Path:
    return path.with_name(f".{path.name}.tmp")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A place to write, which takes `path`'s place only if the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = unfinished(path)
    try:
        yield draft
        os.replace(draft, path)  # noqa: PTH105
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")


def as_text(value: Any) -> Any:
    """A cell that a spreadsheet will not run as a formula."""
    return guarded(value) if isinstance(value, str) else value


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    """Floats are written in their shortest exact form; None and NaN leave the cell empty."""
    cells = (
        [(None if cell != cell else cell) if type(cell) is float else as_text(cell) for cell in row]
        for row in rows
    )
    write_cells(path, header, cells)


def write_cells(path: Path, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    """`write_csv` for rows that have no NaN, and whose texts have been through `as_text`."""
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        # csv quotes a carriage return only if its own line ending has one.
        lines = SimpleNamespace(write=lambda line: file.write(line[:-2] + "\n"))
        writer = csv.writer(lines, lineterminator="\r\n")
        writer.writerow(map(as_text, header))
        writer.writerows(rows)


def write_parquet(path: Path, table: pa.Table) -> None:
    with replacing(path) as draft:
        pq.write_table(table, draft, compression="zstd")


def read_parquet(path: Path, columns: list[str] | None = None) -> pa.Table:
    """Refuses a file that would grow far beyond its size, as a stranger's might."""
    try:
        allowed, about = (
            max(_ALWAYS_ALLOWED, _MAX_GROWTH * path.stat().st_size),
            pq.read_metadata(path),
        )
        groups = map(about.row_group, range(about.num_row_groups))
        size = sum(8 * one.column(n).num_values for one in groups for n in range(one.num_columns))
        schema = about.schema.to_arrow_schema()
        texts = [field.name for field in schema if field.type in (pa.string(), pa.large_string())]
        if size <= allowed:
            # As dictionaries first, where a text that is repeated is held once.
            with pq.ParquetFile(
                path, metadata=about, read_dictionary=texts, pre_buffer=False
            ) as file:
                table = file.read(columns, use_threads=False)
            parts = (
                part for name in set(texts) & set(table.column_names) for part in table[name].chunks
            )
            for part in parts:
                size += pc.sum(pc.binary_length(part.dictionary).take(part.indices)).as_py() or 0
        if size > allowed:
            raise FolderError(
                f"{path} would grow past the limit of {_MAX_GROWTH:,} times its size."
            )
        plain = [schema.field(name) for name in table.column_names]
        return table.cast(pa.schema(plain, schema.metadata)) if texts else table
    except (pa.ArrowException, OSError) as error:
        raise FolderError(f"{path} is missing or damaged: {error}") from error
