"""The report's section on what the models wrote, and how they answered."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from agora.core.arrays import Bools, Floats
from agora.llm import recording
from agora.reporting import response
from agora.reporting.blocks import Block, Chart, Heading, Table
from agora.results.results import Results, RunResult

_POSTS = 5
_POST_LENGTH = 700
#: Further runs would not move a curve.
_ENOUGH = 200_000


class _ModelRun(NamedTuple):
    """A run, as far as one model took part in it."""

    run: RunResult
    #: None where the run had no other.
    model: str | None


def replies(results: Results) -> Iterator[Block]:
    by_model: dict[str, list[_ModelRun]] = {}
    for run in sorted(results.runs, key=lambda run: run.seed):
        # A prompt that a service turned away was answered by no model.
        names = sorted({served.model for served in run.outcome.models} - {""})
        for name in names:
            by_model.setdefault(name, []).append(_ModelRun(run, name if len(names) > 1 else None))
    if by_model:
        yield Heading("What the model did" if len(by_model) == 1 else "What each model did")
    authorship = _Authorship()
    for name, parts in sorted(by_model.items()):
        answers = _answers(parts, authorship)
        posts = next(filter(None, (_posts(part, authorship) for part in parts)), None)
        if len(by_model) > 1 and (answers or posts):
            yield Heading(name, 3)
        if answers is not None:
            caption = f"{name}: {len(answers['prior']):,} updates. {response.CAPTION}"
            yield Chart(response.response_figure(answers), f"response-{name}", caption)
        if posts:
            yield posts


class _Authorship:
    """Which of a run's updates and posts are one model's, by the recording of who asked whom."""

    def __init__(self) -> None:
        self._models = cache(self._read)

    @staticmethod
    def _read(run: RunResult) -> dict[tuple[Any, Any], dict[str, set[int]]]:
        """By agent id and hook: each model that it asked first, with the hashes of its replies."""
        found: dict[tuple[Any, Any], dict[str, set[int]]] = {}
        for record in recording.read(run.path):
            _, agent, _, hook, _, nth, *_ = record.get("draw") or [None] * 6
            if nth == 0:  # a later question of the hook may be a scorer's
                models = found.setdefault((agent, hook), {})
                models.setdefault(record["model"], set()).add(hash(record["text"].strip()))
        return found

    def of(
        self, part: _ModelRun, hook: str, agents: pa.ChunkedArray, texts: pa.ChunkedArray
    ) -> Bools:
        if part.model is None:
            return np.ones(len(agents), np.bool_)
        asked, ids = self._models(part.run), part.run.graph.ids

        def is_its(agent: int, text: str | None) -> bool:
            models = asked.get((ids[agent], hook), {}) if agent >= 0 else {}
            if len(models) < 2:
                return part.model in models
            # The agent changed its model in the run, and only the reply tells which one gave it.
            said = hash((text or "").strip())
            return [name for name, hashes in models.items() if said in hashes] == [part.model]

        return np.array(list(map(is_its, agents.to_pylist(), texts.to_pylist())), np.bool_)


def _answers(runs: list[_ModelRun], authorship: _Authorship) -> dict[str, Floats] | None:
    names = ["prior", "stance", "opinion"]
    parts, count = [], 0
    for part in runs:
        run = part.run
        table = run.table("updates", [*names, "agent", "reply", "unreadable"])
        own = authorship.of(part, "update", table["agent"], table["reply"])
        table = table.filter(own & ~table["unreadable"].to_numpy())
        if len(table):
            stubbornness = run.table("agents", ["stubbornness"])["stubbornness"].take(
                table["agent"]
            )
            parts.append([one.to_numpy() for one in (*table.select(names).columns, stubbornness)])
        if (count := count + len(table)) >= _ENOUGH:
            break
    if not parts:
        return None
    return dict(zip([*names, "stubbornness"], np.hstack(parts), strict=True))


def _posts(part: _ModelRun, authorship: _Authorship) -> Table | None:
    run = part.run
    table = run.table("posts")
    given = np.isin(table["post"].to_numpy(), run.table("events")["post"].to_numpy())
    own = authorship.of(part, "post", table["author"], table["text"])
    table = table.filter(own & ~given & table["text"].is_valid().to_numpy()).sort_by("stance")
    if not len(table):
        return None
    picks = np.unique(np.linspace(0, len(table) - 1, _POSTS).round().astype(int))
    cells = [
        [one["step"], one["stance"], text[:_POST_LENGTH] + "…" * (len(text) > _POST_LENGTH)]
        for one in table.take(picks).to_pylist()
        for text in [one["text"]]
    ]
    caption = f"Posts from {run.variant.label}, seed {run.seed}, across its range of stances"
    return Table(["step", "stance", "post"], cells, caption)
