"""A run folder, opened for reading. It needs none of the study's plugins."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from agora.core.arrays import Array, Floats
from agora.core.graph import Graph, Start
from agora.core.ties import Ties
from agora.core.world import ORDINARY
from agora.engine.simulation import ORDINARY_SUFFIX
from agora.errors import FolderError
from agora.results import corpus_migration
from agora.results.files import read_parquet
from agora.results.folder import Folder
from agora.results.grouping import Grouping
from agora.results.manifest import Outcome, StoredVariant
from agora.results.writer import SCHEMAS

if TYPE_CHECKING:
    from pandas import DataFrame


class RunResult:
    """One finished run."""

    def __init__(self, folder: Folder, variant: StoredVariant, seed: int, outcome: Outcome) -> None:
        #: Its condition, grid levels and settings.
        self.variant = variant
        self.seed = seed
        #: Its run.json.
        self.outcome = outcome
        self._folder = folder
        self.path = folder.run(variant.id, seed)

    @property
    def start(self) -> Start:
        """The network and the population before any intervention."""
        return self._folder.starts.load(self.variant.inputs_id, self.seed)

    @property
    def graph(self) -> Graph:
        return self.start.graph

    def table(self, name: str, columns: list[str] | None = None) -> pa.Table:
        """A table of its folder, such as agents, opinions or posts, or a batch's answers."""
        path = self.path / f"{name}.parquet"
        if name == "answers" and not path.exists() and (self.path / "posts.parquet").exists():
            answers = corpus_migration.answers(self.table("posts"), self.table("voids"))
            return answers.select(columns or answers.column_names)
        if name in SCHEMAS and not path.exists():
            return SCHEMAS[name].empty_table().select(columns or SCHEMAS[name].names)
        return read_parquet(path, columns)

    @cached_property
    def metrics(self) -> pa.Table:
        """Its metrics at each step at which they were taken."""
        return self.table("metrics")

    def agents(self) -> pa.Table:
        """Its table of agents, with their profiles."""
        return _with_profiles(self.table("agents"), self.graph)

    def ties(self) -> pa.Table:
        """All its ties at step 0, and at each later snapshot where they have changed."""
        first, stored = self.ties_at(0), self.table("ties")
        columns = [np.zeros(len(first), np.int64), first.authors, first.readers]
        later = stored.filter(stored["step"].to_numpy() > 0)
        return pa.concat_tables([pa.table(columns, schema=SCHEMAS["ties"]), later])

    def polls(self) -> pa.Table:
        """Its answers to polls, with each agent's id, role and profile."""
        table = self.table("polls")
        agents = self.table("agents", ["id", "role"]).take(table["agent"])
        table = table.add_column(3, "id", agents["id"]).add_column(4, "role", agents["role"])
        return _with_profiles(table, self.graph)

    def _latest(self, name: str, step: int | None) -> pa.Table:
        table = self.table(name)
        steps = table["step"].to_numpy()
        until = steps[steps <= (self.outcome.read_out if step is None else step)]
        return table.filter(steps == (until.max() if len(until) else -1))

    def opinions_at(self, step: int | None = None) -> Floats:
        """The last stored opinions up to `step`; at the read-out by default."""
        return np.asarray(self._latest("opinions", step)["opinion"].to_numpy())

    def roles_at(self, step: int | None = None) -> Array:
        """Each agent's role in `step`; at the read-out by default."""
        roles: Array = self.table("agents", ["role"])["role"].to_numpy().copy()
        changes = self.table("roles").to_pydict()
        roles[changes["agent"]] = ORDINARY
        for at, agent, role in zip(*changes.values(), strict=True):
            if at <= (self.outcome.read_out if step is None else step):
                roles[agent] = role
        return roles

    def ties_at(self, step: int | None = None) -> Ties:
        """The last stored ties up to `step`; at the read-out by default."""
        if not len(rows := self._latest("ties", step)):
            return self.graph.ties
        return Ties(self.graph.size, rows["author"].to_numpy(), rows["reader"].to_numpy())


def _with_profiles(table: pa.Table, graph: Graph) -> pa.Table:
    agents = table["agent"].to_numpy()
    for name, column in graph.profiles.items():
        title = f"{name}_profile" if name in table.column_names else name
        table = table.append_column(title, pa.array(column[agents], pa.string()))
    return table


