"""A corpus of the rephrasing paper's size, through the loopback server."""

import contextlib
import csv
import os
import random
import signal
import subprocess
import sys
import time

from benchmarks import case

WORDS = """the a of to and in is it we they climate change warming heat storm coal wind policy
summer winter never always really so very hate love terrible amazing hope fear wrong right"""


def write_corpus(path, size):
    """Made-up tweets, of which one in 100 is a repeat and one in 1,000 is empty."""
    chance, words = random.Random(0), WORDS.split()
    with open(path, "w", newline="", encoding="utf-8") as file:  # noqa: PTH123
        rows = csv.writer(file)
        rows.writerow(["date", "text"])
        for n in range(size):
            text = f"@user{n} " + " ".join(chance.choices(words, k=chance.randint(8, 45)))
            text = "" if n % 1000 == 0 else "So true!" if n % 100 == 1 else text
            rows.writerow([f"2019-{1 + n % 12:02}-{1 + n % 28:02}", text])


def killed(url, calls, *words):
    """Run a command, and kill all its processes once the server has had this many calls."""
    import loopback

    command = [sys.executable, "-m", "agora", *map(str, words)]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, start_new_session=True) as process:
        while process.poll() is None and loopback.stats_of(url)["calls"] < calls:
            time.sleep(0.02)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    assert process.returncode == -signal.SIGKILL, "it ended before it could be killed"


@case(long=True)
def generate(b):
    """50,000 texts rephrased, killed half-way, resumed without the cache, and replayed."""
    import loopback

    size = b.size(50_000, 40)
    b.python(write_corpus, "corpus.csv", size)
    asked = size - len(range(0, size, 1000))
    command = "rephrase", "generate", "corpus.csv", "--provider", "deepseek", "--max-cost", 50
    command += "--out", "run"
    with b.serving("--model", "fixture_rephrasing", "--sampled") as url:
        if not b.quick:  # a new interpreter takes longer than a whole toy case may
            first = b.python(killed, url, asked // 2, *command, "--cache", "lost")
            b.row(f"{size:,} texts, until the kill", first)
        b.row(f"{size:,} texts, the rest", b.cli(*command))
        calls = loopback.stats_of(url)["calls"]
    b.figure("Calls that the kill made it repeat", calls - asked, unit="", at_most=1024)

    (b.folder / "corpus.csv").unlink()
    b.row(f"{size:,} texts, replayed offline", b.cli("replay", "run", "--out", "again"))
    pairs = [(b.folder / name / "pairs.csv").read_bytes() for name in ("run", "again")]
    assert pairs[0] == pairs[1]
    assert (pairs[0].count(b",rephrased,2019"), pairs[0].count(b",empty,")) == (asked, size - asked)
