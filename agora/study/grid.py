"""A grid's axes, and the pinning of one by `--set`."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from agora.core.settings import written
from agora.errors import StudyError, suggest
from agora.study.document import Grid
from agora.study.layers import Layer

Level = str | int | float | bool


def levels(key: str, values: list[Any] | Mapping[Any, Layer | None]) -> list[tuple[Level, Layer]]:
    """Each level of an axis: how tables show it, and what it changes."""
    if isinstance(values, Mapping):
        return [(_shown(name), layer or {}) for name, layer in values.items()]
    found: list[tuple[Level, Layer]] = [(_shown(value), {key: value}) for value in values]
    if len({shown for shown, _ in found}) < len(found):
        raise StudyError(f"grid: {key} lists a value twice.")
    return found


def _shown(value: Any) -> Level:
    if isinstance(value, str | Path):
        return Path(value).name if Path(value).is_absolute() else str(value)
    if isinstance(value, int | float):
        return value
    if value is None:
        return "none"
    data = written(value, lambda path: path.name)
    if isinstance(data, dict) and data.keys() == {"type", "path"}:
        return Path(data["path"]).name
    return json.dumps(data, ensure_ascii=False).replace('"', "")


def column_names(grids: Iterable[Iterable[str]]) -> dict[str, str]:
    """Each axis's column: the shortest end of its path that no axis beside it shares."""
    length: dict[str, int] = {}
    for keys in map(list, grids):
        for key in keys:
            size = length.get(key, 1)
            while size <= key.count(".") and any(
                other != key and _end(other, size) == _end(key, size) for other in keys
            ):
                size += 1
            length[key] = size
    return {key: _end(key, size) for key, size in length.items()}


def _end(path: str, parts: int) -> str:
    return ".".join(path.split(".")[-parts:])


def pin(grid: Grid, key: str, value: Any) -> bool:
    """Cut the axes that `key` names down to `value` (or a list of them). Say if there were any."""
    named = [axis for axis in grid if f".{axis}".endswith(f".{key}")]
    for axis in named:
        old, wanted = grid[axis], value if isinstance(value, list) else [value]
        if isinstance(old, list):
            # The grid's own spelling, so that 1 and 1.0 name the same run.
            grid[axis] = [old[old.index(one)] if one in old else one for one in wanted]
        elif unknown := [one for one in wanted if one not in list(old)]:
            if all(key in (layer or {}) for layer in old.values()):
                grid[axis] = wanted  # the axis is named after the setting that it varies
                continue
            hint = suggest(unknown[0], map(str, old))
            raise StudyError(f"The axis {axis} has no level '{unknown[0]}'. {hint}")
        else:
            grid[axis] = {name: layer for name, layer in old.items() if name in wanted}
    return bool(named)


def drop_overridden(grid: Grid, key: str) -> None:
    """Remove the axes whose every change a later, whole replacement of `key` would undo."""
    for axis, values in list(grid.items()):
        paths = [path for _, layer in levels(axis, values) for path in layer]
        if paths and all(f"{path}.".startswith(f"{key}.") for path in paths):
            del grid[axis]
