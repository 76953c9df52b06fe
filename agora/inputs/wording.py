"""Counts and examples for messages about users' files."""

from collections.abc import Sequence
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
