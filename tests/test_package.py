"""The shape of the package, and its installation as users do it."""

import ast
import subprocess
import sys
import tomllib
import venv
import zipfile
from importlib import metadata
from pathlib import Path

import pytest

import agora
from agora import registry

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


@pytest.mark.install
def test_a_wheel_and_a_git_url_install_and_run_the_demo(tmp_path):
    def call(*command):
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    call("git", "clone", "--quiet", ROOT, "clone")
    call(sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-build-isolation", "./clone")
    (wheel,) = tmp_path.glob("agora_lab-*.whl")
    tops = {name.split("/")[0] for name in zipfile.ZipFile(wheel).namelist()}
    assert {top for top in tops if "dist-info" not in top} == {"agora", "agora_plugins"}

    for name, source in (("wheel", wheel), ("git", f"git+{ROOT.as_uri()}")):
        venv.create(name, with_pip=True)
        programs = tmp_path / name / "bin"
        call(programs / "pip", "install", "--quiet", "--no-compile", source)
        assert "attack" in call(programs / "agora", "run", "--out", f"{name}-run")
        assert "Verified" in call(programs / "agora", "replay", f"{name}-run")
        assert "Total" in call(programs / "agora", "estimate", "--provider", "deepseek")
        for recording in (ROOT / "cache").glob("*.agora"):
            assert "Verified" in call(programs / "agora", "replay", recording.stem)
