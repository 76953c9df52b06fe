"""A batch: one task for each row of a table. It is stored and run as a study is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any, ClassVar, cast

import orjson
import pyarrow as pa
from pydantic import Field

from agora import registry
from agora.core.settings import Settings, plugins_in
from agora.errors import InputError, StudyError, suggest
from agora.inputs.tables import read_table
from agora.llm.paraphrases import ORIGINAL, Paraphrase
from agora.llm.templates import ENGLISH, Templates
from agora.protocols import Provider, Task
from agora.study.document import Analysis, validate
from agora.study.languages import Language, is_english
from agora.study.layers import apply
from agora.study.scenario import DEFAULTS, KEY_COLUMNS, Prompt, Scenario
from agora.study.stored_rows import Needs
from agora.study.study import Study, Variant


class BatchScenario(Settings):
    """All that happens in one run of a batch, given its table. A replay needs no more."""

    paraphrase: ClassVar[Paraphrase] = ORIGINAL

    task: Task
    provider: Provider | None = None
    topic: str = DEFAULTS["topic"]
    language: Language = Field(default=ENGLISH, exclude_if=is_english)
    prompts: dict[str, Prompt] = {}
    #: How many rows it takes. Each is a step, so a folder grows by rows as a study's does by steps.
    steps: int = Field(ge=0)

    @property
    def templates(self) -> dict[str, str]:
        return {name: prompt.text for name, prompt in self.prompts.items()}

    def new_templates(self) -> Templates:
        return Templates(self.templates, self.language)

    @property
    def own(self) -> dict[str, Any]:
        return {key: one for key, one in self if key != "language" or not is_english(one)}

    def as_scenario(self) -> Scenario:
        """For the code that stores, resumes and records runs, which reads only what both have."""
        return cast(Scenario, self)


@dataclass(frozen=True)
class Batch:
    """A task to do for each row of a table. Give it to `agora.run` or `agora.estimate`."""

    #: A file, a data frame or an Arrow table. The run folder stores the columns that are read.
    table: Any
    task: Task | str | Mapping[str, Any]
    provider: Provider | str | Mapping[str, Any] | None = None
    #: Templates by name, each a file or `{"text": ...}`.
    prompts: Mapping[str, Any] = field(default_factory=dict)
    #: How many times each row is asked. A sample's number is its run's seed.
    samples: int = 1
    #: Take only this many rows.
    limit: int | None = None
    #: The seed of the random order in which rows are taken; None keeps the table's order.
    order: int | None = 0
    #: To compare models or wordings: for each, its `labels` (a mapping), and the `task`,
    #: `provider` or `prompts` that replace those above.
    variants: Sequence[Mapping[str, Any]] = ()
    #: Settings that hold for every variant, by dotted keys such as `provider.cost`.
    changes: Mapping[str, Any] = field(default_factory=dict)
    name: str = "batch"
    #: The plugins that add sections to its report.
    sections: Sequence[str] = ()
    #: What the reader of the results should know about the table.
    notes: Sequence[str] = ()
    #: Other columns for the run folder to store, and so for `results.rows` to have.
    keep: Sequence[str] = ()


def load_batch(batch: Batch) -> tuple[Study, pa.Table]:
    """The batch's validated runs, and its rows as they are stored."""
    for key, value in ("samples", batch.samples), ("limit", batch.limit):
        if value is not None and not (isinstance(value, int) and value >= 1):
            raise StudyError(f"{key} must be a whole number from 1 up, not {value!r}.")
    if "steps" in batch.changes:
        raise StudyError("A batch has no steps to set. Its `limit` says how many rows it takes.")
    rows, variants = _rows(batch.table), []
    inputs = {"table": table_digest(rows), "order": batch.order}
    keep = [batch.keep] if isinstance(batch.keep, str) else list(batch.keep)
    for name in (name for name in keep if name not in rows.column_names):
        hint = suggest(name, rows.column_names)
        raise InputError(f"keep: The table has no column '{name}'. {hint}")
    shared = {"task": batch.task, "provider": batch.provider, "prompts": batch.prompts}
    for own in map(dict, batch.variants or [{}]):
        labels = dict(own.pop("labels", {}))
        for name in sorted(labels.keys() & {*KEY_COLUMNS, "position"}):
            raise StudyError(f"'{name}' cannot be a label: the results have a column of that name.")
        for plugin in plugins_in(shared | own):  # so that changes and replays find it by name
            registry.register(type(plugin))
        settings = apply(shared | own, batch.changes)
        steps = min(len(rows), batch.limit or len(rows))
        scenario = validate(BatchScenario, settings | {"steps": steps}, "")
        scenario.task.check(scenario.as_scenario())
        for name in set(scenario.task.reads) - set(rows.column_names):
            hint = suggest(name, rows.column_names)
            raise InputError(f"The task reads the column '{name}', which the table lacks. {hint}")
        variants.append(Variant("baseline", labels, scenario.as_scenario(), inputs))
    if len({variant.id for variant in variants}) < len(variants):
        raise StudyError("Two of the batch's variants have the same labels.")
    analysis = validate(Analysis, {"sections": list(batch.sections)}, "")
    study = Study(batch.name, list(range(batch.samples)), variants, "", analysis, [*batch.notes])
    return study, Needs.of(one.scenario.own["task"] for one in variants).stored(rows, keep)


def _rows(table: Any) -> pa.Table:
    if isinstance(table, str | Path):
        table = read_table(table)
    if isinstance(table, pa.Table):
        return table
    try:
        return pa.Table.from_pandas(table, preserve_index=False).replace_schema_metadata()
    except (AttributeError, ValueError, pa.ArrowException) as error:
        raise InputError(f"A batch needs a file or a data frame of plain cells: {error}") from None


def table_digest(rows: pa.Table) -> str:
    """Of the cells, whatever types or file they came in."""
    digest = sha256()
    for name in rows.column_names:
        digest.update(orjson.dumps([name, rows[name].to_pylist()], default=str))
    return f"sha256:{digest.hexdigest()}"
