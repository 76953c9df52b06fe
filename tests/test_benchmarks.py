"""The benchmarks still run, at toy sizes. No time is judged here."""

import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# UMAP compiles for half a minute, whatever the size.
LEFT_OUT = {"topics"}


def python(*arguments):
    done = subprocess.run([sys.executable, *arguments], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.slow
def test_every_case_gives_rows():
    listed = python("-c", "from benchmarks.bench import all_cases; print(*all_cases())")
    names = sorted(set(listed.split()) - LEFT_OUT)
    table = python("-m", "benchmarks", "--quick", *names)
    assert len(names) > 10
    for name in names:
        assert f"\n| {name} | " in table


def test_a_case_that_cannot_run_is_a_failure():
    hidden = "import sys, benchmarks.__main__ as b; sys.modules['ndlib'] = None; sys.exit(b.main())"
    command = [sys.executable, "-c", hidden, "--quick", "ndlib"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 1
    assert "`ndlib` did not run: it needs ndlib" in done.stdout
