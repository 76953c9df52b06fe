"""A recording keeps how each reply was read, so a better reader breaks no replay."""

import tarfile
from pathlib import Path

import pytest
from scripted import CALLS, Scripted, run
from typer.testing import CliRunner

import agora
from agora.cli import app
from agora.llm import recording

STUDY = {"network": {"type": "erdos-renyi", "agents": 8, "edges": 16}, "steps": 6, "seeds": 1}
#: What the parser does today. Changing it stands for a new release of a library.
TODAY = {}


class Reader(agora.Updater):
    sampled: bool = True

    async def update(self, ctx, me, inbox):
        question = agora.Question("numeric_post", 0, 9, sampled=self.sampled, example="2")
        found = await ctx.ask(question, lambda r: TODAY["parse"](r, me), percent=1, intensity="")
        return me.replace(opinion=found[0] / 100)


class Counting(Scripted):
    def answer(self, prompt, seed):
        return str(seed % 100)


def study(sampled=True, **settings):
    given = STUDY | {"agent": "numeric", "updater": Reader(sampled=sampled)}
    return run(given, provider=Counting(), out="run", max_unreadable=1, **settings)


def even_only(reply, me):
    if int(reply) % 2:
        raise agora.UnreadableError("it was odd")
    return [int(reply)]


def never(reply, me):
    raise agora.UnreadableError("it was a reply")


def test_a_replay_reads_as_the_run_did_and_counts_what_today_would_differ():
    TODAY["parse"] = even_only
    first = study()
    assert agora.replay("run", quiet=True).manifest.read_otherwise == 0
    odd = sum(int(one["text"]) % 2 for one in recording.read(first.runs[0].path))
    assert odd
    TODAY["parse"] = lambda reply, me: [int(reply)]
    assert agora.replay("run", quiet=True).manifest.read_otherwise == odd
    TODAY["parse"] = never
    again = agora.replay(agora.pack("run", "packed"), quiet=True)
    assert again.manifest.read_otherwise == first.manifest.replies - odd


def test_a_run_that_goes_on_keeps_its_readings_and_pays_for_none_again(monkeypatch):
    first = run(STUDY, provider=Scripted(), out="run")
    updates = first.updates
    monkeypatch.setattr("agora_plugins.manipulation.language.read_rating", lambda *a, **k: 0)
    CALLS.clear()
    longer = run(STUDY, provider=Scripted(), out="run", steps=12, cache="empty")
    assert longer.updates[: len(updates)].equals(updates)
    assert set(longer.updates["opinion"][len(updates) :]) == {-1}
    assert len(CALLS) == longer.manifest.replies - first.manifest.replies


def test_a_plugin_that_was_mended_reads_its_unfinished_runs_afresh():
    TODAY["parse"] = lambda reply, me: [] if reply != "2" else [2]
    with pytest.raises(IndexError):
        study()
    TODAY["parse"] = lambda reply, me: [int(reply)]
    assert study().complete


def test_each_asker_of_a_shared_reply_keeps_its_own_reading():
    TODAY["parse"] = lambda reply, me: [me.index]
    updates = study(sampled=False).updates
    assert (updates["opinion"] == updates["agent"] / 100).all()
    TODAY["parse"] = never
    assert agora.replay("run", quiet=True).updates.equals(updates)


def test_a_value_that_is_not_json_is_parsed_again_or_the_replay_says_why_not():
    TODAY["parse"] = lambda reply, me: (int(reply),)
    study()
    agora.replay("run", quiet=True)
    TODAY["parse"] = never
    with pytest.raises(agora.PluginError, match="not plain JSON"):
        agora.replay("run", quiet=True)


def test_readings_that_a_crash_lost_are_made_again_from_the_replies():
    TODAY["parse"] = even_only
    (file,) = recording.readings(study().runs[0].path)
    file.write_bytes(file.read_bytes()[:60])
    agora.replay("run", quiet=True)


def test_format_1_replays_as_it_was_read_and_the_copy_needs_no_migration(version_1, no_report):
    again = agora.replay(version_1("posts"), out="again", quiet=True)
    assert again.manifest.format_version == 2
    assert again.manifest.read_otherwise > 0
    assert not list(Path("again").rglob("format1.json"))
    assert (
        agora.replay("again", quiet=True).manifest.read_otherwise == again.manifest.read_otherwise
    )


@pytest.mark.parametrize("name", ["polished", "personas"])
def test_format_1_replays_where_todays_readers_disagree_with_it_in_every_way(name):
    with tarfile.open(Path(__file__).parent / "stored" / "version-1-misread.tar.xz") as stored:
        stored.extractall(filter="data")
    manifest = agora.replay(name, quiet=True).manifest
    assert manifest.unreadable > 0 and manifest.read_otherwise > manifest.replies / 4


def test_a_replay_does_not_claim_to_have_spent_anything(version_1):
    said = " ".join(CliRunner().invoke(app, ["replay", str(version_1("posts"))]).output.split())
    assert "This replay made no calls" in said
    assert "calls made" not in said
    assert "would take" in said


def test_an_unfinished_folder_of_format_1_is_left_whole_with_a_cure(version_1):
    folder = version_1("stopped")
    before = {path: path.read_bytes() for path in folder.rglob("*.*") if path.name != ".lock"}
    with pytest.raises(agora.FolderError, match="agora cache import"):
        run(version_1("posts.yaml"), provider=Scripted(), out=folder)
    assert before == {path: path.read_bytes() for path in before}
    assert agora.cache_import(folder, cache="new") > 0
