"""What a release stored opens whole, and gives the same results."""

import tarfile
from pathlib import Path

import pandas as pd
import pytest

import agora
from agora_plugins import rephrasing

RUNS = ["posts", "posts.agora", "numeric", "polishing", "hcog", "by-surrogate"]


@pytest.fixture
def version_2(monkeypatch):
    """Puts all that tests/stored/README.md lists for it in the working directory."""
    monkeypatch.setattr("agora.reporting.page.write_report", lambda results: None)
    with tarfile.open(Path(__file__).parent / "stored" / "version-2.tar.xz") as archive:
        archive.extractall(filter="data")


@pytest.mark.parametrize("name", ["posts", "late", "by-surrogate"])
def test_a_run_of_version_2_replays_to_the_same_bytes(name, version_2):
    again = agora.replay(name, out="again", quiet=True)
    for table in ("summary.csv", "metrics.csv"):
        assert (again.path / table).read_bytes() == Path(name, table).read_bytes()
    assert again.opinions.equals(agora.load(name).opinions)


def test_a_run_that_lost_ties_of_its_own_opens_and_says_why_it_does_not_replay(version_2):
    assert len(agora.load("ended").opinions) == 4 * 8
    with pytest.raises(agora.MismatchError, match="also removed those that agents had of their"):
        agora.replay("ended", quiet=True)


def test_a_batch_of_version_2_replays_to_the_same_pairs(version_2):
    again = rephrasing.read_generated(agora.replay("generate", out="again", quiet=True).path)
    assert again.write().read_bytes() == Path("generate/pairs.csv").read_bytes()


def test_a_batch_of_version_2_packs_without_what_no_replay_needs(version_2, cli):
    assert "It leaves out 'email'" in cli("pack", "generate", "bare").stdout
    rows = agora.load("bare.agora").rows
    assert (rows.column_names, rows["text"].null_count) == (["row", "text"], 2)
    assert "4 rows of your" in cli("pack", "generate", "whole", "--columns", "email").stdout
    again = rephrasing.read_generated(agora.replay("whole", out="again", quiet=True).path)
    assert again.write().read_bytes() == Path("generate/pairs.csv").read_bytes()


def test_a_surrogate_of_version_2_gives_the_run_that_it_gave(version_2):
    now = agora.run("small.yaml", out="now", surrogate="surrogate.json", quiet=True, report=False)
    assert now.opinions.equals(agora.load("by-surrogate").opinions)


@pytest.mark.parametrize("name", RUNS)
def test_a_run_replays_to_the_same_bytes(name, version_1, no_report):
    stored = agora.load(version_1(name))
    again = agora.replay(stored.path, out="again", quiet=True)
    for table in ("summary.csv", "metrics.csv"):
        assert (again.path / table).read_bytes() == (stored.path / table).read_bytes()
    assert again.posts.equals(stored.posts)
    assert again.opinions.equals(stored.opinions)


def test_the_stored_run_has_retried_and_lost_replies(version_1):
    manifest = agora.load(version_1("posts")).manifest
    assert (manifest.questions, manifest.asked_again, manifest.unreadable) == (386, 89, 16)


@pytest.mark.parametrize("name", ["generate", "generate.agora"])
def test_a_rephrased_corpus_opens_and_replays(name, version_1):
    agora.replay(path := version_1(name), quiet=True)
    found = rephrasing.read_generated(path)
    assert found.counts[["rephrased", "refused"]].to_numpy().tolist() == [[26, 4], [26, 4]]


def test_a_cache_has_every_reply_under_todays_key(version_1):
    cache, run = version_1("cache"), version_1("posts")
    contents = agora.cache_contents(cache)
    assert contents.damaged == 0
    assert agora.cache_import(run, cache=cache) == 0
    assert agora.cache_import(run, cache="empty") == agora.load(run).manifest.calls


def test_a_surrogate_gives_the_run_that_it_gave(version_1):
    settings = {"surrogate": version_1("surrogate.json"), "only": ["baseline", "attack"]}
    now = agora.run(version_1("posts.yaml"), out="now", quiet=True, report=False, **settings)
    assert now.opinions.equals(agora.load(version_1("by-surrogate")).opinions)


def test_a_corrector_gives_the_scores_that_it_gave(version_1):
    rephrasing.apply(version_1("corrector"), version_1("corpus.csv"), "now", anyway=True)
    was, now = pd.read_csv(version_1("applied-texts.csv")), pd.read_csv("now/texts.csv")
    assert was["compound_corrected"].notna().all()
    pd.testing.assert_frame_equal(now, was)
