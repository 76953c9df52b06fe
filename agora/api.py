"""Everything that the command line does, as functions."""

import logging
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from agora.core.arrays import Floats
from agora.errors import FolderError, StudyError, suggest
from agora.llm.options import Options
from agora.llm.paraphrases import is_original
from agora.protocols import Updater, defines
from agora.results.files import disk_errors, write_text
from agora.results.folder import Folder
from agora.results.manifest import StoredVariant
from agora.results.results import Results
from agora.runner import replay as replaying
from agora.runner import scoring
from agora.runner.batch_runner import runner_of
from agora.runner.consent import ASK_ABOVE
from agora.runner.display import Display
from agora.runner.estimate import Estimate
from agora.runner.session import capped, in_force, session_for
from agora.sharing.packing import opened
from agora.study.batch import Batch, load_batch
from agora.study.changes import Changes, strings
from agora.study.document import Document, validate
from agora.study.load import Source, builtin_studies, builtin_study, load_study, read_document
from agora.study.scenario import Scenario
from agora.study.study import Study, digest, slug

_log = logging.getLogger("agora")


def run(
    study: Source | Batch = "demo",
    *,
    out: str | Path | None = None,
    quiet: bool = False,
    report: bool = True,
    **settings: Any,
) -> Results:
    """Run a study, or go on with it if `out` holds part of it.

    `study` is a built-in name, a YAML file, or a mapping of the same shape. The settings are the
    command line's options: `provider`, `graph` (a networkx graph too), `direction`, `weights`,
    `agents`, `column`, `scale`, `topic`, `steps`, `seeds`, `only`, `preset`, `set` (a mapping),
    `cache`, `offline`, `max_cost`, `workers`, `cluster` and so on. `interventions` and `metrics`
    add plugin objects. A `Batch` in place of a study takes only the options that govern calls.
    `report=False` leaves the report and its statistics to a later `agora.report`.
    """
    loaded, table, folder, options = _prepare(study, out, settings)
    with folder.claimed(), session_for(options) as session:
        display = Display(quiet=quiet, shown=session.notes_shown)
        runner = runner_of(loaded, table, folder, options, display)
        runner.check_providers()
        runner.check_inputs()
        return runner.run(session, report=report)


def estimate(
    study: Source | Batch = "demo",
    *,
    out: str | Path | None = None,
    quiet: bool = False,
    **settings: Any,
) -> Estimate:
    """What `run` would spend with these arguments. It needs no key, and asks no model."""
    loaded, table, folder, options = _prepare(study, out, settings)
    with disk_errors():
        runner = runner_of(loaded, table, folder, options, Display(quiet=quiet))
        runner.check_inputs()
        return runner.estimate()


def replay(
    run: str | Path,
    *,
    out: str | Path | None = None,
    quiet: bool = False,
    workers: int | None = None,
    cluster: str | None = None,
) -> Results:
    """Recompute a study from its recording, and raise `MismatchError` unless the results agree.

    With `out`, the recomputed folder is kept there.
    """
    options = in_force({"workers": workers, "cluster": cluster})
    stored, display = load(run), Display(quiet=quiet)
    with disk_errors():
        if out is not None:
            return replaying.replay(stored, Path(out).expanduser(), options, display, report=True)
        with TemporaryDirectory(prefix="agora-") as scratch:
            again = replaying.replay(stored, Path(scratch), options, display, report=False)
    # The stored tables have proved equal, and outlive the scratch folder.
    of_the_replay = again.manifest.model_dump(include={"replayed", "read_otherwise"})
    stored.manifest = stored.manifest.model_copy(update=of_the_replay)
    return stored


def rerun(
    run: str | Path,
    stand_in: Updater,
    *,
    out: str | Path,
    quiet: bool = False,
    report: bool = True,
    workers: int | None = None,
) -> Results:
    """Run a study's whole seeds again on the networks and populations that it stored, with a
    numeric rule in place of its model.
    """
    options = in_force({"workers": workers})
    stored, display = load(run, partial=True), Display(quiet=quiet)
    if not stored.runs:
        raise FolderError(f"{run} has no whole seed yet. Run its command again to go on.")
    with disk_errors():
        return replaying.rerun(stored, stand_in, Path(out).expanduser(), options, display, report)


def load(run: str | Path, *, partial: bool = False) -> Results:
    """Open a run folder, a packed file or a shipped recording.

    A study that was stopped opens only with `partial=True`.
    """
    with disk_errors():
        results = opened(run)
    if not (results.complete or partial):
        raise FolderError(f"{run} is unfinished. Run its command again to finish it.")
    return results


def report(
    run: str | Path,
    *,
    only: Sequence[str] = (),
    seeds: Sequence[int] = (),
    explorer_mb: float | None = None,
) -> Path:
    """Draw a folder's report and statistics again, and return the report's path.

    `only` (conditions, or variants' labels), `seeds` and `explorer_mb` choose what the explorer
    holds.
    """
    from agora.reporting.explorer.choice import Choice
    from agora.reporting.page import write_report

    results = load(run, partial=True)
    if results.unpacked is not None:
        raise FolderError(f"{run} is packed. `agora replay {run} --out DIR` draws its report.")
    if not results.runs:
        raise FolderError(f"{run} has no whole seed yet. Run its command again to go on.")
    with disk_errors(), results.folder.claimed():
        return write_report(results, Choice.of(results, only, seeds, explorer_mb))


