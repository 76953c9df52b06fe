"""The study-wide tables, gathered from its finished runs."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby, repeat
from typing import Any

import numpy as np
import pyarrow as pa

from agora.engine.simulation import ORDINARY_SUFFIX
from agora.results import groups
from agora.results.files import as_text, write_cells, write_csv, write_parquet
from agora.results.read_out import ReadOut
from agora.results.results import Results, RunResult
from agora.study.study import Study

_PAIRED = pa.schema(
    {"variant": pa.string(), "seed": pa.int64(), "metric": pa.string()}
    | dict.fromkeys(("value", "baseline", "parent"), pa.float64())
)


def write_tables(results: Results, study: Study) -> None:
    folder, complete = results.folder, results.complete
    # A table gets passed on without its folder, so it carries its caveats itself.
    last = ["caveat"] * bool(results.manifest.caveats)
    ends = [[run.variant.caveat] * len(last) for run in results.runs]
    summary = ([*row, *end] for row, end in zip(results.summary_rows(), ends, strict=True))
    header = [*results.keys, *results.measures, *last]
    write_csv(folder.table("summary", complete=complete), header, summary)

    tables = [run.metrics for run in results.runs]
    names = list(dict.fromkeys(["step", *(name for one in tables for name in one.column_names)]))
    rows = (
        row
        for run, table, end in zip(results.runs, tables, ends, strict=True)
        for row in zip(
            *(repeat(as_text(key)) for key in results.key_of(run)),
            *(_cells(table, name) for name in names),
            *(repeat(as_text(text)) for text in end),
            strict=False,
        )
    )
    header = [*results.keys, *names, *last]
    write_cells(folder.table("metrics", complete=complete), header, rows)

    paired, by_group = list[Any](), list[Any]()
    for own, references in _read_outs(results, study):
        paired += _paired(own, references)
        by_group += groups.rows_of(own, references, results.groupings)
    write_parquet(folder.path / "paired.parquet", _table(paired, _PAIRED))
    if by_group:
        write_parquet(folder.path / "groups.parquet", _table(by_group, groups.SCHEMA))
    if results.groupings:
        _write_by_run(results, "groups", results.groups_of_runs())
    if any(variant.scenario.polls for variant in study.variants):
        _write_by_run(results, "polls", [run.polls() for run in results.runs])


def _table(rows: Iterable[Sequence[Any]], schema: pa.Schema) -> pa.Table:
    return pa.Table.from_pylist([dict(zip(schema.names, row, strict=True)) for row in rows], schema)


def _write_by_run(results: Results, name: str, tables: list[pa.Table]) -> None:
    columns = list(dict.fromkeys(column for one in tables for column in one.column_names))
    last = ["caveat"] * bool(results.manifest.caveats)
    write_csv(
        results.folder.table(name, complete=results.complete),
        [*results.keys, *map(results.column_title, columns), *last],
        (
            [*results.key_of(run), *map(row.get, columns), *[run.variant.caveat] * len(last)]
            for run, table in zip(results.runs, tables, strict=True)
            for row in table.to_pylist()
        ),
    )


def _cells(table: pa.Table, name: str) -> Iterable[float | None]:
    """A column of numbers, with None for a NaN. A run that lacks it has None throughout."""
    if name not in table.column_names:
        return repeat(None)
    return [None if value != value else value for value in table[name].to_pylist()]


def _read_outs(results: Results, study: Study) -> Iterator[tuple[ReadOut, list[ReadOut | None]]]:
    """Each run with its baseline and its parent. Only one seed's references are held at a time."""
    scenarios = {variant.id: variant.scenario for variant in study.variants}
    wanted = {name for one in results.variants for name in (one.baseline, one.parent)}

    def read(run: RunResult) -> ReadOut:
        return ReadOut(run, scenarios[run.variant.id])

    for _, some in groupby(sorted(results.runs, key=lambda run: run.seed), lambda run: run.seed):
        runs = {run.variant.id: run for run in some}
        kept: dict[str | None, ReadOut] = {name: read(runs[name]) for name in wanted if name}
        for name, run in runs.items():
            references = [kept.get(run.variant.baseline), kept.get(run.variant.parent)]
            yield kept.get(name) or read(run), references


def _paired(own: ReadOut, references: list[ReadOut | None]) -> Iterator[tuple[Any, ...]]:
    if not any(references):
        return
    run, others = own.run, [_over_users_of(own, one) if one else {} for one in references]
    for metric, value in run.outcome.summary.items():
        values = [value, *(other.get(metric) for other in others)]
        if not any(isinstance(one, str) for one in values):
            yield run.variant.id, run.seed, metric, *values


def _over_users_of(own: ReadOut, reference: ReadOut) -> Mapping[str, float | str | None]:
    """Giving six agents an extreme opinion raises the variance before anyone is persuaded. So the
    ordinary users of a run are compared with those same users in its reference, not with all.
    """
    values, users = dict(reference.run.outcome.summary), own.ordinary
    others = len(users) and not np.array_equal(users, reference.ordinary)
    if others and reference.has_the_agents_of(own):
        for name, value in reference.measured(users).items():
            values[name + ORDINARY_SUFFIX] = None if np.isnan(value) else value
    return values
