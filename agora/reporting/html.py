"""Blocks as one HTML file that needs nothing else, with each figure saved beside it."""

import hashlib
import re
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby, takewhile
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from agora.reporting import export, style, wording
from agora.reporting.blocks import Block, Chart, Finding, Heading, Paragraph, Table
from agora.results.files import write_text
from agora.study.study import slug

_MAX_ROWS = 2000
_FOLDS = 4
# A link with the figure's data in it would double the size of the page.
_SAVING = """
for (const link of document.querySelectorAll("figure a[download]")) {
  link.href = link.closest("figure").querySelector("img").src;
  link.hidden = false;
}
"""
_NUMERIC = re.compile(r"(< )?[-+−]?\d[^a-df-z]*(\(.*\))?|–|withheld|", re.IGNORECASE)


class Applet(NamedTuple):
    """Markup of Agora's own, and the source of each script in it. The page runs no other."""

    markup: str
    scripts: Sequence[str]


@cache
def template(path: Path) -> jinja2.Template:
    loader = jinja2.FileSystemLoader(path.parent)
    return jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True).get_template(
        path.name
    )


class Page:
    """Takes blocks one by one, so that only one figure is in memory at a time."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._blocks: list[dict[str, Any]] = []
        self._names: set[str] = set()
        self._scripts = [_SAVING]
        self._findings: list[str] = []
        self._heading = "Table"

    def add(self, blocks: Iterable[Block | Applet]) -> None:
        with style.theme():
            for block in blocks:
                if isinstance(block, Finding):
                    self._findings.append(block.text)
                else:
                    self._blocks.append(self._shown(block))

    def write(self, title: str, description: str = "", footer: str = "") -> Path:
        blocks = list(_gathered(self._blocks))
        if self._findings:  # after the warnings that open the page, which qualify them
            first = len(list(takewhile(lambda block: block.get("warning"), blocks)))
            heading = self._shown(Heading("Findings"))
            blocks[first:first] = [heading, {"kind": "findings", "texts": self._findings}]
        text = template(Path(__file__).with_name("page.jinja")).render(
            title=title,
            description=description,
            footer=footer,
            blocks=blocks,
            saving=_SAVING,
            scripts=[_base64(hashlib.sha256(one.encode()).digest()) for one in self._scripts],
        )
        write_text(path := self._folder / "report.html", text)
        return path

    def _shown(self, block: Block | Applet) -> dict[str, Any]:
        match block:
            case Heading(text, level):
                self._heading = text
                return {"kind": "heading", "text": text, "level": min(max(level, 2), 6)}
            case Paragraph():
                return {"kind": "paragraph", **vars(block)}
            case Table():
                return _table(block, self._heading)
            case Chart(figure, name, caption, folded):
                file = self._file(name)
                drawing = style.svg(figure)
                write_text(self._folder / file, drawing)
                # As an image, a figure can run no script and clash with no other figure's ids.
                data = _base64(drawing.encode())
                shown = {"file": file, "data": data, "caption": caption, "folded": folded}
                return {"kind": "chart", **shown}
            case Applet(markup, scripts):
                self._scripts += scripts
                return {"kind": "applet", "markup": markup}
        raise TypeError(
            f"{type(block).__name__} is no Finding, Heading, Paragraph, Table or Chart."
        )

    def _file(self, name: str) -> str:
        stem, number = slug(name), 1
        while stem in self._names:
            number += 1
            stem = f"{slug(name)}-{number}"
        self._names.add(stem)
        return f"figures/{stem}.svg"


def _base64(data: bytes) -> str:
    return b64encode(data).decode()


def _gathered(blocks: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """A long list of folded blocks hides what follows it, so its end is folded again."""
    for kind, group in groupby(blocks, lambda block: block.get("folded") and block["kind"]):
        alike = list(group)
        if kind and len(alike) > _FOLDS + 2:
            noun = "figure" if kind == "chart" else kind
            alike[_FOLDS:] = [{"kind": "more", "noun": noun, "blocks": alike[_FOLDS:]}]
        yield from alike


def _table(table: Table, heading: str) -> dict[str, Any]:
    """One without a caption is named after the `heading` above it."""
    rows = [list(map(wording.cell, row)) for row in table.rows[:_MAX_ROWS]]
    numeric = {
        number
        for number, column in enumerate(zip(*rows, strict=False))
        if table.header and all(map(_NUMERIC.fullmatch, column))
    }
    if len(table.rows) > _MAX_ROWS:
        rows.append([f"… and {len(table.rows) - _MAX_ROWS:,} more rows"])
    # Only a caption's first sentence is bold. "Table 1." is none.
    title, *rest = re.split(r"(?<=[^\d]\.) ", table.caption, maxsplit=1)
    return {
        "kind": "table",
        "title": title,
        "rest": "".join(rest),
        "label": title or heading,
        "name": slug(title or heading),
        "folded": table.folded,
        "header": table.header,
        "rows": rows,
        "numeric": numeric,
        "csv": _base64(export.as_csv(table).encode(errors="replace")),
        "tex": _base64(export.as_latex(table.header, rows, numeric).encode(errors="replace")),
    }
