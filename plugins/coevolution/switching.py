"""Random graphs with given degrees, by a chain of edge switches.

networkit's chain is quicker, but its draws depend on the C++ library that it was built with, so
a run would not replay on another kind of machine.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from agora import Ints, Random, Ties

_DENSE_UP_TO = 2000
_DRAWS_AT_ONCE = 8000


def switched(ties: Ties, switches: int, rng: Random) -> Iterator[Ints]:
    """Graphs without end, `switches` tries an edge apart, each as two rows of its edges' ends."""
    once = ties.authors < ties.readers
    # An edge's ends lie side by side, so the other end of `ends[i]` is `ends[i ^ 1]`.
    ends: list[int] = np.column_stack((ties.authors[once], ties.readers[once])).ravel().tolist()
    draws, barred = _draws(len(ends), rng), _barred(ties.size, ends)
    while True:
        for drawn in islice(draws, switches):
            _switch(ends, barred, zip(*drawn.tolist(), strict=True))
        yield np.fromiter(ends, np.int64, len(ends)).reshape(-1, 2).T
        if ties.size > _DENSE_UP_TO:  # forget the edges that are gone
            barred = _barred(ties.size, ends)


def _draws(ends: int, rng: Random) -> Iterator[Ints]:
    """For a try an edge, four rows: two random ends, and the other ends of their edges."""
    keys = np.arange(ends * (_DRAWS_AT_ONCE // ends + 1))
    while True:
        drawn = rng.integers(keys, ends).reshape(-1, 2, ends // 2)
        yield from np.concatenate((drawn, drawn ^ 1), axis=1)
        keys += len(keys)


def _switch(ends: list[int], barred: list[Any], tries: Iterator[tuple[int, ...]]) -> None:
    """Make a-b and c-d into a-d and c-b, unless that gives a loop or a repeat."""
    for at_a, at_c, at_b, at_d in tries:
        of_a, d = barred[a := ends[at_a]], ends[at_d]
        if not of_a[d] and not (of_c := barred[c := ends[at_c]])[b := ends[at_b]]:
            of_b, of_d = barred[b], barred[d]
            of_a[b] = of_b[a] = of_c[d] = of_d[c] = False
            of_a[d] = of_d[a] = of_c[b] = of_b[c] = True
            ends[at_b], ends[at_d] = d, b


def _barred(size: int, ends: list[int]) -> list[Any]:
    """At [a][b], whether a-b is an edge or a loop."""
    rows: list[Any] = [[False] * size if size <= _DENSE_UP_TO else Counter() for _ in range(size)]
    for agent, row in enumerate(rows):
        row[agent] = True
    for a, b in zip(ends[::2], ends[1::2], strict=True):
        rows[a][b] = rows[b][a] = True
    return rows
