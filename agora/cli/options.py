"""The options that `run` and `estimate` share."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from agora.errors import StudyError


def _help(metavar: str, text: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=text, show_default=False)


def _study_options(
    study: Annotated[str, Argument(help="A built-in name or a YAML file.")] = "demo",
    provider: Annotated[
        str | None, _help("NAME", "The model. Without one, numeric agents stand in.")
    ] = None,
    graph: Annotated[
        str | None, _help("FILE", "A network file, a generator's name, twitter or reddit.")
    ] = None,
    direction: Annotated[
        str | None, _help("both|influences|follows", "What a line `a b` of an edge list means.")
    ] = None,
    agents: Annotated[
        Path | None, _help("FILE", "A table of id, opinion, and any stubbornness and activeness.")
    ] = None,
    scale: Annotated[
        str | None, _help("LOW:HIGH|minmax", "The opinions that stand for -1 and +1.")
    ] = None,
    topic: Annotated[str | None, _help("TEXT", "What the agents discuss.")] = None,
    steps: Annotated[int | None, _help("N", "Steps in each run.")] = None,
    seeds: Annotated[int | None, _help("N", "Runs of each condition.")] = None,
    only: Annotated[
        list[str] | None, _help("CONDITION", "Run just this condition. Repeatable.")
    ] = None,
    preset: Annotated[str | None, _help("NAME", "One of the study's presets: small, say.")] = None,
    set: Annotated[
        list[str] | None, _help("KEY=VALUE", "Change a setting or pin an axis. Repeatable.")
    ] = None,
    out: Annotated[
        Path | None, _help("DIR", "The run folder. The same command resumes there.")
    ] = None,
    cache: Annotated[Path | None, _help("DIR", "Where replies are cached.")] = None,
    offline: Annotated[
        bool, Option("--offline", help="Ask no model; a missing reply is an error.")
    ] = False,
    max_cost: Annotated[
        float | None, _help("USD", "A hard cap on the folder's total spending.")
    ] = None,
    concurrency: Annotated[
        int | None, _help("N", "Most calls in flight. By default it adapts.")
    ] = None,
    requests_per_minute: Annotated[float | None, _help("N", "A limit to stay under.")] = None,
    tokens_per_minute: Annotated[float | None, _help("N", "A limit to stay under.")] = None,
    deadline: Annotated[
        float | None, _help("SECONDS", "The time allowed for a call. By default it adapts.")
    ] = None,
    max_unreadable: Annotated[
        float | None, _help("SHARE", "Questions that may go without a readable reply: 0.02.")
    ] = None,
) -> None: ...


def _assignments(texts: list[str]) -> dict[str, Any]:
    from agora.study import yaml

    found = {}
    for text in texts:
        key, equals, value = (part.strip() for part in text.partition("="))
        if not equals:
            raise StudyError(f"--set needs KEY=VALUE, not '{text}'.")
        # Words stay words, whatever colons or hashes they hold.
        plain = " " in value and not value.startswith(("{", "[", '"', "'"))
        found[key] = value if plain else yaml.parse(value, f"--set {key}")
    return found


def with_study_options(command: Callable[..., None]) -> Callable[..., None]:
    """Turns a function of `**settings` into a command with all the options above."""

    def wrapper(**settings: Any) -> None:
        command(**settings | {"set": _assignments(settings["set"] or [])})

    wrapper.__name__, wrapper.__doc__ = command.__name__, command.__doc__
    wrapper.__annotations__ = _study_options.__annotations__
    wrapper.__signature__ = inspect.signature(_study_options)  # type: ignore[attr-defined]
    return wrapper
