"""Conditions times grid: the variants of a study, and which is compared with which."""

import hashlib
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from agora.core.settings import Origin, written
from agora.errors import StudyError, suggest
from agora.study import grid, layers
from agora.study.document import MAX_RUNS, Condition, Document, Grid, validate
from agora.study.grid import Level
from agora.study.scenario import RunSettings
from agora.study.study import Variant

_RESERVED = {"condition", "seed", "step"}


def expand(document: Document, seeds: int, where: str, origin: Origin) -> list[Variant]:
    conditions = document.conditions or {"baseline": Condition.model_validate({})}
    references = [(one.extends, one.baseline) for one in conditions.values()]
    for name in (*document.only, document.baseline, *(n for pair in references for n in pair)):
        if name is not None and name not in conditions:
            raise StudyError(f"{where} has no condition '{name}'. {suggest(name, conditions)}")

    settings, grids = {}, {}
    for name in conditions:
        settings[name], grids[name] = dict(document.settings), dict(document.grid)
        for ancestor in _lineage(name, conditions, where):
            settings[name] = layers.apply(settings[name], ancestor.settings)
            grids[name] |= ancestor.grid
    # A change inside an intervention applies where that intervention is, if it is anywhere.
    present = {label for one in settings.values() for label in one["interventions"]}
    for name, axes in grids.items():
        absent = present - settings[name]["interventions"].keys()
        grids[name] = {key: axis for key, axis in axes.items() if layers.target(key) not in absent}
    columns = grid.column_names(grids.values())
    for column in _RESERVED.intersection(columns.values()):
        raise StudyError(f"{where}: grid: '{column}' cannot be an axis.")
    chosen = [name for name in conditions if name in document.only or not document.only]
    if seeds * sum(prod(map(len, grids[name].values())) for name in chosen) > MAX_RUNS:
        raise StudyError(f"{where} has more than the limit of {MAX_RUNS:,} runs. Split it.")

    fingerprint = cache(_fingerprint)
    variants = []
    for name in chosen:
        for point, layered in _points(settings[name], grids[name], columns):
            for key, value in document.set.items():
                if layers.target(key) not in present - layered["interventions"].keys():
                    layered = layers.apply(layered, {key: value})
            place = f"{where}, condition '{name}'" if document.conditions else where
            run = validate(RunSettings, layers.typed(layered), place, origin)
            inputs = written({"network": run.network, "population": run.population}, fingerprint)
            variants.append(Variant(name, point, run, inputs))
    _link(variants, conditions, document.baseline or "baseline")
    return variants


def _lineage(name: str, conditions: Mapping[str, Condition], where: str) -> list[Condition]:
    names = [name]
    while (parent := conditions[names[-1]].extends) is not None:
        if parent in names:
            raise StudyError(f"{where}: the condition '{parent}' extends itself.")
        names.append(parent)
    return [conditions[one] for one in reversed(names)]


def _points(
    settings: dict[str, Any], axes: Grid, columns: Mapping[str, str]
) -> Iterator[tuple[dict[str, Level], dict[str, Any]]]:
    for point in product(*(grid.levels(*axis) for axis in axes.items())):
        layered = settings
        for _, layer in point:
            layered = layers.apply(layered, layer)
        yield {columns[key]: level for key, (level, _) in zip(axes, point, strict=True)}, layered


def _fingerprint(path: Path) -> str:
    with path.open("rb") as file:
        return f"sha256:{hashlib.file_digest(file, 'sha256').hexdigest()}"


def _link(variants: list[Variant], conditions: Mapping[str, Condition], baseline: str) -> None:
    """Point each variant at the variant of its reference conditions that has its levels."""
    index = {(one.condition, frozenset(one.axes.items())): one.id for one in variants}
    axes_of = {one.condition: one.axes.keys() for one in variants}

    def match(variant: Variant, condition: str | None) -> str | None:
        if condition is None or condition == variant.condition or condition not in axes_of:
            return None
        shared = frozenset((axis, variant.axes.get(axis, "")) for axis in axes_of[condition])
        return index.get((condition, shared))

    for variant in variants:
        condition = conditions[variant.condition]
        variant.baseline = match(variant, condition.baseline or baseline)
        if (parent := match(variant, condition.extends)) != variant.baseline:
            variant.parent = parent
