"""Names for the array types that carry bulk state."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Array = NDArray[Any]

NOBODY: Ints = np.zeros(0, dtype=np.int64)
