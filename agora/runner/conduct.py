"""A study from its first check to its report, in a folder that this process holds."""

import platform
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from importlib import metadata

from agora import registry
from agora.core.graph import Start
from agora.core.settings import name_of
from agora.engine.setup import set_up
from agora.errors import AgoraError
from agora.inputs.start import Starts
from agora.llm.budget import spent_in
from agora.llm.options import Options
from agora.llm.pool import Pool, too_many_unreadable
from agora.llm.tally import Usage
from agora.protocols import Provider
from agora.results.files import write_text
from agora.results.folder import Folder
from agora.results.manifest import Manifest, Outcome, StoredVariant
from agora.results.results import Results
from agora.results.resume import finished_runs
from agora.results.tables import write_tables
from agora.runner import consent, lint
from agora.runner.display import Display
from agora.runner.estimate import Estimate, estimate
from agora.runner.runs import Runs
from agora.study import yaml
from agora.study.files import keep_files
from agora.study.scenario import RunSettings
from agora.study.study import Run, Study, digest
from agora.workers.background import run_to_end

STAND_IN = "No provider was named, so numeric agents stand in for language agents."
_TABLES = ("summary", "metrics", "means", "comparisons")
_LIBRARIES = ("agora-lab", "litellm", "networkit", "numpy", "scipy")


