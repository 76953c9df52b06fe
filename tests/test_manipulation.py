"""The attack and the defences, on graphs small enough to work out by hand."""

import itertools
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scripted import CALLS, Scripted, run

import agora
from agora.core.graph import Start
from agora.core.world import Kind
from agora_plugins.manipulation.paths import betweenness, dependencies, sampled_betweenness
from agora_plugins.manipulation.policies import BroadenedTies

STRATEGIES = ["random", "degree", "betweenness", "community"]
FOLDERS = itertools.count()


def study(graph, opinions, interventions, *, steps=0, active=None, provider=None, **more):
    """Stubbornness 0.25 and activeness 0.2, unless only `active` agents speak."""
    graph = graph.copy()
    for node, opinion in zip(sorted(graph), opinions, strict=True):
        graph.nodes[node]["opinion"] = opinion
    rows = [
        f"{node},{opinion},0.25,{0.2 if active is None or node in active else 0}"
        for node, opinion in graph.nodes(data="opinion")
    ]
    Path("agents.csv").write_text("\n".join(["id,opinion,stubbornness,activeness", *rows]))
    return run(
        {"interventions": interventions, "snapshot_every": 1, "seeds": 1, **more},
        graph=graph,
        agents="agents.csv",
        scale="-1:1",
        steps=steps,
        provider=provider,
        out=f"run{next(FOLDERS)}",
    )


def having(results, role):
    return set(results.agents.query("role == @role")["agent"])


def three_stars():
    """Hubs 0 (four leaves), 5 (three) and 9 (two), with no tie between the stars."""
    graph = nx.Graph()
    for star in ([0, 1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11]):
        nx.add_star(graph, star)
    return graph


# Means 0.5, -0.25 and 0.1, so priorities 2.5, 3 and 2.7. Hub 0 leans against its community.
STAR_OPINIONS = [-0.1, 0.8, 0.7, 0.5, 0.6, -0.4, -0.3, -0.2, -0.1, 0.2, 0.15, -0.05]


def test_polarization_and_extremization():
    row = study(nx.path_graph(4), [-1, 0, 0.5, 0.5], {}).summary.iloc[0]
    assert (row["polarization"], row["extremization"]) == (0.375, 0.5)


def test_degree_counts_followers_not_sources():
    graph = nx.DiGraph([(0, 1), (0, 2), (1, 4), (2, 4), (3, 4)])
    attack = {"manipulators": {"budget": 1, "strategy": "degree"}}
    assert having(study(graph, [0.1, -0.1, 0, 0, 0], attack), "manipulator") == {0}


@pytest.mark.parametrize("seed", range(3))
def test_sampled_betweenness_is_exact_with_everyone_and_near_with_a_part(seed):
    graph = nx.gnp_random_graph(300, 0.008, seed, directed=True)
    exact = list(nx.betweenness_centrality(graph, normalized=False).values())
    assert sampled_betweenness(agora.read_graph(graph), 300) == pytest.approx(exact, rel=1e-6)
    rough = sampled_betweenness(agora.read_graph(graph), 100)
    assert rough.sum() == pytest.approx(sum(exact), rel=0.15)
    assert 0.85 < np.corrcoef(rough, exact)[0, 1] < 0.999


@pytest.mark.parametrize("size", [60, 300])
def test_betweenness_is_exact_in_small_and_large_networks(size):
    graph = nx.gnp_random_graph(size, 2.5 / size, 0, directed=True)
    exact = list(nx.betweenness_centrality(graph, normalized=False).values())
    assert betweenness(agora.read_graph(graph)) == pytest.approx(exact, rel=1e-6)


def test_sampled_betweenness_holds_where_paths_outnumber_a_float():
    # 1,100 diamonds in a row have 2^1100 shortest paths, and each passes through every joint.
    pairs = [
        (3 * n + a, 3 * n + b) for n in range(1100) for a, b in [(0, 1), (0, 2), (1, 3), (2, 3)]
    ]
    found = dependencies(agora.Ties(3301, *zip(*pairs, strict=True)), 0)
    assert found[3::3] == pytest.approx(np.arange(3297, -1, -3))


