"""Tables that users asked for, in the format that their file's name asks for."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from agora.errors import InputError
from agora.results.files import disk_errors, replacing, write_csv


def write_table(path: str | Path, data: Any) -> Path:
    """Write a data frame, or a stream of Arrow tables or batches, whole or not at all.

    In CSV, a text that a spreadsheet would run as a formula gets a leading apostrophe.
    """
    path = Path(path).expanduser()
    if path.suffix.lower() not in (".csv", ".parquet"):
        raise InputError(f"{path.name} should end in .csv or .parquet.")
    if hasattr(data, "iloc"):
        data = pa.Table.from_pandas(data, preserve_index=False)
    parts: Iterable[Any] = iter([data] if isinstance(data, pa.Table) else data)
    first = next(iter(parts), pa.table({}))
    parts = chain([first], parts)
    with disk_errors():
        if path.suffix.lower() == ".csv":
            columns = (part.to_pydict().values() for part in parts)
            write_csv(path, first.schema.names, (r for c in columns for r in zip(*c, strict=True)))
        else:
            with replacing(path) as draft, pq.ParquetWriter(draft, first.schema) as writer:
                for part in parts:
                    writer.write(part)
    return path
