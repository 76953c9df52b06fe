"""Streams one run's tables to Parquet."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from agora.core.arrays import Array
from agora.core.settings import name_of
from agora.core.world import ORDINARY, World
from agora.results.files import unfinished, write_parquet

_WHOLE, _REAL, _TEXT = pa.int64(), pa.float64(), pa.string()
SCHEMAS = {
    name: pa.schema(columns)
    for name, columns in {
        "opinions": {"step": _WHOLE, "agent": _WHOLE, "opinion": _REAL},
        "ties": {"step": _WHOLE, "author": _WHOLE, "reader": _WHOLE},
        "posts": {
            "post": _WHOLE,
            "step": _WHOLE,
            "author": _WHOLE,
            "stance": _REAL,
            "text": _TEXT,
            "original": _TEXT,
        },
        "voids": {"post": _WHOLE, "plugin": _TEXT, "cause": _TEXT, "reply": _TEXT},
        "polls": {"step": _WHOLE, "poll": _TEXT, "agent": _WHOLE, "answer": _REAL, "reply": _TEXT},
        "events": {"post": _WHOLE, "step": _WHOLE, "reach": _TEXT},
        "roles": {"step": _WHOLE, "agent": _WHOLE, "role": _TEXT},
        "resets": {"step": _WHOLE, "agent": _WHOLE, "opinion": _REAL},
        "actions": {"step": _WHOLE, "agent": _WHOLE, "action": _TEXT}
        | dict.fromkeys(("post", "parent", "account", "via"), _WHOLE),
        "visits": {"step": _WHOLE, "agent": _WHOLE}
        | dict.fromkeys(("posts", "via", "suggested"), pa.list_(_WHOLE))
        | {"opinion": _REAL, "reply": _TEXT, "unreadable": pa.bool_()},
        "updates": {
            "step": _WHOLE,
            "agent": _WHOLE,
            "posts": pa.list_(_WHOLE),
            "stance": _REAL,
            "prior": _REAL,
            "opinion": _REAL,
            "reply": _TEXT,
            "unreadable": pa.bool_(),
        },
    }.items()
}
TABLES = ("agents", "metrics", *SCHEMAS)

_ROWS_A_GROUP = 50_000
_VALUES_A_GROUP = 1_000_000


class RunWriter:
    """Tables take their names only in `finish`, so none is ever half written."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._rows: dict[str, list[tuple[Any, ...]]] = {name: [] for name in SCHEMAS}
        self._blocks: dict[str, list[tuple[Array, ...]]] = {name: [] for name in SCHEMAS}
        self._files: dict[str, pq.ParquetWriter] = {}
        self._metrics: list[tuple[int, Mapping[str, float]]] = []

    def row(self, table: str, *values: Any) -> None:
        rows = self._rows[table]
        rows.append(values)
        if len(rows) >= _ROWS_A_GROUP:
            self._flush(table)

    def block(self, table: str, step: int, *columns: Array) -> None:
        blocks = self._blocks[table]
        blocks.append((np.full(len(columns[0]), step), *columns))
        if len(blocks) * len(columns[0]) >= _VALUES_A_GROUP:
            self._flush(table)

    def metrics(self, step: int, values: Mapping[str, float]) -> None:
        self._metrics.append((step, values))

    def _path(self, table: str) -> Path:
        return self._folder / f"{table}.parquet"

    def _flush(self, table: str) -> None:
        rows, blocks, schema = self._rows[table], self._blocks[table], SCHEMAS[table]
        if not (rows or blocks):
            return
        columns = (
            zip(*rows, strict=True) if rows else map(np.concatenate, zip(*blocks, strict=True))
        )
        arrays = [
            pa.array(values, kind) for values, kind in zip(columns, schema.types, strict=True)
        ]
        if table not in self._files:
            self._folder.mkdir(parents=True, exist_ok=True)
            self._files[table] = pq.ParquetWriter(
                unfinished(self._path(table)), schema, compression="zstd", use_dictionary=False
            )
        self._files[table].write_table(pa.table(arrays, schema=schema))
        rows.clear()
        blocks.clear()

    def timeline(self, world: World, events: Iterable[tuple[int, int, str]], last: int) -> None:
        """Which posts were events, and every change of role in a run where any comes late or ends.

        Steps may have been planned beyond the `last` that was run.
        """
        for post, step, reach in events:
            if step <= last:
                self.row("events", post, step, reach)
        if all(np.array_equal(one.world.roles, world.roles) for one in world.later):
            return
        before = np.full(world.size, ORDINARY, dtype=object)
        for step, roles in [
            (0, world.roles),
            *((one.first, one.world.roles) for one in world.later),
        ]:
            if len(changed := np.flatnonzero(roles != before)):
                self.block("roles", step, changed, roles[changed])
            before = roles

    def finish(self, world: World) -> None:
        for table in SCHEMAS:
            self._flush(table)
            if (file := self._files.pop(table, None)) is None:
                self._path(table).unlink(missing_ok=True)
            else:
                file.close()
                unfinished(self._path(table)).replace(self._path(table))
        names = dict.fromkeys(name for _, values in self._metrics for name in values)
        metrics = {"step": pa.array([step for step, _ in self._metrics], _WHOLE)}
        for name in names:
            column = [values.get(name) for _, values in self._metrics]
            metrics[name] = pa.array(column, _REAL, from_pandas=True)  # NaN becomes null
        write_parquet(self._path("metrics"), pa.table(metrics))
        write_parquet(self._path("agents"), _agents(world))

    def abandon(self) -> None:
        for table, file in self._files.items():
            try:
                file.close()
            finally:
                unfinished(self._path(table)).unlink(missing_ok=True)


def _plugins(world: World, part: str) -> pa.Array:
    """The last agent or updater that each agent gets in place of the study's own."""
    found = None
    for each in world.throughout:
        names = [one and name_of(one) for one in (getattr(kind, part) for kind in each.kinds)]
        column = pa.array(names, _TEXT).take(each.kind)
        given = np.array([name not in (None, names[0]) for name in names])[each.kind]
        found = column if found is None else pc.if_else(given, column, found)
    return found


def _agents(world: World) -> pa.Table:
    return pa.table(
        {
            "agent": world.everyone,
            "id": pa.array(world.graph.ids, _TEXT),
            "role": pa.array(world.with_all_roles.roles, _TEXT),
            "intrinsic": world.opinions,
            "stubbornness": world.stubbornness,
            "activeness": world.activeness,
            "agent_type": _plugins(world, "agent"),
            "updater": _plugins(world, "updater"),
        }
    )
