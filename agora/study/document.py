"""The shape of a study file, before its settings are combined into runs."""

from collections.abc import Mapping
from operator import not_
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator, Field, ValidationError, field_validator, model_validator

from agora.core.settings import Settings
from agora.errors import StudyError, first_problem, suggest
from agora.study.scenario import RunSettings

S = TypeVar("S", bound=Settings)

MAX_RUNS = 100_000
_OPTIONS = {
    "graph": "network",
    "direction": "network.direction",
    "weights": "network.weights",
    "agents": "population.file",
    "column": "population.column",
    "scale": "population.scale",
}

Name = Annotated[str, BeforeValidator(str), Field(min_length=1, max_length=200)]
Seeds = (
    Annotated[int, Field(ge=1, le=MAX_RUNS)]
    | Annotated[list[Annotated[int, Field(ge=0, lt=2**63)]], Field(min_length=1)]
)
#: A setting's path with its values, or an axis's name with a layer of settings for each level.
Grid = dict[Name, Annotated[list[Any] | dict[Any, dict[str, Any] | None], Field(min_length=1)]]


class _WithSettings(Settings):
    """Takes run settings beside its own keys, and gathers them in `settings`."""

    settings: dict[str, Any] = Field(default={}, exclude=True)

    @model_validator(mode="wrap")
    @classmethod
    def _gather(cls, value: Any, validate: Any) -> Any:
        if not isinstance(value := {} if value is None else value, Mapping):
            raise ValueError("This should be a mapping of settings, such as `steps: 100`.")
        own = cls.model_fields.keys() - {"settings"}
        known = own | RunSettings.model_fields.keys()
        for key in value:
            first, dot, rest = str(key).partition(".")
            if dot and first in own:
                raise ValueError(
                    f"Only a run's settings take dots. Write `{first}: {{{rest}: ...}}`."
                )
            if first not in known:
                hint = suggest(first, known)
                if first in _OPTIONS:
                    hint = f"In a study file, the option --{first} is `{_OPTIONS[first]}`."
                raise ValueError(f"'{first}' is not a setting. {hint}")
        settings = {key: item for key, item in value.items() if key not in own}
        return validate({key: value[key] for key in own & value.keys()} | {"settings": settings})


class Condition(_WithSettings):
    extends: Name | None = Field(
        default=None,
        description="A condition to start from. The report gives the share of its effect removed.",
    )
    baseline: Name | None = Field(default=None, description="Replaces the study's baseline.")
    grid: Grid = Field(default={}, description="Axes for this condition alone.")


class Preset(Settings):
    description: str = Field(default="", description="What it is for.")
    only: list[Name] = Field(default=[], description="The conditions to run; all if empty.")
    set: dict[str, Any] = Field(default={}, description="Changes, as `--set` makes them.")


class Analysis(Settings):
    """Choices for the statistics and the report. They change no run."""

    margins: dict[str, Annotated[float, Field(gt=0)]] = Field(
        default={}, description="For each metric, the difference that counts as equivalent."
    )
    sections: list[str] = Field(default=[], description="Report sections from plugins.")
    by: list[Name] = Field(
        default=[],
        max_length=20,
        exclude_if=not_,
        description="Columns of `population.profile`. Results are also given for each group.",
    )

    @field_validator("by", mode="before")
    @classmethod
    def _listed(cls, by: Any) -> Any:
        return [by] if isinstance(by, str) else by


class Document(_WithSettings):
    name: Name | None = Field(
        default=None,
        description="Its name in the report and the folder. By default, the file's name.",
    )
    description: str = Field(default="", description="A text for the top of the report.")
    seeds: Seeds = Field(
        default=10, description="How many seeds to run, numbered from 0, or a list of seeds."
    )
    conditions: dict[Name, Condition] = Field(default={}, description="Named sets of changes.")
    baseline: Name | None = Field(
        default=None,
        description="The condition that others are compared with. By default it is the one named "
        "`baseline`, or else the first.",
    )
    grid: Grid = Field(default={}, description="Every combination of these values is run.")
    analysis: Analysis = Field(
        default=Analysis(), description="Settings of the statistics and the report."
    )
    presets: dict[Name, Preset] = Field(
        default={}, description="Named sets of changes that `--preset` chooses from."
    )
    without_provider: Preset | None = Field(
        default=None, description="A preset that applies when no provider is named."
    )
    only: list[Name] = Field(default=[], description="The conditions to run; all if empty.")
    set: dict[str, Any] = Field(default={}, description="Changes made last, to every condition.")


def validate(model: type[S], value: Any, where: str, context: object = None) -> S:
    """Validate, or raise an error that names the file, the key and the cause."""
    try:
        return model.model_validate(value, context=context)
    except ValidationError as error:
        first, (key, cause) = error.errors()[0], first_problem(error)
        if first["type"] not in ("value_error", "missing"):
            cause += f", not {repr(first['input'])[:80]}."
        raise StudyError(": ".join(filter(None, (where, key, cause)))) from error
