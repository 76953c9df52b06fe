"""The time and memory of one piece of work, in a process of its own.

Each process is forked from a small server. One forked from the benchmark itself would start with
the benchmark's peak memory as its own.
"""

import contextlib
import multiprocessing
import os
import resource
import runpy
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace

FORKS = multiprocessing.get_context("forkserver")
_spans = []


@dataclass(frozen=True)
class Measure:
    seconds: float
    cpu: float
    #: The peak of the largest process.
    megabytes: float
    #: What a function returned, or a command printed.
    value: object = None

    def __mul__(self, factor):
        """For a sample that stands for the whole, or the whole shared among its parts."""
        return replace(self, seconds=self.seconds * factor, cpu=self.cpu * factor)

    def __truediv__(self, count):
        return self * (1 / count)


def _usage():
    return [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]


def _clocks():
    return time.perf_counter(), sum(used.ru_utime + used.ru_stime for used in _usage())


@contextlib.contextmanager
def timed():
    """In a function that is being measured, count only the time inside these blocks."""
    began = _clocks()
    yield
    _spans.append([now - then for now, then in zip(_clocks(), began, strict=True)])


def _measured(folder, environment, function, arguments, settings):
    os.chdir(folder)
    os.environ.update(environment)
    with timed():
        value = function(*arguments, **settings)
    seconds, cpu = map(sum, zip(*(_spans[:-1] or _spans), strict=True))
    unit = 1 if sys.platform == "darwin" else 1024
    return Measure(seconds, cpu, max(used.ru_maxrss for used in _usage()) * unit / 1e6, value)


def measure(folder, environment, function, arguments, settings):
    with ProcessPoolExecutor(1, FORKS) as pool:
        return pool.submit(_measured, folder, environment, function, arguments, settings).result()


def command(*words):
    done = subprocess.run(words, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    if done.returncode:
        raise RuntimeError(f"{' '.join(words)} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def agora_command(*words):
    return command(sys.executable, "-m", "agora", *words)


def agora_command_here(*words):
    """The same, without a new interpreter and its imports."""
    sys.argv = ["agora", *words]
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        try:
            with contextlib.redirect_stdout(out), contextlib.redirect_stderr(errors):
                runpy.run_module("agora", run_name="__main__")
        except SystemExit as end:
            if end.code:
                errors.seek(0)
                raise RuntimeError(f"agora {' '.join(words)} failed:\n{errors.read()}") from None
        out.seek(0)
        return out.read()
