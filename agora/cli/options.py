"""The options that commands share."""

import inspect
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option, echo

from agora.errors import StudyError


def option(metavar: str, text: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=text, show_default=False)


Workers = Annotated[int | None, option("N", "Processes. By default all cores, where that pays.")]
Cluster = Annotated[str | None, option("ADDRESS", "A dask.distributed scheduler to run on.")]


def _study_options(
    study: Annotated[str, Argument(help="A built-in name or a YAML file.")] = "demo",
    provider: Annotated[
        str | None, option("NAME", "The model. Without one, numeric agents stand in.")
    ] = None,
    surrogate: Annotated[
        Path | None, option("FILE", "What `agora surrogate fit` wrote, in place of the model.")
    ] = None,
    graph: Annotated[
        str | None, option("FILE", "A network file, a generator's name, twitter or reddit.")
    ] = None,
    direction: Annotated[
        str | None, option("both|influences|follows", "What a line `a b` of an edge list means.")
    ] = None,
    weights: Annotated[
        str | None, option("NAME", "The edges' column or attribute that holds each tie's weight.")
    ] = None,
    agents: Annotated[
        Path | None, option("FILE", "A table of id, opinion, and any stubbornness and activeness.")
    ] = None,
    column: Annotated[
        str | None, option("NAME", "The column or node attribute that holds the opinion.")
    ] = None,
    scale: Annotated[
        str | None, option("LOW:HIGH|minmax", "The opinions that stand for -1 and +1.")
    ] = None,
    topic: Annotated[str | None, option("TEXT", "What the agents discuss.")] = None,
    steps: Annotated[int | None, option("N", "Steps in each run.")] = None,
    seeds: Annotated[int | None, option("N", "Runs of each condition.")] = None,
    only: Annotated[
        list[str] | None, option("CONDITION", "Run just this condition. Repeatable.")
    ] = None,
    paraphrases: Annotated[
        bool, Option("--paraphrases", help="Also run it under three paraphrases of the prompts.")
    ] = False,
    preset: Annotated[str | None, option("NAME", "One of the study's presets: small, say.")] = None,
    out: Annotated[
        Path | None, option("DIR", "The run folder. The same command resumes there.")
    ] = None,
) -> None: ...


def _call_options(
    set: Annotated[
        list[str] | None, option("KEY=VALUE", "Change a setting or pin an axis. Repeatable.")
    ] = None,
    cache: Annotated[Path | None, option("DIR", "Where replies are cached.")] = None,
    offline: Annotated[
        bool, Option("--offline", help="Ask no model; a missing reply is an error.")
    ] = False,
    max_cost: Annotated[
        float | None, option("USD", "A hard cap on the folder's total spending.")
    ] = None,
    concurrency: Annotated[
        int | None, option("N", "Most calls in flight. By default it adapts.")
    ] = None,
    requests_per_minute: Annotated[float | None, option("N", "A limit to stay under.")] = None,
    tokens_per_minute: Annotated[float | None, option("N", "A limit to stay under.")] = None,
    deadline: Annotated[
        float | None, option("SECONDS", "The time allowed for a call. By default it adapts.")
    ] = None,
    max_unreadable: Annotated[
        float | None, option("SHARE", "Of a prompt or side, that may stay unreadable: 0.02.")
    ] = None,
    workers: Workers = None,
    cluster: Cluster = None,
) -> None: ...


def assignments(texts: list[str]) -> dict[str, Any]:
    from agora.study import yaml

    found = []
    for text in texts:
        key, equals, value = (part.strip() for part in text.partition("="))
        if not equals:
            raise StudyError(f"--set needs KEY=VALUE, not '{text}'.")
        # Words stay words, whatever colons or hashes they hold.
        plain = " " in value and not value.startswith(("{", "[", '"', "'"))
        found.append((key, value if plain else yaml.parse(value, f"--set {key}")))
    for key, value in found:
        if value != (last := dict(found)[key]):
            raise StudyError(
                f"--set {key} is given twice, as {value!r} and as {last!r}. Keep one; an axis "
                "takes a list, such as [2, 4]."
            )
    return dict(found)


def set_parameters(command: Any, parameters: Iterable[inspect.Parameter]) -> None:
    """Have typer see these as the command's parameters."""
    named = [
        one.replace(kind=one.KEYWORD_ONLY) for one in parameters if one.kind != one.VAR_KEYWORD
    ]
    command.__annotations__ = {one.name: one.annotation for one in named}
    command.__signature__ = inspect.Signature(named)


def _extend(wrapper: Any, command: Callable[..., None], options: Callable[..., None]) -> None:
    """Make the wrapper look like the command, with the parameters of `options` added."""
    own, added = (inspect.signature(one).parameters.values() for one in (command, options))
    wrapper.__name__, wrapper.__doc__ = command.__name__, command.__doc__
    set_parameters(wrapper, [*own, *added])


def with_call_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds `agora run`'s options on calls, and --set, to a typer command, as its `**options`."""

    def wrapper(**settings: Any) -> None:
        try:
            command(**settings | {"set": assignments(settings["set"] or [])})
        except KeyboardInterrupt as stop:
            lines = ["Stopped. Nothing is lost: the same command goes on from here."]
            echo("\n".join([*lines, *getattr(stop, "__notes__", [])]), err=True)
            raise Exit(130) from None

    _extend(wrapper, command, _call_options)
    return wrapper


def with_study_options(command: Callable[..., None]) -> Callable[..., None]:
    """Turns a typer command of `**settings` into one with all the options of `agora run`."""

    def wrapper(**settings: Any) -> None:
        command(**settings)

    _extend(wrapper, command, _study_options)
    return with_call_options(wrapper)
