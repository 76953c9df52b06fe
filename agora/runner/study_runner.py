"""A study from its first check to its report, in a folder that this process holds."""

from contextlib import suppress
from typing import Any

from agora.core.graph import Start
from agora.core.settings import written
from agora.engine.setup import set_up
from agora.errors import AgoraError, FolderError
from agora.inputs.start import Starts
from agora.llm.budget import UnexpectedCostError
from agora.llm.losses import LossMonitor, judge
from agora.llm.options import Options
from agora.llm.pool import Pool
from agora.protocols import Provider
from agora.results.copies import keep_files
from agora.results.folder import Folder
from agora.results.manifest import STAND_IN, Outcome
from agora.results.results import Results
from agora.runner import consent, lint
from agora.runner.display import Display
from agora.runner.dry_run import DryRun, Need
from agora.runner.estimate import Estimate, estimate
from agora.runner.outputs import Outputs
from agora.runner.prompts import prompts_without_marks, refuse_unused_prompts
from agora.runner.resuming import forget_outdated_readings, runs_to_keep
from agora.runner.runs import Runs
from agora.runner.session import Session
from agora.study.scenario import RunSettings
from agora.study.study import Run, Study, digest


class StudyRunner:
    def __init__(self, study: Study, folder: Folder, options: Options, display: Display) -> None:
        self.study, self.folder, self.options, self.display = study, folder, options, display
        self._finished = runs_to_keep(folder, study, {} if options.offline else study.endpoints())
        self.pending = [
            run for run in study.runs if (run.variant.id, run.seed) not in self._finished
        ]
        self._starts, self._stored = Starts(), folder.starts
        self._outputs = Outputs(
            study, folder, finished=bool(self._finished), pending=bool(self.pending)
        )
        self._first_starts: dict[str, Start] = {}

    def start_of(self, run: Run) -> Start:
        inputs, settings = digest(run.variant.inputs), run.variant.scenario
        if isinstance(settings, RunSettings) and not self.folder.starts.has(inputs, run.seed):
            return self._starts.get(settings.network, settings.population, run.seed)
        return self._stored.load(inputs, run.seed)

    def starts_from(self, other: Folder) -> None:
        """For a study without inputs of its own: take those that another folder stored."""
        self._stored = other.starts

    def _providers(self) -> list[Provider]:
        variants = dict.fromkeys(run.variant for run in self.pending)
        distinct = {repr(written(one)): one for each in variants for one in each.providers}
        return list(distinct.values())

    def check_providers(self) -> None:
        for provider in [] if self.options.offline else self._providers():
            provider.ready()

    def check_inputs(self) -> None:
        """Meet every fault that can be met before the first call, and say what was read."""
        starts: dict[str, Start] = {}
        notes = self._outputs.notes
        for run in self.study.runs[: len(self.study.variants)]:
            if (inputs := digest(run.variant.inputs)) not in starts:
                starts[inputs] = self.start_of(run)
                notes += starts[inputs].notes
            if outcome := self._finished.get((run.variant.id, run.seed)):
                notes += [STAND_IN] * outcome.stand_in
            else:
                notes += [STAND_IN] * set_up(run.variant.scenario, starts[inputs], run.seed)[1]
        self._first_starts = starts
        lint.refuse_idle_inputs(self.study, starts)
        lint.refuse_unknown_margins(self.study, starts)
        notes += lint.notes_on_groups(self.study, starts)
        notes += lint.notes_on_equal_conditions(self.study)
        fresh = [one for one in self.study.variants if isinstance(one.scenario, RunSettings)]
        refuse_unused_prompts(self.study, fresh, self._need)
        notes += [] if self.options.offline else prompts_without_marks(self.study)
        notes[:] = dict.fromkeys(notes)
        for note in notes:
            self.display.note(note)

    def estimate(self, net: bool = True, effort: int = 20_000) -> Estimate:
        what = self.study, self.pending, self._need, self.folder, self.options
        return estimate(*what, net=net, effort=effort)

    async def _need(self, run: Run, *arguments: Any) -> Need:
        return await DryRun(run, *arguments).need(self.start_of(run))

    def _runs(self, session: Session, pool: Pool) -> Runs:
        return Runs(self.study, self.pending, self.folder, session, pool, self._outputs.packages)

    def _seeds_at_once(self, pool: Pool) -> int | None:
        if self.options.offline or all(provider.is_free() for provider in self._providers()):
            return None
        seeds = {run.seed for run in self.pending}
        return consent.seeds_at_once(self.estimate, pool.budget, len(seeds))

    def run(self, session: Session, *, report: bool = True, replay: bool = False) -> Results:
        """A `replay` has no replies but those that its folder holds."""
        if self.pending and session.executor is not None:
            session.run_to_end(session.executor.size())  # a wrong address must change nothing
        pool = Pool(self.options, use_cache=False) if replay else session.pool
        pool.budget.charge_to(self.folder.ledger)
        if session.executor is not None and not replay and self._only_calls_services():
            self.display.note("Runs that call a service stay here, so workers have nothing to do.")
        study, folder, at_once = self.study, self.folder, self._seeds_at_once(pool)
        for variant, seed in self.pending:
            (folder.run(variant.id, seed) / "run.json").unlink(missing_ok=True)
        forget_outdated_readings(folder, self.pending)
        self._outputs.replayed = replay and any(variant.providers for variant in study.variants)
        self._outputs.describe([])
        self._outputs.clear()
        self._store_inputs()
        keep_files(study, folder.path)
        variants = {variant.id: variant for variant in study.variants}
        for (name, _), outcome in self._finished.items():
            for served in outcome.models:
                pool.check_served(served.asked, served.model)
                for source in map(pool.source, variants[name].providers):
                    if source.model == served.asked:
                        pool.check_weights(source, served.fingerprint)
        try:
            self._execute(session, pool, at_once)
            if missing := len(study.runs) - len(outcomes := self._outcomes()):
                raise FolderError(
                    f"{missing} of {len(study.runs)} runs left no result in {folder.path}. Run the "
                    "same command again to compute them."
                )
            self._refuse_losses(outcomes)
        except (AgoraError, KeyboardInterrupt) as error:
            with suppress(AgoraError, OSError):  # the first error is the one to tell
                # A large study's report takes longer than Ctrl-C should.
                drawn = report and isinstance(error, AgoraError)
                if seeds := len(self._outputs.finish(self._outcomes(), False, drawn).seeds):
                    where = f"see the partial report, {folder.path / 'report.html'}"
                    where = where if drawn else f"`agora report {folder.path}` shows them"
                    error.add_note(f"{seeds} of {len(study.seeds)} seeds are whole: {where}.")
            raise
        return self._outputs.finish(outcomes, True, report)

    def _monitor(self) -> LossMonitor:
        return LossMonitor(self.options.max_unreadable)

    def _refuse_losses(self, outcomes: list[Outcome]) -> None:
        # Every run has its outcome by now.
        counts = [
            (f"'{run.variant.label}'", count)
            for run, outcome in zip(self.study.runs, outcomes, strict=True)
            for count in outcome.questions
        ]
        examples = [example for outcome in outcomes for example in outcome.examples]
        judge(counts, self.options.max_unreadable, examples)

    def _only_calls_services(self) -> bool:
        live = all(run.variant.providers for run in self.pending)
        return bool(self.pending) and live and not any(p.in_process for p in self._providers())

    def _execute(self, session: Session, pool: Pool, seeds_at_once: int | None) -> None:
        while True:
            runs = self._runs(session, pool)
            try:
                with self.display.following(self.study.name, runs.progress, pool) as refresh:
                    return session.run_to_end(runs.execute(seeds_at_once, self._monitor()), refresh)
            except UnexpectedCostError:
                consent.ask_to_go_on(pool.budget)
            self.pending = [
                run for run in self.pending if not self.folder.outcome(run.variant.id, run.seed)
            ]

    def _outcomes(self) -> list[Outcome]:
        found = (self.folder.outcome(variant.id, seed) for variant, seed in self.study.runs)
        return [outcome for outcome in found if outcome is not None]

    def _store_inputs(self) -> None:
        for run in self.pending:
            if not self.folder.starts.has(inputs := digest(run.variant.inputs), run.seed):
                first = run.seed == self.study.seeds[0]
                start = self._first_starts[inputs] if first else self.start_of(run)
                self.folder.starts.save(inputs, run.seed, start)
        if any(start.choices for start in self._first_starts.values()):
            # A selector's search would hold up the calls in flight, so it is made before any.
            for variant, seed in (run for run in self.pending if run.variant.providers):
                start = self.folder.starts.load(inputs := digest(variant.inputs), seed)
                set_up(variant.scenario, start, seed)
                self.folder.starts.keep(inputs, seed, start)
        self._starts, self._first_starts = Starts(), {}  # a large network's memory, given back
