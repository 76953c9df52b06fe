"""How a column of the agents' profiles divides them into groups."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

import numpy as np
import pyarrow as pa

from agora.core.arrays import Ints
from agora.core.graph import Graph
from agora.errors import StudyError
from agora.inputs.names import key
from agora.inputs.values import NUMBER

#: More lines than this cannot be told apart in a figure.
MAX_GROUPS = 12
OTHER = "(other)"


class Grouping:
    """The rule is chosen from the first seed's agents, so that adding seeds changes no group."""

    def __init__(self, name: str, graphs: Iterable[Graph]) -> None:
        self.name = name
        counts = Counter[str]()
        for graph in graphs:
            texts, codes = self._cells(graph)
            sizes = np.bincount(codes[codes >= 0], minlength=len(texts))
            counts |= dict(zip(texts, sizes.tolist(), strict=True))
        if not counts:
            raise StudyError(f"analysis.by: The column '{name}' is empty for every agent.")
        #: The largest value in each range but the last, where numbers are cut into ranges.
        self._ends: list[float] = []
        #: The values that are groups, where there are too many for each to be one.
        self._kept: set[str] | None = None
        #: A sentence on the rule, unless each value is a group.
        self.rule = ""
        if len(counts) <= MAX_GROUPS:
            return
        if all(map(_is_number, counts)):
            values = np.array(list(map(float, counts)))
            quartiles = np.quantile(
                values, [0.25, 0.5, 0.75], weights=list(counts.values()), method="inverted_cdf"
            )
            self._ends = np.unique(quartiles[quartiles < values.max()]).tolist()
            self._ends = self._ends or [float(values[values < values.max()].max(initial=0))]
            self.rule = f"'{name}' has {len(counts):,} numbers, so it is cut at its quartiles."
            return
        largest = sorted(counts, key=lambda text: (-counts[text], text))[: MAX_GROUPS - 1]
        self._kept = {text for text in largest if counts[text] > 1}
        if not self._kept:
            raise StudyError(
                f"analysis.by: No two agents have the same '{name}', so it makes no groups. "
                "Choose a column of categories or of numbers."
            )
        self.rule = (
            f"'{name}' has {len(counts):,} values. The {len(self._kept)} most common are groups, "
            f"and the rest are in {OTHER}."
        )

    def _cells(self, graph: Graph) -> tuple[list[str], Ints]:
        for name, column in graph.profiles.items():
            if key(name) == key(self.name):
                coded = pa.array(column, pa.string()).dictionary_encode()
                return coded.dictionary.to_pylist(), coded.indices.fill_null(-1).to_numpy()
        return [], np.full(graph.size, -1)

    def codes(self, graph: Graph) -> tuple[list[str], Ints]:
        """A network's groups in order, and each agent's position among them: -1 if it has none."""
        texts, cells = self._cells(graph)
        if self._ends:
            ends = [f"{end:.12g}" for end in self._ends]
            between = [f"over {low} to {high}" for low, high in pairwise(ends)]
            names = [f"up to {ends[0]}", *between, f"over {ends[-1]}"]
            values = np.array([float(text) if _is_number(text) else np.nan for text in texts])
            groups = np.where(np.isnan(values), -1, np.searchsorted(self._ends, values))
        else:
            labels = [text if self._kept is None or text in self._kept else OTHER for text in texts]
            names = sorted(set(labels), key=in_order)
            place = {name: at for at, name in enumerate(names)}
            groups = np.array([place[label] for label in labels], np.int64)
        return names, np.append(groups, -1)[cells]


def in_order(group: str) -> tuple[bool, float, bool, str]:
    """A sort key: numbers and ranges by size, then words, then the rest."""
    first = group.removeprefix("up to ").removeprefix("over ").partition(" to ")[0]
    size = float(first) if _is_number(first) else np.inf
    return group == OTHER, size, group.startswith("over "), group.casefold() + group


def _is_number(text: str) -> bool:
    return re.fullmatch(NUMBER, text) is not None
