"""What the commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option


def option(metavar: str, text: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=text)


def given(**settings: Any) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if value is not None}


PairsFile = Annotated[
    Path, Argument(metavar="PAIRS", help="A table with the columns `original` and `rephrased`.")
]
Folder = Annotated[Path, option("DIR", "The folder to write.")]
Original = Annotated[str, option("COLUMN", "The column of people's texts.")]
Rephrased = Annotated[str, option("COLUMN", "The column of their rephrasings.")]
Text = Annotated[str, option("COLUMN", "The column of texts.")]
Seed = Annotated[int, Option(metavar="N", min=0, help="Another seed gives another split.")]
Cache = Annotated[Path | None, option("DIR", "Where replies are cached.")]
MaxCost = Annotated[float | None, option("USD", "A hard cap on spending.")]
Offline = Annotated[bool, Option("--offline", help="Ask no model; a missing reply is an error.")]
