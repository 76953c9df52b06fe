"""Conditions times grid: the variants of a study, and which is compared with which."""

from collections.abc import Iterator, Mapping
from itertools import product
from math import prod
from typing import Any, NamedTuple

from agora.core.files import Origin, digest_of
from agora.core.settings import name_of, written
from agora.errors import StudyError, suggest
from agora.protocols import Metric
from agora.study import layers
from agora.study.document import MAX_RUNS, Condition, Document, validate
from agora.study.grid import Axis, Level, axes_of, column_names
from agora.study.layers import Change
from agora.study.scenario import KEY_COLUMNS, RunSettings
from agora.study.study import Variant

#: A level for each axis, by the axis's key.
Point = dict[str, Level]


class Resolved(NamedTuple):
    """A condition, with all that it inherits."""

    settings: dict[str, Any]
    axes: list[Axis]
    #: The keys of the axes that are not the whole study's.
    own: set[str]


def expand(document: Document, seeds: int, where: str, origin: Origin) -> list[Variant]:
    conditions = document.conditions or {"baseline": Condition.model_validate({})}
    references = [(one.extends, one.baseline) for one in conditions.values()]
    for name in (*document.only, document.baseline, *(n for pair in references for n in pair)):
        if name is not None and name not in conditions:
            raise StudyError(f"{where} has no condition '{name}'. {suggest(name, conditions)}")
    last = layers.changes_in(document.set)
    resolved = {name: _resolve(document, name, conditions, last, where) for name in conditions}
    added_by = _added_by(resolved, last)

    too_many = StudyError(f"{where} has more than the limit of {MAX_RUNS:,} runs. Split it.")
    if sum(prod(len(axis.levels) for axis in one.axes) for one in resolved.values()) > MAX_RUNS:
        raise too_many
    points = {name: list(_points(one, last, added_by)) for name, one in resolved.items()}
    columns = column_names(point for found in points.values() for point, _ in found)
    for column in KEY_COLUMNS.intersection(columns.values()):
        raise StudyError(f"{where}: grid: '{column}' cannot be an axis.")
    chosen = [name for name in conditions if name in document.only or not document.only]
    if seeds * sum(len(points[name]) for name in chosen) > MAX_RUNS:
        raise too_many

    variants, replaced = {}, []
    for name in chosen:
        place = f"{where}, condition '{name}'" if document.conditions else where
        seen: dict[str, Point] = {}
        for point, settings in points[name]:
            meant = validate(RunSettings, layers.typed(settings), place, origin)
            run = _as_run(meant, place, agent_named="agent" in settings)
            replaced += [run.updater != meant.updater] if meant.stand_in else []
            inputs = written({"network": run.network, "population": run.population}, digest_of)
            whole = repr(written([meant.own, meant.stand_in, inputs]))
            if (same := seen.setdefault(whole, point)) != point:
                key = next(key for key in same | point if same.get(key) != point.get(key))
                raise StudyError(
                    f"{place}: the levels '{same.get(key)}' and '{point.get(key)}' of {key} come "
                    "to the same settings, so they would be one run under two names."
                )
            axes = {columns[key]: level for key, level in point.items()}
            variants[Variant(name, axes, run, inputs)] = point
    if replaced and not any(replaced):
        raise StudyError(f"{where} has only numeric updaters, so there is nothing to stand in for.")
    baseline = document.baseline or (
        "baseline" if "baseline" in conditions else next(iter(conditions))
    )
    _link(variants, conditions, baseline)
    return list(variants)


def _as_run(run: RunSettings, place: str, *, agent_named: bool) -> RunSettings:
    """With numbers in place of whatever the model need not be asked."""
    try:
        if run.population.later and "later-wave" not in map(name_of, run.metrics.values()):
            scoring = {"later-wave": Metric.model_validate("later-wave")}
            run = run.model_copy(update={"metrics": run.metrics | scoring})
        if run.stand_in is not None:
            run = run.without_model(run.stand_in).model_copy(update={"stand_in": None})
        if not (agent_named or run.text_readers):
            # Posts that nobody reads as text would be paid for, and change nothing.
            run = run.model_copy(update={"agent": run.agent.stand_in()}).checked()
    except StudyError as error:
        raise StudyError(f"{place}: {error}") from error
    return run