def test_betweenness_is_sampled_only_by_name_and_the_results_say_so():
    study = {"network": {"type": "watts-strogatz", "agents": 40_000}, "steps": 1, "seeds": 1}
    study["population"] = {"opinions": "uniform"}
    exact = {"manipulators": {"strategy": "betweenness"}}
    with pytest.raises(agora.StudyError, match="sampled-betweenness"):
        run(study | {"interventions": exact})
    sampled = {"manipulators": {"strategy": {"type": "sampled-betweenness", "sources": 2}}}
    results = run(study | {"interventions": sampled}, out="run")
    assert "shortest paths of 2 agents" in Path("run/manifest.json").read_text()
    assert "sampled betweenness" in Path("run/summary.csv").read_text()
    assert (results.agents["role"] == "manipulator").sum() == 6


def test_betweenness_finds_the_bridge():
    attack = {"manipulators": {"budget": 1, "strategy": "betweenness"}}
    assert having(study(nx.barbell_graph(4, 1), [-0.1] * 9, attack), "manipulator") == {4}


def test_random_selection_is_uniform():
    attack = {"manipulators": {"budget": 1, "strategy": "random"}}
    agents = study(nx.star_graph(2), [-0.1] * 3, attack, seeds=90).agents
    counts = agents.query("role == 'manipulator'")["agent"].value_counts()
    assert len(counts) == 3
    assert counts.between(18, 42).all()


@pytest.mark.parametrize(
    ("budget", "expected"),
    [
        (1, {5}),  # the top community's hub
        (2, {5, 9}),  # then the other side's best
        (3, {5, 9, 8}),  # the negative side has one community; equal degrees go to the mildest
        (4, {5, 9, 8, 3}),  # hub 0 is not aligned, so the mildest leaf
        (10, {1, 2, 3, 4, 5, 6, 7, 8, 9, 10}),  # all who are aligned
        (11, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10}),  # then the best-followed of the rest
    ],
)
def test_community_selection(budget, expected):
    results = study(three_stars(), STAR_OPINIONS, {"manipulators": {"budget": budget}})
    assert having(results, "manipulator") == expected


def test_community_selection_ends_when_all_lean_one_way():
    results = study(three_stars(), [0.3] * 12, {"manipulators": {"budget": 3}})
    assert having(results, "manipulator") == {0, 5, 9}


@pytest.mark.parametrize(
    ("persistence", "stubbornness", "activeness", "moves"),
    [("persistent", 1, 1, False), ("susceptible", 0.75, 0.7, True)],
)
def test_persistence(persistence, stubbornness, activeness, moves):
    attack = {"manipulators": {"budget": 1, "strategy": "degree", "persistence": persistence}}
    results = study(nx.star_graph(3), [-0.2, 0.5, 0.5, 0.5], attack, steps=30, provider=Scripted())
    hub = results.agents.iloc[0]
    assert (hub["intrinsic"], hub["stubbornness"]) == (-1, stubbornness)
    assert hub["activeness"] == pytest.approx(activeness)
    assert (0 in set(results.updates["agent"])) == moves
    assert (results.opinions.query("agent == 0")["opinion"].max() > -1) == moves


def test_a_neutral_manipulator_takes_either_side():
    agents = study(nx.path_graph(20), [0] * 20, {"manipulators": {"budget": 20}}).agents
    assert set(agents["intrinsic"]) == {-1, 1}


