"""Third-party packages, the scaffold, and the contract that all plugins keep."""

import itertools
import os
import random
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import agora
from agora import registry, testing
from agora.extending.catalogue import KINDS

ROOT = Path(__file__).parent.parent
# The others need a file, a download or a model, and have tests of their own.
CHECKED = [
    (kind, name)
    for kind in (
        "agent",
        "channel",
        "updater",
        "intervention",
        "metric",
        "selector",
        "distribution",
    )
    for name in sorted(registry.names(kind))
]
GAME = {"channel": "nearest", "agent": "persona", "updater": "deliberation", "scorer": "judge"}
NEEDS = {
    **dict.fromkeys(("persona", "deliberation"), GAME | {"steps": 2}),
    "nearest": {"steps": 3},
    "rounds": {"steps": 3},
}


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "name"), CHECKED)
def test_the_built_ins_keep_the_contract(kind, name):
    plugin = registry.load(kind, name)
    testing.check_plugin(
        plugin(**{"value": 0.2} if name == "constant" else {}), **NEEDS.get(name, {})
    )


def test_the_contract_catches_shared_state_and_unseeded_chance():
    counter = itertools.count()

    class Counting(agora.Intervention):
        async def rewrite(self, ctx, post):
            return post.replace(text=f"{post.text} #{next(counter)}")

    class Unseeded(agora.Metric):
        def measure(self, view, rng):
            return {"noise": random.random()}

    for plugin in (Counting(), Unseeded()):
        with pytest.raises(AssertionError, match="differs between two runs"):
            testing.check_plugin(plugin)


@pytest.mark.parametrize("kind", KINDS)
def test_a_new_plugin_of_every_kind_keeps_the_contract(kind):
    folder = agora.new_plugin(f"fresh-{kind}", kind)
    (module,) = folder.glob("src/*/__init__.py")
    testing.check_plugin(runpy.run_path(str(module))[f"Fresh{kind.title()}"]())


@pytest.mark.parametrize(
    ("name", "kind"), [("../x", "metric"), ("feed", "intervention"), ("x", "y")]
)
def test_a_bad_name_or_kind_writes_nothing(name, kind):
    with pytest.raises(agora.PluginError):
        agora.new_plugin(name, kind)
    assert not list(Path().iterdir())


def test_a_broken_or_clashing_package_harms_only_those_who_name_it(cli, monkeypatch):
    info = Path("site/bad_pack-1.dist-info")
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: bad-pack\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[agora.metrics]\nshaky = bad_pack:Shaky\nmean-opinion = bad_pack:Mean\n"
        "[agora.prompts]\nbad = bad_pack\n[agora.commands]\nshake = bad_pack:app\n"
    )
    Path("site/bad_pack.py").write_text("raise RuntimeError('no luck')")
    monkeypatch.setenv("PYTHONPATH", str(Path("site").absolute()))
    small = "estimate", "--provider", "deepseek", "--steps", 1, "--seeds", 1
    cli(*small)
    assert "bad-pack failed to load" in cli(*small, "--set", "metrics=[shaky]", status=1).stderr
    assert "bad-pack" in cli("shake", status=1).stderr
    listing = " ".join(cli("plugins", "--kind", "metric").stdout.split())
    assert "agora-lab and bad-pack both offer the metric 'mean-opinion'" in listing
    assert "polarization metric, from agora-lab" in listing


def test_a_replay_names_the_plugin_that_it_lacks(cli):
    class Mine(agora.Metric):
        def measure(self, view, rng):
            return {"mine": 1}

    agora.run("demo", metrics=[Mine()], steps=1, seeds=1, out="run", report=False)
    assert "No metric named 'mine' is installed" in cli("replay", "run", status=1).stderr


def test_the_reference_is_current():
    script = runpy.run_path(str(ROOT / "scripts" / "reference.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["reference"]()


@pytest.mark.install
def test_packages_of_every_kind_and_the_example_install_and_pass_their_tests(cli, monkeypatch):
    folders = [agora.new_plugin(f"my-{kind}", kind) for kind in KINDS]
    folders.append(shutil.copytree(ROOT / "plugins" / "example", Path("example")))
    pip = sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation", "--quiet"
    subprocess.run([*pip, "--target", "site", *(f"./{folder}" for folder in folders)], check=True)
    monkeypatch.setenv("PYTHONPATH", os.fspath(Path("site").absolute()))
    subprocess.run([sys.executable, "-m", "pytest", "-q", *folders], check=True)

    Path("all.yaml").write_text(
        "{agent: my-agent, channel: my-channel, updater: my-updater, provider: my-provider,"
        " network: my-network, scorer: my-scorer, population: {opinions: my-distribution},"
        " interventions: {my-intervention: {}, manipulators: {strategy: my-selector}},"
        " metrics: [my-metric], analysis: {sections: [my-section]}, steps: 5, seeds: 2}"
    )
    assert "my_metric" in cli("run", "all.yaml", "--out", "all").stdout
    assert "There are 2 of them" in Path("all/report.html").read_text()
    assert "adaptive" in cli("run", "adaptive", "--seeds", 2).stdout
