"""Directed ties, each from an author to a reader."""

from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from agora.core.arrays import Ints
from agora.core.libraries import import_networkit


class Ties:
    """An immutable directed graph on the agents 0..size-1, without loops or repeats."""

    def __init__(self, size: int, authors: ArrayLike, readers: ArrayLike) -> None:
        source, target = (np.asarray(ends, dtype=np.int64) for ends in (authors, readers))
        if len(source) and not (
            min(source.min(), target.min()) >= 0 and max(source.max(), target.max()) < size
        ):
            raise ValueError(f"Ties must join agents numbered 0 to {size - 1}.")
        codes = (source * size + target)[source != target]
        if not (codes[1:] > codes[:-1]).all():  # stored ties are in order already
            codes.sort()
            codes = codes[np.append(True, codes[1:] != codes[:-1])]
        self.size = size
        #: `author * size + reader` for each tie, ascending: the form for set operations.
        self.codes: Ints = codes

    def __len__(self) -> int:
        return len(self.codes)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Ties)
            and self.size == other.size
            and np.array_equal(self.codes, other.codes)
        )

    def __repr__(self) -> str:
        return f"<Ties: {self.size} agents, {len(self)} ties>"

    @property
    def authors(self) -> Ints:
        """Each tie's author, ascending."""
        return self.codes // self.size

    @cached_property
    def readers(self) -> Ints:
        """Each tie's reader, in the order of `authors`."""
        return self.codes % self.size

    @cached_property
    def starts(self) -> Ints:
        """Where each author's ties begin, and last where they all end."""
        return np.searchsorted(self.codes, np.arange(self.size + 1) * self.size)

    @cached_property
    def reversed(self) -> "Ties":
        return Ties(self.size, self.readers, self.authors)

    @cached_property
    def undirected(self) -> "Ties":
        """Every tie in both directions."""
        return self.adding(self.readers, self.authors)

    @property
    def out_degree(self) -> Ints:
        return np.diff(self.starts)

    @property
    def in_degree(self) -> Ints:
        return np.bincount(self.readers, minlength=self.size)

    def followers(self, author: int) -> Ints:
        """Those who read `author`, ascending."""
        return self.readers[self.starts[author] : self.starts[author + 1]]

    def sources(self, reader: int) -> Ints:
        """Those whom `reader` reads, ascending."""
        return self.reversed.followers(reader)

    def adding(self, authors: ArrayLike, readers: ArrayLike) -> Self:
        return type(self)(
            self.size, np.append(self.authors, authors), np.append(self.readers, readers)
        )

    def among(self, agents: Ints) -> Self:
        """The ties between `agents`, who are renumbered 0, 1, ... in the order given."""
        number = np.full(self.size, -1)
        number[agents] = np.arange(len(agents))
        authors, readers = number[self.authors], number[self.readers]
        inside = (authors >= 0) & (readers >= 0)
        return type(self)(len(agents), authors[inside], readers[inside])

    def matrix(self) -> Any:
        """A SciPy CSR array with a 1 at [author, reader]."""
        from scipy.sparse import csr_array

        return csr_array((np.ones(len(self)), self.readers, self.starts), (self.size, self.size))

    def networkit(self, *, directed: bool) -> Any:
        """A networkit graph. Sets networkit to one thread, where its results are repeatable."""
        networkit = import_networkit()
        ends = self.authors, self.readers
        if not directed:
            once = Ties(self.size, np.minimum(*ends), np.maximum(*ends))
            ends = once.authors, once.readers
        graph = networkit.Graph(self.size, directed=directed)
        if len(self):
            graph.addEdges(tuple(end.view(np.uint64) for end in ends))
        return graph
