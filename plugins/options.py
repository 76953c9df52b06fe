"""What the plugins' commands share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

from typer import Option, echo

from agora import printable


def option(metavar: str, text: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=text)


def given(**settings: Any) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if value is not None}


Folder = Annotated[Path, option("DIR", "The folder to write.")]
Text = Annotated[str, option("COLUMN", "The column of texts.")]
Provider = Annotated[str | None, option("NAME", "The chat model, for the scorer `judge`.")]


def echo_table(rows: Iterable[Iterable[str]]) -> None:
    """In columns, of which all but the first are aligned to the right."""
    cells = [list(map(printable, row)) for row in rows]
    first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
    for label, *others in cells:
        echo("  ".join([label.ljust(first), *map(str.rjust, others, widths)]))
