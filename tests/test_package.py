"""The shape of the package, and its installation as users do it."""

import ast
import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from importlib import metadata
from pathlib import Path

import pytest
from manual.pages import Page

import agora
from agora import registry
from agora.extending.catalogue import KINDS

ROOT = Path(__file__).parent.parent


def imports(folder):
    for path in (ROOT / folder).rglob("*.py*"):
        for node in ast.walk(ast.parse(path.read_text())) if path.suffix != ".pyc" else []:
            if isinstance(node, ast.Import):
                yield from ((path.name, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield from ((path.name, f"{node.module}.{alias.name}") for alias in node.names)


def test_the_framework_imports_no_plugin():
    banned = {"agora_plugins", "plugins", "litellm"}
    assert [entry for entry in imports("agora") if entry[1].split(".")[0] in banned] == []


def test_plugins_use_only_public_names():
    used = {name for _, name in imports("plugins") if name.startswith("agora.")}
    assert used - {f"agora.{name}" for name in agora.__all__} == set()


def test_every_public_name_and_entry_point_loads():
    assert all(getattr(agora, name) is not None for name in agora.__all__)
    for entry in metadata.distribution("agora-lab").entry_points:
        group = entry.group.removeprefix("agora.")
        if entry.attr and group not in ("console_scripts", "commands"):
            assert registry.name_of(registry.load(group[:-1], entry.name)) == entry.name


RELEASED = """
testing copy_study estimate load replay report rerun run score studies print_estimate
with_call_options with_study_options Array Bools Floats Ints InputFile Graph import_networkit
Limits Post Price Reply Request State Deliveries Earlier Inbox Plan Turn Posts Random Caveat
Settings written printable Ties Group View World AgoraError CostError CutOffError FolderError
InputError MismatchError MissingReplyError PluginError ProviderError RefusalError StudyError
TransientError UnreadableError suggest plugins new_plugin study_schema check Direction
read_graph subsample read_table to_times Batcher cache_contents cache_prune Agent Channel
Context Delivered Distribution Intervention Metric Moved Network Provider Question Scorer
Selector Stop Updater defines register stats write_table disk_errors replacing style wording
Block Chart Heading Paragraph Section Table Page Results RunResult scenarios Estimate pack
cache_import Scenario
"""


def test_the_names_of_the_first_release_are_still_public():
    assert set(RELEASED.split()) - set(agora.__all__) == set()


def test_every_package_is_listed_for_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    for folder, name in (("agora", "agora"), ("plugins", "agora_plugins")):
        for path in (ROOT / folder).rglob("__init__.py"):
            parts = path.parent.relative_to(ROOT / folder).parts
            assert (".".join([name, *parts]) in listed) != ("example" in parts)


def test_the_lock_has_hashes_and_no_address():
    lock = (ROOT / "requirements.lock").read_text()
    assert "://" not in lock
    assert all(line.endswith("\\") for line in lock.splitlines() if not line.startswith(" "))


def call(*command, cwd=None):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def lend_bytecode(environment):
    """Spares it compiling the same libraries again. Python ignores what does not fit a source."""
    ours = Path(sysconfig.get_path("purelib"))
    (theirs,) = environment.glob("lib/*/site-packages")
    for folder in ours.rglob("__pycache__"):
        if (copy := theirs / folder.relative_to(ours)).parent.exists() and not copy.exists():
            # Another test's process may be writing one, under a longer name.
            shutil.copytree(folder, copy, ignore=shutil.ignore_patterns("*.pyc.*"))


def run_the_demo(programs):
    assert "attack" in call(programs / "agora", "run", "--out", "demo")
    assert "Verified" in call(programs / "agora", "replay", "demo")
    assert "Total" in call(programs / "agora", "estimate", "--provider", "deepseek")
    Path("texts.csv").write_text("text\nIt was a delightful day.\nIt rained.\n")
    assert "kept" in call(
        programs / "agora", "rephrase", "restore", "texts.csv", "--out", "restored"
    )
    for recording in (ROOT / "cache").glob("*.agora"):
        assert "Verified" in call(programs / "agora", "replay", recording.stem)


@pytest.mark.install
def test_a_git_url_installs_and_runs_the_demo(monkeypatch):
    """On this environment's libraries: the test of the wheel installs those afresh."""
    install = "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile", "--target", "site"
    call(sys.executable, *install, f"git+{ROOT.as_uri()}")
    monkeypatch.setenv("PYTHONPATH", site := str(Path("site").absolute()))
    where = "import agora, agora_plugins; print(agora.__file__, agora_plugins.__file__)"
    assert call(sys.executable, "-c", where).count(site) == 2
    run_the_demo(Path(site, "bin"))


@pytest.mark.install
def test_the_wheel_installs_and_runs_plugins_of_every_kind(monkeypatch):
    call("git", "clone", "--quiet", ROOT, "clone")
    call(sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-build-isolation", "./clone")
    (wheel,) = Path().glob("agora_lab-*.whl")
    tops = {name.split("/")[0] for name in zipfile.ZipFile(wheel).namelist()}
    assert {top for top in tops if "dist-info" not in top} == {"agora", "agora_plugins"}
    shutil.move("clone/plugins/example", "example")
    shutil.rmtree("clone")
    venv.create("clean", with_pip=True)
    programs = Path("clean/bin").absolute()
    # uv resolves the wheel's dependencies afresh as pip would, and unpacks them much faster.
    uv = sys.executable, "-m", "uv", "pip", "install", "--system-certs", "--quiet"
    call(*uv, "--python", programs / "python", wheel)
    lend_bytecode(programs.parent)
    run_the_demo(programs)
    monkeypatch.setenv("PATH", f"{programs}{os.pathsep}{os.environ['PATH']}")

    # One package as the manual has it, and the others without an environment to build each in.
    new, install = (
        block.text for block in Page(ROOT / "docs/plugins.md").blocks if block.language == "sh"
    )
    assert "strong_views" in call("bash", "-e", "-c", new + install)
    folders = [f"./agora-my-{kind}" for kind in KINDS] + ["./example"]
    call("python", "-c", f"import agora\nfor k in {KINDS}: agora.new_plugin(f'my-{{k}}', k)")
    build = "from setuptools.build_meta import build_wheel; build_wheel('../built')"
    for folder in folders:
        call(sys.executable, "-c", build, cwd=folder)
    call("pip", "install", "--quiet", "--no-index", *Path("built").iterdir())
    assert f"{len(KINDS) + 2} passed" in call("pytest", "-q", *folders)

    Path("all.yaml").write_text(
        "{agent: my-agent, channel: my-channel, updater: my-updater, provider: my-provider,"
        " network: my-network, scorer: my-scorer, population: {opinions: my-distribution},"
        " interventions: {my-intervention: {}, manipulators: {strategy: my-selector}},"
        " metrics: [my-metric], analysis: {sections: [my-section]}, steps: 5, seeds: 2}"
    )
    assert "my_metric" in call("agora", "run", "all.yaml", "--out", "all")
    assert "There are 2 of them" in Path("all/report.html").read_text()
    assert "Verified" in call("agora", "replay", "all")
    assert "adaptive" in call("agora", "run", "adaptive", "--seeds", 2)