class Results:
    """Every data frame starts with `condition`, `seed` and the grid's axes, and ends with
    `caveat` if any variant has one.

    Of a study that was stopped, it has the seeds for which all conditions finished.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.folder = Folder(path)
        self.manifest = self.folder.manifest()
        self.variants = self.manifest.variants
        self.axes = list(dict.fromkeys(axis for one in self.variants for axis in one.axes))
        #: A packed file's temporary folder, which must live as long as these results.
        self.unpacked: object = None

    def __repr__(self) -> str:
        return f"<Results of '{self.manifest.name}' in {self.path}: {self.manifest.status}>"

    @property
    def complete(self) -> bool:
        return self.manifest.status == "complete"

    @property
    def is_batch(self) -> bool:
        return "task" in self.variants[0].scenario

    @cached_property
    def rows(self) -> pa.Table:
        """The table that a batch was given."""
        if not self.is_batch:
            raise FolderError(f"{self.path} holds a simulation, and only a batch has rows.")
        path = self.folder.rows
        return read_parquet(path) if path.exists() else corpus_migration.rows(self.path)

    @property
    def answers(self) -> "DataFrame":
        """A batch's `answer` for the row at each `position` of its table, from 0. Where there is
        none, `problem` says why, and `reply` is what the model said last.
        """
        return self._every("answers")

    @cached_property
    def runs(self) -> list[RunResult]:
        """Condition by condition, then by seed."""
        found = []
        for variant in self.variants:
            name = variant.id
            for seed in self.manifest.seeds:
                outcome = self.folder.outcome(name, seed)
                if outcome is not None and outcome.steps == variant.scenario["steps"]:
                    found.append(RunResult(self.folder, variant, seed, outcome))
        seeds, counts = np.unique([run.seed for run in found], return_counts=True)
        whole = set(seeds[counts == len(self.variants)].tolist())
        return [run for run in found if run.seed in whole]

    @property
    def seeds(self) -> list[int]:
        return sorted({run.seed for run in self.runs})

    @property
    def keys(self) -> list[str]:
        return ["condition", "seed", *self.axes]

    def key_of(self, run: RunResult) -> list[Any]:
        return [run.variant.condition, run.seed, *map(run.variant.axes.get, self.axes)]

    @cached_property
    def measures(self) -> list[str]:
        """The summary's columns after its keys."""
        return list(dict.fromkeys(name for run in self.runs for name in run.outcome.summary))

    def summary_rows(self) -> Iterator[list[Any]]:
        for run in self.runs:
            yield [*self.key_of(run), *map(run.outcome.summary.get, self.measures)]

    @cached_property
    def summary(self) -> "DataFrame":
        """A row a run, with its metrics at the read-out."""
        import pandas as pd

        frame = pd.DataFrame(self.summary_rows(), columns=[*self.keys, *self.measures])
        if self.manifest.caveats:
            frame["caveat"] = [run.variant.caveat for run in self.runs]
        return frame

    @cached_property
    def paired(self) -> "DataFrame":
        """A row for each compared run and metric: its `value`, and that of its `baseline` and
        its `parent` for the same seed and over the same users. `variant` is the variant's id.
        """
        return self.paired_table().to_pandas()

    def paired_table(self) -> pa.Table:
        return read_parquet(self.path / "paired.parquet")

    @cached_property
    def firsts(self) -> list[RunResult]:
        """The first run on each network and population that the study has."""
        found: dict[str, RunResult] = {}
        for run in self.runs:
            if run.seed == self.runs[0].seed:
                found.setdefault(run.variant.inputs_id, run)
        return list(found.values())

    @cached_property
    def groupings(self) -> list[Grouping]:
        """How each column of `analysis.by` divides the agents."""
        by = dict.fromkeys(self.manifest.analysis.by)
        return [Grouping(name, (run.graph for run in self.firsts)) for name in by]

    def group_table(self) -> pa.Table:
        """groups.parquet, which has no rows in a study with neither groups nor polls."""
        path = self.path / "groups.parquet"
        return read_parquet(path) if path.exists() else pa.table({})

    def groups_of_runs(self) -> list[pa.Table]:
        """Each run's rows of groups.csv."""
        runs: dict[Any, dict[Any, Any]] = {(run.variant.id, run.seed): {} for run in self.runs}
        for one in self.group_table().to_pylist():
            if (
                one["by"] is not None
                and (rows := runs.get((one["variant"], one["seed"]))) is not None
            ):
                about = {name: one[name] for name in ("by", "group", "agents", "ordinary")}
                row = rows.setdefault((one["by"], one["group"]), about)
                row[one["metric"]] = one["everyone"]
                row[one["metric"] + ORDINARY_SUFFIX] = one["value"]
        return [pa.Table.from_pylist(list(rows.values())) for rows in runs.values()]

    @property
    def groups(self) -> "DataFrame":
        """A row for each run and each group of `analysis.by`, with its metrics at the read-out."""
        return self._frame(self.groups_of_runs())

    @property
    def polls(self) -> "DataFrame":
        """Every `answer` to a poll, with the agent's `id`, `role` and profile. Where a `reply`
        could not be read, the answer is missing.
        """
        return self._frame([run.polls() for run in self.runs])

    def column_title(self, name: str) -> str:
        """What a run's column is called beside the keys, one of which may have its name."""
        return f"{name}_value" if name in self.keys else name

    def _frame(self, tables: list[pa.Table]) -> "DataFrame":
        if not tables:
            return self.summary[self.keys]
        frame = pa.concat_tables(tables, promote_options="default").to_pandas()
        run = np.repeat(np.arange(len(tables)), [len(table) for table in tables])
        keys = self.summary[self.keys].iloc[run].reset_index(drop=True)
        frame = keys.join(frame.rename(columns=self.column_title))
        if self.manifest.caveats:
            frame["caveat"] = self.summary["caveat"].to_numpy()[run]
        return frame

    def _every(self, name: str) -> "DataFrame":
        return self._frame([run.table(name) for run in self.runs])

    @cached_property
    def metrics(self) -> "DataFrame":
        """A row for each read-out of each run."""
        return self._frame([run.metrics for run in self.runs])

    @property
    def agents(self) -> "DataFrame":
        """Each agent's `id`, `role`, traits and profile. Other tables name it by its number,
        `agent`. A profile's column whose name is taken gets the ending `_profile`.
        """
        return self._frame([run.agents() for run in self.runs])

    @property
    def opinions(self) -> "DataFrame":
        return self._every("opinions")

    @property
    def posts(self) -> "DataFrame":
        return self._every("posts")

    @property
    def updates(self) -> "DataFrame":
        """Every change of mind that a model was asked about."""
        return self._every("updates")

    @property
    def actions(self) -> "DataFrame":
        """A platform's event log: each post, reply, repost, like, follow and unfollow."""
        return self._every("actions")

    @property
    def visits(self) -> "DataFrame":
        """Each time that a user opened a platform's feed, and the posts that it was shown."""
        return self._every("visits")

    @property
    def ties(self) -> "DataFrame":
        """All ties at step 0, and at each later snapshot where they have changed."""
        return self._frame([run.ties() for run in self.runs])
