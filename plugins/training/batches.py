"""The order of the steps, and the size of each. None of it needs torch."""

from collections.abc import Callable, Sequence
from random import Random
from typing import TypeVar

T = TypeVar("T")

_SORTED_TOGETHER = 32


def of_like_length(
    rows: Sequence[T], size: int, length: Callable[[T], int], chance: Random
) -> list[list[T]]:
    """Shuffled batches whose rows are of like length, to pad little."""
    batches = []
    for start in range(0, len(rows), size * _SORTED_TOGETHER):
        run = sorted(rows[start : start + size * _SORTED_TOGETHER], key=length)
        batches += [run[first : first + size] for first in range(0, len(run), size)]
    chance.shuffle(batches)
    return batches


def rate(peak: float, step: int, steps: int) -> float:
    """Up over the first tenth of the steps, and then down to nothing."""
    rise = max(1, steps // 10)
    return peak * min((step + 1) / rise, (steps - step) / max(1, steps - rise))
