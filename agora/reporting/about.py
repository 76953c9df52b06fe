"""The report's account of what was run."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from agora.describing.parts import installed, meaning
from agora.reporting import wording
from agora.reporting.blocks import Block, Heading, Paragraph, Table
from agora.results.manifest import STAND_IN
from agora.results.results import Results, RunResult

_EXAMPLES = 8
_DISTINCT = 12


def warnings(results: Results, *, brief: bool = False) -> Iterator[Block]:
    """What a reader must know before any figure."""
    if not results.complete:
        yield Paragraph(wording.partial_notice(results), warning=True)
    for text in results.manifest.caveats:
        yield Paragraph(text, warning=True)
    if brief:
        return
    if stood_in := sum(run.outcome.stand_in for run in results.runs):
        where = "" if stood_in == len(results.runs) else f" in {wording.counted(stood_in, 'run')}"
        topics = len({one.scenario["topic"] for one in results.variants})
        yield Paragraph(
            f"Numeric agents stand in for language agents{where}, since no provider was named. "
            "They follow a simple rule, and their results say nothing about language models."
            + " Nor do they read the topic, so it makes no difference to them."
            * (topics > 1),
            warning=True,
        )
    if len(results.seeds) == 1:
        yield Paragraph("One seed gives no intervals and no tests. Add --seeds.", warning=True)


def _design(results: Results) -> list[tuple[str, str]]:
    manifest, variants = results.manifest, results.variants
    size = wording.design(variants)
    early = any(run.outcome.read_out < run.outcome.steps for run in results.runs)
    facts = [
        ("Runs", f"{len(results.runs):,} ({size} × {wording.counted(len(results.seeds), 'seed')})"),
        ("Steps", "at most " * early + _distinct(one.scenario["steps"] for one in variants)),
        (
            "Measured",
            "at the read-out, " + ("set by a stopping rule" if early else "the last step"),
        ),
        ("Topic", _distinct(one.scenario["topic"] for one in variants)),
        ("Network", _distinct(map(_network, results.firsts))),
        ("Channel", _distinct(_channels(results))),
    ]
    # The stand-in and the caveats have boxes of their own.
    if notes := [note for note in manifest.notes if note not in (STAND_IN, *manifest.caveats)]:
        # A preset describes what it would run by itself. The rows above say what did run.
        notes = [re.sub(r"(?s)^(Preset '.*?')[,:].*", r"\1.", note) for note in notes]
        facts.append(("Notes", "\n".join(notes)))
    return facts


def _channels(results: Results) -> list[Any]:
    """By name alone where their settings vary, since the table of variants then has those."""
    channels = [one.scenario["channel"] for one in results.variants]
    return channels if _one_channel(results) else [one["type"] for one in channels]


def _one_channel(results: Results) -> bool:
    first, *others = (one.scenario["channel"] for one in results.variants)
    return all(one == first for one in others)


def _network(run: RunResult) -> Any:
    """With the size that it had, which a table of agents or a sample may have decided."""
    return run.variant.inputs.get("network", {}) | {"agents": run.graph.size}


def what_was_run(results: Results, *, brief: bool = False) -> Iterator[Block]:
    """With `brief`, only the models and the software."""
    manifest, facts = results.manifest, [] if brief else _design(results)
    facts += [("Model", served.sentence) for served in manifest.models]
    if manifest.replies:
        facts.append(("Calls", wording.spending(manifest)))
        facts.append(("Replies", wording.readability(manifest)))
    facts.append(("Versions", ", ".join(map(" ".join, manifest.versions.items()))))
    yield Heading("What was run")
    yield Table([], facts)
    if models := wording.by_model(results):
        header = ["model", "replies", "calls paid for", "tokens in", "tokens out", "cost"]
        spent: list[list[Any]] = [
            [name, one.replies, one.calls, one.input_tokens, one.output_tokens, wording.price(one)]
            for name, one in models.items()
        ]
        yield Table(header, spent, "Calls and cost by model")

    examples = dict.fromkeys(text for run in results.runs for text in run.outcome.examples)
    if examples:
        rows = [[text or "(empty)"] for text in list(examples)[:_EXAMPLES]]
        yield Table([], rows, "Some replies that could not be read")
    if brief:
        return
    if meanings := list(_meanings(results)):
        yield Table([], meanings, "What each metric means", folded=True)
    yield _settings(results)


def _settings(results: Results) -> Table:
    rows, varies = [], not _one_channel(results)
    for run in (run for run in results.runs if run.seed == results.runs[0].seed):
        scenario = run.variant.scenario
        interventions = "\n".join(map(_described, scenario["interventions"].values())) or "none"
        channel = [_described(scenario["channel"])] if varies else []
        rows.append([run.variant.label, *_who_took_part(run), interventions, *channel])
    header = ["variant", "agent", "updater", "interventions", *["channel"] * varies]
    return Table(header, rows, "Each variant's settings", folded=True)


def _who_took_part(run: RunResult) -> Iterator[str]:
    """The run's agents and updaters, which are not the study's where numeric ones stood in."""
    table = run.table("agents", ["agent_type", "updater"])
    for column, key in zip(table.columns, ("agent", "updater"), strict=True):
        settings, counts = run.variant.scenario[key], column.value_counts().to_pylist()
        names = {settings["type"]: _described(settings), None: "fixed opinion"}
        yield "\n".join(
            names.get(one["values"], one["values"]) + f" × {one['counts']:,}" * (len(counts) > 1)
            for one in sorted(counts, key=lambda one: -one["counts"])
        )


def _meanings(results: Results) -> Iterator[tuple[str, str]]:
    metrics = (item for one in results.variants for item in one.scenario["metrics"].items())
    for label, settings in dict(metrics).items():
        if text := meaning(installed("metric", settings["type"])):
            yield label, text


def _distinct(values: Iterable[Any]) -> str:
    found = list(dict.fromkeys(map(_described, values)))
    more = [f"and {len(found) - _DISTINCT:,} more"] if len(found) > _DISTINCT else []
    return "; ".join(found[:_DISTINCT] + more)


def _described(value: Any) -> str:
    if not isinstance(value, dict):
        return str(value)[:19] if str(value).startswith("sha256:") else str(value)
    settings = ", ".join(
        f"{key}={_described(item)}"
        for key, item in value.items()
        if key != "type" and item is not None
    )
    return f"{value.get('type', '')} ({settings})".removesuffix(" ()").strip()
