"""Blocks as one HTML file that needs nothing else, with each figure saved beside it."""

import re
from base64 import b64encode
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import jinja2

from agora.results.files import write_text
from agora.results.report import style, wording
from agora.results.report.blocks import Block, Chart, Heading, Paragraph, Table
from agora.study.study import slug

MAX_ROWS = 2000
_NUMERIC = re.compile(r"(< )?[-+−]?\d[^a-df-z]*(\(.*\))?|–|withheld", re.IGNORECASE)


class Page:
    """Takes blocks one by one, so that only one figure is in memory at a time."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._blocks: list[dict[str, Any]] = []
        self._names: set[str] = set()

    def add(self, blocks: Iterable[Block]) -> None:
        with style.theme():
            for block in blocks:
                self._blocks.append(self._shown(block))

    def write(self, title: str, description: str = "", footer: str = "") -> Path:
        templates = jinja2.Environment(
            loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True, trim_blocks=True
        )
        text = templates.get_template("page.jinja").render(
            title=title, description=description, footer=footer, blocks=self._blocks
        )
        write_text(path := self._folder / "report.html", text)
        return path

    def _shown(self, block: Block) -> dict[str, Any]:
        match block:
            case Heading(text, level):
                return {"kind": "heading", "text": text, "level": min(max(level, 2), 6)}
            case Paragraph():
                return {"kind": "paragraph", **vars(block)}
            case Table():
                return {"kind": "table", **vars(block), **_cells(block)}
            case Chart(figure, name, caption, folded):
                file, drawing = self._file(name), style.svg(figure)
                write_text(self._folder / file, drawing)
                # As an image, a figure can run no script and clash with no other figure's ids.
                data = b64encode(drawing.encode()).decode()
                shown = {"file": file, "data": data, "caption": caption, "folded": folded}
                return {"kind": "chart", **shown}
        raise TypeError(f"{type(block).__name__} is no Heading, Paragraph, Table or Chart.")

    def _file(self, name: str) -> str:
        stem, number = slug(name), 1
        while stem in self._names:
            number += 1
            stem = f"{slug(name)}-{number}"
        self._names.add(stem)
        return f"figures/{stem}.svg"


def _cells(table: Table) -> dict[str, Any]:
    rows = [list(map(wording.cell, row)) for row in table.rows[:MAX_ROWS]]
    numeric = {
        number
        for number, column in enumerate(zip(*rows, strict=False))
        if table.header and all(map(_NUMERIC.fullmatch, column))
    }
    if len(table.rows) > MAX_ROWS:
        rows.append([f"… and {len(table.rows) - MAX_ROWS:,} more rows"])
    return {"rows": rows, "numeric": numeric}
