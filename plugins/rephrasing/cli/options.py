"""What the commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ...options import option

PairsFile = Annotated[
    Path, Argument(metavar="PAIRS", help="A table with the columns `original` and `rephrased`.")
]
Original = Annotated[str, option("COLUMN", "The column of people's texts.")]
Rephrased = Annotated[str, option("COLUMN", "The column of their rephrasings.")]
Seed = Annotated[int, Option(metavar="N", min=0, help="Another seed gives another split.")]
