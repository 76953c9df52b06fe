"""A batch's table as it is stored, with a note on what a replay needs of it."""

from collections.abc import Collection, Iterable
from typing import Self

import numpy as np
import pyarrow as pa
from pydantic import BaseModel, ValidationError

from agora.errors import FolderError
from agora.protocols import Task

_KEY = b"agora"


class Needs(BaseModel):
    """It is in the table's metadata, so that packing needs none of the batch's plugins."""

    #: The columns that each of its tasks reads.
    reads: list[tuple[str, ...]] = []
    #: Those, and the ones that their reports show.
    columns: list[str] = []
    #: In a packed file, the positions of the rows whose cells it holds; None for all.
    held: list[int] | None = None

    @classmethod
    def of(cls, tasks: Iterable[Task]) -> Self:
        used = sorted({(tuple(task.reads), tuple(task.shows)) for task in tasks})
        columns = {name for reads, shows in used for name in (*reads, *shows)}
        return cls(reads=[reads for reads, _ in used], columns=sorted(columns))

    @classmethod
    def noted_in(cls, rows: pa.Table) -> Self | None:
        """Older folders have no note."""
        if (note := (rows.schema.metadata or {}).get(_KEY)) is None:
            return None
        try:
            return cls.model_validate_json(note)
        except ValidationError:
            raise FolderError("The batch's table, in inputs/, is damaged.") from None

    def stored(self, rows: pa.Table, also: Collection[str]) -> pa.Table:
        """The needed columns and `also` these, with this note."""
        names = [name for name in rows.column_names if name in self.columns or name in also]
        # A Parquet file with no columns has no rows either.
        rows = rows.select(names) if names else pa.table({"position": np.arange(len(rows))})
        if self.held is not None:
            positions = np.arange(len(rows))
            rows = rows.take(pa.array(positions, mask=~np.isin(positions, self.held)))
        return rows.replace_schema_metadata({_KEY: self.model_dump_json()})
