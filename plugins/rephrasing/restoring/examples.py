"""The paper's training set: each rephrasing with its original, and each original with itself."""

from hashlib import sha256
from typing import Literal, NamedTuple, get_args

from agora import InputError

from ...tables import Source
from ..pairs import Pairs, read_pairs
from .asking import tidy

Part = Literal["train", "validation", "test"]
PARTS: tuple[Part, ...] = get_args(Part)

#: As many as the paper trains on.
ORIGINALS = 3000


class Example(NamedTuple):
    text: str
    original: str

    @property
    def is_human(self) -> bool:
        return self.text == self.original


def usable_pairs(source: Source, original: str, rephrased: str, *needs: str) -> Pairs:
    """A model that met refusals would learn to make up a text from nothing."""
    return read_pairs(
        source, original=original, rephrased=rephrased, needs=needs, drop_refusals=True
    )


def _hashed(original: str) -> float:
    """From 0 to 1, whatever the case and spacing."""
    letters = "".join(original.casefold().split())
    return int.from_bytes(sha256(letters.encode()).digest()[:6]) / 2**48


def part_of(original: str) -> Part:
    """It depends on the text alone. So a model never meets its training texts in a test, whichever
    seed trained it, and however the table has grown or been sorted since.
    """
    hashed = _hashed(original)
    return "train" if hashed < 0.7 else "validation" if hashed < 0.8 else "test"


def examples(pairs: Pairs, part: Part, originals: int | None = None) -> list[Example]:
    """Each original's identity pair and then its rephrasings, for at most so many originals."""
    if originals is not None and originals < 1:
        raise InputError("--originals should be 1 or more.")
    rephrasings: dict[str, list[str]] = {}
    for original, text in zip(pairs.table["original"], pairs.table["rephrased"], strict=True):
        if part_of(original) == part and (text := tidy(text)) != (original := tidy(original)):
            rephrasings.setdefault(original, []).append(text)
    if not rephrasings:
        raise InputError(
            f"No pair of {pairs.name} with two different sides falls in the part '{part}'. Bring "
            "more: several hundred originals train a first model."
        )
    chosen = sorted(rephrasings, key=lambda original: (_hashed(original), original))[:originals]
    return [Example(text, one) for one in chosen for text in [one, *sorted(rephrasings[one])]]