class Conductor:
    def __init__(self, study: Study, folder: Folder, options: Options, display: Display) -> None:
        self.study, self.folder, self.options, self.display = study, folder, options, display
        self._finished = finished_runs(folder, study, {} if options.offline else study.endpoints())
        self.pending = [
            run for run in study.runs if (run.variant.id, run.seed) not in self._finished
        ]
        self._starts, self._stored = Starts(), folder.starts
        self._notes = list(study.notes)
        # Finished runs keep the versions that made them.
        self._versions = folder.manifest().versions if self._finished else {}
        self._packages = _versions(study) if self.pending else {}
        python = {"python": platform.python_version()} if self.pending else {}
        for name, now in (python | self._packages).items():
            self._versions[name] = ", ".join(
                dict.fromkeys([*self._versions.get(name, now).split(", "), now])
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
        return list({repr(one): one for each in variants for one in each.providers}.values())

    def check_providers(self) -> None:
        for provider in [] if self.options.offline else self._providers():
            provider.ready()

    def check_inputs(self) -> None:
        """Meet every fault that can be met before the first call, and say what was read."""
        starts: dict[str, Start] = {}
        for run in self.study.runs[: len(self.study.variants)]:
            if (inputs := digest(run.variant.inputs)) not in starts:
                starts[inputs] = self.start_of(run)
                self._notes += starts[inputs].notes
            self._notes += [STAND_IN] * set_up(run.variant.scenario, starts[inputs], run.seed)[1]
        self._first_starts = starts
        lint.refuse_idle_inputs(self.study, starts)
        lint.refuse_unknown_margins(self.study, starts)
        self._notes = list(dict.fromkeys(self._notes))
        for note in self._notes:
            self.display.note(note)

    def estimate(self, net: bool = True, effort: int = 60_000) -> Estimate:
        what = self.study, self.pending, self.start_of, self.folder, self.options
        return estimate(*what, net=net, effort=effort)

    def _seeds_at_once(self, pool: Pool) -> int | None:
        if self.options.offline or all(provider.is_free() for provider in self._providers()):
            return None
        quickly, seeds = partial(self.estimate, effort=3000), {run.seed for run in self.pending}
        return consent.seeds_at_once(quickly, self.options, pool.budget.spent, len(seeds))

    def conduct(self, pool: Pool, *, report: bool = True) -> Results:
        study, folder, at_once = self.study, self.folder, self._seeds_at_once(pool)
        for variant, seed in self.pending:
            (folder.run(variant.id, seed) / "run.json").unlink(missing_ok=True)
        self._write_manifest([])
        self._clear_derived()
        self._store_starts()
        keep_files(study, folder.path)
        for outcome in self._finished.values():
            for served in outcome.models:
                pool.check_served(served.asked, served.model)
        runs = Runs(study, self.pending, folder, pool, self._packages)
        try:
            with self.display.following(study.name, runs.progress, pool) as refresh:
                run_to_end(runs.execute(at_once), refresh)
            outcomes = self._outcomes()
            usage = sum((outcome.usage for outcome in outcomes), Usage())
            if usage.unreadable > self.options.max_unreadable * usage.questions:
                examples = [example for outcome in outcomes for example in outcome.examples]
                raise too_many_unreadable(usage.unreadable, usage.questions, examples[:3])
        except (AgoraError, KeyboardInterrupt) as error:
            with suppress(AgoraError, OSError):  # the first error is the one to tell
                if seeds := len(self._finish(self._outcomes(), False, report).seeds):
                    error.add_note(
                        f"{seeds} of {len(study.seeds)} seeds are whole: see the partial report, "
                        f"{folder.path / 'report.html'}."
                    )
            raise
        return self._finish(outcomes, True, report)

    def _outcomes(self) -> list[Outcome]:
        found = (self.folder.outcome(variant.id, seed) for variant, seed in self.study.runs)
        return [outcome for outcome in found if outcome is not None]

    def _store_starts(self) -> None:
        for run in self.pending:
            if not self.folder.starts.has(inputs := digest(run.variant.inputs), run.seed):
                first = run.seed == self.study.seeds[0]
                start = self._first_starts[inputs] if first else self.start_of(run)
                self.folder.starts.save(inputs, run.seed, start)
        self._starts, self._first_starts = Starts(), {}  # a large network's memory, given back

    def _clear_derived(self) -> None:
        """By exact name, since users keep tables and figures of their own here too."""
        folder, report = self.folder, self.folder.path / "report.html"
        page = report.read_bytes() if report.exists() else b""
        names = [name.decode() for name in re.findall(rb">(figures/[\w-]+\.svg)<", page)]
        paths = [folder.path / name for name in (*names, "paired.parquet", report.name)]
        paths += [folder.table(name, complete=whole) for name in _TABLES for whole in (True, False)]
        for path in paths:
            path.unlink(missing_ok=True)

    def _finish(self, outcomes: list[Outcome], complete: bool, report: bool) -> Results:
        # The manifest says "complete" only once all else is in place.
        manifest = self._write_manifest(outcomes)
        results = Results(self.folder.path)
        results.manifest.status = manifest.status = "complete" if complete else "partial"
        if results.runs:
            write_tables(results, self.study)
            if report:
                from agora.results.report.page import write_report

                write_report(results)
        self.folder.write_manifest(manifest)
        return results

    def _write_manifest(self, outcomes: list[Outcome]) -> Manifest:
        study, folder = self.study, self.folder
        usage = sum((outcome.usage for outcome in outcomes), Usage())
        manifest = Manifest(
            **dict(usage) | {"cost": spent_in(folder.ledger)},
            name=study.name,
            description=study.description,
            notes=self._notes,
            versions=self._versions,
            models=sorted({one for outcome in outcomes for one in outcome.models}, key=str),
            seeds=study.seeds,
            analysis=study.analysis,
            variants=[StoredVariant.of(variant) for variant in study.variants],
        )
        folder.write_manifest(manifest)
        if study.document:
            write_text(folder.path / "study.yaml", yaml.dump(_with_prompts(study, outcomes)))
        return manifest


def _with_prompts(study: Study, outcomes: Iterable[Outcome]) -> dict[str, object]:
    """The study file, with the wording of every template that all its runs had in common."""
    texts: dict[str, set[str]] = {}
    for outcome in outcomes:
        for name, text in outcome.prompts.items():
            texts.setdefault(name, set()).add(text)
    common = {name: {"text": one.pop()} for name, one in sorted(texts.items()) if len(one) == 1}
    document = dict(study.document)
    return document | {"prompts": document.pop("prompts") | common}


def _versions(study: Study) -> dict[str, str]:
    packages = set(_LIBRARIES)
    for protocol, name in {(p.protocol, name_of(p)) for v in study.variants for p in v.plugins}:
        entries = registry.entry_points(f"{protocol}s")
        packages |= {registry.package_of(entry) for entry in entries if entry.name == name}
    return {name: metadata.version(name) for name in sorted(packages)}
