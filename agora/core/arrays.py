"""The array types that carry bulk state."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Array = NDArray[Any]

NOBODY: Ints = np.zeros(0, dtype=np.int64)


class Growing:
    """An array that is appended to."""

    def __init__(self, first: Array) -> None:
        self._array, self._size = first, len(first)

    @property
    def values(self) -> Array:
        return self._array[: self._size]

    def extend(self, values: Array) -> None:
        end = self._size + len(values)
        if end > len(self._array):
            self._array = np.resize(self._array, 2 * end) if self._size else np.tile(values, 2)
        self._array[self._size : end] = values
        self._size = end
