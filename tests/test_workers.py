"""Workers and clusters change how soon a result comes, and nothing else."""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from clusters import IMPORTS, Cluster
from scripted import Scripted, run
from travelling import InProcess, Process, Stuck

import agora

SMALL = {"steps": 40, "seeds": 3}


def tables(folder):
    paths = [*folder.glob("*.csv"), *folder.rglob("*.parquet")]
    assert {"summary.csv", "metrics.csv", "opinions.parquet"} <= {path.name for path in paths}
    return {path.relative_to(folder): path.read_bytes() for path in paths}


def alive(processes):
    found = []
    for one in processes:
        with suppress(psutil.NoSuchProcess):
            found += [one] * (one.status() != psutil.STATUS_ZOMBIE)
    return found


def workers():
    children = alive(psutil.Process().children())
    return {one.pid for one in children if "LokyProcess" in " ".join(one.cmdline())}


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def busy(note):
    """The processes that have started a run with the metric `Stuck`."""
    return [int(line) for line in note.read_text().split()] if note.exists() else []


@pytest.mark.slow
def test_workers_compute_runs_replays_and_a_local_models_batches_to_the_same_bytes():
    class Doubled(agora.Metric):
        def measure(self, view, rng):
            return {"doubled": 2 * view.opinions.var()}

    class Broken(agora.Metric):
        def measure(self, view, rng):
            return {"broken": 1 / 0}

    numeric, live = SMALL | {"metrics": [Doubled()]}, SMALL | {"provider": InProcess()}
    others = workers()  # joblib keeps those that scored sentiment in earlier tests
    alone = run("demo", out="alone", workers=1, **numeric)
    asked = run("demo", out="asked", cache="a", workers=1, **live)
    with agora.Session(workers=2, cache="b"):
        spread = run("demo", out="spread", **numeric)
        where = run("demo", out="where", metrics=[Process()], **SMALL).summary["process"]
        batched = run("demo", out="batched", **live)
        again = agora.replay("asked", out="again", quiet=True)
        processes = workers() - others
        with pytest.raises(ZeroDivisionError) as caught:
            run("demo", out="broken", metrics=[Broken()], **SMALL)
    assert tables(spread.path) == tables(alone.path)
    assert list(spread.summary["doubled"]) == pytest.approx(list(2 * alone.summary["polarization"]))
    assert tables(batched.path) == tables(asked.path)
    assert batched.manifest.calls == asked.manifest.calls < asked.manifest.replies
    assert {int(one.fingerprint[4:]) for one in batched.manifest.models} | {*where} == processes
    assert tables(again.path).items() >= tables(asked.path).items()
    assert "in measure" in str(caught.value.__cause__)
    assert workers() <= others


def test_a_small_study_starts_no_worker():
    summary = run("demo", out="run", metrics=[Process()], **SMALL).summary
    assert set(summary["process"]) == {os.getpid()}


@pytest.mark.slow
def test_a_study_that_keeps_this_process_busy_takes_on_workers(monkeypatch):
    main = os.getpid()

    class Slow(Process):
        def measure(self, view, rng):
            time.sleep(0.05 * (os.getpid() == main))
            return {"process": os.getpid()}

    monkeypatch.setattr("loky.cpu_count", lambda: 2)
    study = {"metrics": [Slow()], "steps": 10, "seeds": 60, "only": ["baseline"]}
    processes = run("demo", out="run", **study).summary["process"]
    assert processes.iloc[0] == main and processes.nunique() == 2


def test_bad_choices_of_workers_are_named():
    lock = threading.Lock()

    class Locked(agora.Metric):
        def measure(self, view, rng):
            return {"locked": lock.locked()}

    with pytest.raises(agora.PluginError, match="cannot be sent to workers"):
        run("demo", out="run", metrics=[Locked()], workers=2, **SMALL)
    with pytest.raises(agora.StudyError, match="not both"):
        run("demo", workers=2, cluster="tcp://127.0.0.1:1")


def test_a_live_study_says_that_it_has_no_work_for_workers(capsys):
    agora.run("demo", provider=Scripted(), steps=1, seeds=1, workers=2, report=False)
    assert "workers have nothing to do" in capsys.readouterr().err


