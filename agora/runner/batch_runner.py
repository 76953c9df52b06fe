"""A batch from its first check to its report. Only what differs from a study's way is here."""

from collections import deque
from collections.abc import Callable
from typing import Any, cast

import numpy as np
import pyarrow as pa

from agora.core.arrays import Floats
from agora.core.settings import name_of
from agora.engine.concurrency import together
from agora.engine.rows import ROWS_AT_ONCE, Row, answer_rows, in_order
from agora.llm.asker import Asker, Attempt
from agora.llm.losses import LossMonitor
from agora.llm.options import Options
from agora.llm.pool import Pool
from agora.llm.recording import Record
from agora.results.files import write_parquet
from agora.results.folder import Folder
from agora.results.manifest import Outcome
from agora.runner.display import Display
from agora.runner.dry_run import DryRun, Need
from agora.runner.prompts import prompts_without_marks, refuse_unused_prompts
from agora.runner.runs import LIVE_AT_ONCE, Runs
from agora.runner.session import Session
from agora.runner.study_runner import StudyRunner
from agora.study.batch import BatchScenario
from agora.study.study import Run, Study

_FEWEST_SAMPLED = 100


def _scenario(run: Run) -> BatchScenario:
    return cast(BatchScenario, run.variant.scenario)


class BatchRunner(StudyRunner):
    def __init__(
        self, study: Study, table: pa.Table, folder: Folder, options: Options, display: Display
    ) -> None:
        super().__init__(study, folder, options, display)
        self._table = table
        self._ordered: dict[tuple[str, ...], list[Row]] = {}

    def _rows_of(self, run: Run) -> list[Row]:
        if (columns := _scenario(run).task.reads) not in self._ordered:
            self._ordered[columns] = in_order(self._table, columns, run.variant.inputs["order"])
        return self._ordered[columns][: run.variant.scenario.steps]

    def check_inputs(self) -> None:
        # A built-in task gets its prompts from its command, and a replay has those that it used.
        variants = [] if self.options.offline else self.study.variants
        theirs = [one for one in variants if name_of(one.scenario.own["task"]) in one.code]
        refuse_unused_prompts(self.study, theirs, self._need)
        unmarked = [] if self.options.offline else prompts_without_marks(self.study)
        self._outputs.notes += unmarked
        for note in [*self.study.notes, *unmarked]:
            self.display.note(note)

    def _store_inputs(self) -> None:
        write_parquet(self.folder.rows, self._table)

    def _runs(self, session: Session, pool: Pool) -> Runs:
        return _BatchRuns(self._rows_of, self.study, self.pending, self.folder, session, pool, {})

    def _refuse_losses(self, outcomes: list[Outcome]) -> None:
        """A row without an answer says so and biases no other, so only a given limit holds."""
        if "max_unreadable" in self.options.model_fields_set:
            super()._refuse_losses(outcomes)

    def _monitor(self) -> LossMonitor:
        """Where most replies are of no use, the rest of a large table must not be paid for."""
        given = "max_unreadable" in self.options.model_fields_set
        return super()._monitor() if given else LossMonitor(0.5)

    async def _need(self, run: Run, *arguments: Any) -> Need:
        return await _BatchDryRun(run, *arguments).need_of_rows(self._rows_of(run))


class _BatchRuns(Runs):
    """All in this process: what takes a batch's time is its model."""

    def __init__(self, rows_of: Callable[[Run], list[Row]], *runs: Any) -> None:
        super().__init__(*runs)
        self._rows_of = rows_of

    async def _execute(self, runs: list[Run]) -> None:
        queue = deque(runs)
        await together(self._in_turn(queue) for _ in range(LIVE_AT_ONCE))

    async def _compute(self, run: Run, asker: Asker, advanced: Callable[[int], None]) -> Outcome:
        answers = await answer_rows(_scenario(run), self._rows_of(run), run.seed, asker, advanced)
        write_parquet(self._folder.run(run.variant.id, run.seed) / "answers.parquet", answers)
        return Outcome(
            steps=len(answers),
            read_out=len(answers),
            summary={"rows": len(answers), "answered": answers["problem"].null_count},
            stand_in=False,
            **asker.outcome(),
        )


class _BatchDryRun(DryRun):
    """No row depends on another, so an even sample of them tells what all will cost."""

    async def need_of_rows(self, rows: list[Row]) -> Need:
        self._total: Floats = np.zeros((4, 3))
        sample = rows[:: 1 + len(rows) // max(self._allowance, _FEWEST_SAMPLED)]
        await answer_rows(_scenario(self._run), sample, self._run.seed, self)
        scale = len(rows) / max(len(sample), 1)
        amounts, stored = self._total * scale, round(self._found * scale)
        depth = float(np.ceil(amounts[0, 1] / ROWS_AT_ONCE))
        return self._need(amounts, 0, stored, depth)

    async def fetch(self, attempt: Attempt) -> Record:
        key = attempt.key
        answer, text = self._stored(attempt.source, key), self._typical(attempt)
        self._found += answer is not None
        if answer is None and not attempt.number and key not in self._asked:
            self._asked.add(key)
            self._total += self._amounts(attempt, text)
        return self._as_record(key, answer, text)


def runner_of(
    study: Study, table: pa.Table | None, folder: Folder, options: Options, display: Display
) -> StudyRunner:
    """A batch has a `table`."""
    if table is None:
        return StudyRunner(study, folder, options, display)
    return BatchRunner(study, table, folder, options, display)
