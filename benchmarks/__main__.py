"""Time Agora beside its peers and baselines, and print one Markdown table.

The exit status is 1 if a case broke or could not run, and 3 if all ran but a target was missed.
"""

import argparse
import importlib.util
import os
import platform
import sys
import tempfile
import time
import traceback
from pathlib import Path

from . import measuring, table
from .bench import Bench, all_cases

#: Imported once for the whole of a quick run, which would otherwise be mostly start-up.
PRELOADED = [
    "agora.api",
    "agora.reporting.page",
    "agora.cli",
    "litellm",
    "networkit",
    "pandas",
    "scipy.stats",
    "sklearn.ensemble",
    "statsmodels.api",
]


def parse(cases):
    listed = "\n".join(
        f"  {name:18}{'(long) ' * case.long}{case.run.__doc__.splitlines()[0]}"
        for name, case in cases.items()
    )
    parser = argparse.ArgumentParser(
        "python -m benchmarks",
        description=__doc__,
        epilog=f"cases:\n{listed}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("names", nargs="*", metavar="CASE", help="by default, all but the long ones")
    add("--all", action="store_true", help="the long ones too")
    add("--quick", action="store_true", help="toy sizes, to see that it works; no time counts")
    add("--cpu", action="store_true", help="go by processor time, on a busy machine")
    add("--graph", type=os.path.abspath, help="an edge list for the cases that call a server")
    add("--agents", type=os.path.abspath, help="its agents table")
    add("--updates", type=os.path.abspath, help="the folder of recorded opinion changes")
    options = parser.parse_args()
    for name in set(options.names) - set(cases):
        parser.error(f"there is no case '{name}'; choose from {', '.join(cases)}")
    return options


def main():
    cases = all_cases()
    options = parse(cases)
    names = options.names or [name for name, case in cases.items() if options.all or not case.long]
    # Else importing litellm, as a baseline does, downloads its price list.
    os.environ.update(LITELLM_LOCAL_MODEL_COST_MAP="True", LITELLM_OFFLINE_MODE="true")
    measuring.FORKS.set_forkserver_preload(PRELOADED if options.quick else [])
    rows, notes, broken, began = [], [], False, time.perf_counter()

    def show(row):
        rows.append(row)
        print(row.line(judged=not options.quick), flush=True)

    print(table.HEAD, flush=True)
    with tempfile.TemporaryDirectory(prefix="agora-inputs-") as inputs:
        for name in names:
            if lacking := [one for one in cases[name].needs if not importlib.util.find_spec(one)]:
                notes.append(f"`{name}` did not run: it needs {', '.join(lacking)}.")
                broken = True
                continue
            with tempfile.TemporaryDirectory(prefix="agora-case-") as folder:
                try:
                    cases[name].run(Bench(name, Path(folder), Path(inputs), options, show))
                except Exception:
                    traceback.print_exc()
                    notes.append(f"`{name}` broke.")
                    broken = True
    verdicts = [] if options.quick else [met for row in rows for met in row.targets.values()]
    if verdicts:
        notes.append(f"{sum(verdicts)} of {len(verdicts)} targets met.")
    print(
        f"\n{os.cpu_count()} cores, {platform.system()}, Python {platform.python_version()};",
        f"{time.perf_counter() - began:.0f} s in all.",
        *["Times are processor times."] * options.cpu,
        *notes,
    )
    return 1 if broken else 0 if all(verdicts) else 3


if __name__ == "__main__":
    sys.exit(main())
