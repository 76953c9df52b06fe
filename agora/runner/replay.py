"""Runs a finished study again from its recording alone, and checks that the results agree."""

import filecmp
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from agora.engine.setup import set_up
from agora.engine.timeline import ends_ties
from agora.errors import FolderError, MismatchError, MissingReplyError, StudyError
from agora.llm import recording
from agora.llm.format1 import FILE
from agora.llm.options import Options
from agora.protocols import FeedChannel, Updater, defines
from agora.results import format1
from agora.results.folder import Folder
from agora.results.results import Results
from agora.results.stored import study_of
from agora.results.writer import TABLES
from agora.runner.batch_runner import runner_of
from agora.runner.display import Display
from agora.runner.session import session_for
from agora.runner.study_runner import StudyRunner
from agora.study.load import remarks
from agora.study.study import Study


def replay(
    stored: Results, out: Path, options: Options, display: Display, *, report: bool
) -> Results:
    if len(stored.seeds) < len(stored.manifest.seeds):
        raise FolderError(f"{stored.path} has lost some of its runs, so it cannot be replayed.")
    study, folder = study_of(stored), Folder(out)
    with folder.claimed(), session_for(options) as session, _naming_lost_ties(stored, study):
        if folder.started:
            raise FolderError(f"{out} already holds a study. Choose a new --out.")
        _copy_evidence(stored, folder)
        options = options.model_copy(update={"offline": True, "max_unreadable": 1})
        runner = runner_of(
            study, stored.rows if stored.is_batch else None, folder, options, display
        )
        runner.check_inputs()
        again = runner.run(session, report=report, replay=True)
        for file in out.glob(f"runs/*/{FILE}"):  # the new folder has readings in its place
            file.unlink()
        if differences := list(_differences(stored, again)):
            folder.write_manifest(again.manifest.model_copy(update={"status": "partial"}))
            was, now = stored.manifest.versions, again.manifest.versions
            changed = [f"{key} {was[key]}" for key in was if was[key] != now.get(key)]
            cure = f"It was made with {', '.join(changed)}." if changed else "Was it edited?"
            raise MismatchError(
                f"The replay does not reproduce {stored.path}: {len(differences)} table(s) differ, "
                f"first {differences[0]}. {cure}"
            )
    return again


@contextmanager
def _naming_lost_ties(stored: Results, study: Study) -> Iterator[None]:
    """The one way in which a run of revision 0 can have other results than it would now."""
    try:
        yield
    except (MismatchError, MissingReplyError) as error:
        scenarios = {variant.id: variant.scenario for variant in study.variants}
        for run in (one for one in stored.runs if not (stored.is_batch or one.outcome.revision)):
            channel = (scenario := scenarios[run.variant.id]).channel
            changes_ties = isinstance(channel, FeedChannel) or defines(channel, "rewire")
            if changes_ties and ends_ties(set_up(scenario, run.start, run.seed)[0]):
                raise MismatchError(
                    f"The replay does not reproduce {stored.path}. In {run.variant.label}, an "
                    "intervention adds ties until a step, and the Agora that ran it then also "
                    "removed those that agents had of their own. Its tables still open. For the "
                    "right results, run the study again with a new --out."
                ) from error
        raise


def rerun(
    stored: Results, stand_in: Updater, out: Path, options: Options, display: Display, report: bool
) -> Results:
    if stored.is_batch:
        raise FolderError(f"{stored.path} holds a batch, which has no opinions for a rule to move.")
    study, folder = study_of(stored), Folder(out)
    for variant in study.variants:
        try:
            variant.scenario = variant.scenario.without_model(stand_in)
        except StudyError as error:
            raise StudyError(f"{variant.label}: {error}") from error
    study.seeds, study.notes = stored.seeds, remarks(study.variants)
    with folder.claimed(), session_for(options) as session:
        runner = StudyRunner(study, folder, options.model_copy(update={"offline": True}), display)
        runner.starts_from(stored.folder)
        runner.check_inputs()
        return runner.run(session, report=report, replay=True)


def _copy_evidence(stored: Results, folder: Folder) -> None:
    """All that a replay may use: inputs and replies, and none of the results. Only of a run of
    format 1 do the tables say how its replies were read.
    """
    paths = [
        *stored.path.glob("inputs/*.parquet"),
        stored.path / "study.yaml",
        stored.folder.ledger,
    ]
    paths += [file for run in stored.runs for file in recording.segments(run.path)]
    paths += [file for run in stored.runs for file in recording.readings(run.path)]
    for path in filter(Path.exists, paths):
        copy = folder.path / path.relative_to(stored.path)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    for run in stored.runs:
        format1.carry_over(run.path, folder.run(run.variant.id, run.seed))


def _differences(stored: Results, again: Results) -> Iterator[str]:
    if stored.is_batch:
        for was, now in zip(stored.runs, again.runs, strict=True):
            if was.table("answers").to_pydict() != now.table("answers").to_pydict():
                yield f"{was.path.name}/answers.parquet"
        return
    # A packed file has no polls.csv.
    names = ["summary.csv", "metrics.csv", *["groups.csv"] * bool(stored.groupings)]
    for name in names + ["polls.csv"] * (stored.path / "polls.csv").exists():
        old, made = stored.path / name, again.path / name
        if not (old.exists() and made.exists() and filecmp.cmp(old, made, shallow=False)):
            yield name
    # By value, since Parquet's bytes name the library that wrote them.
    for was, now in zip(stored.runs, again.runs, strict=True):
        for name in TABLES:
            table, new = was.table(name), now.table(name)
            if name == "updates" and was.outcome.format_version == 1:
                # It had rows for updates that asked no model, too.
                table = table.filter(table["reply"].is_valid())
            if not was.outcome.revision and name == "agents":
                # Its plugins are those of step 0.
                table, new = (one.drop_columns(["agent_type", "updater"]) for one in (table, new))
            if not table.equals(new) and (was.outcome.revision or name != "resets"):
                yield f"{was.path.name}/{name}.parquet"
        if was.outcome.summary != now.outcome.summary:
            yield f"{was.path.name}/run.json"
    if not again.paired_table().equals(stored.paired_table()):
        yield "paired.parquet"
    if not again.group_table().equals(stored.group_table()):
        yield "groups.parquet"
