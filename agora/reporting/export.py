"""A report's table as CSV with its numbers unrounded, and as LaTeX as it is shown."""

import csv
import io
from collections.abc import Collection, Sequence
from itertools import zip_longest
from typing import Any

from agora.reporting import wording
from agora.reporting.blocks import Table
from agora.results.files import as_text
from agora.results.stats import Difference, Estimate

#: What stands for each character that LaTeX would not print as it is.
LATEX = (
    {letter: f"\\{letter}" for letter in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": "$<$", ">": "$>$", "|": "$|$", "[": "{[}", "]": "{]}", "*": "{*}"}
    | {"±": r"$\pm$", "−": "$-$", "×": r"$\times$", "α": r"$\alpha$", "–": "--", "…": r"\dots{}"}
    | dict.fromkeys(map(chr, range(32)), " ")
)
_LATEX = str.maketrans(LATEX)


def as_csv(table: Table) -> str:
    """A column with intervals is followed by columns for their two ends."""
    rows = [[getattr(cell, "exact", cell) for cell in row] for row in table.rows]
    columns: list[list[Any]] = []
    for title, cells in zip_longest(table.header, zip_longest(*rows), fillvalue=""):
        parts = [c[:3] if isinstance(c, Estimate | Difference) else (c, None, None) for c in cells]
        titles = [title, f"{title} low", f"{title} high"]
        for at in range(3 if any(isinstance(c, Estimate | Difference) for c in cells) else 1):
            columns.append([titles[at]] * bool(table.header) + [_plain(one[at]) for one in parts])
    csv.writer(text := io.StringIO()).writerows(
        map(as_text, row) for row in zip(*columns, strict=True)
    )
    return text.getvalue()


def _plain(value: Any) -> Any:
    if isinstance(value, float):
        return float(value) if value == value else None
    return value if value is None or isinstance(value, int) else str(wording.cell(value))


def as_latex(header: Sequence[str], rows: Sequence[Sequence[str]], numeric: Collection[int]) -> str:
    """It needs no package."""
    count = max(map(len, [header, *rows]))
    lines = [" & ".join(str(c).translate(_LATEX) for c in row) + r" \\" for row in (header, *rows)]
    columns = "".join("r" if at in numeric else "l" for at in range(count))
    head = [lines[0], r"\hline"] if header else []
    body = [rf"\begin{{tabular}}{{{columns}}}", r"\hline", *head, *lines[1:], r"\hline"]
    return "\n".join([*body, r"\end{tabular}", ""])
