"""A run folder and a packed file hold no more of the user's data than the run reads."""

import gzip
import json
import zipfile
from pathlib import Path

import networkx as nx
import pyarrow.parquet as pq
import pytest
import typer
from scripted import CALLS, Scripted
from typer.testing import CliRunner

import agora
from agora.cli.pack import pack
from agora.inputs.describe import describe
from agora.llm import recording

NAMES = ["Anastasia", "Benedikt", "Cleopatra", "Devendra"]
STORED = Path(__file__).parent / "stored" / "personal.agora"


def all_text(path):
    """Everything in a folder or a packed file, with nothing left compressed."""
    if (path := Path(path)).is_file():
        with zipfile.ZipFile(path) as archive:
            archive.extractall(path := Path(f"{path.name}-unpacked"))
    found = []
    for file in filter(Path.is_file, path.rglob("*")):
        if file.suffix == ".parquet":
            found += [pq.read_table(file).to_pylist(), pq.read_schema(file).metadata]
        else:
            found.append((gzip.decompress if file.suffix == ".gz" else bytes)(file.read_bytes()))
    return str(found)


def pack_command(*arguments):
    app = typer.Typer()
    app.command()(pack)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


@pytest.fixture
def run():
    graph = nx.path_graph(NAMES)
    for age, name in enumerate(NAMES, 30):
        graph.nodes[name].update(email=f"{age}@example.org", age=age, opinion=age / 2 - 16)
    nx.write_graphml(graph, "friends.graphml")

    def run(study=(), out="run", **settings):
        settings = {"graph": "friends.graphml", "steps": 6, "seeds": 2, "report": False} | settings
        return agora.run(dict(study), out=out, quiet=True, **settings)

    return run


def test_what_no_run_reads_is_neither_stored_nor_packed(run, tmp_path):
    rows = "".join(f"{name},-0.5,migraine\n" for name in [*NAMES, "Withdrew", "withdrew"])
    Path("survey.csv").write_text(f"Ward seven\nid,opinion,diagnosis\n{rows}")
    run(agents=tmp_path / "survey.csv", report=True)
    for text in all_text("run"), all_text(agora.pack("run", "paper")):
        assert "Anastasia" in text
        for private in "example.org", "migraine", "ithdrew", "Ward seven", str(tmp_path):
            assert private not in text
    shown = " ".join(describe("friends.graphml", agents=Path("survey.csv"))["notes"])
    assert "lacks ('Withdrew', 'withdrew')" in shown
    assert "'Ward seven'" in shown


def test_a_path_in_a_study_file_is_stored_without_its_folders(run, tmp_path):
    Path("study.yaml").write_text(
        f"network: {{type: file, path: '{tmp_path / 'friends.graphml'}'}}"
    )
    agora.run("study.yaml", out="run", steps=1, seeds=1, quiet=True, report=False)
    assert tmp_path.name not in all_text("run")


def test_pack_says_what_it_holds_of_a_corpus(version_1):
    said = pack_command(version_1("generate"), "paper")
    assert "30 rows of your table" in said
    assert "'text'" in said
    assert agora.replay("paper.agora", quiet=True).complete


class MeanAge(agora.Metric):
    def measure(self, view, rng):
        return {"age": view.world.graph.attributes.get("age", view.opinions).mean()}


def test_a_plugin_is_told_to_name_the_attribute_that_it_reads(run):
    with pytest.raises(agora.StudyError, match=r"'age'.* Add it to population\.profile"):
        run(metrics=[MeanAge()], out="first")
    results = run({"population": {"profile": ["age"]}}, metrics=[MeanAge()])
    assert results.summary["age"].tolist() == [31.5, 31.5]
    assert "the columns 'age'" in pack_command("run", "paper")
    assert "example.org" not in all_text("paper.agora")
    assert agora.replay("paper.agora", quiet=True).complete


def test_pack_says_what_it_holds_of_the_user_s_data(run):
    run()
    said = pack_command("run", "paper")
    assert "4 agents from your data, with their ties and opinions, under ids such as 'Ana" in said
    run(out="generated", graph="erdos-renyi", set={"population.opinions": "uniform"})
    assert "holds no data of yours" in pack_command("generated", "other")


def test_a_run_can_do_without_the_ids_from_the_start(run):
    results = run({"population": {"replace_ids": True}})
    assert results.runs[0].table("agents")["id"].to_pylist() == ["0", "1", "2", "3"]
    assert results.runs[0].start.opinions.tolist() == [-1, -0.5, 0, 0.5]
    assert not any(name in all_text("run") for name in NAMES)


