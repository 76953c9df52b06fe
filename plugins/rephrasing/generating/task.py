"""The task of rephrasing each text of a corpus, and the corpus as a batch's table."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
from pydantic import Field

from agora import Context, CutOffError, InputError, RefusalError, Scenario, Task, UnreadableError

from ...references import REPHRASING
from ...tables import Frame, Source, column, load, name_of
from .asking import Instruction

#: What became of a text.
STATUSES = REPHRASED, EMPTY, TOO_LONG, REFUSED, CUT_OFF, NO_REPLY = (
    "rephrased",
    "empty",
    "too long",
    "refused",
    "cut off",
    "no reply",
)
#: In bytes. The rephrasing of a longer text would not fit the longest reply limit.
LONGEST = 24_000
#: Starts the stored name of each of the user's other columns.
OTHER = "column:"
_TEXT_COLUMNS = ("original", "reviewtext", "full_text", "tweet", "review", "body", "content")


class Rephraser(Task, Instruction):
    """Has a model rephrase each row's `text`. `agora rephrase generate` sets it up."""

    cites = (REPHRASING,)
    methods_text = "A model rephrased the text of each row."
    shows = ("row",)

    columns: tuple[str, str] = Field(
        default=("original", "rephrased"), description="The two sides' names in pairs.csv."
    )

    def check(self, scenario: Scenario) -> None:
        self.check_template(scenario)

    async def answer(self, ctx: Context, row: Mapping[str, Any]) -> str:
        """Where there is no rephrasing, the reason is the text's status."""
        if not (text := (row["text"] or "").strip()):
            raise UnreadableError(EMPTY)
        if len(text.encode()) > max(LONGEST, 3 * (self.max_tokens or 0)):
            raise UnreadableError(TOO_LONG)
        try:
            return await self.rephrase(ctx, text, once=True)
        except UnreadableError as error:
            status = {RefusalError: REFUSED, CutOffError: CUT_OFF}.get(type(error), NO_REPLY)
            raise UnreadableError(status) from None


def read_corpus(source: Source, text: str | None, longer_than: int) -> tuple[pa.Table, list[str]]:
    """Its `row` numbers, `text` and other columns as text, and notes on what was left out."""
    if hasattr(source, "columns"):
        source = load(source, list(source.columns))
    table, title = _with_texts(source, text)
    notes, texts = list(table.attrs.get("notes", ())), table.pop(title).fillna("").to_numpy(object)
    if not any(text.strip() for text in texts):
        raise InputError(f"{name_of(source)} has no text in its column '{title}'.")
    rows = pa.table(
        {"row": np.arange(1, len(texts) + 1), "text": pa.array(texts, pa.string())}
        | {f"{OTHER}{name}": pa.array(cells.astype("str")) for name, cells in table.items()}
    )
    if longer_than:
        if not len(rows := rows.filter([len(text.split()) > longer_than for text in texts])):
            raise InputError(f"No text has over {longer_than:,} words. Ask for fewer.")
        notes.append(f"{len(rows):,} of {len(texts):,} texts have over {longer_than:,} words.")
    return rows, notes


def _with_texts(source: Source, text: str | None) -> tuple[Frame, str]:
    """The table, and the name of its column of texts."""
    if text is not None:
        return load(source, [text]), text
    with suppress(InputError):
        return load(source, ["text"]), "text"
    table = load(source)
    found = [title for name in ("text", *_TEXT_COLUMNS) if (title := column(table, name))]
    if len(found) != 1:
        titles = ", ".join(repr(str(title)[:30]) for title in (found or table.columns[:12]))
        raise InputError(
            f"{name_of(source)} has no column 'text'. Say with --text which one holds the texts: "
            f"{titles}."
        )
    return _with_texts(source, found[0])
