"""Workers and clusters change how soon a result comes, and nothing else."""

import json
import os
import signal
import subprocess
import sys
import threading
import time

import fixture_model
import psutil
import pytest
from clusters import Cluster
from loopback import Server, error
from scripted import Scripted, run

import agora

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
    alone = run("demo", provider="deepseek", out="alone", cache="a", workers=1, **SMALL)
    model = after(150, lambda: [one.kill() for one in children()])
    flaky = iter(range(10**9))
    serve(Server(lambda prompt: model(prompt) if next(flaky) % 20 else error(500, "No.")))
    spread = run("demo", provider="deepseek", out="spread", cache="b", workers=2, **SMALL)
    assert tables(spread.path) == tables(alone.path)
    agora.replay("spread", quiet=True)


@pytest.mark.slow
def test_an_interrupt_keeps_the_replies_that_workers_were_fetching(serve, cli, tmp_path):
    server = serve(Server(after(100, lambda: os.killpg(process.pid, signal.SIGINT)), 0.2))
    arguments = "run", "--provider=deepseek", "--steps=30", "--seeds=2", "--out=run", "--workers=2"
    process = subprocess.Popen(
        [sys.executable, "-m", "agora", *arguments],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    said = process.communicate()[1]
    assert (process.returncode, "Traceback" in said) == (130, False), said
    server.latency = 0
    cli(*arguments[:-1], "--cache=empty")
    assert json.loads((tmp_path / "run/manifest.json").read_text())["calls"] == server.calls


@pytest.mark.slow
def test_a_dask_cluster_that_loses_a_worker_gives_the_bytes_of_a_local_run(serve, cli, tmp_path):
    arguments = "run", "--provider=deepseek", "--steps=30", "--seeds=2"
    server = serve(Server())
    cli(*arguments, "--out=local", "--cache=a", "--workers=1")
    calls, server.latency = server.calls, 0.02
    with Cluster(tmp_path / "cluster") as cluster:
        cluster.add_worker()
        cluster.add_worker()
        server.model = after(calls // 2, cluster.workers[0].kill)
        done = cli(*arguments, "--out=spread", "--cache=b", "--cluster", cluster.address)
        assert "A worker was lost" in done.stderr
        assert tables(tmp_path / "spread") == tables(tmp_path / "local")
        assert agora.load("spread").manifest.calls == calls
        assert "Verified" in cli("replay", "spread", "--cluster", cluster.address).stdout

        # Its replies would be cached as those of the service that this process names.
        serve(Server())
        done = cli(*arguments, "--out=elsewhere", "--cluster", cluster.address, status=1)
        assert f"A worker would ask '{server.url}" in done.stderr
