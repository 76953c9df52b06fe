"""Tables of texts and their rephrasings."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas

from agora import Bools, InputError, Ints

from ..tables import Frame, Source, column, load, name_of
from .refusals import like_refusals

SIDES = ("original", "rephrased")
#: The share of the originals that is held out.
HELD_OUT = 0.2
MAX_GROUPS = 200
#: Why a row is left out.
EMPTY, REFUSED, UNANSWERED, UNSCORED = "empty original", "refused", "no rephrasing", "no score"
_LOWER = bytes(range(256)).lower()


def label(prompt: str, model: str) -> str:
    return ", ".join(filter(None, (prompt, model)))


class Group(NamedTuple):
    """The rows of one prompt and one model. Either is "" if the table does not name it."""

    prompt: str
    model: str
    rows: Ints

    @property
    def label(self) -> str:
        return label(self.prompt, self.model)


@dataclass(frozen=True)
class Pairs:
    name: str
    #: The rows that have both texts, trimmed. `prompt` and `model` are always among the columns.
    table: Frame
    #: The other rows, with the reason under `left_out`. Both keep the source's row numbers.
    left_out: Frame
    #: A number for each row's original. Rows that share one are not independent.
    origin: Ints

    def groups(self) -> list[Group]:
        found = self.table.groupby(["prompt", "model"], sort=False).indices
        if len(found) > MAX_GROUPS:
            raise InputError(
                f"The columns 'prompt' and 'model' divide {self.name} into {len(found):,} groups, "
                f"and the limit is {MAX_GROUPS}. Put short names in them, or give --pool."
            )
        ordered = sorted(found.items(), key=lambda item: item[1][0])
        return [Group(prompt, model, rows) for (prompt, model), rows in ordered]

    def held_out(self, seed: int = 0, share: float = HELD_OUT) -> Bools:
        """Which rows are for testing: all those of a random share of the originals."""
        count = int(self.origin.max()) + 1
        return np.random.default_rng(seed).permutation(count)[self.origin] < round(share * count)

    def without(self, rows: Bools, reason: str) -> "Pairs":
        if not rows.any():
            return self
        gone = pandas.concat([self.left_out, self.table[rows].assign(left_out=reason)])
        if rows.all():
            raise InputError(f"{self.name} has no usable pair. {_account(gone)}")
        origin = np.unique(self.origin[~rows], return_inverse=True)[1]
        return Pairs(self.name, self.table[~rows], gone, origin)

    def account(self) -> str:
        """A sentence or two on what was read, and what was left out."""
        used = f"{len(self.table):,} pairs of {self.origin.max() + 1:,} different originals."
        return f"{used} {_account(self.left_out)}".strip()

    def notes(self) -> list[str]:
        """What a reader of the results should be told."""
        notes = list(self.table.attrs.get("notes", ()))
        if len(rows := self.table.index[like_refusals(self.table)]):
            notes.append(
                f"Rephrasings that read like a refusal: {len(rows):,}, first in row "
                f"{rows[0] + 1:,}. They count as written; --drop-refusals leaves them out."
            )
        return notes


def _account(left_out: Frame) -> str:
    counts = left_out["left_out"].value_counts().sort_index()
    reasons = ", ".join(f"{reason} {count:,}" for reason, count in counts.items())
    return reasons and f"Rows left out: {reasons}."


def trimmed(texts: Frame) -> Frame:
    return texts.fillna("").astype("str").str.strip()


def origins(originals: Frame) -> Ints:
    """Texts that differ only in spacing or ASCII case are one. The rows' order plays no part."""
    keys = [text.encode().translate(_LOWER, b" \t\r\n") for text in originals]
    return np.asarray(pandas.factorize(np.array(keys, object), sort=True)[0])


def read_pairs(
    source: Source,
    *,
    original: str = "original",
    rephrased: str = "rephrased",
    needs: Sequence[str] = (),
    numbers: Sequence[str] = (),
    drop_refusals: bool = False,
    pool: bool = False,
) -> Pairs:
    """The pairs in a file or a data frame. `needs` and `numbers` are as in `agora.read_table`.

    A row whose `status` is "refused" is left out. One that only reads like a refusal is named in
    `notes()`, and left out with `drop_refusals`. With `pool`, all rows are of one group.
    """
    name = name_of(source)
    if original.casefold() == rephrased.casefold():
        raise InputError(f"The column '{original}' cannot hold both sides of the pairs.")
    table = load(source, [original, rephrased, *needs], numbers)
    if table.empty:
        raise InputError(f"{name} has no rows of data.")
    table = table.assign(original=trimmed(table[original]), rephrased=trimmed(table[rephrased]))
    for title in "prompt", "model":
        found = column(table, title)
        table[title] = trimmed(table.pop(found).astype("str")) if found and not pool else ""

    refused = like_refusals(table) if drop_refusals else np.zeros(len(table), bool)
    if status := column(table, "status"):
        refused |= (table[status] == REFUSED).to_numpy(bool, na_value=False)
    reasons = np.select(
        [table["original"] == "", refused, table["rephrased"] == ""],
        [EMPTY, REFUSED, UNANSWERED],
        "",
    )
    bad = reasons != ""
    gone = table[bad].assign(left_out=reasons[bad])
    if bad.all():
        raise InputError(f"{name} has no usable pair. {_account(gone)}")
    kept = table[~bad]
    return Pairs(name, kept, gone, origins(kept["original"]))
