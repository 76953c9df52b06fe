"""A progress bar for the steps that take minutes or hours."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

from rich.console import Console
from rich.progress import Progress

# Where there is no terminal (a cluster's log, say), a line this often, in seconds.
_LOG_EVERY = 30


@contextmanager
def progress(name: str, total: int | None, quiet: bool) -> Iterator[Callable[[int], None]]:
    """Yields a function that takes how much is done."""
    console = Console(stderr=True, quiet=quiet, highlight=False)
    live, logged = console.is_terminal or console.is_jupyter, monotonic()

    def reach(done: int) -> None:
        nonlocal logged
        bar.update(task, completed=done)
        if total and not live and monotonic() - logged > _LOG_EVERY:
            logged = monotonic()
            console.print(f"{name} {done / total:.0%}")

    with Progress(console=console, transient=True, disable=quiet or not live) as bar:
        task = bar.add_task(name, total=total)
        yield reach
