"""The classical rules, against results that are known in closed form."""

import networkx as nx
import numpy as np
import pytest
from scripted import CALLS, Scripted, run


def simulate(graph, opinions, updater, channel, steps, provider=None, **more):
    nx.set_node_attributes(graph, dict(enumerate(opinions)), "opinion")
    study = {"updater": updater, "channel": channel, "agent": "numeric", "seeds": 1} | more
    return run(study, graph=graph, scale="-1:1", steps=steps, provider=provider)


def influence(graph):
    heard = nx.to_numpy_array(graph, nodelist=sorted(graph)).T
    return heard / heard.sum(axis=1, keepdims=True)


GRAPH = nx.DiGraph([(0, 1), (1, 2), (2, 3), (3, 0), (0, 2), (1, 0), (3, 1)])
START = np.array([-0.9, 0.1, 0.4, 0.8])


def test_friedkin_johnsen_reaches_its_fixed_point():
    results = simulate(GRAPH, START, "friedkin-johnsen", "rounds", 200)
    own = results.agents["stubbornness"].to_numpy()
    fixed = np.linalg.solve(np.eye(4) - (1 - own)[:, None] * influence(GRAPH), own * START)
    assert results.runs[0].opinions_at() == pytest.approx(fixed)


def test_friedkin_johnsen_under_broadcast_has_that_fixed_point_as_its_mean():
    equal = {"activeness": {"type": "constant", "value": 0.5}}
    results = simulate(
        GRAPH, START, "friedkin-johnsen", "broadcast", 20_000, population=equal, snapshot_every=5
    )
    own = results.agents["stubbornness"].to_numpy()
    fixed = np.linalg.solve(np.eye(4) - (1 - own)[:, None] * influence(GRAPH), own * START)
    means = results.opinions.groupby("agent")["opinion"].mean()
    assert means.tolist() == pytest.approx(fixed, abs=0.02)


def test_degroot_agrees_on_the_mean_weighted_by_the_left_eigenvector():
    results = simulate(GRAPH, START, "degroot", "rounds", 500)
    own = results.agents["stubbornness"].to_numpy()
    values, vectors = np.linalg.eig((np.diag(own) + (1 - own)[:, None] * influence(GRAPH)).T)
    weights = vectors[:, values.real.argmax()].real
    assert results.runs[0].opinions_at() == pytest.approx([weights @ START / weights.sum()] * 4)


def test_degroot_under_broadcast_reaches_consensus():
    equal = {"activeness": {"type": "constant", "value": 0.5}}
    final = (
        simulate(GRAPH, START, "degroot", "broadcast", 2000, population=equal).runs[0].opinions_at()
    )
    assert np.ptp(final) < 1e-9
    assert -0.9 < final[0] < 0.8


def test_hegselmann_krause_by_hand():
    rule = {"type": "bounded-confidence", "confidence": 0.25}
    one = simulate(nx.complete_graph(4), [-0.75, 0, 0.25, 0.5], rule, "rounds", 2).runs[0]
    assert one.opinions_at(1).tolist() == [-0.75, 0.125, 0.25, 0.375]
    assert one.opinions_at(2).tolist() == [-0.75, 0.25, 0.25, 0.25]


@pytest.mark.parametrize(("confidence", "clusters"), [(1.0, 1), (0.4, 2)])
def test_deffuant_keeps_the_mean_and_ends_in_one_over_confidence_clusters(confidence, clusters):
    rule = {"type": "bounded-confidence", "confidence": confidence, "rate": 0.5}
    equal, start = {"activeness": {"type": "constant", "value": 1}}, np.linspace(-1, 1, 100)
    results = simulate(nx.complete_graph(100), start, rule, "pairs", 6000, population=equal)
    final = np.sort(results.runs[0].opinions_at())
    sizes = np.diff([0, *np.flatnonzero(np.diff(final) > 0.1) + 1, 100])
    assert final.mean() == pytest.approx(0, abs=1e-12)
    assert (sizes > 10).sum() == clusters


def test_bounded_confidence_under_broadcast_ignores_distant_posts():
    rule = {"type": "bounded-confidence", "confidence": 0.3, "rate": 0.3}
    equal = {"activeness": {"type": "constant", "value": 1}}
    results = simulate(
        nx.complete_graph(3), [-0.8, 0.4, 0.6], rule, "broadcast", 300, population=equal
    )
    lone, first, second = results.runs[0].opinions_at()
    assert lone == -0.8
    assert 0.4 < first == pytest.approx(second)


def test_a_mixed_population_hears_each_other():
    CALLS.clear()
    mixed = {"agent": "poster", "interventions": {"mix": {"alpha": 0.5, "updater": "degroot"}}}
    results = simulate(nx.path_graph(2), [-0.6, 0.6], "rating", "rounds", 1, Scripted(), **mixed)
    numeric = results.agents.query("updater == 'degroot'").iloc[0]
    own, start = numeric["stubbornness"], numeric["intrinsic"]
    assert results.runs[0].opinions_at()[numeric["agent"]] == pytest.approx((2 * own - 1) * start)
    assert len(CALLS) == 2
    assert any(f": {round(50 + 50 * start)} on a scale" in prompt for prompt in CALLS)
