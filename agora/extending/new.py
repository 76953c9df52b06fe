"""Writes an installable package with one working plugin and its test."""

import keyword
import re
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from agora import registry
from agora.errors import FolderError, PluginError, suggest
from agora.extending.catalogue import KINDS
from agora.results.files import disk_errors, write_text


def new_plugin(name: str, kind: str, out: str | Path | None = None) -> Path:
    """Write the package `agora-NAME` to `out`, by default a folder of that name."""
    if kind not in KINDS:
        raise PluginError(f"'{kind}' is not a kind of plugin. {suggest(kind, KINDS)}")
    title = name.title().replace("-", "")
    if not re.fullmatch(r"[a-z][a-z0-9]*(-[a-z0-9]+)*", name) or keyword.iskeyword(title):
        raise PluginError(f"'{name}' will not do as a name. Use lower-case words and hyphens.")
    if name in {*(entry.name for entry in registry.entry_points(f"{kind}s")), "lab", "plugins"}:
        raise PluginError(f"The {kind} name '{name}' is taken. Choose another.")
    folder = Path(out or f"agora-{name}")
    if folder.exists():
        raise FolderError(f"{folder} exists already. Choose another folder with --out.")
    word = name.replace("-", "_")
    loader = PackageLoader("agora.extending", "scaffold")
    jinja = Environment(
        loader=loader, undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True
    )
    files = {
        "pyproject.toml": "pyproject",
        f"src/agora_{word}/__init__.py": "plugin",
        f"tests/test_{word}.py": "test",
    }
    with disk_errors():
        for path, template in files.items():
            text = jinja.get_template(f"{template}.jinja")
            write_text(folder / path, text.render(name=name, kind=kind, title=title, word=word))
    return folder
