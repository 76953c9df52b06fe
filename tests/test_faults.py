"""Whole studies against a server that fails, and against the cap."""

import socket
import time
from pathlib import Path

import fixture_model
import pytest
from faulty import Faulty, results_in, run
from loopback import Response, completion, error

import agora
from agora.llm.budget import spent_in


def spent(out):
    return spent_in(Path(out, "spent.txt"))


@pytest.mark.parametrize(
    "settings",
    [
        {"deadline": 0.5},
        pytest.param({"steps": 30, "seeds": 2}, marks=pytest.mark.slow),
        pytest.param({"provider": "gpt-4.1-mini"}, marks=pytest.mark.slow),
    ],
)
def test_a_fifth_of_calls_failing_changes_no_byte(serve, settings, monkeypatch):
    # Deadlines still follow the server's pace, but each call that hangs is waited for less.
    monkeypatch.setattr("agora.llm.deadlines._LEAST_HOSTED", 0.5)
    server = serve(Faulty())
    run("clean", **settings)
    server.share, server.input_tokens, server.output_tokens = 0.2, 0, 0
    run("faulty", **settings)
    assert len(server.failed) == 7
    assert results_in("faulty") == results_in("clean")
    assert spent("faulty") >= server.bill()


def after(calls, response, server):
    return lambda prompt: response if server.calls > calls else fixture_model.reply(prompt)


def test_an_empty_balance_stops_at_once_and_costs_nothing(serve):
    server = serve(Faulty())
    run("clean")
    needed, server.calls, bill = server.calls, 0, server.bill()
    server.model = after(40, error(402, "Insufficient Balance"), server)
    with pytest.raises(agora.ProviderError, match="out of credit"):
        run("out", concurrency=4)
    assert server.calls <= 44
    with pytest.raises(agora.FolderError, match="unfinished"):
        agora.load("out")
    assert not Path("out/summary.csv").exists()
    server.model = fixture_model.reply
    run("out", cache="another")
    assert results_in("out") == results_in("clean")
    assert needed > 40
    assert server.bill() == pytest.approx(2 * bill)
    assert spent("out") == pytest.approx(bill)


def test_another_model_under_the_same_name_stops_the_study(serve):
    server = serve(Faulty())
    server.model = after(20, Response(completion("50", model="newer")), server)
    for _ in range(2):  # on a resume too
        with pytest.raises(agora.ProviderError, match="and now by"):
            run("out", concurrency=4)
    assert agora.cache_contents("out-cache").holdings[0].replies <= 20


@pytest.mark.slow
def test_a_server_that_never_answered_stops_the_study_in_seconds(server, monkeypatch):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        monkeypatch.setenv("DEEPSEEK_API_BASE", f"http://127.0.0.1:{unused.getsockname()[1]}")
        began = time.monotonic()
        with pytest.raises(agora.ProviderError, match=r"cannot be reached.*address"):
            run("out")
    assert time.monotonic() - began < 60
    assert spent("out") == 0


def with_usage(change):
    def model(prompt):
        body = completion(fixture_model.reply(prompt), prompt=prompt)
        change(body)
        return Response(body)

    return model


def reasons(body):
    body["usage"]["completion_tokens"] += 900
    body["usage"]["total_tokens"] += 900


@pytest.mark.parametrize(
    ("server", "step", "used"),
    [
        (Faulty(latency=0.01), 0.002, 0.8),
        (Faulty(0.2, ("cut", "hang", "503")), 0.002, 0.3),
        (Faulty(model=with_usage(reasons), latency=0.01), 0.01, 0.7),
    ],
    ids=["plain", "lost calls", "unbounded reasoning"],
)
def test_spending_never_passes_the_cap_and_comes_up_to_it(serve, server, step, used):
    serve(server)
    for cap in (step, step, 2 * step):
        with pytest.raises(agora.CostError, match="--max-cost"):
            run("out", max_cost=cap, deadline=0.3, steps=30)
        assert used * cap < server.bill() <= spent("out") + 1e-9 <= cap + 1e-9


def test_a_reply_without_usage_is_charged_at_its_worst(serve):
    server = serve(Faulty(model=with_usage(lambda body: body.pop("usage"))))
    with pytest.raises(agora.CostError):
        run("out", max_cost=0.003)
    sent = [(len(one["messages"][0]["content"]), one["max_tokens"]) for one in server.requests]
    assert sum(size * 0.30 + most * 1.20 for size, most in sent) / 1e6 <= spent("out") <= 0.003


@pytest.mark.parametrize("text", ["nan", "-5", "much"])
def test_a_damaged_ledger_is_not_taken_for_nothing_spent(server, text):
    with pytest.raises(agora.CostError):
        run("out", max_cost=0.0005)
    Path("out/spent.txt").write_text(text)
    with pytest.raises(agora.FolderError, match=r"spent\.txt is damaged"):
        run("out", max_cost=0.0005)
