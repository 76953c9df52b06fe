"""Kills a paid study at random moments, and checks that the same command always finishes it.

    python scripts/kills.py [--kills 50] [--seed 0]

Each study must end with an unbroken run's bytes, pay again only for calls that were in flight,
and never count less than the server's bill. Every other study also loses its cache at each kill.
"""

import argparse
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from faulty import Faulty, results_in

from agora.llm.budget import spent_in

IN_FLIGHT = 16


def start(out):
    options = ["--provider", "deepseek", "--steps", "20", "--seeds", "2", "--max-cost", "1"]
    options += ["--concurrency", str(IN_FLIGHT), "--out", out, "--cache", f"{out}-cache"]
    command = [sys.executable, "-m", "agora", "run", "demo", *options]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


def finish(process):
    errors = process.communicate()[1]
    if process.returncode:
        sys.exit(f"The command failed:\n{errors}")


def wait_for_a_moment(process, server, chance, calls, seconds):
    """A random call or, if it comes first, a random time from start-up to the report."""
    calls_then = server.calls + chance.randrange(1, calls // 6)
    then = time.monotonic() + chance.uniform(0, seconds)
    while process.poll() is None and time.monotonic() < then and server.calls < calls_then:
        time.sleep(0.002)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    chance = random.Random(given.seed)
    with Faulty(latency=0.02, keep=False) as server, tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"DEEPSEEK_API_BASE": server.url, "DEEPSEEK_API_KEY": "sk-kills"}
        began = time.monotonic()
        finish(start(clean := Path(scratch, "clean")))
        seconds, calls, kills, study = time.monotonic() - began, server.calls, 0, 0
        while kills < given.kills:
            study += 1
            out, kills_before = Path(scratch, f"study-{study}"), kills
            server.calls = server.input_tokens = server.output_tokens = 0
            while True:
                process = start(out)
                if kills < given.kills:
                    wait_for_a_moment(process, server, chance, calls, seconds)
                    process.kill()
                if process.wait() != -signal.SIGKILL:
                    finish(process)
                    break
                process.communicate()
                kills += 1
                if study % 2:
                    shutil.rmtree(f"{out}-cache", ignore_errors=True)
            killed, again = kills - kills_before, server.calls - calls
            checks = {
                "other bytes": results_in(out) == results_in(clean),
                "paid twice": again <= IN_FLIGHT * killed,
                "under the bill": spent_in(out / "spent.txt") >= server.bill() - 1e-9,
            }
            failed = [name for name, passed in checks.items() if not passed]
            print(
                f"study {study}: {killed} kills, {calls} calls, {again} again", *failed, flush=True
            )
            if failed:
                sys.exit(1)
    print(f"{kills} kills: every study ended with the same bytes.")


if __name__ == "__main__":
    main()
