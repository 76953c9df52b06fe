"""Counts and examples for messages about users' files, and what of them may be stored."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from agora.core.arrays import Array


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def quoted(value: object) -> str:
    """A user's value, cut short, with control characters escaped."""
    text = str(value)
    return repr(text if len(text) <= 60 else f"{text[:57]}...")


def some(values: Sequence[Any] | Array, most: int = 5) -> str:
    return ", ".join(map(quoted, values[:most])) + (", ..." if len(values) > most else "")


#: The parts of notes that quote a file's cells: ids of people who are in no run, or a title.
_QUOTATIONS = re.compile(
    r"(?<=that the network lacks) \(.*\)(?=; they are left out\.$)"
    r"|(?<=count as separate agents): .*(?=\.$)"
    r"|(?<=^The first row), .*,(?= was read as an edge)"
    r"|(^Skipped [\d,]+ lines? at the top of .*?): ['\"].*(?=\.$)"
)


def without_cells(notes: Iterable[str]) -> tuple[str, ...]:
    """Notes as a run folder may store them. Only `agora graph` shows what they quote."""
    return tuple(_QUOTATIONS.sub(r"\1", note) for note in notes)