def score(
    texts: Sequence[str],
    *,
    scorer: Any,
    topics: Sequence[str] | None = None,
    record: bool | str | Path = False,
    quiet: bool = False,
    **settings: Any,
) -> Floats:
    """Each text's score on `topic`, or on its own of `topics`; NaN if it is empty or unreadable.

    It takes `provider`, `topic`, `set` and the call options of `run`. Without `max_cost`, it stops
    at $5. Replies are cached, so the same call goes on after an interruption. `record` keeps a run
    folder, which replays and packs: there, or under `runs/` if it is True.
    """
    pairs, scenario, options = _scoring(texts, scorer, topics, settings)
    if scenario.scorer is not None and defines(scenario.scorer, "scores"):
        if options.cluster or not isinstance(record, bool):
            _log.warning("This scorer asks no model, so it records nothing and needs no cluster.")
        return scenario.scorer.scores(texts, options.workers)
    calls = capped(options, ASK_ABOVE).model_dump(exclude_unset=True)
    with TemporaryDirectory(prefix="agora-") as scratch:
        out = None if record is True else record or scratch
        results = run(
            scoring.batch_of(pairs, scenario), out=out, quiet=quiet, report=False, **calls
        )
        if record:
            Display(quiet=quiet).note(f"The replies are recorded in {results.path}.")
        return scoring.scores_in(results, pairs)


def scoring_batch(
    texts: Sequence[str], *, scorer: Any, topics: Sequence[str] | None = None, **settings: Any
) -> Batch:
    """The batch that `score` would run with these arguments, to give to `estimate`."""
    return scoring.batch_of(*_scoring(texts, scorer, topics, settings)[:2])


def _scoring(
    texts: Sequence[str], scorer: Any, topics: Sequence[str] | None, settings: dict[str, Any]
) -> tuple[list[scoring.Pair], Scenario, Options]:
    for key in sorted(Changes.model_fields.keys() - {"provider", "topic", "set", "paraphrases"}):
        if settings.get(key):
            raise StudyError(f"'{key}' is an option of a study, and has no meaning for scoring.")
    loaded, _, options = prepare({"scorer": scorer}, None, settings)
    scenario = loaded.variants[0].scenario
    if not all(is_original(one.scenario.paraphrase) for one in loaded.variants):
        raise StudyError("Scoring takes no paraphrase. Give your own wording under `prompts`.")
    topics = [scenario.topic] * len(texts) if topics is None else topics
    return list(zip(topics, texts, strict=True)), scenario, options


def studies() -> dict[str, Document]:
    """The built-in studies, by name."""
    return {name: read_document(path) for name, path in builtin_studies().items()}


def copy_study(name: str, out: str | Path | None = None) -> Path:
    """Write a built-in study to a new file, to edit, and any table of its own beside it."""
    source, path = builtin_study(name), Path(out or f"{name}.yaml")
    if path.exists():
        raise FolderError(f"{path} exists already. Choose another file with --out.")
    named = set(strings(read_document(source).settings))
    tables = {path.with_name(one.name): one for one in source.parent.iterdir() if one.name in named}
    with disk_errors():
        for copy, table in tables.items():
            if copy.exists() and copy.read_bytes() != table.read_bytes():
                raise FolderError(f"{copy} exists already. Choose another folder with --out.")
        for copy, original in (tables | {path: source}).items():
            write_text(copy, original.read_text(encoding="utf-8"))
    return path


def prepare(
    study: Source, out: str | Path | None, settings: dict[str, Any]
) -> tuple[Study, Folder, Options]:
    known = {*Changes.model_fields, *Options.model_fields}
    for key in settings.keys() - known:
        raise StudyError(f"'{key}' is not an option. {suggest(key, known)}")
    given = {key: value for key, value in settings.items() if value is not None}
    changes = {key: given.pop(key) for key in Changes.model_fields.keys() & given.keys()}
    options = in_force(given)
    loaded = load_study(study, validate(Changes, changes, ""))
    return (
        loaded,
        Folder(Path(out).expanduser() if out else _default_folder(loaded, options)),
        options,
    )


def _prepare(
    study: Source | Batch, out: str | Path | None, settings: dict[str, Any]
) -> tuple[Study, Any, Folder, Options]:
    """As `prepare`, and with a batch's table."""
    if not isinstance(study, Batch):
        loaded, folder, options = prepare(study, out, settings)
        return loaded, None, folder, options
    options, (loaded, table) = in_force(settings), load_batch(study)
    path = Path(out).expanduser() if out else _default_folder(loaded, options)
    return loaded, table, Folder(path), options


def _default_folder(study: Study, options: Options) -> Path:
    variants = [StoredVariant.of(variant) for variant in study.variants]
    providers = {str((one.scenario["provider"] or {}).get("type", "numeric")) for one in variants}
    endpoints = {} if options.offline else study.endpoints()
    settings = digest([study.seeds, endpoints, [variant.model_dump() for variant in variants]])
    name = [study.name, *(providers if len(providers) == 1 else []), settings[:8]]
    return Path("runs", "-".join(map(slug, name)))
