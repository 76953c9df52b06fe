"""`agora search`. The commands parse and print; the functions of the same names work."""

from typing import Annotated, Any

from typer import Option, Typer, echo

import agora
from agora import StudyError, printable

from .. import search
from ..options import echo_table, given, option

app = Typer(
    help="Audit a network in simulation: find the worst attack, or the best defence.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
)

Objective = Annotated[
    str | None, option("COLUMN", "What the attacker moves: polarization_ordinary, unless set.")
]
Goal = Annotated[str | None, option("raise|lower", "Which way the attacker moves it: raise.")]
OwnSides = Annotated[
    bool, Option("--own-sides", help="The attacker leaves each account on its own side.")
]
Calls = Annotated[int | None, option("N", "The size of the model's probe: 8,000, unless set.")]
_ROWS = 20


def _print(found: "search.Search") -> None:
    for table in found.tables:
        echo()
        echo_table(map(agora.wording.cell, row) for row in [table.header, *table.rows[:_ROWS]])
        if len(table.rows) > _ROWS:
            echo(f"and {len(table.rows) - _ROWS:,} more in picks.csv")
    echo("\n".join(map(printable, ["", *found.findings, found.method])))
    echo(f"Report: {found.path / 'report.html'}")


@app.command()
@agora.with_study_options
def attack(
    budget: Annotated[int | None, option("N", "How many accounts: the study's, or 6.")] = None,
    objective: Objective = None,
    goal: Goal = None,
    own_sides: OwnSides = False,
    calls: Calls = None,
    **settings: Any,
) -> None:
    """Find the accounts and sides that move a network most, and confirm them on fresh seeds."""
    chosen = given(budget=budget, objective=objective, goal=goal, calls=calls)
    _print(search.attack(own_sides=own_sides, **chosen, **settings))


@app.command()
@agora.with_study_options
def defence(
    by: Annotated[
        str | None,
        option("KIND", "neutral-moderators (the default), contrarian-moderators or ties."),
    ] = None,
    tune: Annotated[
        list[str] | None,
        option("KEY=VALUES", "Choose a setting: filtering.threshold=0:1, or =0.3,0.6. Repeatable."),
    ] = None,
    budget: Annotated[
        int | None, option("N", "How many moderators (3), ties (10) or settings (all).")
    ] = None,
    attacker: Annotated[
        str | None,
        option("fixed|replies", "The study's attack, or the worst one for each defence."),
    ] = None,
    objective: Objective = None,
    goal: Goal = None,
    own_sides: OwnSides = False,
    calls: Calls = None,
    **settings: Any,
) -> None:
    """Find the moderators, ties or settings that undo most of an attack, and confirm them."""
    values = {key.strip(): text for key, _, text in (one.partition("=") for one in tune or ())}
    if len(values) < len(tune or ()):
        raise StudyError("--tune names a setting twice. Give all its values at once, as A,B.")
    chosen = given(by=by, budget=budget, attacker=attacker, objective=objective, goal=goal)
    _print(search.defence(tune=values, own_sides=own_sides, calls=calls, **chosen, **settings))
