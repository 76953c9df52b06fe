"""Times Agora beside its peers and baselines: `python -m benchmarks --help`."""

import sys
from pathlib import Path

from .bench import Bench, case
from .measuring import Measure, timed

__all__ = ["Bench", "Measure", "case", "timed"]

# The loopback server and the fixtures are the tests' own.
sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
