"""A page's fenced blocks, links and headings, as a Markdown renderer finds them."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


class Block(NamedTuple):
    line: int
    language: str
    text: str
    #: From `<!-- file: NAME -->` and `<!-- not run: WHY -->` on the lines before it.
    file: str | None
    not_run: str | None


@cache
def _tokens(text):
    return MarkdownIt("commonmark").enable("table").parse(text)


class Page:
    def __init__(self, path):
        self.path = path
        self._tokens = _tokens(path.read_text("utf-8"))
        self._inline = [child for token in self._tokens for child in token.children or []]

    @property
    def blocks(self):
        marks = {}
        for token in self._tokens:
            if token.type == "html_block":
                marks |= re.findall(r"<!-- (file|not run): (.+?) -->", token.content, re.DOTALL)
                continue
            if token.type in ("fence", "code_block"):
                where = token.map[0] + 1, token.info.strip(), token.content
                yield Block(*where, marks.get("file"), marks.get("not run"))
            marks = {}

    @property
    def spans(self):
        """All `inline code`."""
        return [token.content for token in self._inline if token.type == "code_inline"]

    @property
    def links(self):
        found = (token.attrs.get("href") or token.attrs.get("src") for token in self._inline)
        return [link for link in found if link and "://" not in link]

    @property
    def anchors(self):
        """As GitHub makes them from the headings."""
        pairs = zip(self._tokens, self._tokens[1:], strict=False)
        titles = (title.content for token, title in pairs if token.type == "heading_open")
        return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}
