"""Runs a finished study again from its recording alone, and checks that the results agree."""

import filecmp
import shutil
from collections.abc import Iterator
from pathlib import Path

from agora.core.settings import Origin
from agora.errors import FolderError, MismatchError
from agora.llm import recording
from agora.llm.options import Options
from agora.llm.pool import Pool
from agora.results.folder import Folder
from agora.results.results import Results
from agora.results.writer import TABLES
from agora.runner.conduct import Conductor
from agora.runner.display import Display
from agora.study.document import validate
from agora.study.scenario import Scenario
from agora.study.study import Study, Variant


def replay(stored: Results, out: Path, display: Display, *, report: bool) -> Results:
    if len(stored.seeds) < len(stored.manifest.seeds):
        raise FolderError(f"{stored.path} has lost some of its runs, so it cannot be replayed.")
    study, folder = _study_of(stored), Folder(out)
    with folder.claimed():
        if folder.started:
            raise FolderError(f"{out} already holds a study. Choose a new --out.")
        _copy_evidence(stored, folder)
        options = Options(offline=True, max_unreadable=1)
        conductor = Conductor(study, folder, options, display)
        conductor.check_inputs()
        again = conductor.conduct(Pool(options, folder.ledger, use_cache=False), report=report)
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


def _study_of(stored: Results) -> Study:
    manifest, origin = stored.manifest, Origin(stored.path, frozenset(), replaying=True)
    prompts: dict[str, dict[str, object]] = {variant.id: {} for variant in manifest.variants}
    for run in stored.runs:
        prompts[run.variant.id] |= {name: {"text": t} for name, t in run.outcome.prompts.items()}
    variants = []
    for one in manifest.variants:
        settings = one.scenario | {"prompts": prompts[one.id]}
        scenario = validate(Scenario, settings, f"{stored.path}, {one.label}", origin)
        variants.append(
            Variant(one.condition, one.axes, scenario, one.inputs, one.baseline, one.parent)
        )
    return Study(
        manifest.name,
        manifest.seeds,
        variants,
        manifest.description,
        manifest.analysis,
        manifest.notes,
    )


def _copy_evidence(stored: Results, folder: Folder) -> None:
    """All that a replay may use: inputs and replies, and none of the results."""
    paths = [
        *stored.path.glob("inputs/*.parquet"),
        stored.path / "study.yaml",
        stored.folder.ledger,
    ]
    paths += [segment for run in stored.runs for segment in recording.segments(run.path)]
    for path in filter(Path.exists, paths):
        copy = folder.path / path.relative_to(stored.path)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)


def _differences(stored: Results, again: Results) -> Iterator[str]:
    for name in ("summary.csv", "metrics.csv"):
        old, new = stored.path / name, again.path / name
        if not (old.exists() and filecmp.cmp(old, new, shallow=False)):
            yield name
    # By value, since Parquet's bytes name the library that wrote them.
    for was, now in zip(stored.runs, again.runs, strict=True):
        for name in TABLES:
            if not was.table(name).equals(now.table(name)):
                yield f"{was.path.name}/{name}.parquet"
        if was.outcome.summary != now.outcome.summary:
            yield f"{was.path.name}/run.json"
    if not again.paired_table().equals(stored.paired_table()):
        yield "paired.parquet"
