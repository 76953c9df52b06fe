"""Workers and clusters change how soon a result comes, and nothing else."""

import asyncio
import os
import signal
import socket
import subprocess
import sys
import threading
import time

import fixture_model
import psutil
import pytest
from clusters import IMPORTS, Cluster
from loopback import Server, error
from scripted import Scripted, run
from travelling import Plain, Stuck

import agora
from agora.results.files import write_text
from agora.workers.transfer import copy

SMALL = {"steps": 40, "seeds": 3}


def tables(folder):
    paths = [*folder.glob("*.csv"), *folder.rglob("*.parquet")]
    assert {"summary.csv", "metrics.csv", "opinions.parquet"} <= {path.name for path in paths}
    return {path.relative_to(folder): path.read_bytes() for path in paths}


def children():
    found = psutil.Process().children()
    return [one for one in found if "agora.workers.processes" in one.cmdline()]


def after(calls, act):
    """The fixture's rules, which do `act` as that call arrives."""
    seen = iter(range(1, 10**9))

    def model(prompt):
        if next(seen) == calls:
            act()
        return fixture_model.reply(prompt)

    return model


def script(code, **environment):
    start = "import agora; from travelling import *; "
    return subprocess.Popen(
        [sys.executable, "-c", start + code],
        env=os.environ | IMPORTS | environment,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A job in a shell's background would ignore it.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


class Process(agora.Metric):
    over_ordinary = False

    def measure(self, view, rng):
        print("a plugin's own output")
        return {"process": os.getpid()}


def test_workers_give_the_same_bytes_and_pay_for_shared_calls_once(tmp_path):
    alone = run("demo", provider=Scripted(), out="alone", cache="a", workers=1, **SMALL)
    spread = run("demo", provider=Scripted(), out="spread", cache="b", workers=2, **SMALL)
    assert tables(spread.path) == tables(alone.path)
    assert spread.manifest.calls == alone.manifest.calls < alone.manifest.replies
    assert spread.manifest.cost == pytest.approx(alone.manifest.calls * 110e-6)
    assert not children()

    again = agora.replay("spread", out="again", workers=2, quiet=True)
    assert tables(again.path).items() >= tables(alone.path).items()


def test_a_plugin_from_a_notebook_runs_on_every_worker(tmp_path):
    class Doubled(agora.Metric):
        def measure(self, view, rng):
            return {"doubled": 2 * view.opinions.var()}

    settings = {"seeds": 6, "steps": 40, "metrics": [Doubled(), Process()]}
    summary = run("demo", out="run", workers=2, **settings).summary
    assert list(summary["doubled"]) == pytest.approx(list(2 * summary["polarization"]))
    assert len(set(summary["process"]) - {os.getpid()}) == 2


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

    # A sleep passes for work, so that the machine's load does not decide this test.
    monkeypatch.setattr(time, "thread_time", time.monotonic)
    monkeypatch.setattr("joblib.cpu_count", lambda: 2)
    summary = run(
        "demo", out="run", metrics=[Slow()], steps=10, seeds=60, only=["baseline"]
    ).summary
    assert summary["process"].iloc[0] == main != summary["process"].iloc[-1]


def test_a_fault_on_a_worker_comes_back_with_its_traceback():
    class Broken(agora.Metric):
        def measure(self, view, rng):
            return {"broken": 1 / 0}

    with pytest.raises(ZeroDivisionError) as caught:
        run("demo", out="run", metrics=[Broken()], workers=2, **SMALL)
    assert "in measure" in caught.value.__notes__[0]
    assert not children()


def test_bad_choices_of_workers_are_named():
    lock = threading.Lock()

    class Locked(agora.Metric):
        def measure(self, view, rng):
            return {"locked": lock.locked()}

    with pytest.raises(agora.PluginError, match="cannot be sent to workers"):
        run("demo", out="run", metrics=[Locked()], workers=2, **SMALL)
    with pytest.raises(agora.StudyError, match="not both"):
        run("demo", workers=2, cluster="tcp://127.0.0.1:1")


def test_a_file_arrives_though_another_run_writes_the_same_one_meanwhile(tmp_path):
    path = tmp_path / "inputs" / "communities.parquet"

    class Peer:
        async def call(self, *arguments):
            write_text(path, "the same")
            return b"the same"

    asyncio.run(copy(Peer(), path.name, path, tmp_path / "run"))
    assert [one for one in tmp_path.rglob("*") if one.is_file()] == [path]
    assert path.read_text() == "the same"


def test_scoring_says_that_it_uses_no_workers(caplog):
    agora.score(["good"], scorer="vader", workers=2, quiet=True)
    assert "runs in this process" in caplog.text


@pytest.mark.slow
def test_a_worker_with_other_code_for_a_plugin_is_refused(tmp_path, monkeypatch):
    code = "import agora\nclass Edited(agora.Metric):\n def measure(*_): return {'x': %d}"
    (module := tmp_path / "edited_plugin.py").write_text(code % 1)
    monkeypatch.syspath_prepend(tmp_path)
    from edited_plugin import Edited

    module.write_text(code % 22)
    with pytest.raises(agora.PluginError, match="other code for the plugin"):
        run("demo", out="run", metrics=[Edited()], workers=2, seeds=1, only=["baseline"])


@pytest.mark.slow
def test_a_killed_study_leaves_no_worker_and_no_scratch_folder(tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    stuck = "metrics=[Stuck(note='note', seconds=600)], seeds=1, only=['baseline']"
    with script(f"agora.run({stuck}, workers=2)", TMPDIR=str(scratch)) as process:
        until(lambda: (note := tmp_path / "note").exists() and note.read_text())
        [worker] = psutil.Process(process.pid).children()  # one run needs no second
        assert list(scratch.glob("agora-*"))
        process.kill()
        try:
            process.communicate(timeout=60)  # the worker holds its stderr open
        except subprocess.TimeoutExpired:
            worker.kill()
            raise
    assert not list(scratch.glob("agora-*"))


@pytest.mark.slow
def test_the_cap_and_the_limits_hold_for_all_workers_together(serve):
    arrivals = []
    server = serve(
        Server(lambda prompt: arrivals.append(time.time()) or fixture_model.reply(prompt), 0.05)
    )
    limits = {"max_cost": 0.005, "concurrency": 3, "requests_per_minute": 1200}
    with pytest.raises(agora.CostError):
        run("demo", provider="deepseek", out="run", workers=2, **limits)
    price = agora.registry.load("provider", "deepseek")().price()
    assert 0.004 < price.cost(server.input_tokens, server.output_tokens) <= 0.005
    assert server.most_in_flight <= 3
    assert (len(arrivals) - 1) / (arrivals[-1] - arrivals[0]) < 25


@pytest.mark.slow
def test_lost_workers_and_failed_calls_change_no_byte(serve):
    serve(Server())
    study = {"provider": Plain(), "steps": 20, "seeds": 2}
    alone = run("demo", out="alone", cache="a", workers=1, **study)
    model = after(100, lambda: [one.kill() for one in children()])
    flaky = iter(range(10**9))
    serve(Server(lambda prompt: model(prompt) if next(flaky) % 20 else error(500, "No.")))
    spread = run("demo", out="spread", cache="b", workers=2, **study)
    assert tables(spread.path) == tables(alone.path)
    agora.replay("spread", quiet=True)


@pytest.mark.slow
def test_an_interrupted_study_goes_on_and_grows_on_workers_and_pays_nothing_twice(serve):
    def stop():
        for worker in psutil.Process(process.pid).children():
            worker.terminate()  # as SLURM does to every process of a job
        os.killpg(process.pid, signal.SIGINT)

    server = serve(Server(after(60, stop), 0.1))
    study = "provider=Plain(), steps=15, seeds=2, concurrency=4"
    process = script(f"agora.run({study}, out='run', workers=2, report=False)")
    said = process.communicate()[1]
    assert (said.count("Traceback"), said.split()[-1]) == (1, "KeyboardInterrupt"), said
    server.latency, more = 0, {"provider": Plain(), "steps": 20, "seeds": 3}
    grown = run("demo", out="run", cache="empty", workers=2, **more)
    assert grown.manifest.calls == server.calls
    alone = run("demo", out="alone", cache="other", workers=1, **more)
    assert tables(grown.path) == tables(alone.path)
    assert grown.manifest.calls == alone.manifest.calls


@pytest.mark.slow
def test_a_dask_cluster_that_loses_a_worker_gives_the_bytes_of_a_local_run(
    serve, tmp_path, caplog, monkeypatch
):
    study, server = {"provider": Plain(), "steps": 20, "seeds": 2}, serve(Server())
    local = run("demo", out="local", cache="a", workers=1, **study)
    calls, server.latency = server.calls, 0.02
    with Cluster(tmp_path / "cluster") as cluster:
        cluster.add_worker()
        cluster.add_worker()
        there = {"cluster": cluster.address}
        until(lambda: all("Registered to" in log.read_text() for log in cluster.worker_logs()))
        server.model = after(calls // 2, cluster.workers[0].kill)
        spread = run("demo", out="spread", cache="b", **study, **there)
        assert caplog.text.count("A worker was lost") == 1
        assert tables(spread.path) == tables(local.path)
        assert spread.manifest.calls == calls
        agora.replay("spread", quiet=True, **there)

        # A worker that says nothing for long is still at work.
        with monkeypatch.context() as patch:
            patch.setattr("agora.workers.cluster._SILENCE", 4)
            patch.setattr("agora.workers.cluster._HEARTBEAT_EVERY", 0)
            stuck = Stuck(note=str(tmp_path / "note"), seconds=5)
            run("demo", out="stuck", metrics=[stuck], seeds=1, only=["baseline"], **there)
        assert caplog.text.count("A worker was lost") == 1

        # Its replies would be cached as those of the service that this process names.
        with monkeypatch.context() as patch:
            patch.setenv("DEEPSEEK_API_BASE", f"{server.url}/other")
            with pytest.raises(agora.ProviderError, match=f"A worker would ask '{server.url}'"):
                run("demo", out="elsewhere", **study, **there)

        monkeypatch.setattr("agora.workers.cluster._CONNECT_WAIT", 3)
        server.model = after(calls // 2, cluster.scheduler.kill)
        with pytest.raises(agora.StudyError, match="has gone"):
            run("demo", out="orphaned", cache="c", **study, **there)
    assert tables(run("demo", out="orphaned", cache="c", **study).path) == tables(local.path)


@pytest.mark.slow
def test_an_address_with_no_scheduler_leaves_a_finished_folder_as_it_is(monkeypatch):
    monkeypatch.setattr("agora.workers.cluster._CONNECT_WAIT", 0.2)
    before = tables(run("demo", out="run", steps=5, seeds=1).path)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(agora.StudyError, match="No Dask scheduler answers"):
            run("demo", out="run", steps=10, seeds=1, cluster=address)
    assert tables(agora.load("run").path) == before
