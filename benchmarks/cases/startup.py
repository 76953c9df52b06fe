"""Commands as a new user types them."""

import sys

from benchmarks import case
from benchmarks.measuring import command
from benchmarks.running import run

LIBRARIES = "import numpy, pandas, pyarrow.parquet, pydantic, scipy.special, matplotlib.figure"


@case
def start_up(b):
    """Commands that have little to do, beside the import of the libraries that they need."""
    b.row("`agora --help`", b.best(5, lambda _: b.cli("--help")), seconds=0.3)
    b.row("`agora studies`", b.best(2, lambda _: b.cli("studies")))
    imports = b.best(2, lambda _: b.python(command, sys.executable, "-c", b.size(LIBRARIES, "")))
    demo = b.best(2, lambda n: b.cli("run", "--seeds", b.size(3, 1), "--out", f"demo-{n}"))
    b.row("`agora run`, with its report", demo, "the libraries' import", imports)
    if not b.quick:
        b.row("`agora.run()`, with its report", run(b, "demo", "python"))
