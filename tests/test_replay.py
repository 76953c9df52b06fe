"""Replay from the recording alone, and runs with the network off."""

import gzip
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from scripted import Scripted, run

import agora
from agora.llm.asker import key_of
from agora.llm.pool import Source
from agora_plugins.providers.hosted import DeepSeek


@pytest.mark.slow
def test_a_moved_folder_replays_with_no_server_key_cache_inputs_or_litellm(server, monkeypatch):
    Path("edges.csv").write_text(
        "source,target\n" + "".join(f"{n},{n * 3 % 11}\n{n},{n + 1}\n" for n in range(10))
    )
    run("demo", provider="deepseek", graph="edges.csv", steps=12, seeds=2, out="run")
    Path("edges.csv").unlink()
    shutil.rmtree("cache")
    shutil.move("run", "moved")
    monkeypatch.delenv("DEEPSEEK_API_KEY")
    calls = server.calls
    script = (
        "import sys, agora; agora.replay('moved');"
        "assert not {'litellm', 'networkit', 'torch'} & set(sys.modules);"
        "agora.replay('moved', out='again'); assert 'litellm' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
    for table in ("summary.csv", "metrics.csv", "study.yaml"):
        assert Path("again", table).read_bytes() == Path("moved", table).read_bytes()
    assert server.calls == calls > 0
    assert not Path("cache").exists()


@pytest.fixture
def recorded():
    return run("demo", provider=Scripted(), only="baseline", steps=8, seeds=1, out="run").runs[0]


def rewrite(recorded, change):
    (path,) = recorded.path.glob("recording-*")
    records = [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]
    last = records.pop()
    lines = map(json.dumps, filter(None, [*records, change(last)]))
    path.write_bytes(gzip.compress("".join(f"{line}\n" for line in lines).encode()))
    return last


def test_a_missing_reply_is_named_even_if_the_cache_has_it(recorded):
    _, agent, _, _, turn, *_ = rewrite(recorded, lambda record: None)["draw"]
    with pytest.raises(agora.MissingReplyError) as caught:
        agora.replay("run", quiet=True)
    for part in ("baseline, seed 0", f"({turn})", f"agent '{agent}'", "'rating'"):
        assert part in str(caught.value)


def test_an_edited_reply_is_caught(recorded, no_report):
    rewrite(recorded, lambda record: record | {"text": str((int(record["text"]) + 50) % 100)})
    with pytest.raises(agora.MismatchError, match="does not reproduce"):
        agora.replay("run", out="again", quiet=True)
    with pytest.raises(agora.FolderError, match="unfinished"):
        agora.load("again")


def test_an_edited_table_is_caught(recorded):
    summary = Path("run/summary.csv")
    original = summary.read_text()
    summary.write_text(original.replace("0.", "1.", 1))
    with pytest.raises(agora.MismatchError, match=r"summary\.csv"):
        agora.replay("run", quiet=True)
    summary.write_text(original)
    pq.write_table(recorded.table("posts").slice(1), recorded.path / "posts.parquet")
    with pytest.raises(agora.MismatchError, match=r"posts\.parquet"):
        agora.replay("run", quiet=True)


def test_replay_never_overwrites(recorded):
    with pytest.raises(agora.FolderError, match="already holds"):
        agora.replay("run", out="run", quiet=True)


def test_offline_uses_the_cache_without_a_key_and_names_what_it_lacks(server, monkeypatch):
    options = {"provider": "deepseek", "only": "baseline", "seeds": 1}
    run("demo", steps=3, **options)
    monkeypatch.delenv("DEEPSEEK_API_KEY")
    assert run("demo", steps=3, offline=True, out="offline", **options).manifest.calls == 0
    with pytest.raises(agora.MissingReplyError, match="seed 0, step 4"):
        run("demo", steps=4, offline=True, **options)
    # A test server's replies never pass for another address's.
    monkeypatch.setenv("DEEPSEEK_API_BASE", f"{server.url}/other")
    with pytest.raises(agora.MissingReplyError, match="step 1"):
        run("demo", steps=3, offline=True, out="elsewhere", **options)


def test_the_key_of_a_call_is_fixed_for_good():
    import hashlib

    text = (
        '{"model":"deepseek/deepseek-flash","thinking":{"type":"disabled"}}'
        '[1,"Hi",[0.7,120,null],[0,"a","poster","post","a#1",0,0]]'
    )
    draw = [0, "a", "poster", "post", "a#1", 0, 0]
    key = key_of(Source(DeepSeek()), agora.Question("post", 0.7, 120), "Hi", draw)
    assert key == hashlib.sha256(text.encode()).hexdigest()[:32]


def test_a_newer_format_is_named(recorded):
    path = Path("run/manifest.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format_version": 99}))
    with pytest.raises(agora.FolderError, match="newer Agora"):
        agora.load("run")