@pytest.mark.slow
def test_a_worker_with_other_code_for_a_plugin_is_refused(tmp_path, monkeypatch):
    code = "import agora\nclass Edited(agora.Metric):\n def measure(*_): return {'x': %d}"
    (module := tmp_path / "edited_plugin.py").write_text(code % 1)
    monkeypatch.syspath_prepend(tmp_path)
    from edited_plugin import Edited

    study = {"metrics": [Edited()], "seeds": 1, "steps": 1, "only": ["baseline"]}
    run("demo", out="first", workers=1, **study)
    module.write_text(code % 22)
    with pytest.raises(agora.PluginError, match="other code for the plugin"):
        run("demo", out="run", workers=2, **study)


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["Ctrl-C", "Ctrl-C with a frozen worker", "a kill"])
def test_a_study_that_is_ended_leaves_no_process_and_no_scratch_folder(tmp_path, ending):
    (scratch := tmp_path / "scratch").mkdir()
    code = "import agora, travelling\nstuck = travelling.Stuck(note='note', seconds=600)\n"
    with subprocess.Popen(
        [sys.executable, "-c", f"{code}agora.run(metrics=[stuck], workers=2)"],
        env=os.environ | IMPORTS | {"TMPDIR": str(scratch)},
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A job in a shell's background would ignore it.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            until(lambda: len(busy(tmp_path / "note")) == 2)
            children = psutil.Process(process.pid).children(recursive=True)
            assert list(scratch.glob("agora-*"))
            if "frozen" in ending:
                os.kill(busy(tmp_path / "note")[0], signal.SIGSTOP)
            process.kill() if ending == "a kill" else os.killpg(process.pid, signal.SIGINT)
            said = process.communicate(timeout=60)[1]  # its workers hold stderr open
            until(lambda: not alive(children), 10)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    assert not list(scratch.glob("agora-*"))
    if ending != "a kill":
        assert (said.count("Traceback"), said.split()[-1]) == (1, "KeyboardInterrupt"), said


def disturbed(note, act, **options):
    """A study in which `act` gets the first worker to start a run."""
    note.unlink(missing_ok=True)
    with ThreadPoolExecutor() as threads:
        acting = threads.submit(lambda: until(lambda: busy(note)) or act(busy(note)[0]))
        stuck = Stuck(note=str(note), seconds=0.1)
        results = run("demo", metrics=[stuck], **SMALL, **options)
        acting.result()
    return tables(results.path)


@pytest.mark.slow
def test_a_killed_worker_changes_no_byte(tmp_path):
    local = disturbed(note := tmp_path / "note", lambda pid: None, out="local", workers=1)
    assert disturbed(note, lambda pid: os.kill(pid, signal.SIGKILL), out="run", workers=2) == local


@pytest.mark.slow
def test_a_dask_cluster_with_a_killed_and_a_frozen_worker_gives_the_local_bytes(
    tmp_path, monkeypatch
):
    local = disturbed(note := tmp_path / "note", lambda pid: None, out="local", workers=1)
    live = run("demo", out="live", provider=InProcess(), cache="a", **SMALL)
    patience = {"DASK_DISTRIBUTED__SCHEDULER__WORKER_TTL": "3s"}
    with Cluster(tmp_path / "cluster", **patience) as cluster:
        there = {"cluster": cluster.address}
        cluster.add_worker()
        for name in ("SIGKILL", "SIGSTOP"):
            cluster.add_worker()
            until(lambda: all("Registered to" in log.read_text() for log in cluster.worker_logs()))

            def send(pid, name=name):
                os.kill(pid, getattr(signal, name))

            assert disturbed(note, send, out=name, **there) == local
        agora.replay("live", quiet=True, **there)
        batched = run("demo", out="batched", provider=InProcess(), cache="b", **SMALL, **there)
        assert tables(batched.path) == tables(live.path)

        monkeypatch.setattr("agora.runner.executors._CONNECT_WAIT", 1)
        with pytest.raises(agora.StudyError, match="has gone"):
            disturbed(note, lambda pid: cluster.scheduler.kill(), out="orphaned", **there)
    assert disturbed(note, lambda pid: None, out="orphaned") == local


@pytest.mark.slow
def test_an_address_with_no_scheduler_leaves_a_finished_folder_as_it_is(monkeypatch):
    monkeypatch.setattr("agora.runner.executors._CONNECT_WAIT", 0.2)
    before = tables(run("demo", out="run", steps=5, seeds=1).path)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(agora.StudyError, match="No Dask scheduler answers"):
            run("demo", out="run", steps=10, seeds=1, cluster=address)
    assert tables(Path("run")) == before
