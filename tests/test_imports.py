"""No module imports itself in a circle, and none uses another's private names."""

import ast
import subprocess
import sys
from functools import cache
from pathlib import Path

import networkx as nx

ROOT = Path(__file__).parent.parent


@cache
def modules():
    """Each module's syntax tree and package, by its dotted name."""
    found = {}
    for folder, top in (("agora", "agora"), ("plugins", "agora_plugins")):
        for path in sorted((ROOT / folder).rglob("*.py")):
            parts = [top, *path.relative_to(ROOT / folder).with_suffix("").parts]
            if "example" not in parts:
                name = ".".join(parts).removesuffix(".__init__")
                found[name] = ast.parse(path.read_bytes()), parts[:-1]
    return found


@cache
def import_statements(tree):
    return [node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]


def imports(tree, package):
    """Full dotted names, wherever the import stands: in a function, or only for types."""
    for node in import_statements(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        else:
            base = package[: len(package) + 1 - node.level] if node.level else []
            source = [*base, *filter(None, [node.module])]
            yield from (".".join([*source, alias.name]) for alias in node.names)


def circles(found):
    graph = nx.DiGraph()
    for name, module in found.items():
        for target in imports(*module):
            graph.add_edge(name, target if target in found else target.rpartition(".")[0])
    knots = (one for one in nx.strongly_connected_components(graph) if len(one) > 1)
    return sorted(" > ".join(next(nx.simple_cycles(graph.subgraph(one)))) for one in knots)


def private_imports(found):
    return [
        f"{name} imports {target}"
        for name, module in found.items()
        for target in imports(*module)
        if any(part.startswith("_") and not part.endswith("__") for part in target.split("."))
    ]


def test_the_checks_find_what_they_are_for():
    sources = {"p.a": "def f():\n from . import b", "p.b": "from p.a import f, _g\nimport x._y"}
    found = {name: (ast.parse(text), ["p"]) for name, text in sources.items()}
    assert circles(found) in (["p.a > p.b"], ["p.b > p.a"])
    assert private_imports(found) == ["p.b imports p.a._g", "p.b imports x._y"]


def test_there_is_no_import_circle():
    assert circles(modules()) == []


def test_no_private_name_is_imported():
    assert private_imports(modules()) == []


def test_no_private_member_of_another_object_is_used():
    command = ["-m", "ruff", "check", "--select", "SLF", "--ignore-noqa", "--no-cache"]
    command += ["--output-format", "concise", "agora", "plugins"]
    done = subprocess.run([sys.executable, *command], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
