"""Sentences and tables in the terminal."""

from collections.abc import Iterable, Sequence
from typing import Any

from typer import echo

import agora


def _plain(value: Any) -> str:
    return agora.printable(agora.wording.cell(value))


def show(notes: Sequence[str], parts: Iterable[Any]) -> None:
    """Prints the first note, each sentence or `Table` of `parts`, and then the other notes."""
    from rich.cells import cell_len

    echo(_plain(notes[0]))
    for part in parts:
        echo(f"\n{_plain(getattr(part, 'caption', part))}")
        rows = [] if isinstance(part, str) else [part.header, *part.rows]
        rows = [list(map(_plain, row)) for row in rows]
        widths = [max(map(cell_len, column)) + 2 for column in zip(*rows, strict=True)]
        for row in rows:
            cells = zip(row, widths, strict=True)
            echo("".join(cell + " " * (width - cell_len(cell)) for cell, width in cells).rstrip())
    echo()
    for note in notes[1:]:
        echo(f"Note: {_plain(note)}")
