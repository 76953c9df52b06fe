"""Fits a surrogate to a table or a recording, or to a probe that it runs first."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zipfile import is_zipfile

import agora
from agora import InputError, Results, Scenario, StudyError

from .choosing import templates_used, usable_runs
from .fitted import Fitted, FittedTable, earlier_at
from .probe import Source, probe_study
from .replies import digest_of, gather
from .response import MAX_POSTS
from .setting import Setting

if TYPE_CHECKING:
    from pandas import DataFrame

#: Fewer ratings or posts than these leave too little to fit and to hold out.
FEWEST_RATINGS, FEWEST_POSTS = 300, 25
_CHANGES = ("provider", "topic", "preset", "set")
TABLE_OPTIONS = ("scale", "scale_by", "group", "prior", "heard", "new")
_TABLES = {".csv", ".tsv", ".tab", ".txt", ".gz", ".jsonl", ".ndjson", ".parquet", ".pq", ".xlsx"}
_TABLES |= {".xlsm", ".xls", ".ods", ".sav", ".dta", ".rds"}


def fit(
    source: "Source | Results | DataFrame" = "manipulation",
    out: str | Path = "surrogate.json",
    *,
    only: Sequence[str] = (),
    calls: int | None = None,
    posts: int | None = None,
    folder: str | Path | None = None,
    quiet: bool = False,
    **options: Any,
) -> Fitted | FittedTable:
    """Learn how a model responds, and write that to the file `out`.

    From results (a run folder or a packed file too) it asks nothing. From a study, it runs
    `probe_study` in `folder`, with the options of `agora.run`. `only` names the conditions or
    variants to go by. A table goes to `fit_table`, with that function's options.
    """
    path, given = Path(out).expanduser(), {k: v for k, v in options.items() if v not in (None, {})}
    of_table = {key: given.pop(key) for key in TABLE_OPTIONS if key in given}
    of_probe = {"calls": calls, "posts": posts, "folder": folder} | given
    if is_table(source):
        from .rule_fitting import fit_table

        refuse_unused(of_probe | {"only": only}, "a table asks no model, so it")
        return fit_table(source, path, **of_table)
    refuse_unused(of_table, "a study or a recording")
    earlier = _earlier(path)
    if is_recording(source):
        refuse_unused(of_probe, "a recording asks no model, so it")
        results = source if isinstance(source, Results) else agora.load(str(source), partial=True)
    else:
        changes = {key: given.pop(key) for key in _CHANGES if key in given}
        study = probe_study(source, only=only, calls=calls, posts=posts, **changes)  # type: ignore[arg-type]
        _refuse_replacing(path, earlier, *agora.scenarios(study).values())
        results, only = agora.run(study, out=folder, quiet=quiet, report=False, **given), ()

    runs, scenario = usable_runs(results, only)
    _refuse_replacing(path, earlier, scenario)
    found = {
        size: one
        for size, one in gather(runs).items()
        if len(one.opinions) >= FEWEST_RATINGS and len(set(one.posts.tolist())) >= FEWEST_POSTS
    }
    if not found:
        raise InputError(
            f"{results.manifest.name} has too few ratings to fit: it takes {FEWEST_RATINGS} of "
            f"{FEWEST_POSTS} posts, in inboxes of one size up to {MAX_POSTS}. Run a probe instead: "
            "`agora surrogate fit STUDY --provider NAME`."
        )
    from .learning import held_out_error, learn

    designed = all(run.variant.inputs.get("network") == {"type": "probe"} for run in runs)
    served = {
        (one.model, agora.public_address(one.endpoint))
        for run in runs
        for one in run.outcome.models
    }
    fitted = Fitted(
        setting=Setting.of(scenario, templates_used(runs)),
        served=sorted(f"{model} ({where})".removesuffix(" ()") for model, where in served),
        calls=sum(run.outcome.usage.replies for run in runs),
        ratings=sum(len(one.opinions) for one in found.values()),
        runs=list(map(digest_of, runs)),
        held_out=list(map(held_out_error, found.values())),
        responses=[learn(one, designed=designed) for one in found.values()],
    )
    fitted.save(path)
    return fitted


def refuse_unused(options: Mapping[str, Any], fit_to: str) -> None:
    for name in (name for name, value in options.items() if value):
        raise StudyError(f"A fit to {fit_to} has no use for '{name}'.")


def is_table(source: object) -> bool:
    if not isinstance(source, str | Path):
        return not isinstance(source, Mapping | Results)
    path = Path(source).expanduser()
    if path.suffix.lower() == ".json" and path.is_file():  # a study is a mapping, and no list
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(1000).lstrip().startswith("[")
    return path.suffix.lower() in _TABLES and not path.is_dir()


def is_recording(source: Source | Results) -> bool:
    if isinstance(source, Mapping | Results):
        return isinstance(source, Results)
    path = Path(source).expanduser()
    if path.is_file() or (path / "manifest.json").is_file():
        return path.is_dir() or is_zipfile(path)
    return path.suffix not in (".yaml", ".yml") and str(source) not in agora.studies()


def _earlier(path: Path) -> Setting | None:
    if isinstance(earlier := earlier_at(path), FittedTable):
        raise InputError(f"{path} is a surrogate of {earlier.origin}. Choose another --out.")
    return earlier.setting if earlier else None


def _refuse_replacing(path: Path, earlier: Setting | None, scenario: Scenario) -> None:
    """A fit replaces only one for the same model, topic and wording."""
    for difference in earlier.differences(scenario) if earlier else ():
        raise InputError(f"{path} is a surrogate for {difference}. Choose another --out.")
