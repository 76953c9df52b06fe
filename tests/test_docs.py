"""The manual is true: its examples run, its commands exist, its links and references hold.

A page's fenced blocks run in order, in one folder and one namespace, against the loopback server.
Before a block, `<!-- file: NAME -->` saves it, and `<!-- not run: WHY -->` has it only parsed.
"""

import fnmatch
import json
import os
import re
import runpy
import shlex
import socket
import sys
import tomllib
import types
from functools import cache
from pathlib import Path

import jsonschema
import pytest
import typer
from loopback import Server
from manual import shell, stand_ins
from manual.pages import PAGES, ROOT, Page
from manual.shrinking import shrunk

import agora
import agora.cli
from agora import api, registry, testing
from agora.runner import session
from agora.study import yaml
from agora_plugins.networks import published

each_page = pytest.mark.parametrize("path", PAGES, ids=lambda path: path.stem)
PARSERS = {
    "python": lambda text: compile(text, "example", "exec"),
    "yaml": lambda text: validator().validate(yaml.parse(text, "example")),
    "json": json.loads,
    "toml": tomllib.loads,
    **dict.fromkeys(("text", "csv", "jinja"), str),
}


@cache
def validator():
    jsonschema.Draft202012Validator.check_schema(schema := agora.study_schema())
    return jsonschema.Draft202012Validator(schema)


@cache
def reference():
    return runpy.run_path(str(ROOT / "scripts" / "reference.py"))


@cache
def commands():
    return dict(reference()["every_command"](typer.main.get_command(agora.cli.app), "agora"))


def command_of(words):
    """The command that `agora ...` names, and the words after its name."""
    length = max(n for n in range(1, 4) if " ".join(words[:n]) in commands())
    command, rest = commands()[" ".join(words[:length])], words[length:]
    if hasattr(command, "list_commands"):
        assert not rest or not re.fullmatch(r"[a-z][a-z-]*", rest[0]), f"No command: {words}"
    return command, rest


def options_of(command):
    return {"--help", *(name for one in command.params for name in one.opts + one.secondary_opts)}


def parse_shell(script):
    for line in script.replace("\\\n", " ").splitlines():
        for part in re.split(r" (?:&&|\|\|?|>>?) ", line):
            words = shlex.split(part, comments=True)
            if "agora" in words[:3] and words[0] not in ("cd", "git"):
                command, rest = command_of(words[words.index("agora") :])
                command.make_context("agora", [word for word in rest if word != "--help"])


@each_page
def test_every_block_is_parsed(path):
    for block in Page(path).blocks:
        parsers = PARSERS | {"sh": parse_shell}
        assert block.language in parsers, f"Line {block.line} needs one of {list(parsers)}."
        parsers[block.language](block.text)


@cache
def scripts():
    folders = ("benchmarks", "scripts", "tests")
    return "".join(one.read_text() for name in folders for one in (ROOT / name).rglob("*.py"))


@each_page
def test_commands_and_options_in_prose_exist(path):
    own = {name for command in commands().values() for name in options_of(command)}
    for span in Page(path).spans:
        named = set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", span))
        if span.startswith("agora "):
            assert named <= options_of(command_of(span.split())[0]), span
        elif span.startswith("--"):
            assert all(name in own or f'"{name}"' in scripts() for name in named), span
        elif (name := re.match(r"agora\.(\w+)\(", span)) is not None:
            assert name[1] in agora.__all__, span


@pytest.mark.parametrize("path", [*PAGES, ROOT / "CONTRIBUTING.md"], ids=lambda path: path.stem)
def test_links_lead_somewhere(path):
    for link in Page(path).links:
        file, _, anchor = link.partition("#")
        target = path.parent / file if file else path
        assert target.exists(), link
        assert not anchor or anchor in Page(target).anchors, link


def test_the_readme_lists_every_page():
    linked = {ROOT / link.partition("#")[0] for link in Page(PAGES[0]).links}
    assert {*PAGES[1:], *(ROOT / "docs").glob("*.ipynb")} - linked == set()


@pytest.mark.parametrize(
    "path", [path for path in PAGES if "<!-- generated" in path.read_text()], ids=lambda p: p.stem
)
def test_generated_parts_are_current(path):
    assert path.read_text("utf-8") == reference()["current"](path), "Run scripts/reference.py."


def test_the_run_folder_page_lists_every_file():
    class Reader(agora.Updater):
        file: agora.InputFile

        async def update(self, ctx, me, inbox):
            return me

    class Terse(testing.Scripted):
        def respond(self, request):
            return "" if request.seed % 2 else "50"

        def price(self):
            return agora.Price(input=1, output=1)

    Path("ties.csv").write_text("source,target,weight\n" + "".join(f"{n},0,1\n" for n in range(9)))
    Path("nodes.csv").write_text("id,value\n" + "".join(f"{n},{n % 2}\n" for n in range(9)))
    network = {"type": "file", "path": "ties.csv", "nodes": "nodes.csv", "weights": "weight"}
    study = {"updater": Reader(file="nodes.csv"), "network": network, "seeds": 2}
    study["population"] = {"profile": ["value"]}
    study["conditions"] = {"baseline": None, "attack": {"interventions": ["manipulators"]}}
    agora.run(study, provider=Terse(), steps=20, max_unreadable=1, out="run", quiet=True)
    files = [str(path.relative_to("run")) for path in Path("run").rglob("[!.]*") if path.is_file()]
    listing = (ROOT / "docs" / "run-folder.md").read_text().split("\n## ")[0]
    cells = re.findall(r"^\| (`.*?`) \|", listing, re.MULTILINE)
    patterns = [re.sub("[A-Z]+", "*", name) for name in re.findall("`(.*?)`", " ".join(cells))]
    assert [file for file in files if not any(fnmatch.fnmatch(file, p) for p in patterns)] == []
    assert [pattern for pattern in patterns if not fnmatch.filter(files, pattern)] == []


