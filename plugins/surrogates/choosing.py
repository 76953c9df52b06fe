"""Which of a study's variants and runs a surrogate can learn from."""

from collections.abc import Mapping, Sequence

import agora
from agora import InputError, Results, RunResult, Scenario, StudyError, defines, suggest

from .setting import Setting, acting_on_text


def usable_runs(results: Results, only: Sequence[str] = ()) -> tuple[list[RunResult], Scenario]:
    """The runs in which the study's own model wrote and rated every post, and their setting."""
    scenarios = usable_scenarios(agora.scenarios(results), only)
    runs = [
        run
        for run in results.runs
        if run.variant.label in scenarios
        and run.table("agents", ["agent_type"])["agent_type"].unique().to_pylist()
        == [run.variant.scenario["agent"]["type"]]
    ]
    if not runs:
        raise InputError(
            f"{results.manifest.name} has no whole seed in which one kind of agent wrote all posts."
        )
    scenarios = {run.variant.label: scenarios[run.variant.label] for run in runs}
    return runs, representative(scenarios, templates_used(runs))


def usable_scenarios(scenarios: Mapping[str, Scenario], only: Sequence[str]) -> dict[str, Scenario]:
    """Those named by `only` in which a model rates posts as it wrote them."""
    only = [only] if isinstance(only, str) else only
    conditions = {label: label.partition(" (")[0] for label in scenarios}
    for name in sorted(set(only) - (known := {*conditions, *conditions.values()})):
        raise StudyError(f"There is no condition or variant '{name}'. {suggest(name, known)}")
    found = {
        label: one
        for label, one in scenarios.items()
        if (not only or label in only or conditions[label] in only)
        and "updater" in one.text_readers
        and defines(one.agent, "post")
        and not acting_on_text(one)
    }
    if not found:
        raise StudyError(
            "A surrogate learns how a model rates posts as it wrote them, and here that never "
            "happens: the agents or the updater are numeric, or an intervention changes the text."
        )
    return found


def representative(scenarios: Mapping[str, Scenario], templates: set[str]) -> Scenario:
    """The first, provided that one surrogate could stand in for all."""
    first, scenario = next(iter(scenarios.items()))
    setting = Setting.of(scenario, templates)
    for label, other in scenarios.items():
        Setting.of(other, ())  # refuses agents that no surrogate can stand in for
        for difference in setting.differences(other):
            raise StudyError(
                f"A surrogate is for one model, topic and wording, and '{first}' differs from "
                f"'{label}': it has {difference}. Choose with --only '{first}'."
            )
    return scenario


def templates_used(runs: Sequence[RunResult]) -> set[str]:
    # Whether a reminder was ever needed is chance.
    return {name for run in runs for name in run.outcome.prompts} - {"again"}
