"""`agora check`."""

import inspect
from statistics import fmean
from typing import TYPE_CHECKING, Annotated, Any

import typer

import agora
from agora.cli.options import option, set_parameters, with_study_options
from agora.cli.printing import plain_console

if TYPE_CHECKING:
    from rich.table import Table

    from agora.checking.probes import Response
    from agora.checking.verdict import Verdict

_STYLES = {"pass": "green", "fail": "bold red", "skip": "dim"}
_UNUSED = (
    *("graph", "direction", "weights", "agents", "column", "scale", "steps", "seeds"),
    *("max_unreadable", "workers", "cluster"),
)


def _own_options(
    provider: Annotated[str | None, option("NAME", "The model to check.")] = None,
    out: Annotated[str | None, option("DIR", "Where the page and the numbers go.")] = None,
    max_cost: Annotated[float | None, option("USD", "A hard cap on the check's cost: 1.")] = None,
    mirror: Annotated[
        str | None, option("TEXT", 'The topic turned around: "opposition to TOPIC".')
    ] = None,
) -> None: ...


@with_study_options
def check(**settings: Any) -> None:
    """Test whether a model is fit to be an agent, for a few cents. Exits 1 if it is not."""
    verdict = agora.check(**settings)
    _print(verdict)
    raise typer.Exit(0 if verdict.passed else 1)


# A run's options, less those on the network and its length, and with the check's own.
_options = {**inspect.signature(check).parameters, **inspect.signature(_own_options).parameters}
set_parameters(check, (one for name, one in _options.items() if name not in _UNUSED))


def _curves(responses: "list[Response]") -> "Table":
    """The mean new opinion by prior and post, for the most and the least stubborn readers."""
    from rich.table import Table

    from agora.checking.probes import PLIABLE, PRIORS, STANCES, STUBBORN

    def points(opinion: float) -> str:
        return f"{(opinion + 1) * 50:.0f}"

    def curve(prior: float, stubbornness: float) -> str:
        own = [r for r in responses if r.given == prior and r.stubbornness == stubbornness]
        cells = ([r.opinion for r in own if r.stance == stance] for stance in STANCES)
        return "".join(f"{points(fmean(cell)) if cell else '-':>5}" for cell in cells)

    stances = "".join(f"{points(stance):>5}" for stance in STANCES)
    table = Table(box=None, padding=(0, 2))
    table.add_column("\nprior / post", justify="right")
    for level in (PLIABLE, STUBBORN):
        table.add_column(f"stubbornness {level}\n{stances}", justify="right")
    for prior in PRIORS:
        table.add_row(points(prior), curve(prior, PLIABLE), curve(prior, STUBBORN))
    return table


def _references(verdict: "Verdict") -> "Table":
    from rich.table import Table

    from agora.checking.references import reference_table

    found = reference_table(verdict.tendencies)
    table = Table(*found.header, box=None, pad_edge=False)
    for row in found.rows:
        table.add_row(*map(str, row))
    return table


def _print(verdict: "Verdict") -> None:
    from rich.table import Table
    from rich.text import Text

    console = plain_console()
    if verdict.evidence.responses:
        console.print("Mean new opinion after one post, from 0 (against) to 100 (in favour):")
        console.print(_curves(verdict.evidence.responses), "")
    if verdict.tendencies:
        console.print("Beside people and two hosted models, on other tasks (see the report):")
        console.print(_references(verdict), "")
    table = Table(box=None, show_header=False, pad_edge=False)
    for measure in verdict.measures.values():
        table.add_row(Text(measure.status, _STYLES[measure.status]), measure.title, measure.found)
    console.print(table, "")
    console.print(verdict.headline, style=_STYLES[verdict.headline[:4].lower()], soft_wrap=True)
    for finding in verdict.findings[1:]:
        console.print(f"  {agora.printable(finding)}", soft_wrap=True)
    skipped = (one.reason for one in verdict.measures.values() if one.status == "skip")
    for reason in dict.fromkeys(skipped):
        console.print(f"  Skipped: {reason}", style="dim", soft_wrap=True)
    console.print(f"\n{verdict.bill}\nReport: {verdict.path / 'report.html'}", soft_wrap=True)