@pytest.mark.parametrize("name", agora.studies())
def test_the_schema_takes_the_built_in_studies(name):
    validator().validate(yaml.parse(agora.copy_study(name).read_text(), name))


@pytest.mark.parametrize(
    "wrong",
    [
        "stepz: 5",
        "steps: -1",
        "updater: ratings",
        "network: {type: hyperbolic, agent: 80}",
        "population: {stubbornness: {type: normal, sdev: 1}}",
        "interventions: [filter]",
        "interventions: {manipulators: {strategy: degre}}",
        "interventions: {strict: {type: filtering, threshold: 3}}",
        "conditions: {attack: {extend: baseline}}",
    ],
)
def test_the_schema_refuses_what_agora_does(wrong):
    study = yaml.parse(wrong, "wrong")
    assert not validator().is_valid(study)
    with pytest.raises(agora.StudyError):
        agora.estimate(study, quiet=True)


@pytest.fixture
def addresses(serve, monkeypatch, tmp_path):
    """The variables that keep the examples on the loopback server and in their own folder."""
    server = serve(Server(stand_ins.reply, keep=False))
    fixed = {f"{name}_API_BASE": server.url for name in ("DEEPSEEK", "OPENAI", "HOSTED_VLLM")}
    fixed |= {"OPENAI_BASE_URL": server.url, "HF_HUB_OFFLINE": "1"}
    fixed |= {f"XDG_{name}_HOME": str(tmp_path / ".home") for name in ("CACHE", "CONFIG")}
    for name, value in fixed.items():
        monkeypatch.setenv(name, value)
    return fixed


@pytest.fixture
def small(addresses, monkeypatch, tmp_path):
    """Studies are cut down, and an example that would reach any other address fails."""
    load, prepare, connect = api.load_study, api.prepare, socket.socket.connect

    def with_few_workers(study, out, settings):
        assert not settings.get("cluster"), "This needs a cluster."
        if session._entered:  # its workers are not a run's to set
            return prepare(study, out, settings)
        return prepare(study, out, settings | {"workers": min(settings.get("workers") or 1, 2)})

    def to_the_server(self, address):
        if self.family != socket.AF_UNIX:
            assert f"http://{address[0]}:{address[1]}" == addresses["OPENAI_BASE_URL"]
        return connect(self, address)

    archive = stand_ins.published_archive(tmp_path / ".published.zip")
    monkeypatch.setattr(api, "load_study", lambda *given: shrunk(load(*given)))
    monkeypatch.setattr(api, "prepare", with_few_workers)
    monkeypatch.setattr(socket.socket, "connect", to_the_server)
    monkeypatch.setattr(published, "_archive", lambda: archive)
    monkeypatch.setattr(registry, "_registered", {})
    monkeypatch.setattr("agora_plugins.surrogates.probe.CALLS", 1000)
    before = dict(os.environ)
    yield
    os.environ.clear()
    os.environ.update(before)


def runs(block):
    return block.language in ("sh", "python", "yaml") and not block.not_run


@pytest.mark.slow
@pytest.mark.parametrize(
    "path", [path for path in PAGES if any(map(runs, Page(path).blocks))], ids=lambda p: p.stem
)
def test_the_examples_run(path, addresses, small, monkeypatch):
    module = types.ModuleType("example")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    for block in Page(path).blocks:
        print(f"--- {path.name}, line {block.line}")
        if block.file:
            Path(block.file).write_text(block.text, encoding="utf-8")
        if not runs(block):
            continue
        stand_ins.supply(block.text)
        if block.language == "sh":
            shell.run(block.text, addresses)
        elif block.language == "python":
            exec(compile("\n" * block.line + block.text, str(path), "exec"), vars(module))
        elif not block.file:
            Path(study := f"line-{block.line}.yaml").write_text(block.text, encoding="utf-8")
            named = re.search(r"\b(provider|surrogate)\b", block.text)
            agora.run(study, provider=None if named else "deepseek", report=False, quiet=True)


@pytest.mark.slow
def test_a_wrong_example_fails(addresses, small):
    for wrong in ("agora run --step 3", "agora replay nowhere | cat", "false\nagora studies"):
        with pytest.raises(AssertionError):
            shell.run(wrong, addresses)
    for wrong in ("agora run --step 3", "agora run --steps many", "agora stance trane"):
        with pytest.raises(Exception, match=r"step|integer|trane"):
            parse_shell(wrong)


@pytest.mark.slow
def test_the_notebook_runs_in_a_kernel(addresses, monkeypatch, tmp_path):
    import nbclient
    import nbformat

    notebook = nbformat.read(ROOT / "docs" / "agora.ipynb", as_version=4)
    nbformat.validate(notebook)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in cells), "Clear the outputs before committing."
    for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR"):
        monkeypatch.setenv(name, str(tmp_path / ".jupyter"))
    nbclient.NotebookClient(notebook, timeout=300, kernel_name="python3").execute()
    outputs = [output for cell in cells for output in cell.outputs]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert [one.text for one in outputs if "Warning" in one.get("text", "")] == []
    assert max(agora.load(run).manifest.calls for run in Path("runs").iterdir()) > 0
