"""What was simulated: the design, the sample, the agents and the conditions."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import pyarrow.compute as pc
from pydantic import ValidationError

from agora.core.settings import written
from agora.describing.parts import Written, by_type, described, named, nested, settings_of, value_of
from agora.describing.text import Bibliography, bullets, listed, plain, quoted, span
from agora.inputs.start import DRAWN, usual_activeness
from agora.inputs.wording import counted
from agora.protocols import Agent, Updater
from agora.results.manifest import StoredVariant
from agora.results.results import Results, RunResult
from agora.study.scenario import Scenario

#: The settings that have a sentence of their own. All others are listed.
_TOLD = (
    *("topic", "provider", "steps", "channel", "agent", "updater", "scorer", "interventions"),
    *("metrics", "prompts", "polls", "task"),
)
_TRAITS = {"opinion": "opinions", "stubbornness": "stubbornness", "activeness": "activeness"}


def design(results: Results) -> Iterator[str]:
    variants, seeds, runs = results.variants, results.seeds, results.runs
    size = counted(len({one.condition for one in variants}), "condition")
    if results.axes:
        size = f"{counted(len(variants), 'variant')} of {size}"
    numbers = span(seeds) if seeds[-1] - seeds[0] == len(seeds) - 1 else listed(map(str, seeds))
    sentences = [
        f"We ran {size} with {counted(len(seeds), 'seed')} ({numbers}), which makes "
        f"{counted(len(runs), 'run')}."
    ]
    steps = listed((f"{one.scenario['steps']:,}" for one in variants), "or")
    if results.is_batch:
        sentences.append(f"The number of rows that a run took from a table was {steps}.")
    else:
        read_outs = span(run.outcome.read_out for run in runs)
        early = any(run.outcome.read_out < run.outcome.steps for run in runs)
        topics = listed((quoted(one.scenario["topic"]) for one in variants), "or")
        sentences += [
            f"A run had at most {steps} steps, and its stopping rule put the read-out at step "
            f"{read_outs}."
            if early
            else f"A run had {steps} steps, and its results were read out after the last.",
            f"Opinions ran from −1 (against) to +1 (in favour), and the topic was {topics}.",
        ]
    # A manifest leaves out some settings where they have their default.
    fields = Scenario.model_fields
    usual = {key: fields[key].default for one in variants for key in one.scenario if key in fields}
    if others := settings_of([usual | one.scenario for one in variants], _TOLD):
        sentences.append(f"Other settings: {others}.")
    yield " ".join(sentences)
    if results.axes:
        yield "The grid had these axes and levels:"
        yield bullets(
            f"{plain(axis)}: "
            + listed((value_of(one.axes[axis]) for one in variants if axis in one.axes), most=None)
            for axis in results.axes
        )


def sample(results: Results, works: Bibliography) -> Iterator[str]:
    agents, ties, traits = set(), set(), {name: list[Written | None]() for name in _TRAITS}
    for run in {(run.variant.inputs_id, run.seed): run for run in results.runs}.values():
        start, population = run.start, run.variant.inputs["population"]
        agents.add(start.graph.size)
        ties.add(len(start.graph.ties))
        drawn = next((note for note in start.notes if note.startswith(DRAWN)), "")
        for name, key in _TRAITS.items():
            law = population.get(key) or usual_activeness(start.graph)
            traits[name].append(law if name in drawn else None)
    inputs = [one.inputs for one in results.variants]
    yield (
        f"A run began with {span(agents)} agents and {span(ties)} directed ties, each from an "
        "author to a reader. Runs with the same seed and the same settings for the network and the "
        "population began with the same agents and ties. The network was:"
    )
    yield bullets(described("network", map(_network, inputs), works))
    yield "Each agent's first opinion (clipped to −1..1), stubbornness and activeness (to 0..1):"
    yield bullets(
        f"{name.capitalize()}: {line}"
        for name, laws in traits.items()
        for line in (
            *["taken from the data."] * (None in laws),
            *(f"drawn from {one}" for one in described("distribution", laws, works)),
        )
    )
    populations = [one["population"] for one in inputs]
    sentences = []
    if any(any(laws) for laws in traits.values()):
        anew = {one.get("resample", True) for one in populations}
        words = {True: "anew for each seed", False: "once, for all seeds"}
        sentences.append(
            f"The draws were made {listed(map(words.__getitem__, sorted(anew)), 'or')}."
        )
    from_data = any(None in laws for laws in traits.values())
    unused = () if from_data else ("column", "scale")
    if rest := settings_of(populations, (*_TRAITS.values(), "resample", *unused)):
        sentences.append(f"Other settings of the population: {rest}.")
    yield " ".join(sentences)


def _network(inputs: Written) -> Written:
    """A table of people decides a generator's size, whatever its own setting says."""
    network: Written = inputs["network"]
    return {**network, "agents": None} if inputs["population"].get("file") else network


