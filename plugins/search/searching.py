"""`attack` and `defence`: probe once, search cheaply, and confirm on fresh seeds."""

from collections.abc import Mapping
from typing import Any, Literal

from agora import Intervention, StudyError, written

from ..manipulation.manipulators import Manipulators
from ..manipulation.moderators import Moderators
from . import inputs
from .objective import DEFAULT, Goal
from .options import Levels
from .planning import Searcher
from .result import Search
from .runner import SearchRunner, Source, one_of
from .tuning import levels_of

MODERATORS = "neutral-moderators", "contrarian-moderators"
_MOST_PICKS = 1000


def attack(
    study: Source = "demo",
    *,
    budget: int | None = None,
    objective: str = DEFAULT,
    goal: Goal = "raise",
    own_sides: bool = False,
    **settings: Any,
) -> Search:
    """Find the accounts, and their sides, that move the objective most as manipulators.

    It goes by one of the study's variants, and by the network and population of its seed 0. The
    settings are those of `agora.run`; `seeds` (10) confirm the result, and `calls` is the size of
    the probe of a model.
    """
    runner = SearchRunner.of("attack", study, [], settings)
    label = str(inputs.labelled(runner.scenario, Manipulators))
    manipulators = runner.scenario.interventions[label]
    assert isinstance(manipulators, Manipulators)
    changes = {"budget": _checked(budget, manipulators.budget), "sides": ()}
    runner.put(label, manipulators.model_copy(update=changes))
    return runner.run(Searcher.attack, objective, goal, own_sides, about=[])


def defence(
    study: Source = "demo",
    *,
    by: str | None = None,
    tune: Mapping[str, Any] | None = None,
    budget: int | None = None,
    attacker: Literal["fixed", "replies"] = "fixed",
    objective: str = DEFAULT,
    goal: Goal = "raise",
    own_sides: bool = False,
    **settings: Any,
) -> Search:
    """Find the moderators, ties or settings that undo most of an attack.

    `by` is `neutral-moderators` (the default), `contrarian-moderators` or `ties`. In its place,
    `tune` maps settings such as `filtering.threshold` to their values, and `budget` is then how
    many of them may change. `objective`, `goal` and `own_sides` are the attacker's. The other
    settings are those of `attack`.
    """
    one_of("attacker", attacker, ("fixed", "replies"))
    if by and tune:
        raise StudyError("Give --by or --tune, not both: a search chooses one kind of defence.")
    if own_sides and attacker == "fixed":
        raise StudyError("A fixed attack has its sides already. Add --attacker replies.")
    by = None if tune else one_of("by", by or MODERATORS[0], (*MODERATORS, "ties"))
    tuned = [key.removeprefix("interventions.").partition(".")[0] for key in tune or ()]
    runner = SearchRunner.of("defence", study, [by] if by else tuned, settings)
    means: Moderators | Levels | None = None
    usual = 10
    if tune:
        means, usual = levels_of(tune, runner.scenario), len(tune)
        runner.added = dict(means.base)
    elif by in MODERATORS:
        label = inputs.labelled(runner.scenario, Moderators) or by
        one = runner.scenario.interventions.get(label)
        if one is not None and written(one)["type"] != by:
            raise StudyError(f"The study has '{label}'. Search for those with --by, or use --only.")
        one = one or Intervention.model_validate({"type": by, "pool": 1})
        assert isinstance(one, Moderators)
        runner.put(label, one)
        runner.searched.append(label)
        means, usual = one, one.budget
    size, replies = _checked(budget, usual), attacker == "replies"
    about = [by, size, replies, means.levels if isinstance(means, Levels) else None]
    return runner.run(
        lambda searcher: searcher.defence(means, size, replies=replies),
        objective,
        goal,
        own_sides,
        about,
    )


def _checked(budget: int | None, usual: int) -> int:
    if not (
        isinstance(budget := usual if budget is None else budget, int) and 0 < budget <= _MOST_PICKS
    ):
        raise StudyError(f"The budget goes from 1 to {_MOST_PICKS:,}, and is {budget!r}.")
    return budget
