"""What a case works with: sizes, a scratch folder, ways to time work, and the table's rows."""

import contextlib
import importlib
import pkgutil
import shutil
from dataclasses import dataclass, field, replace
from pathlib import Path

from . import measuring
from .table import Row, amount

_cases = {}


@dataclass(frozen=True)
class Case:
    run: object
    #: Left out unless it is named.
    long: bool
    #: Modules beyond Agora's own dependencies.
    needs: tuple


def case(function=None, *, long=False, needs=()):
    """Registers a function of a `Bench` under its name."""

    def register(function):
        _cases[function.__name__.strip("_").replace("_", "-")] = Case(function, long, tuple(needs))
        return function

    return register(function) if function else register


def pointing_at(url):
    """The environment in which the hosted providers call this address."""
    parts = {"API_BASE": url, "API_KEY": "loopback"}
    return {f"{name}_{key}": parts[key] for name in ("DEEPSEEK", "OPENAI") for key in parts}


def all_cases():
    for module in pkgutil.iter_modules([str(Path(__file__).with_name("cases"))]):
        importlib.import_module(f"{__package__}.cases.{module.name}")
    return _cases


@dataclass
class Bench:
    name: str
    #: The working directory of all that is timed. It is removed after the case.
    folder: Path
    #: Outlives the case: for inputs that several cases read.
    inputs: Path
    #: The command line's `quick`, `cpu`, `graph` and `agents`.
    options: object
    #: Called with each row as it is made.
    show: object
    environment: dict = field(default_factory=dict)

    @property
    def quick(self):
        return self.options.quick

    def size(self, full, toy):
        return toy if self.quick else full

    def sizes(self, *full, toy):
        return (toy,) if self.quick else full

    def clear(self):
        """Empty the folder, cache included."""
        shutil.rmtree(self.folder)
        self.folder.mkdir()

    def python(self, function, *arguments, **settings):
        """Measure a module-level function in a new process."""
        environment = {"AGORA_CACHE": str(self.folder / "cache"), **self.environment}
        found = measuring.measure(self.folder, environment, function, arguments, settings)
        return replace(found, seconds=found.cpu) if self.options.cpu else found

    def cli(self, *words):
        """Measure a whole `agora` command."""
        start = measuring.agora_command_here if self.quick else measuring.agora_command
        return self.python(start, *map(str, words))

    def best(self, times, take):
        """The quickest of several measures; `take` gets each one's number."""
        return min(map(take, range(self.size(times, 1))), key=lambda one: one.seconds)

    @contextlib.contextmanager
    def serving(self, *arguments):
        """Points the hosted providers at tests/loopback.py, started with these arguments."""
        import loopback

        with loopback.in_process(*arguments) as url:
            self.environment |= pointing_at(url)
            yield url

    def row(self, work, ours, peer=None, theirs=None, *, faster=None, seconds=None, megabytes=None):
        """Agora's measure, beside that of `peer`, with any targets."""
        ratio = theirs.seconds / ours.seconds if theirs else None
        targets = {}
        if faster:
            targets[f"{faster:g}×"] = ratio >= faster
        if seconds:
            targets[f"under {seconds:g} s"] = ours.seconds < seconds
        if megabytes:
            targets[f"under {megabytes:,} MB"] = ours.megabytes < megabytes
        self.show(Row(self.name, work, ours, peer, theirs, ratio and f"{amount(ratio)}×", targets))

    def figure(self, work, value, unit="×", ours=None, *, at_least=None, at_most=None):
        """Any other number, such as a rate or a ratio of costs."""
        targets = {}
        if at_least is not None:
            targets[f"at least {at_least:,g}"] = value >= at_least
        if at_most is not None:
            targets[f"at most {at_most:,g}"] = value <= at_most
        self.show(Row(self.name, work, ours, None, None, f"{amount(value)}{unit}", targets))
