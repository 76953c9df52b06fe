"""One run of a batch: its task, for each of its rows."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any, NamedTuple

import pyarrow as pa

from agora.core.random import Random
from agora.core.settings import name_of
from agora.engine.concurrency import together
from agora.errors import StudyError, UnreadableError
from agora.llm.asker import Asker, Draw
from agora.protocols import Context, Question
from agora.study.batch import BatchScenario
from agora.study.stored_rows import Needs

ROWS_AT_ONCE = 1024
# Stored replies never wait, so the event loop gets a turn after this many rows.
_YIELD_EVERY = 64


class Row(NamedTuple):
    #: Its place in the table, from 0.
    position: int
    #: A digest of its cells, and which of their copies this is. So copies get samples of their
    #: own, and a row finds its cached replies whatever rows are added, dropped or moved.
    name: str
    cells: Mapping[str, Any]


def in_order(table: pa.Table, columns: Sequence[str], order: int | None) -> list[Row]:
    """In a random order the first rows are a sample, to estimate costs from or to stop at."""
    copies, rows = Counter[str](), []
    every, needs = table.select(columns).to_pylist(), Needs.noted_in(table)
    held = set(needs.held) if needs and needs.held is not None else range(len(every))
    for position, cells in (row for row in enumerate(every) if row[0] in held):
        content = "\0".join("" if cell is None else str(cell).strip() for cell in cells.values())
        copies[digest := blake2b(content.encode(), digest_size=8).hexdigest()] += 1
        rows.append(Row(position, f"{digest}-{copies[digest]}", cells))
    return rows if order is None else sorted(rows, key=lambda row: Random(order, row.name).seed)


@dataclass
class RowContext:
    """The `Context` that a task receives."""

    asker: Asker
    topic: str
    step: int
    #: That of the next question.
    draw: Draw
    replies: list[str] = field(default_factory=list)

    @property
    def language(self) -> str:
        return self.asker.templates.language

    def ask(
        self, question: Question, parse: Callable[[str], Any] | None = None, /, **variables: Any
    ) -> Awaitable[Any]:
        draw, self.draw = self.draw, self.draw._replace(nth=self.draw.nth + 1)
        variables.setdefault("topic", self.topic)
        return self.asker.ask(question, parse, variables, draw, self.step, self.replies)

    def render(self, template: str, /, **variables: Any) -> str:
        return self.asker.templates.render(template, {"topic": self.topic} | variables)

    def random(self, *purpose: object) -> Random:
        draw = self.draw
        return Random(draw.seed, draw.plugin, draw.hook, draw.step, *purpose)

    def __getattr__(self, name: str) -> Any:
        if hasattr(Context, name):
            raise StudyError(f"A batch has no agents or network, and so no ctx.{name}.")
        raise AttributeError(name)


async def answer_rows(
    scenario: BatchScenario,
    rows: Sequence[Row],
    seed: int,
    asker: Asker,
    advanced: Callable[[int], None] = lambda done: None,
) -> pa.Table:
    """The table of answers, in the order of the batch's table."""
    found: dict[int, tuple[Any, str | None, str | None]] = {}
    task, queue, name = scenario.task, enumerate(rows, 1), name_of(scenario.task)

    async def work() -> None:
        for step, row in queue:
            draw = Draw(seed, row.name, name, "post", row.name, 0)
            ctx = RowContext(asker, scenario.topic, step, draw)
            try:
                found[row.position] = await task.answer(ctx, row.cells), None, None
            except UnreadableError as error:
                found[row.position] = None, str(error), ctx.replies[-1] if ctx.replies else None
            if step % _YIELD_EVERY == 0:
                await asyncio.sleep(0)
            advanced(len(found))

    await together(work() for _ in range(min(len(rows), ROWS_AT_ONCE)))
    positions = sorted(found)
    answers, problems, replies = ([found[at][part] for at in positions] for part in range(3))
    try:
        column = pa.array(answers, from_pandas=True)  # so that NaN is no answer
    except pa.ArrowException as error:
        raise StudyError(f"The answers of '{name}' must be of one plain type: {error}") from None
    return pa.table(
        {
            "position": pa.array(positions, pa.int64()),
            "answer": column,
            "problem": pa.array(problems, pa.string()),
            "reply": pa.array(replies, pa.string()),
        }
    )
