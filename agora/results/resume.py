"""Whether a study may go on in a folder, and which of its runs are already done."""

from collections.abc import Iterator, Mapping
from typing import Any

from agora.errors import FolderError
from agora.llm import recording
from agora.llm.templates import Templates
from agora.results.folder import Folder
from agora.results.manifest import Outcome, StoredVariant
from agora.study.study import Study

Key = tuple[str, int]


def finished_runs(folder: Folder, study: Study) -> dict[Key, Outcome]:
    """Refuses unless every run with results or replies in the folder is one of the study's."""
    if not folder.started:
        return {}
    manifest, finished = folder.manifest(), {}
    wanted, seeds = {one.id: StoredVariant.of(one) for one in study.variants}, set(study.seeds)
    for old in manifest.variants:
        for seed in manifest.seeds:
            outcome = folder.outcome(old.id, seed)
            if outcome is None and not recording.segments(folder.run(old.id, seed)):
                continue
            if (new := wanted.get(old.id)) is None:
                conflict: str | None = f"it has {old.label}, which this study lacks"
            elif seed not in seeds:
                conflict = f"it has seed {seed}, which this study lacks"
            else:
                conflict = next(_conflicts(old, new, outcome), None)
                if outcome and outcome.steps == new.scenario["steps"]:
                    finished[old.id, seed] = outcome
            if conflict:
                raise FolderError(
                    f"{folder.path} holds another study: {conflict}. Only seeds, conditions and "
                    "steps can be added to a folder; choose another --out."
                )
    return finished


def _conflicts(old: StoredVariant, new: StoredVariant, outcome: Outcome | None) -> Iterator[str]:
    if outcome and outcome.steps > new.scenario["steps"]:
        yield f"its runs have {outcome.steps} steps, not {new.scenario['steps']}"
    was, now = ({**one.scenario, **one.inputs, "steps": 0, "prompts": 0} for one in (old, new))
    yield from _differences(was, now, "")
    texts = [{k: v["text"] for k, v in one.scenario["prompts"].items()} for one in (old, new)]
    texts[0] |= outcome.prompts if outcome else {}
    for name in sorted({*texts[0], *texts[1]}):
        if Templates(texts[0]).source(name) != Templates(texts[1]).source(name):
            yield f"its prompt '{name}' has other wording"


def _differences(old: Any, new: Any, key: str) -> Iterator[str]:
    if isinstance(old, Mapping) and isinstance(new, Mapping):
        for name in {**old, **new}:
            yield from _differences(old.get(name), new.get(name), f"{key}.{name}".lstrip("."))
    elif str(old).startswith("sha256:") and old != new:
        yield f"its {key} had other content"
    elif old != new:
        was, now = (one.get("type", one) if isinstance(one, Mapping) else one for one in (old, new))
        yield f"its {key} is {was!r}, not {now!r}"
