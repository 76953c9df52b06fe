"""`agora power`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

import typer

import agora
from agora.cli.options import assignments, option
from agora.cli.printing import plain_console

_GOALS = {
    "effect": "detect the effect on {}",
    "margin": "show that {} stays within the margin, if it truly does not change",
    "precision": "measure {} to within ± the precision",
}


def power(
    run: Annotated[str, typer.Argument(help="A pilot: a run folder or a packed file.")],
    effect: Annotated[
        str | None, option("SIZE", "The difference to detect: 0.02, or 10% of the reference.")
    ] = None,
    margin: Annotated[str | None, option("SIZE", "Or the margin of an equivalence.")] = None,
    precision: Annotated[str | None, option("SIZE", "Or the half-width of an interval.")] = None,
    metric: Annotated[str | None, option("NAME", "By default the study's first.")] = None,
    power: Annotated[float, typer.Option(metavar="CHANCE", help="Of reaching the goal.")] = 0.8,
    others: Annotated[
        Literal["pilot", "same", "none"],
        typer.Option(help="The effects of the other comparisons, which set the correction."),
    ] = "pilot",
    provider: Annotated[str | None, option("NAME", "Price the study on this model.")] = None,
    graph: Annotated[str | None, option("FILE", "The pilot's network, for that price.")] = None,
    agents: Annotated[Path | None, option("FILE", "The pilot's table, for that price.")] = None,
    set: Annotated[list[str] | None, option("KEY=VALUE", "A change, for that price.")] = None,
) -> None:
    """From a pilot, give the seeds that a study needs, and their price."""
    from rich.table import Column, Table
    from rich.text import Text

    from agora.core.terminal import printable
    from agora.reporting.wording import cell

    found = agora.power(
        run,
        effect=effect,
        margin=margin,
        precision=precision,
        metric=metric,
        power=power,
        others=others,
        provider=provider,
        graph=graph,
        agents=agents,
        set=assignments(set or []),
    )
    console = plain_console()
    names = (Column(name, overflow="fold") for name in ("Variant", "Against"))
    headers = "Pilot", "Spread", found.goal.title(), "Seeds"
    figures = (Column(name, justify="right", no_wrap=True) for name in headers)
    table = Table(*names, *figures, box=None, pad_edge=False)
    for variant, reference, *numbers in found.needs:
        labels = (Text(printable(cell(one))) for one in (variant, reference))
        table.add_row(*labels, *map(cell, numbers))
    goal = _GOALS[found.goal].format(printable(found.metric))
    console.print(f"The pilot has {found.pilot:,} seeds.")
    console.print(f"Seeds needed to {goal}, with a chance of {found.power:.0%}:")
    console.print(table)
    if effect is margin is precision is None:
        console.print(
            "The effect is the study's margin of equivalence. Set your own with --effect."
        )
    for line in _advice(found):
        console.print(printable(line))


def _advice(found: "agora.Power") -> Iterator[str]:
    from agora.llm.tally import dollars
    from agora.planning.sample_size import MAX_SEEDS

    unanswered = [need for need in found.needs if need.seeds is None]
    if any(not need.spread for need in unanswered):
        yield "A row that was the same in every seed has no spread to plan on."
    if any(need.spread for need in unanswered):
        yield f"A row with a spread and no answer needs over {MAX_SEEDS:,} seeds."
    if (seeds := found.seeds) is not None:
        yield f"Run {seeds:,} seeds." if seeds > found.pilot else "The pilot has enough seeds."
        if found.per_seed is None:
            yield "The pilot asked no model. For the price on one, add --provider."
        else:
            calls, cost = found.per_seed
            price = "an unknown price" if cost is None else dollars(cost * seeds)
            each = "" if cost is None else f" ({dollars(cost)} a seed)"
            yield f"{seeds:,} seeds take about {calls * seeds:,.0f} calls, at {price}{each}."
    yield from found.notes
