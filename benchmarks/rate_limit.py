"""How near default settings come to a rate limit that they are not told of.

    python benchmarks/rate_limit.py                  limits by the second, through litellm and HTTP
    python benchmarks/rate_limit.py --period 60 --size 600 --steps 150
    python benchmarks/rate_limit.py --simulated      many limits, on a virtual clock

The targets are 90% of the limit, with under 5% of calls rejected.
"""

import argparse
import itertools
import os
import random
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from faulty import Limited, run
from simulated import Bucket, Fixed, Service, Sliding, drive

KINDS = {"bucket": Bucket, "fixed": Fixed, "sliding": Sliding}
TELLS = ("", "retry-after", "headers", "headers retry-after")


def live(limit, tells, steps):
    with Limited(limit, tells, latency=0.25, keep=False) as server:
        os.environ |= {"DEEPSEEK_API_BASE": server.url, "DEEPSEEK_API_KEY": "sk-benchmark"}
        with tempfile.TemporaryDirectory() as scratch:
            run(Path(scratch, "run"), steps=steps, seeds=3)
    times = server.accepted
    return len(times), server.calls, times[-1] - times[0]


def simulated(limit, tells, seed):
    calls = max(1_500, 60 * limit.size if limit.period == 1 else 7 * limit.size)
    service = Service(limit, tells, chance=random.Random(seed))
    drive(service, calls, start=1000.3 + 17.3 * seed)
    return calls, service.calls, service.log[-1][0] - service.log[0][0]


def report(label, limit, measures):
    used = min(
        accepted / seconds / (limit.size / limit.period) for accepted, _, seconds in measures
    )
    rejected = max(1 - accepted / calls for accepted, calls, _ in measures)
    met = used >= 0.9 and rejected < 0.05
    figures = f"{measures[0][0]:6,} calls {used:5.0%} of the limit {rejected:5.1%} rejected"
    print(f"{label:44}{figures}{'' if met else '  MISSED'}", flush=True)
    return met


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--simulated", action="store_true", help="the worst of three seeds")
    parser.add_argument("--size", type=int, default=40, help="calls allowed in a period")
    parser.add_argument("--period", type=float, default=1)
    parser.add_argument("--steps", type=int, default=50)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    parser.add_argument("--tells", nargs="+", choices=TELLS, default=TELLS)
    given = parser.parse_args()
    sizes = [(5, 1), (20, 1), (100, 1), (60, 60), (500, 60)]
    limits = sizes if given.simulated else [(given.size, given.period)]
    met = []
    for size, kind, tells in itertools.product(limits, given.kinds, given.tells):
        if given.simulated:
            measures = [simulated(KINDS[kind](*size), tells, seed) for seed in range(3)]
        else:
            measures = [live(KINDS[kind](*size), tells, given.steps)]
        label = f"{kind} {size[0]}/{size[1]:g}s {tells or 'silent'}"
        met.append(report(label, KINDS[kind](*size), measures))
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
