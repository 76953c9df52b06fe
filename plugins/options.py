"""What the plugins' commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option


def option(metavar: str, text: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=text)


def given(**settings: Any) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if value is not None}


Folder = Annotated[Path, option("DIR", "The folder to write.")]
Text = Annotated[str, option("COLUMN", "The column of texts.")]
Provider = Annotated[str | None, option("NAME", "The chat model, for the scorer `judge`.")]
