"""Folds presets and options into a study's document, each change where it belongs."""

from collections.abc import Iterator, Mapping
from itertools import chain

from agora.core.settings import written
from agora.errors import StudyError, suggest
from agora.study import grid, layers
from agora.study.document import Document, Preset, validate
from agora.study.scenario import RunSettings


def refuse_repeats(document: Document, where: str) -> None:
    for place, layer in _layers(document):
        layers.refuse_repeats(layer.items(), f"{where}{place}")


def _layers(document: Document) -> Iterator[tuple[str, layers.Layer]]:
    """Every layer of settings that the file has, with words for where it stands."""
    yield "", document.settings
    yield ", under set", document.set
    for name, preset in document.presets.items():
        yield f", preset '{name}'", preset.set
    for name, condition in document.conditions.items():
        yield f", condition '{name}'", condition.settings
    for axes in (document.grid, *(one.grid for one in document.conditions.values())):
        for axis, levels in axes.items():
            for name, level in levels.items() if isinstance(levels, dict) else ():
                yield f", level '{name}' of {axis}", level or {}


def _variations(document: Document) -> list[layers.Change]:
    """All that conditions and axes change."""
    conditions = document.conditions.values()
    grids = document.grid, *(one.grid for one in conditions)
    by_axes = [change for one in grids for axis in grid.axes_of(one) for change in axis.changes]
    return by_axes + [change for one in conditions for change in layers.changes_in(one.settings)]


def overridden(document: Document, preset: Preset) -> Document:
    """The document with each change where it belongs: on an axis, at the top, or under `set`."""
    conditions = {
        name: one.model_copy(update={"grid": dict(one.grid)})
        for name, one in document.conditions.items()
    }
    grids = [dict(document.grid), *(one.grid for one in conditions.values())]
    varied = {change.path[0] for change in _variations(document)} | {"interventions"}
    settings, last = document.settings, dict(document.set)
    own = {"seeds": document.seeds, "analysis": written(document.analysis)}
    pinned_by: dict[str, layers.Change] = {}

    for change in layers.changes_in(preset.set):
        first, key = change.path[0], change.key
        if first in own:
            own = layers.changed(own, [change])
            continue
        pinned, columns = grid.pin(grids, key, change.value), grid.column_names(grids)
        for other in (pinned_by.setdefault(axis, change) for axis in pinned):
            if other.value != change.value:
                raise StudyError(f"'{other.key}' and '{key}' are one axis, set twice. Keep one.")
        if first not in RunSettings.model_fields:
            if not pinned:
                known = {*own, *columns.values(), *RunSettings.model_fields}
                raise StudyError(f"'{key}' is not a setting or an axis. {suggest(key, known)}")
            if len(meant := sorted({columns[axis] for axis in pinned})) > 1:
                raise StudyError(f"'{key}' could be {' or '.join(meant)}. Say which.")
        elif first not in varied:
            settings = layers.changed(settings, [change])
        elif key not in grids[0] and not (pinned and isinstance(change.value, list)):
            last.pop(key, None)
            last[key] = change.value

    checked = validate(Document, own, "")
    update = {key: getattr(checked, key) for key in own} | {
        "conditions": conditions,
        "grid": grids[0],
        "settings": settings,
        "set": last,
        "only": preset.only or document.only,
    }
    return document.model_copy(update=update)


def names_a_model(document: Document, options: layers.Layer) -> bool:
    given = map(layers.changes_in, (options, document.settings, document.set))
    return any(map(_sets_a_model, chain(*given, _variations(document))))


def _sets_a_model(change: layers.Change) -> bool:
    """As the study's provider or its stand-in, or as the provider of some of its agents."""
    path, value = change
    if path[0] in ("provider", "stand_in") or not value:
        return bool(value)
    inside = value if isinstance(value, Mapping) else {}
    return path[0] in ("agent", "updater", "interventions") and "provider" in (*path, *inside)