def records(results):
    return [record for run in results.runs for record in recording.read(run.path)]


def test_a_file_with_numbers_is_the_run_that_had_numbers_from_the_start(run):
    study = {
        "conditions": {"calm": {}, "attack": {"interventions": {"manipulators": {"budget": 1}}}}
    }
    named = run(study, provider=Scripted())
    assert "--replace-ids" in pack_command("run", "named")
    said = pack_command("run", "paper", "--replace-ids")
    assert "under numbers" in said
    assert "--replace-ids" not in said
    packed, text = agora.replay("paper.agora", quiet=True), all_text("paper.agora")
    assert packed.posts.equals(named.posts)
    assert packed.opinions.equals(named.opinions)
    assert not any(name in text for name in NAMES)
    assert not any(record["key"][:8] in text for record in records(named))
    assert agora.pack("run", "paper", replace_ids=True)  # only the same bytes may take its place

    CALLS.clear()
    agora.cache_import("paper.agora", cache="imported")
    study["population"] = {"replace_ids": True}
    again = run(study, out="again", provider=Scripted(), cache="imported")
    assert again.posts.equals(named.posts)
    assert not CALLS


class Chancy(agora.Intervention):
    reads_text = False

    def keep(self, ctx, posts, readers):
        return ctx.random().uniform(readers) < 0.5


def test_ids_are_not_replaced_where_the_results_depend_on_them(run):
    run(interventions=[Chancy()], steps=30)
    with pytest.raises(agora.FolderError, match=r"population\.replace_ids=true"):
        agora.pack("run", "paper", replace_ids=True)
    assert not Path("paper.agora").exists()
    run({"population": {"replace_ids": True}}, out="cured", interventions=[Chancy()], steps=30)
    assert not any(name in all_text(agora.pack("cured", "paper")) for name in NAMES)


@pytest.mark.parametrize("only", ["quiet", "news"])
def test_ids_are_not_replaced_where_the_study_names_one(only):
    event = {"step": 1, "author": "Ana", "stance": 1}
    study = {"conditions": {"quiet": {}, "news": {"interventions.event": event}}}
    size = {"graph": nx.path_graph(["Ana", "Ben", "Cy"]), "steps": 2, "seeds": 1, "only": only}
    agora.run(study, out="run", quiet=True, report=False, **size)
    with pytest.raises(agora.FolderError, match="names the agent 'Ana'"):
        agora.pack("run", "paper", replace_ids=True)
    assert not Path("paper.agora").exists()


def test_a_version_1_run_replays_under_numbers():
    agora.pack(STORED, "paper", replace_ids=True)
    assert "cleo" in all_text(STORED)
    assert "cleo" not in all_text("paper.agora")
    assert agora.replay("paper.agora", quiet=True).posts.equals(agora.load(STORED).posts)


def test_what_version_1_stored_needlessly_is_not_packed():
    before, after = all_text(STORED), all_text(agora.pack(STORED, "paper"))
    for private in "example.org", "withdrew", "ward seven", "tok9f8e7d6c5b4a39281706":
        assert private in before
        assert private not in after
    assert agora.replay("paper.agora", quiet=True).posts.equals(agora.load(STORED).posts)


def test_pack_asks_which_attributes_the_plugins_of_a_version_1_run_read():
    with zipfile.ZipFile(STORED) as archive:
        archive.extractall("run")
    manifest = json.loads(Path("run/manifest.json").read_text())
    manifest["variants"][0]["code"] = {"mine": "0123456789ab"}
    Path("run/manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(agora.FolderError, match="whether 'mine' read any"):
        agora.pack("run", "paper")
    with pytest.raises(agora.FolderError, match="Did you mean 'age'"):
        agora.pack("run", "paper", attributes=["ages"])
    assert "the columns 'age'\n" in pack_command("run", "age", "--attributes", "age")
    assert "columns" not in pack_command("run", "none", "--attributes", "none")


def test_a_version_1_study_goes_on_in_its_folder(version_1):
    folder, study = version_1("numeric"), version_1("posts.yaml")
    before = agora.load(folder).runs[0].start.opinions
    settings = {"steps": 40, "seeds": 3, "quiet": True, "report": False}
    assert agora.run(study, out=folder, **settings).runs[0].start.opinions.tolist() == list(before)
