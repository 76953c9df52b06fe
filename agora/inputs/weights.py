"""From a number for each edge that a file lists to a weight for each tie."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from agora.core.arrays import Floats, Ints
from agora.core.ties import Ties
from agora.errors import InputError, suggest
from agora.inputs.cells import texts
from agora.inputs.names import key
from agora.inputs.values import to_numbers
from agora.inputs.wording import counted


def listed_weights(edge_data: Mapping[str, Any], name: str, origin: str) -> Floats:
    found = {key(title): cells for title, cells in edge_data.items() if cells is not None}
    if (cells := found.get(key(name))) is None:
        raise InputError(f"The edges of {origin} have no '{name}'. {suggest(name, edge_data)}")
    if isinstance(cells, list):
        cells = texts(cells)
    weights = to_numbers(cells, f"the '{name}' of the edges of {origin}")
    if len(wrong := np.flatnonzero(~(weights >= 0))):
        raise InputError(
            f"The '{name}' is missing or negative for {counted(len(wrong), 'edge')} of {origin}, "
            f"first for edge {wrong[0] + 1:,}. Give every edge a weight of 0 or more."
        )
    return weights


def summed(ties: Ties, sources: Ints, targets: Ints, weights: Floats) -> Floats:
    """For each of the ties that these edges make, the sum of its edges' weights."""
    kept = sources != targets
    codes, weights = (sources * ties.size + targets)[kept], weights[kept]
    order = np.lexsort((weights, codes))  # so that the order of rows cannot change a sum's last bit
    return np.add.reduceat(weights[order], np.searchsorted(codes[order], ties.codes))


def both_ways(listed: Ties, weights: Floats, ties: Ties) -> Floats:
    """A weight for each of `ties`. One that was listed only the other way has that weight."""
    aligned = np.empty(len(ties))
    # Mirrored first, so that a tie that was listed itself keeps its own.
    for codes in (listed.readers * ties.size + listed.authors, listed.codes):
        at = np.searchsorted(ties.codes, codes).clip(max=len(ties) - 1)
        present = ties.codes[at] == codes
        aligned[at[present]] = weights[present]
    return aligned
