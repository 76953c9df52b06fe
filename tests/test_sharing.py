"""Packed runs: one file that replays anywhere, and holds nothing but the run."""

import gc
import gzip
import os
import shutil
import zipfile
from pathlib import Path

import pytest
from faulty import Faulty, results_in, run
from loopback import error

import agora
from agora import registry


@pytest.fixture
def packed(server):
    run("run", steps=4)
    return agora.pack("run", "paper")


def test_a_packed_run_replays_with_no_key_cache_or_folder(packed, server, monkeypatch):
    expected, calls = results_in("run"), server.calls
    shutil.rmtree("run")
    monkeypatch.delenv("DEEPSEEK_API_KEY")
    monkeypatch.delenv("DEEPSEEK_API_BASE")
    assert packed == Path("paper.agora")
    assert agora.replay(packed, quiet=True).complete
    assert results_in((results := agora.load("paper")).path) == expected
    assert len(results.posts) and server.calls == calls


def test_the_same_run_packs_to_the_same_bytes_without_stray_files(packed, cli):
    shutil.copytree("run", "copy")
    os.utime("copy/manifest.json", (0, 0))
    for name in (".env", "notes.txt", "runs/keys.json"):
        Path("copy", name).write_text("private")
    assert "again.agora" in cli("pack", "copy", "again").stdout
    assert Path("again.agora").read_bytes() == packed.read_bytes()
    assert agora.pack(packed, "third").read_bytes() == packed.read_bytes()


def test_a_name_with_an_ending_is_written_as_it_was_given(packed):
    assert agora.pack("run", "supplement.zip") == Path("supplement.zip")
    assert agora.replay("supplement.zip", quiet=True).complete


def test_packing_overwrites_nothing_and_refuses_an_unfinished_run(packed):
    assert agora.pack("run", packed) == packed
    Path("other.agora").write_text("mine")
    with pytest.raises(agora.FolderError, match="exists already"):
        agora.pack("run", "other.agora")
    assert Path("other.agora").read_text() == "mine"
    with pytest.raises(agora.CostError):
        run("stopped", max_cost=0)
    with pytest.raises(agora.FolderError, match="unfinished"):
        agora.pack("stopped", "stopped")
    assert sorted(path.name for path in Path().glob("*.agora*")) == ["other.agora", "paper.agora"]


def test_the_unpacked_folder_lasts_as_long_as_its_results(packed):
    one = agora.load(packed).runs[0]
    gc.collect()
    assert len(one.table("agents")) == 50
    path = one.path
    del one
    gc.collect()
    assert not path.exists()


def test_a_shipped_recording_opens_by_name(packed, monkeypatch):
    monkeypatch.setattr(registry, "files", lambda *_: {"shipped-demo": packed})
    assert agora.load("shipped-demo").complete
    with pytest.raises(agora.FolderError, match="Did you mean 'shipped-demo'"):
        agora.load("shiped-demo")


def test_no_key_reaches_a_folder_a_cache_or_a_log(serve, monkeypatch, caplog, capfd):
    server, key = serve(Faulty()), os.environ["DEEPSEEK_API_KEY"]
    monkeypatch.setenv("DEEPSEEK_API_BASE", f"{server.url}/{key}")
    server.fault = error(401, f"Bad key {key}")
    with pytest.raises(agora.ProviderError) as raised:
        run("run", steps=4)
    server.fault = None
    run("run", steps=4)
    with zipfile.ZipFile(agora.pack("run", "run")) as archive:
        archive.extractall("unpacked")
    seen = f"{raised.value} {caplog.text} {capfd.readouterr()}".encode()
    for path in filter(Path.is_file, Path().rglob("*")):
        seen += gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    assert server.url.encode() in seen
    assert key.encode() not in seen
