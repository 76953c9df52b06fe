"""The two JSON files of a run folder: the study's manifest, and each finished run's record."""

from operator import not_
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

import orjson
from pydantic import BaseModel, Field, ValidationError, model_validator

from agora.core.settings import Caveat
from agora.errors import FolderError
from agora.llm.losses import Count
from agora.llm.readings import FORMAT_VERSION
from agora.llm.tally import Served, Usage
from agora.study.batch import BatchScenario
from agora.study.document import MAX_RUNS, Analysis
from agora.study.grid import Level
from agora.study.scenario import Scenario
from agora.study.study import Variant, digest, variant_id, variant_label

MAX_BYTES = 256_000_000
#: Among a manifest's notes.
STAND_IN = "No provider was named, so numeric agents stand in for language agents."

M = TypeVar("M", bound=BaseModel)


class StoredVariant(BaseModel):
    """A `Variant` as data, which can be read without its plugins."""

    #: The condition's name.
    condition: str
    #: Its level on each axis of the grid.
    axes: dict[str, Level]
    #: The id of the variant that it is compared with. Runs' folders are named by these ids.
    baseline: str | None
    #: The id of the variant that it extends.
    parent: str | None
    #: Every setting of its runs, defaults included, with a digest in place of each file.
    scenario: dict[str, Any]
    #: The same for its network and its population.
    inputs: dict[str, Any]
    #: A digest of the code of each plugin that is not Agora's own.
    code: dict[str, str] = {}
    #: What its plugins want every reader of its results to know.
    caveats: list[Caveat] = []

    @classmethod
    def of(cls, variant: Variant) -> "StoredVariant":
        return cls(
            condition=variant.condition,
            axes=dict(variant.axes),
            baseline=variant.baseline,
            parent=variant.parent,
            scenario=variant.stored,
            caveats=variant.caveats,
            inputs=dict(variant.inputs),
            code=variant.code,
        )

    @property
    def id(self) -> str:
        return variant_id(self.condition, self.axes)

    @property
    def label(self) -> str:
        return variant_label(self.condition, self.axes)

    @property
    def caveat(self) -> str | None:
        """Its cell in the column `caveat`."""
        return "; ".join(one.brief for one in self.caveats) or None

    @property
    def inputs_id(self) -> str:
        return digest(self.inputs)


class Manifest(Usage):
    """A study as a whole, with the fields of `Usage` too. Its `cost` also counts the calls that
    got no reply, at the most that they can have cost.
    """

    #: A folder of a later version than Agora knows is refused.
    format_version: int = FORMAT_VERSION
    #: "complete" only once every run and table is in place.
    status: Literal["complete", "partial"] = "partial"
    #: Whether a replay wrote it. Its calls and cost are then those of the recorded study.
    replayed: bool = False
    #: The study's name.
    name: str
    #: The study's description.
    description: str = ""
    #: Remarks on the inputs and the agents, as the terminal showed them.
    notes: list[str] = []
    #: The versions of Python and of each package that the results depend on.
    versions: dict[str, str] = {}
    #: Every model that answered.
    models: list[Served] = []
    #: The seeds. Every variant runs once for each.
    seeds: list[Annotated[int, Field(ge=0)]] = Field(min_length=1, max_length=MAX_RUNS)
    #: The study's margins, sections and groups.
    analysis: Analysis = Analysis()
    #: Each condition at each point of the grid.
    variants: list[StoredVariant] = Field(min_length=1, max_length=MAX_RUNS)

    @property
    def caveats(self) -> list[str]:
        return list(dict.fromkeys(c.text for variant in self.variants for c in variant.caveats))

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        known = {None, *(variant.id for variant in self.variants)}
        kind = BatchScenario if "task" in self.variants[0].scenario else Scenario
        needed = {name for name, field in kind.model_fields.items() if field.is_required()}
        for variant in self.variants:
            if not known >= {variant.baseline, variant.parent} or needed - variant.scenario.keys():
                raise ValueError(f"the variant {variant.label} lacks a part")
        if len(self.seeds) * len(self.variants) > MAX_RUNS:
            raise ValueError(f"it has over {MAX_RUNS:,} runs")
        return self


class Outcome(BaseModel):
    """How one run ended. It is written last, so a run that has this file is finished."""

    #: From version 2 on, a run stores how it read each reply.
    format_version: int = 1
    #: From 1 on, `agents` has the plugins that came late, a platform has `resets`, and agents keep
    #: their own ties when an intervention ends.
    revision: int = 0
    #: The steps that it was given.
    steps: int
    #: The step whose metrics are in `summary`.
    read_out: int
    #: Its row of summary.csv.
    summary: dict[str, int | float | str | None]
    #: Whether numeric agents stood in for language agents.
    stand_in: bool
    #: How many posts it had. The table of posts lacks the numeric ones of steps with several.
    posts: int = 0
    #: Whether its channel sent each post to its author's followers.
    to_followers: bool = False
    #: Its replies, calls and cost.
    usage: Usage
    #: Every model that answered.
    models: list[Served]
    #: Where it asked several models: the replies, calls, tokens and cost of each.
    by_model: dict[str, Usage] = Field(default={}, exclude_if=not_)
    #: For each model asked, the days (UTC) on which its replies were made; null for unknown ones.
    dates: dict[str, list[str | None]] = Field(default={}, exclude_if=not_)
    #: How many questions of each kind it asked, and which it lost.
    questions: list[Count] = []
    #: Some replies that could not be read.
    examples: list[str]
    #: The text of each template that it used.
    prompts: dict[str, str]


def read_json(model: type[M], path: Path) -> M:
    if path.stat().st_size > MAX_BYTES:
        raise FolderError(f"{path} is over the limit of {MAX_BYTES:,} bytes.")
    try:
        data = orjson.loads(path.read_bytes())
        if isinstance(data, dict) and data.get("format_version", 1) not in range(
            FORMAT_VERSION + 1
        ):
            raise FolderError(f"{path.parent} was written by a newer Agora. Upgrade to open it.")
        return model.model_validate(data)
    except (orjson.JSONDecodeError, ValidationError) as error:
        cause = " ".join(str(error).split())[:200]
        raise FolderError(f"{path} is damaged, or is not Agora's: {cause}") from error
