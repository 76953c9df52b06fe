"""The validated settings of one run."""

from pathlib import Path
from typing import Any, Self

from pydantic import Field, TypeAdapter, ValidationInfo, field_validator, model_validator

from agora.core.settings import InputFile, Plugin, Settings
from agora.errors import StudyError, suggest
from agora.inputs.population import Population
from agora.llm import templates
from agora.protocols import Agent, Channel, Intervention, Metric, Network, Provider, Scorer, Updater

#: What every table's rows are told apart by, besides the grid's axes.
KEY_COLUMNS = frozenset({"condition", "seed", "step"})


class Prompt(Settings):
    """A template in place of a built-in one: a file's name, or `{text: ...}`."""

    text: str

    @classmethod
    def _from_written(cls, value: Any, info: ValidationInfo) -> Self | None:
        if not isinstance(value, str | Path):
            return None
        if "{{" in str(value) or "\n" in str(value):
            raise ValueError("Name a template file, or give the template itself as {text: ...}.")
        path = TypeAdapter(InputFile).validate_python(value, context=info.context)
        with path.open(encoding="utf-8-sig") as file:
            return cls(text=file.read(templates.MAX_SOURCE + 1))

    @field_validator("text")
    @classmethod
    def _compiles(cls, text: str) -> str:
        try:
            templates.compiled(text)
        except StudyError as error:
            raise ValueError(str(error)) from error
        return text


class Scenario(Settings):
    """All that happens in a run, given its network and population. A replay needs no more."""

    topic: str = Field(min_length=1, max_length=2000, description="What the agents discuss.")
    provider: Provider | None = Field(description="The model; without one, numbers stand in.")
    steps: int = Field(ge=0, le=10**9, description="How many steps a run has, at most.")
    channel: Channel = Field(description="Who hears whom, and when.")
    agent: Agent = Field(description="How agents post.")
    updater: Updater = Field(description="How agents change their minds.")
    scorer: Scorer | None = Field(default=None, description="What turns text into an opinion.")
    interventions: dict[str, Intervention] = Field(description="Attacks and defences, by label.")
    metrics: dict[str, Metric] = Field(description="What is measured, by label.")
    prompts: dict[str, Prompt] = Field(description="Templates that replace the built-in ones.")
    measure_every: int | None = Field(
        default=None, ge=1, description="Steps between read-outs; by default about 1,000 a run."
    )
    snapshot_every: int | None = Field(
        default=None, ge=1, description="Steps between stored opinions; about 100 a run by default."
    )

    @property
    def templates(self) -> dict[str, str]:
        return {name: prompt.text for name, prompt in self.prompts.items()}

    @property
    def plugins(self) -> dict[str, Plugin]:
        """Every plugin named at the top level, by its key."""
        found = {key: value for key, value in self if isinstance(value, Plugin)}
        for group in ("interventions", "metrics"):
            found |= {f"{group}.{label}": one for label, one in getattr(self, group).items()}
        return found

    @model_validator(mode="after")
    def _has_a_meaning(self) -> Self:
        for key, plugin in self.plugins.items():
            try:
                plugin.check(self)
            except StudyError as error:
                raise ValueError(f"{key}: {error}") from error
        return self


class RunSettings(Scenario):
    """A scenario with the inputs that it starts from."""

    network: Network = Field(description="The graph.")
    population: Population = Field(description="Opinions, stubbornness and activeness.")

    @field_validator("prompts")
    @classmethod
    def _replace_known_templates(cls, prompts: dict[str, Prompt]) -> dict[str, Prompt]:
        for name in prompts.keys() - templates.installed().keys():
            raise ValueError(f"'{name}' is not a prompt. {suggest(name, templates.installed())}")
        return prompts


DEFAULTS: dict[str, Any] = {
    "topic": "remote work",
    "provider": None,
    "steps": 2000,
    "network": "hyperbolic",
    "population": {},
    "channel": "broadcast",
    "agent": "poster",
    "updater": "rating",
    "interventions": {},
    "metrics": {"polarization": {}, "extremization": {}},
    "prompts": {},
}
