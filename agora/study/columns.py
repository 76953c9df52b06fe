"""Fits an axis that varies the opinion column to the table that the user brought."""

from pathlib import Path

from agora.errors import StudyError
from agora.study.document import Document

_COLUMN = "population.column"


def fit_to_table(
    document: Document, table: Path, *, asks_a_model: bool
) -> tuple[Document, list[str]]:
    """Keep the levels whose column the table has. A table with just `opinion` has one level."""
    grid, notes = dict(document.grid), []
    for axis, levels in document.grid.items():
        if isinstance(levels, list) or not all(_COLUMN in (one or {}) for one in levels.values()):
            continue
        from agora.inputs.sheet import key
        from agora.inputs.tables import read_table

        columns = set(map(key, read_table(table).columns))
        layers = {name: dict(layer or {}) for name, layer in levels.items()}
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
