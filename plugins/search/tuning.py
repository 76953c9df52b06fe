"""From `--tune filtering.threshold=0:1` to the values that a search tries."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic import ValidationError

from agora import Intervention, Scenario, StudyError, first_problem, written

from ..manipulation.manipulators import Manipulators
from .options import Level, Levels

_IN_A_RANGE, _MOST = 5, 100


def levels_of(tune: Mapping[str, Any], scenario: Scenario) -> Levels:
    """Each key is `intervention.setting`, with a list of values, or as text `LOW:HIGH` or `A,B`."""
    base, levels = dict[str, Intervention](), list[Level]()
    for key, wanted in tune.items():
        label, _, setting = key.removeprefix("interventions.").partition(".")
        if not setting:
            raise StudyError(f"--tune needs INTERVENTION.SETTING=VALUES, and got '{key}'.")
        base[label] = one = scenario.interventions.get(label) or _validated(key, {"type": label})
        if isinstance(one, Manipulators):
            raise StudyError(f"--tune {key}: That is the attack, and a defence cannot set it.")
        whole = isinstance(getattr(one, setting, None), int) or setting in ("start", "until")
        for value in _values(key, wanted, whole):
            changed = _validated(key, {**dict(one), "type": written(one)["type"], setting: value})
            interventions = {**scenario.interventions, label: changed}
            scenario.model_copy(update={"interventions": interventions}).checked()
            if (level := Level(label, setting, getattr(changed, setting))) not in levels:
                levels.append(level)
    return Levels(base, levels)


def _validated(key: str, settings: dict[str, Any]) -> Intervention:
    try:
        return Intervention.model_validate(settings)
    except ValidationError as error:
        _, cause = first_problem(error)
        raise StudyError(f"--tune {key}: {cause.removesuffix('.')}.") from error


def _values(key: str, wanted: Any, whole: bool) -> list[Any]:
    if isinstance(wanted, str) and ":" in wanted:
        try:
            low, high = map(float, wanted.split(":"))
        except ValueError:
            raise StudyError(f"--tune {key}: A range is LOW:HIGH, not '{wanted}'.") from None
        wanted = np.linspace(low, high, _IN_A_RANGE).round(0 if whole else 10)
    elif isinstance(wanted, str):
        wanted = [one.strip() for one in wanted.strip("[]").split(",") if one.strip()]
    values: list[Any] = written(list(wanted) if np.iterable(wanted) else [wanted])
    if not 0 < len(values) <= _MOST:
        raise StudyError(f"--tune {key}: Give from 1 to {_MOST} values, as A,B or LOW:HIGH.")
    return values
