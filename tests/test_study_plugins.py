"""What a study does for any plugin: its files, its caveats, and posts only where they are read."""

import pickle
import shutil
from pathlib import Path

import pytest
from scripted import CALLS, Scripted, run

import agora
from agora_plugins.classical.agents import Mix

SMALL = {"network": {"type": "erdos-renyi", "agents": 10, "edges": 20}, "steps": 6, "seeds": 1}


class Shifted(agora.Metric):
    """The mean opinion, plus the numbers in some files."""

    files: list[agora.InputFile]
    scratch: Path = Path("not/a/file")

    def measure(self, view, rng):
        assert all(file.suffix == ".txt" for file in self.files)
        return {"shifted": view.opinions.mean() + sum(int(one.read_text()) for one in self.files)}

    def caveat(self):
        return agora.Caveat(brief="=shifted", text="The mean is shifted.")


@pytest.fixture
def files(tmp_path):
    paths = [tmp_path / "private" / name for name in ("a b.txt", ".c.txt")]
    paths[0].parent.mkdir()
    for number, path in enumerate(paths, 1):
        path.write_text(str(10 * number))
    return paths


def test_a_plugins_files_are_kept_for_resume_pack_and_replay(files):
    results = run(SMALL, metrics=[Shifted(files=files)], out="run")
    assert 29 < results.summary["shifted"][0] < 31
    assert results.manifest.caveats == ["The mean is shifted."]
    assert Path("run/summary.csv").read_text().endswith(",'=shifted\n")
    for name in ("manifest.json", "study.yaml"):
        assert "private" not in Path("run", name).read_text()
    shutil.rmtree("private")
    assert len(run("run/study.yaml", seeds=2, out="run").runs) == 2
    agora.replay(agora.pack("run", "run.agora"), quiet=True, out="again")
    agora.replay("again", quiet=True)

    next(Path("run/inputs/files").glob("*/*")).write_text("11")
    with pytest.raises(agora.StudyError, match="is gone or was changed"):
        agora.replay("run", quiet=True)


def test_runs_are_told_apart_by_a_files_content_and_not_its_path(files):
    first = run(SMALL, metrics=[Shifted(files=files[:1])])
    moved = files[0].rename("moved.txt")
    assert run(SMALL, metrics=[Shifted(files=[moved])]).path == first.path
    moved.write_text("99")
    assert run(SMALL, metrics=[Shifted(files=[moved])]).summary["shifted"][0] > 98
    with pytest.raises(agora.FolderError, match="files"):
        run(SMALL, metrics=[Shifted(files=[moved])], out=first.path)


def test_a_file_travels_to_a_worker_that_lacks_it(files):
    sent = pickle.dumps(Shifted(files=files))
    shutil.rmtree("private")
    assert [one.read_text() for one in pickle.loads(sent).files] == ["10", "20"]


class Censor(agora.Intervention):
    def keep(self, ctx, posts, readers):
        return readers >= 0 * len(posts.texts[0])


@pytest.mark.parametrize(
    ("settings", "written"),
    [
        ({}, False),
        ({"interventions": ["manipulators", "filtering", "neutral-content"]}, False),
        ({"agent": "poster"}, True),
        ({"agent.temperature": 1}, True),
        ({"interventions": [Censor()]}, True),
        ({"interventions.mix.updater": "rating"}, True),
    ],
)
def test_posts_are_paid_for_only_where_read_or_asked_for(settings, written):
    CALLS.clear()
    results = run(SMALL | {"updater": "degroot"}, provider=Scripted(), set=settings, out="run")
    assert bool(CALLS) == results.posts.text.notna().any() == written
    assert len(run("run/study.yaml", provider=Scripted(), out="run").runs) == 1


def test_each_variant_gets_its_own_agent_and_the_same_opinions_either_way():
    study = SMALL | {"grid": {"updater": ["rating", "degroot"]}, "provider": Scripted()}
    default, told = run(study), run(study, set={"agent": "poster"})
    assert default.agents.groupby("updater").agent_type.first().to_dict() == {
        "degroot": "numeric",
        "rating": "poster",
    }
    assert default.opinions.equals(told.opinions)


def test_a_notebooks_plugin_inside_another_survives_a_later_change():
    class Halfway(agora.Updater):
        def opinions(self, ctx, readers, inbox):
            return (readers.opinion + inbox.mean()) / 2

    mix = Mix(updater=Halfway())
    (scenario,) = agora.scenarios(
        interventions=[mix], only="baseline", set={"interventions.mix.alpha": 1}
    ).values()
    assert scenario.interventions["mix"] == Mix(alpha=1, updater=Halfway())


def test_a_preset_says_that_it_cut_the_study():
    results = run("manipulation", preset="small", only="baseline", steps=0)
    note = "Preset 'small', before options changed its size: Three seeds"
    assert results.manifest.notes[0].startswith(note)
