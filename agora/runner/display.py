"""What a person sees while a study runs."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from agora.llm.pool import Pool
from agora.llm.tally import dollars
from agora.runner.progress import Progress

# Where there is no terminal (a cluster's log, say), a line this often, in seconds.
_LOG_EVERY = 30


class Display:
    def __init__(self, *, quiet: bool, shown: set[str] | None = None) -> None:
        """`shown` has the notes that the user has seen already, and gains the new ones."""
        self._shown = set() if shown is None else shown
        self.console = Console(stderr=True, quiet=quiet, highlight=False, markup=False, emoji=False)

    def note(self, text: str) -> None:
        if text not in self._shown and not self.console.quiet:
            self._shown.add(text)
            self.console.print(text, style="dim", soft_wrap=True)

    @contextmanager
    def following(self, name: str, progress: Progress, pool: Pool) -> Iterator[Callable[[], None]]:
        """Yields the function that refreshes the display."""
        began = logged = time.monotonic()
        live = Live(console=self.console, auto_refresh=False, transient=True)

        def refresh() -> None:
            nonlocal logged
            share, now = progress.share, time.monotonic()
            left = timedelta(seconds=round((now - began) * (1 / share - 1))) if share else "?"
            head = f"{share:.0%}  runs {progress.runs_done}/{progress.runs}  time left {left}"
            tally, cap = pool.tally, pool.budget.cap
            calls = (
                f"calls {tally.calls:,}  cache hits {tally.hits:,}  retries {tally.retries:,}  "
                f"cost {dollars(pool.budget.spent)}{'' if cap is None else f' of {dollars(cap)}'}"
            )
            if self.console.is_terminal or self.console.is_jupyter:
                line = Table.grid(padding=(0, 1))
                line.add_row(Text(name, "bold"), ProgressBar(1, share, width=28), head)
                asks = tally.calls or tally.hits or tally.retries
                live.update(Group(line, Text(calls)) if asks else line, refresh=True)
            elif now - logged > _LOG_EVERY:
                logged = now
                self.console.print(f"{head}  {calls}", soft_wrap=True)

        with live:
            yield refresh