def _resolve(
    document: Document,
    name: str,
    conditions: Mapping[str, Condition],
    last: list[Change],
    where: str,
) -> Resolved:
    lineage = [name]
    while (parent := conditions[lineage[-1]].extends) is not None:
        if parent in lineage:
            raise StudyError(f"{where}: the condition '{parent}' extends itself.")
        lineage.append(parent)
    settings, axes = document.settings, axes_of(document.grid)
    for condition in (conditions[one] for one in reversed(lineage)):
        changes = layers.changes_in(condition.settings)
        settings = layers.changed(settings, changes)
        inherited = {axis.key: axis for axis in _still_varying(axes, changes)}
        axes = list((inherited | {axis.key: axis for axis in axes_of(condition.grid)}).values())
    # An axis that `--set` has pinned keeps its column.
    pinned = [axis for axis in axes if all(change in last for change in axis.changes)]
    kept = _still_varying(axes, last) + pinned
    own = {key for one in lineage for key in conditions[one].grid}
    return Resolved(dict(settings), [axis for axis in axes if axis in kept], own)


def _still_varying(axes: list[Axis], later: list[Change]) -> list[Axis]:
    """A value that is given outright takes the place of an axis over it."""
    paths = [change.path for change in later]
    return [axis for axis in axes if not layers.covers(paths, axis.changes)]


def _added_by(resolved: Mapping[str, Resolved], last: list[Change]) -> dict[str, set[str | None]]:
    """For each intervention, the axes that add it; None where something else does."""
    added_by: dict[str, set[str | None]] = {}
    for one in resolved.values():
        adders: list[tuple[str | None, str | None]]
        adders = [(change.adds, axis.key) for axis in one.axes for change in axis.changes]
        adders += [(label, None) for label in one.settings["interventions"]]
        for label, axis in (*adders, *((change.adds, None) for change in last)):
            if label is not None:
                added_by.setdefault(label, set()).add(axis)
    return added_by


def _points(
    condition: Resolved, last: list[Change], added_by: Mapping[str, set[str | None]]
) -> Iterator[tuple[Point, dict[str, Any]]]:
    """A change inside an intervention applies only where that intervention is, so that it never
    reaches a control. Where the intervention is nowhere, the change adds it.
    """

    def deferred(change: Change, axis: str) -> bool:
        others = added_by.get(change.inside or "", set()) - {axis}
        # A condition's own axis is meant for it, wherever else the intervention may be.
        return bool(
            others & {one.key for one in condition.axes} if axis in condition.own else others
        )

    seen = set()
    for levels in product(*(axis.levels for axis in condition.axes)):
        chosen = list(zip(condition.axes, levels, strict=True))
        # A plugin is chosen before its settings are, in whatever order the study lists them.
        steps = [(_depth(axis.changes), axis.key, changes) for axis, (_, changes) in chosen]
        steps += [(len(change.path), "", [change]) for change in last]
        ordered = [(c, key) for _, key, some in sorted(steps, key=lambda s: s[0]) for c in some]
        settings = layers.changed(
            condition.settings, (c for c, key in ordered if not deferred(c, key))
        )
        present = settings["interventions"]
        settings = layers.changed(
            settings, (c for c, key in ordered if deferred(c, key) and c.inside in present)
        )
        point = {
            axis.key: level
            for axis, (level, _) in chosen
            if not axis.changes
            or not all(c.inside and c.inside not in present for c in axis.changes)
        }
        if (name := frozenset(point.items())) not in seen:
            seen.add(name)
            for axis, (_, changes) in chosen:
                if axis.key in point and [change.key for change in changes] == [axis.key]:
                    _check_kept(changes[0], settings)
            yield point, settings


def _depth(changes: list[Change]) -> int:
    return min((len(change.path) for change in changes), default=0)


def _check_kept(change: Change, settings: Any) -> None:
    """No table may show a level that the run did not have."""
    for part in change.path:
        settings = settings.get(part) if isinstance(settings, Mapping) else None
    if isinstance(settings, Mapping):
        settings = settings.get("type", settings)
    if isinstance(change.value, str | int | float) and change.value not in (settings, False):
        raise StudyError(f"grid: something else also sets {change.key}. Leave it to the axis.")


def _link(
    points: Mapping[Variant, Point], conditions: Mapping[str, Condition], baseline: str
) -> None:
    """Point each variant at the variant of its reference conditions that has its levels."""
    index = {(one.condition, frozenset(point.items())): one.id for one, point in points.items()}
    shapes: dict[str | None, set[tuple[str, ...]]] = {}
    for one, point in points.items():
        shapes.setdefault(one.condition, set()).add(tuple(point))

    def match(variant: Variant, condition: str | None) -> str | None:
        point = points[variant]
        for keys in sorted(shapes.get(condition, ()), key=lambda keys: (-len(keys), keys)):
            levels = frozenset((key, point[key]) for key in keys if key in point)
            if len(levels) == len(keys) and (found := index.get((str(condition), levels))):
                return None if condition == variant.condition else found
        return None

    for variant in points:
        condition = conditions[variant.condition]
        variant.baseline = match(variant, condition.baseline or baseline)
        if (parent := match(variant, condition.extends)) != variant.baseline:
            variant.parent = parent
