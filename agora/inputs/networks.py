"""Reads a network."""

from pathlib import Path
from typing import Any, Literal

import numpy as np

from agora.core.graph import Graph
from agora.core.ties import Ties

Direction = Literal["both", "influences", "follows"]


def read_graph(source: Any, direction: Direction | None = None, nodes: Path | None = None) -> Graph:
    rows = [line.replace(",", " ").split()[:2] for line in Path(source).read_text().splitlines()]
    ends = np.array([row for row in rows if row and row[0].isdigit()], dtype=np.int64)
    ids, index = np.unique(ends, return_inverse=True)
    ties = Ties(len(ids), index[:, 0], index[:, 1])
    ties = {"influences": ties, "follows": ties.reversed}.get(direction or "", ties.undirected)
    return Graph(ids.astype(str).astype(object), ties)
