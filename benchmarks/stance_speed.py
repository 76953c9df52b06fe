"""How fast the default stance scorer is, beside a scorer that another release trained.

The exit status is 3 if it is less than three times as fast.
"""

import argparse
import json
import subprocess
import sys

TARGET = 3

# It uses only what every release has. Each call loads the model, and the first imports torch too.
TIMING = """
import json, sys, tempfile, time
import pandas
from agora_plugins import stance

file, count, scorer, clock = sys.argv[1:]
tweets, now, seconds = pandas.read_csv(file)[["text"]], getattr(time, clock), []
for size in 1, 1, int(count) + 1:
    with tempfile.TemporaryDirectory() as cache:
        began = now()
        stance.score(
            tweets.head(size), claim="Abortion should be legal", scorer=scorer, cache=cache
        )
        seconds.append(now() - began)
print(json.dumps([seconds[1], int(count) / (seconds[2] - seconds[1])]))
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tweets", help="abortion-tweets.csv")
    parser.add_argument("python", help="the interpreter of the other release, with torch")
    parser.add_argument("folder", help="a scorer that its `stance train` wrote")
    parser.add_argument("--scorer", default="trained", help="this release's")
    parser.add_argument("--texts", default="256")
    parser.add_argument("--cpu", action="store_true", help="go by processor time")
    options = parser.parse_args()
    clock, speeds = "process_time" if options.cpu else "perf_counter", []
    for name, python, scorer in (
        ("This release", sys.executable, options.scorer),
        ("The other", options.python, options.folder),
    ):
        # With -P, the other release cannot import this one from the working directory.
        command = [python, "-P", "-c", TIMING, options.tweets, options.texts, scorer, clock]
        loading, speed = json.loads(subprocess.check_output(command))
        print(f"{name}: {speed:.2f} texts a second, after {loading:.1f} s of loading.", flush=True)
        speeds.append(speed)
    print(f"{speeds[0] / speeds[1]:.2f} times as fast; the target is {TARGET}.")
    return 0 if speeds[0] >= TARGET * speeds[1] else 3


if __name__ == "__main__":
    sys.exit(main())