def _runs_of_first_seed(results: Results) -> list[RunResult]:
    return [run for run in results.runs if run.seed == results.runs[0].seed]


def _in_use(run: RunResult, protocol: str) -> list[Written]:
    """The agents or the updaters that the run's own table of agents names."""
    scenario = run.variant.scenario
    given = [scenario[protocol], *nested("intervention", _interventions(run.variant), protocol)]
    if run.outcome.stand_in:
        given = [_stand_in(protocol, one) for one in given]
    column = "agent_type" if protocol == "agent" else protocol
    used = pc.unique(run.table("agents", [column])[column]).drop_null().to_pylist()
    known = by_type(given)
    return [one for name in used for one in known.get(name, [{"type": name}])]


def _stand_in(protocol: str, settings: Written) -> Any:
    with suppress(ValidationError):  # it is not installed, or needs a file
        return written(
            (Agent if protocol == "agent" else Updater).model_validate(settings).stand_in()
        )
    return settings


def _interventions(variant: StoredVariant) -> list[Written]:
    return list(variant.scenario["interventions"].values())


def agents(results: Results, works: Bibliography) -> Iterator[str]:
    firsts = _runs_of_first_seed(results)
    live = [run.variant.scenario for run in firsts if run.outcome.usage.replies]
    channels = [run.variant.scenario["channel"] for run in firsts]
    parts = {
        "Who heard whom": ("channel", channels),
        "What a feed showed": ("feed", list(nested("channel", channels, "feed"))),
        "How agents posted": ("agent", [one for run in firsts for one in _in_use(run, "agent")]),
        "How agents changed their opinions": (
            "updater",
            [one for run in firsts for one in _in_use(run, "updater")],
        ),
        "How texts were put on the scale of opinions": (
            "scorer",
            [scenario.get("scorer") for scenario in live],
        ),
    }
    for title, (protocol, uses) in parts.items():
        if lines := bullets(described(protocol, uses, works)):
            yield f"{title}:\n\n{lines}"


def conditions(results: Results, works: Bibliography) -> Iterator[str]:
    variants = results.variants
    by_name: dict[str, list[StoredVariant]] = {}
    for variant in variants:
        by_name.setdefault(variant.condition, []).append(variant)
    settings = {name: _settings(own) for name, own in by_name.items()}
    counts = Counter(item for own in settings.values() for item in own)
    names = {one.id: one.condition for one in variants}
    lines = []
    for name, own in by_name.items():
        acts = named(each for one in own for each in _interventions(one))
        sentences = [f"{quoted(name)} had {listed(acts, most=None) or 'no intervention'}."]
        if special := [item for item in settings[name] if counts[item] < len(by_name)]:
            sentences.append(f"In it, {'; '.join(special)}.")
        references = (names[each] for one in own for each in (one.baseline, one.parent) if each)
        if compared := listed(map(quoted, references)):
            sentences.append(f"It was compared with {compared}.")
        lines.append(" ".join(sentences))
    yield bullets(lines)
    uses = [each for one in variants for each in _interventions(one)]
    if uses:
        yield "The interventions:"
        yield bullets(described("intervention", uses, works, settings=False))
    if selectors := list(nested("intervention", uses, "selector")):
        yield "The ways of choosing agents for a role:"
        yield bullets(described("selector", selectors, works, settings=False))


def _settings(variants: list[StoredVariant]) -> list[str]:
    """All but a condition's interventions, to find what sets it apart."""
    whole = []
    for one in variants:
        apart = {"interventions": None, "prompts": sorted(one.scenario["prompts"])}
        whole.append(dict(_paths(one.scenario | one.inputs | apart, "")))
    keys = dict.fromkeys(key for one in whole for key in one)
    return list(filter(None, (settings_of([{key: one.get(key)} for one in whole]) for key in keys)))


def _paths(settings: Written, path: str) -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        inner = path if key == "type" else f"{path}.{key}".removeprefix(".")
        yield from _paths(value, inner) if isinstance(value, dict) else [(inner, value)]


def measures(results: Results, works: Bibliography) -> Iterator[str]:
    scenarios = [one.scenario for one in results.variants]
    metrics = (one for scenario in scenarios for one in scenario["metrics"].values())
    yield bullets(described("metric", metrics, works))
    polls: dict[str, list[Written]] = {}
    for name, poll in (
        item for scenario in scenarios for item in scenario.get("polls", {}).items()
    ):
        polls.setdefault(name, []).append(poll)
    for name, own in polls.items():
        questions = listed((quoted(one["question"]) for one in own), "or")
        yield f"The poll {quoted(name)} asked {questions} ({settings_of(own, ['question'])})."


def task(results: Results, works: Bibliography) -> Iterator[str]:
    yield bullets(described("task", (one.scenario["task"] for one in results.variants), works))
