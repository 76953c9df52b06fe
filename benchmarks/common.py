"""What the benchmarks share: the loopback server, the command line, and their inputs."""

import argparse
import contextlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

import loopback


def parser(description):
    found = argparse.ArgumentParser(description=description)
    found.add_argument("--graph", default="twitter", help="an edge list; by default, a download")
    found.add_argument("--agents", help="its agents table")
    return found


def network(options):
    graph = Path(options.graph).resolve() if Path(options.graph).exists() else options.graph
    return [
        "--graph",
        graph,
        *(["--agents", Path(options.agents).resolve()] if options.agents else []),
    ]


@contextlib.contextmanager
def serving(*arguments):
    """A scratch folder, with DeepSeek pointed at a loopback server."""
    with loopback.in_process(*arguments) as url, tempfile.TemporaryDirectory() as folder:
        os.environ.update(DEEPSEEK_API_BASE=url, DEEPSEEK_API_KEY="loopback")
        yield Path(folder)


def timed(*arguments):
    """The seconds that a whole `agora` command takes."""
    began = time.perf_counter()
    command = [sys.executable, "-m", "agora", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return time.perf_counter() - began


def live(study, out, *arguments):
    """Time a study on the loopback server, from an empty cache."""
    paid = "--provider", "deepseek", "--max-cost", 10_000
    return timed("run", study, *paid, "--out", out, "--cache", f"{out}-cache", *arguments)


def verdict(met):
    return "met" if met else "MISSED"
