"""The undirected projection of a network, which the structural measures share."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Concatenate, ParamSpec, TypeVar

import numpy as np

from agora import Floats, Ties

P = ParamSpec("P")
T = TypeVar("T")


def of_projection(
    measure: Callable[Concatenate[Ties, P], T],
) -> Callable[Concatenate[Ties, P], T]:
    """Gives `measure` the projection, and remembers its latest results.

    Each graph is measured again as the next step's previous one, and settled runs repeat theirs.
    """

    @lru_cache(maxsize=32)
    def remembered(size: int, codes: bytes, /, *args: P.args, **kwargs: P.kwargs) -> T:
        ties = Ties(size, *np.divmod(np.frombuffer(codes, dtype=np.int64), size))
        return measure(ties, *args, **kwargs)

    @wraps(measure)
    def projected(ties: Ties, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return remembered(ties.size, ties.undirected.codes.tobytes(), *args, **kwargs)  # type: ignore[arg-type]

    return projected


def adjacency(ties: Ties) -> Floats:
    """The projection as a dense matrix."""
    matrix = np.zeros(ties.size * ties.size)
    matrix[ties.undirected.codes] = 1
    return matrix.reshape(ties.size, ties.size)