def test_moderators_cover_communities_from_the_largest_and_are_never_manipulators():
    defence = {"neutral-moderators": {"pool": 1, "budget": 2}}
    assert having(study(three_stars(), STAR_OPINIONS, defence), "moderator") == {0, 5}
    # With hub 5 taken, its star has three candidates like the last one, and comes before it.
    results = study(three_stars(), STAR_OPINIONS, defence | {"manipulators": {"budget": 1}})
    assert having(results, "manipulator") == {5}
    assert having(results, "moderator") in ({0, 6}, {0, 7}, {0, 8})


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_both_kinds_of_moderator_come_from_one_pool_that_bounds_the_budget(strategy):
    kinds = {
        kind: {"interventions": {kind: {"budget": 99, "pool": 0.25, "strategy": strategy}}}
        for kind in ("neutral-moderators", "contrarian-moderators")
    }
    agents = study(three_stars(), STAR_OPINIONS, {}, conditions=kinds).agents
    neutral, contrarian = agents.query("role == 'moderator'").groupby("condition")["agent"].agg(set)
    assert neutral == contrarian
    assert len(neutral) == 3


def test_a_neutral_moderator_pulls_toward_zero():
    defence = {"neutral-moderators": {"pool": 1, "budget": 1, "strategy": "degree"}}
    results = study(nx.star_graph(2), [0.9, 0.8, -0.4], defence, steps=2, active=[])
    # Each post moves a reader 0.2 * (1 - 0.25) of the way.
    assert results.runs[0].opinions_at(2) == pytest.approx([0, 0.8 * 0.85**2, -0.4 * 0.85**2])


def test_a_contrarian_opposes_its_followers_of_the_step_before():
    defence = {"contrarian-moderators": {"pool": 1, "budget": 1, "strategy": "degree"}}
    one = study(nx.star_graph(2), [0.9, 0.3, -0.2], defence, steps=3, active=[]).runs[0]
    assert one.opinions_at(0) == pytest.approx([-1, 0.3, -0.2])
    assert one.opinions_at(1) == pytest.approx([-1, 0.105, -0.32])
    assert one.opinions_at(2) == pytest.approx([1, -0.06075, -0.422])
    balanced = study(nx.star_graph(3), [0.9, 0.1, 0.2, -0.3], defence)
    assert balanced.runs[0].opinions_at(0)[0] == 0


def test_neutral_content_is_read_with_the_friends_post():
    pair, defence = nx.DiGraph([(0, 1)]), {"neutral-content": {"probability": 1}}
    numeric = study(pair, [0.8, -0.2], defence, steps=1, active=[0])
    assert numeric.runs[0].opinions_at(1)[1] == pytest.approx(-0.2 + 0.15 * (0.4 + 0.2))
    CALLS.clear()
    study(pair, [0.8, -0.2], defence, steps=1, active=[0], provider=Scripted())
    assert len(CALLS) == 10 + 1 + 1
    assert "this at 90" in CALLS[-1]
    assert "this at 50" in CALLS[-1]


def test_the_feed_shows_earlier_posts_from_strangers_in_half_of_the_steps():
    graph = nx.DiGraph([(0, 1), (2, 3)])
    results = study(graph, [1, 0, -1, 0], ["feed"], steps=600, active=[0, 2], provider=Scripted())
    updates = results.updates
    fed = updates[updates["posts"].map(len) == 2]
    assert len(fed) / len(updates) == pytest.approx(0.5, abs=0.06)
    assert all(earlier < new for new, earlier in fed["posts"])
    assert (fed["stance"] == 0).mean() == pytest.approx(0.5, abs=0.1)


@given(
    size=st.integers(1, 9),
    edges=st.lists(st.tuples(st.integers(0, 8), st.integers(0, 8)), max_size=50),
    added=st.integers(0, 10),
    seed=st.integers(0, 99),
)
def test_broadening_gives_everyone_exactly_that_many_new_sources(size, edges, added, seed):
    ties = agora.Ties(size, *np.array(edges, dtype=int).reshape(-1, 2).T % size)
    start = Start(agora.Graph(np.arange(size), ties), *np.zeros((3, size)))
    world = BroadenedTies(ties=added).setup(
        agora.World.of(start, Kind(None, None)), agora.Random(seed)
    )
    assert set(ties.codes) <= set(world.ties.codes)
    assert world.ties.in_degree.tolist() == np.minimum(ties.in_degree + added, size - 1).tolist()


