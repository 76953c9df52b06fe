"""`agora surrogate`. The commands parse and print; the functions of the same names work."""

import shlex
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer, echo

import agora
from agora import printable

from .. import surrogates
from ..options import echo_table, given, option

app = Typer(
    help="Learn how a model or people change their minds, and run studies on that.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
)


File = Annotated[Path, Argument(metavar="FILE", help="What `fit` wrote.")]


def _print(table: "agora.Table") -> None:
    echo(f"\n{printable(table.caption)}")
    echo_table(map(str, row) for row in (table.header, *table.rows))


def _describe_table(fitted: "surrogates.FittedTable") -> None:
    from .tables import score_table

    echo(f"A surrogate of {fitted.origin}, on the scale {printable(fitted.scale)}.")
    echo(f"It learned from {fitted.rows:,} updates, of which {fitted.unmoved:.0%} are no move.")
    if answers := fitted.rule.answers:
        echo(f"A reader who moves gives one of the table's {len(answers)} answers.")
    if not fitted.stubbornness:
        echo("It ignores stubbornness, since the table gives none.")
    for note in fitted.notes:
        echo(printable(note))
    _print(score_table(fitted))
    if not fitted.group:
        echo(
            "\nIf rows share a person or a group, this flatters it. Name that column with --group."
        )


def _describe(fitted: "surrogates.Fitted | surrogates.FittedTable") -> None:
    from .tables import error_table

    if isinstance(fitted, surrogates.FittedTable):
        _describe_table(fitted)
        return
    echo(printable(f"A surrogate of {', '.join(fitted.served)} on {fitted.setting.topic!r}."))
    echo(f"It learned from {fitted.ratings:,} ratings among {fitted.calls:,} replies.")
    _print(error_table(fitted.held_out, "Held-out error of one update"))
    if not all(one.everywhere for one in fitted.samplers().values()):
        echo("\nThe replies left some inputs out, and it will refuse those.")


@app.command()
@agora.with_call_options
def fit(
    source: Annotated[
        str,
        Argument(
            metavar="STUDY|RUN|TABLE",
            help="A study whose model to probe, a recorded run, or a table of opinion changes.",
        ),
    ] = "manipulation",
    out: Annotated[Path, Option(metavar="FILE", help="Where to write it.")] = Path(
        "surrogate.json"
    ),
    provider: Annotated[str | None, option("NAME", "The model to probe.")] = None,
    topic: Annotated[str | None, option("TEXT", "What the agents discuss.")] = None,
    only: Annotated[
        list[str] | None, option("CONDITION", "Go by this condition or variant. Repeatable.")
    ] = None,
    calls: Annotated[int | None, option("N", "The probe's size: 8,000 times --posts.")] = None,
    posts: Annotated[
        int | None, option("N", "The most posts read at once, up to 3. By default the study's.")
    ] = None,
    folder: Annotated[
        Path | None, option("DIR", "The probe's run folder. The same command resumes there.")
    ] = None,
    estimate: Annotated[
        bool, Option("--estimate", help="Give the probe's cost, and ask no model.")
    ] = False,
    scale: Annotated[
        str | None, option("LOW:HIGH", "The scale of a table's opinions, or minmax.")
    ] = None,
    scale_by: Annotated[
        str | None,
        option("COLUMN", "Stretch the rows of each of its values to a scale of their own."),
    ] = None,
    group: Annotated[
        str | None, option("COLUMN", "Hold a table's rows out by this group or person.")
    ] = None,
    prior: Annotated[str | None, option("COLUMN", "The opinion before: `prior`.")] = None,
    heard: Annotated[str | None, option("COLUMN", "The mean of what was heard: `heard`.")] = None,
    new: Annotated[str | None, option("COLUMN", "The opinion after: `new`.")] = None,
    **options: Any,
) -> None:
    """Fit a surrogate to a designed probe of a study's model, to a recording, or to a table."""
    from .fitting import TABLE_OPTIONS, is_recording, is_table, refuse_unused

    design: dict[str, Any] = {"provider": provider, "topic": topic, "calls": calls, "posts": posts}
    design |= {"only": only or (), "set": options.pop("set")}
    options |= given(scale=scale, scale_by=scale_by, group=group, prior=prior, heard=heard, new=new)
    if estimate and (is_table(source) or is_recording(source)):
        echo("A fit to a table or a recording asks no model.")
    elif estimate:
        refuse_unused({key: options.pop(key, None) for key in TABLE_OPTIONS}, "a study")
        probe = surrogates.probe_study(source, **design)
        agora.print_estimate(agora.estimate(probe, out=folder, **options))
    else:
        _describe(surrogates.fit(source, out, folder=folder, **design, **options))
        echo(f"\nUse it with: agora run STUDY --surrogate {shlex.quote(str(out))}")


@app.command()
def show(file: File) -> None:
    """Say what a surrogate was fitted for, and its held-out error."""
    _describe(surrogates.read(file))


@app.command()
def validate(
    file: File,
    run: Annotated[str, Argument(metavar="RUN", help="A real run's folder or packed file.")],
    out: Annotated[Path | None, option("DIR", "The folder for the surrogate's run.")] = None,
    workers: Annotated[int | None, option("N", "Processes; all cores, where that pays.")] = None,
) -> None:
    """Run a real study again by the surrogate, and compare trajectories and effects."""
    from .tables import IN_SAMPLE, validation_tables

    found = surrogates.validate(file, run, out=out, workers=workers)
    for table in validation_tables(found):
        _print(table)
    if found.in_sample:
        echo(f"\n{IN_SAMPLE}")
    echo(f"\nReport: {found.path / 'report.html'}")
