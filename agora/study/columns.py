"""The column of opinions, checked against the data that the user brought."""

from collections.abc import Iterable
from pathlib import Path

from agora.errors import StudyError
from agora.inputs.names import key
from agora.inputs.start import Starts
from agora.study.document import Document
from agora.study.scenario import RunSettings, Scenario

_COLUMN = "population.column"


def fit_to_table(
    document: Document, table: Path, *, asks_a_model: bool
) -> tuple[Document, list[str]]:
    """On an axis that varies the column, keep the levels whose column the table has.

    A table with just `opinion` has one level.
    """
    grid, notes = dict(document.grid), []
    for axis, levels in document.grid.items():
        if isinstance(levels, list) or not all(_COLUMN in (one or {}) for one in levels.values()):
            continue
        layers = {name: dict(layer or {}) for name, layer in levels.items()}
        columns = _columns_of(table, [one[_COLUMN] for one in layers.values()])
        if found := {name: one for name, one in layers.items() if key(one[_COLUMN]) in columns}:
            grid[axis] = dict(found)
            for name in levels.keys() - found.keys():
                notes.append(
                    f"{table.name} has no column {layers[name][_COLUMN]}, so '{name}' is left out."
                )
        elif "opinion" in columns and len(layers) == 1:
            grid[axis] = {name: one | {_COLUMN: None} for name, one in layers.items()}
        elif "opinion" in columns:
            if asks_a_model:
                raise StudyError(f"{table.name} has opinions on one topic. Say which with --topic.")
            del grid[axis]
            notes.append(
                f"{table.name} has one column of opinions, so the axis {axis} is left out."
            )
    return document.model_copy(update={"grid": grid}), sorted(notes)


def _columns_of(table: Path, wanted: list[str]) -> set[str]:
    # Imported late, so that a study without a table does not load Arrow.
    from agora.inputs.agents import agents_sheet

    # A table without a header is read as ids and opinions.
    return set(map(key, agents_sheet(table, ["opinion", *wanted]).header or ["opinion"]))


def refuse_without_data(option: str, scenarios: Iterable[Scenario]) -> None:
    """Refuses --column or --scale where every run would draw its opinions at random."""
    starts = Starts()
    for run in scenarios:
        assert isinstance(run, RunSettings)
        generated = "agents" in type(run.network).model_fields
        if run.population.file or not generated:
            return
        if "opinion" in starts.matched(run.network, run.population, 0).values:
            return
    raise StudyError(f"There are no opinions for --{option} to read. Give a table with --agents.")