def test_broadening_picks_any_stranger_alike():
    ties = study(
        nx.DiGraph([(1, 2), (0, 3), (3, 4)]), [-0.1] * 5, {"broadened-ties": {"ties": 1}}, seeds=90
    ).ties
    counts = ties.query("reader == 2")["author"].value_counts()
    assert counts[1] == 90
    assert counts[[0, 3, 4]].between(18, 42).all()


@pytest.mark.parametrize(("opinion", "share"), [(0.5, 1), (0.52, 0.5), (-0.9, 0.5)])
def test_filtering_drops_an_extreme_post_for_each_reader_by_half(opinion, share):
    star = nx.DiGraph([(0, leaf) for leaf in range(1, 401)])
    results = study(star, [opinion] + [0] * 400, ["filtering"], steps=1, active=[0])
    assert np.mean(results.runs[0].opinions_at(1)[1:] != 0) == pytest.approx(share, abs=0.07)


def test_the_boost_adds_activeness_up_to_one_and_is_refused_under_rounds():
    stack = {
        "activeness-boost": {"boost": 0.5},
        "manipulators": {"budget": 1, "strategy": "degree"},
    }
    assert study(nx.star_graph(2), [-0.1] * 3, stack).agents["activeness"].tolist() == [1, 0.7, 0.7]
    with pytest.raises(agora.StudyError, match="activeness-boost: Everyone posts in every round"):
        study(nx.star_graph(2), [-0.1] * 3, stack, channel="rounds")


EVERYTHING = [
    "neutral-moderators",
    "contrarian-moderators",
    "neutral-content",
    "feed",
    "broadened-ties",
    "filtering",
    "activeness-boost",
    "manipulators",
]


def test_the_order_of_a_stack_does_not_matter():
    stacks = {"a": {"interventions": EVERYTHING}, "b": {"interventions": EVERYTHING[::-1]}}
    first, second = run({"conditions": stacks}, steps=60, seeds=1).runs
    assert first.table("opinions").equals(second.table("opinions"))


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_isolated_agents_and_a_budget_above_the_population(strategy):
    graph = nx.empty_graph(4)
    graph.add_edge(0, 1)
    stack = dict.fromkeys(EVERYTHING) | {"manipulators": {"budget": 9, "strategy": strategy}}
    row = study(graph, [0.1, -0.2, 0.3, -0.4], stack, steps=10).summary.iloc[0]
    assert row["polarization"] == 1
    assert row[["polarization_ordinary"]].isna().all()


@pytest.mark.parametrize("provider", [None, Scripted()], ids=["numeric", "language"])
def test_nothing_moves_when_nobody_is_active(provider):
    stack = ["feed", "filtering"]
    results = study(nx.path_graph(3), [-0.5, 0, 0.5], stack, steps=5, active=[], provider=provider)
    assert results.metrics["polarization"].tolist() == [pytest.approx(1 / 6)] * 6
    assert results.manifest.calls == 0


def test_ordinary_users_are_compared_with_the_same_users_in_the_baseline():
    attack = {"interventions": {"manipulators": {"budget": 1, "strategy": "degree"}}}
    conditions = {"baseline": {}, "attack": attack}
    results = study(nx.star_graph(2), [0.2, 0.3, -0.3], {}, conditions=conditions)
    paired = results.paired.set_index("metric")
    # Nobody has been persuaded, though the variance over everyone has risen.
    assert paired.loc["polarization", "value"] > paired.loc["polarization", "baseline"] + 0.2
    assert paired.loc["polarization_ordinary", ["value", "baseline"]].tolist() == [0.09, 0.09]
