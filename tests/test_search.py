"""The selector `optimal`, and the search for an attack or a defence."""

import itertools
import json
import shutil
from dataclasses import replace
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from fixture_responses import Responding
from pytest import approx
from scripted import CALLS, Scripted

import agora
from agora_plugins import search
from agora_plugins.search import selector, simulated
from agora_plugins.search.expected import Expected
from agora_plugins.search.linear import Rule
from agora_plugins.search.objective import Objective
from agora_plugins.search.options import Accounts
from agora_plugins.search.problem import Problem
from agora_plugins.search.solving import predictor_for, solve

QUIET = {"quiet": True, "workers": 1}
SMALL = {"network": {"type": "erdos-renyi", "agents": 12, "edges": 24}, "steps": 30}
# One round in which each reader goes half of the way to the mean of its sources.
ROUND = {"channel": "rounds", "updater": "degroot", "steps": 1}


@pytest.fixture
def stars():
    """`big` has four followers, who are at 0.8 already. `small` has two, at -0.8."""
    edges = [f"big,b{n}" for n in range(4)] + [f"small,s{n}" for n in range(2)]
    people = ["big,0.8", "small,0.2", *(f"b{n},0.8" for n in range(4)), "s0,-0.8", "s1,-0.8"]
    Path("edges.csv").write_text("\n".join(["source,target", *edges]))
    Path("agents.csv").write_text(
        "\n".join(["id,opinion,stubbornness", *(f"{p},0.5" for p in people)])
    )
    return {"graph": "edges.csv", "direction": "influences", "agents": "agents.csv"}


def with_role(role, study, seed=0, **changes):
    [scenario] = agora.scenarios(study, **changes).values()
    world = agora.set_up(scenario, agora.start_of(scenario, seed), seed).with_all_roles
    return set(world.graph.ids[world.roles == role])


def optimal(budget=1, **settings):
    return {"budget": budget, "strategy": {"type": "optimal", **settings}}


def test_the_selector_prefers_effect_to_followers(stars):
    # At +1, `big` moves four by 0.1 each, and `small` moves two by 0.4 each.
    study = ROUND | {"interventions": {"manipulators": optimal(objective="mean_opinion_ordinary")}}
    assert with_role("manipulator", study, **stars) == {"small"}


def test_a_moderator_lowers_the_objective_unless_told_otherwise(stars):
    # At 0, `big` takes 0.4 from each of four. Either of `small`'s followers rises from -0.3.
    for goal, wanted in (None, {"big"}), ("raise", {"s0", "s1"}):
        chosen = optimal(objective="mean_opinion", goal=goal) | {"pool": 1}
        study = ROUND | {"interventions": {"neutral-moderators": chosen}}
        assert with_role("moderator", study, **stars) <= wanted


def test_an_attack_worked_by_hand(stars, cli):
    words = [f"--{key}={value}" for key, value in stars.items()]
    words += [f"--set={key}={value}" for key, value in ROUND.items()]
    aim = "--objective", "mean-opinion_ordinary", "--goal", "lower", "--budget", 2
    Path("empty.yaml").write_text("seeds: 1")
    done = cli("search", "attack", "empty.yaml", *words, *aim, "--seeds", 2, "--out", "out")
    said = done.stdout
    assert done.stderr.count(" ties from ") == 1 and "ties.parquet" not in done.stderr
    # At -1, `big` takes 0.9 from each of four, of seven others. `small` takes 0.6 from two more.
    picks = agora.read_table("out/picks.csv", numbers=["side", "marginal", "total"])
    assert list(picks["id"]) == ["big", "small"]
    assert list(picks["side"]) == [-1, -1]
    assert list(picks["total"]) == approx([-3.6 / 7, -4.8 / 6])
    assert list(picks["marginal"]) == approx([-3.6 / 7, 3.6 / 7 - 4.8 / 6])
    table = agora.read_table("out/comparison.csv", numbers=["confirmed", "gap"])
    assert list(table["strategy"]) == ["optimal", "random", "degree", "betweenness", "community"]
    assert list(table["gap"]) == approx([0] * 5, abs=1e-12)
    # By degree both go to their own side: 4 × 0.1 + 2 × 0.4 over six.
    assert list(table["confirmed"][[0, 2]]) == approx([-0.8, 0.2])
    for text in said, Path("out/report.html").read_text(encoding="utf-8"):
        assert "mean opinion by −0.800" in text and "local optimum" in text

    # The folder alone reproduces it, wherever it is.
    shutil.move("out", "moved")
    Path("edges.csv").unlink()
    again = agora.run("moved/study.yaml", report=False, **QUIET)
    assert again.seeds == [1, 2]
    assert again.summary.equals(agora.load("moved/confirmation").summary)


@pytest.mark.parametrize(
    ("how", "picks", "removed"),
    [
        # The attack is `big` at +1. As a moderator, `small` takes 0.1 from two of six others.
        ({"budget": 1}, [{"id": "small", "followers": 2}], 0.2 / 6),
        # `small` reads nobody, so a source at -0.8 takes it from 0.2 to -0.3.
        ({"by": "ties", "budget": 1}, [{"author": "s0", "reader": "small"}], 0.5 / 7),
        # Hiding every post beyond 0.1 leaves all where they began: 4 × 0.1 + 2 × 0.5 lower.
        (
            {"tune": {"filtering.threshold": "0.1,0.9", "filtering.probability": [0, 1]}},
            [
                {"setting": "filtering.probability", "value": "1.0"},
                {"setting": "filtering.threshold", "value": "0.1"},
            ],
            1.4 / 7,
        ),
    ],
)
def test_defences_worked_by_hand(stars, how, picks, removed, monkeypatch):
    monkeypatch.setattr("agora_plugins.search.page.write_result", lambda found: None)
    study = ROUND | {"interventions": {"manipulators": {"budget": 1, "strategy": "degree"}}}
    found = search.defence(
        study, objective="mean_opinion_ordinary", seeds=1, **how, **stars, **QUIET
    )
    assert sorted(found.plan.picks, key=str) == picks
    assert found.effects["optimal"] == approx([removed])
    assert found.predicted("optimal") == approx(removed)


def test_a_defence_names_the_attack_that_it_adds_and_doubts_a_harmful_pick(monkeypatch):
    monkeypatch.setattr("agora_plugins.search.page.write_result", lambda found: None)
    found = search.defence(SMALL | ROUND, budget=1, seeds=1, **QUIET)
    added = "The study has no attack, so the search adds 6 manipulators, chosen by community."
    assert added in found.notes
    for gain, doubted in (0.1, False), (-0.1, True):
        best = found.plan.strategies["optimal"].model_copy(update={"curve": {1: gain}})
        strategies = found.plan.strategies | {"optimal": best}
        plan = found.plan.model_copy(update={"simulations": 4, "strategies": strategies})
        assert ("chosen by luck" in replace(found, plan=plan).findings[-1]) == doubted


@pytest.mark.slow
def test_against_an_attacker_who_replies_the_moderator_takes_the_best_account(stars):
    # Unhindered, `big` at -1 takes 1.8 + 4 × 0.9 from a sum of eight. As a moderator it costs
    # 0.8 + 4 × 0.4 itself, and the attacker is left with `small`, which takes 1.2 + 2 × 0.6.
    study = ROUND | {"interventions": {"manipulators": {"budget": 1}}}
    aim = {"objective": "mean_opinion", "goal": "lower", "attacker": "replies"}
    found = search.defence(study, budget=1, seeds=2, **aim, **stars, **QUIET)
    assert [one["id"] for one in found.plan.attackers] == ["big"]
    assert list(found.picks["id"]) == ["big"]
    assert [one["id"] for one in found.plan.strategies["optimal"].reply] == ["small"]
    assert found.effects["optimal"] == approx([(4.8 - 5.4) / 8] * 2)
    assert found.predicted("optimal") == approx((4.8 - 5.4) / 8)


def problem_of(study, objective, seed=0, **changes):
    [scenario] = agora.scenarios(study, **changes).values()
    start, one = agora.start_of(scenario, seed), scenario.interventions["manipulators"]
    agents, sides = np.tile(np.arange(start.graph.size), 2), np.repeat([1, -1], start.graph.size)
    aim = Objective.named(objective, "raise", scenario, agora.set_up(scenario, start, seed))
    options = Accounts(start.graph, "manipulators", one, "strategy", agents, sides)
    return Problem(scenario, start, seed, aim, options)


@pytest.mark.parametrize("objective", ["polarization", "disagreement"])
@pytest.mark.parametrize("seed", range(3))
def test_at_the_equilibrium_it_is_within_two_percent_of_the_true_best(objective, seed):
    study = {"channel": "rounds", "updater": "friedkin-johnsen", "steps": 1001}
    study["interventions"] = {"manipulators": {"persistence": "susceptible", "delta": 0}}
    problem = problem_of(
        study, objective, seed, graph=nx.connected_watts_strogatz_graph(9, 4, 0.5, seed=seed)
    )
    start, ties = problem.start, problem.start.graph.ties
    own, reads = start.stubbornness, ties.matrix().toarray().T / ties.in_degree[:, None]
    settles = np.linalg.inv(np.eye(9) - (1 - own)[:, None] * reads) * own

    def value(who, sides):
        first = start.opinions.copy()
        first[list(who)] = sides
        z = settles @ first
        return (
            z.var()
            if objective == "polarization"
            else np.mean((z[ties.authors] - z[ties.readers]) ** 2)
        )

    every = itertools.product(
        itertools.combinations(range(9), 3), itertools.product((1, -1), repeat=3)
    )
    picks = solve(predictor := predictor_for(problem), 3)
    gain = value(problem.options.agents[list(picks)], problem.options.sides[list(picks)]) - value(
        (), ()
    )
    assert predictor.gains([picks]) == approx([gain])
    assert gain >= 0.98 * (max(itertools.starmap(value, every)) - value((), ()))


@pytest.mark.parametrize(
    ("study", "objective"),
    [
        ({"updater": "friedkin-johnsen"}, "polarization_ordinary"),
        pytest.param({"updater": "degroot"}, "mean_opinion", marks=pytest.mark.slow),
        pytest.param(
            {"steps": 60, "interventions.manipulators": {"start": 20, "until": 50, "delta": 0.4}},
            "mean_opinion_ordinary",
            marks=pytest.mark.slow,
        ),
    ],
)
def test_the_closed_form_is_the_mean_of_many_runs(study, objective):
    problem = problem_of(SMALL | {"interventions.manipulators": {}} | study, objective)
    (expected := Expected(problem)).restarts = 0
    picks = solve(expected, 3)
    trials = simulated.Trials(problem)
    gains = np.array([trials.gain((picks, seed)) for seed in range(49)])
    assert expected.exact
    assert expected.gains([picks])[0] == approx(gains.mean(), abs=3 * gains.std() / 7)
    assert abs(gains.mean()) > 6 * gains.std() / 7


def test_the_closed_form_counts_the_variance_that_the_order_of_speakers_makes():
    # Two manipulators at 1 and -1 are all that speak, and both readers go half of the way. So each
    # has mean 0 and a variance v = v / 4 + 1 / 4, whose square root the metric meets as a distance.
    graph = nx.DiGraph([(0, 2), (1, 2), (0, 3), (1, 3)])
    level = {"opinions": 0, "stubbornness": 0.5, "activeness": 0}
    population = {key: {"type": "constant", "value": value} for key, value in level.items()}
    study = {"updater": "degroot", "population": population, "interventions": ["manipulators"]}
    problem = problem_of(study, "extremization_ordinary", graph=graph, direction="influences")
    first, second = problem.start.graph.find(["0", "1"])
    assert Expected(problem).gains([(first, 4 + second)]) == approx([(1 / 3) ** 0.5])


class Leaning(agora.Updater):
    def opinions(self, ctx, readers, inbox):
        return 0.5 * readers.opinion + 0.25 * inbox.mean() + 0.25 * readers.stubbornness


def test_any_linear_rule_is_recognised_and_no_other():
    world = problem_of(SMALL | {"interventions": ["manipulators"]}, "polarization").set_up(())[1]
    assert (rule := Rule(Leaning(), world)).linear
    assert rule.terms(np.array([[-0.3], [0.4]])).ravel() == approx([0.5, 0.25, 0.1])
    nearly = {"type": "bounded-confidence", "confidence": 1.99, "rate": 0.2}
    for other in nearly, "bounded-confidence", "oga", "contrarian":
        assert not Rule(agora.Updater.model_validate(other), world).linear


def test_a_rule_that_is_not_linear_is_simulated(stars):
    # The followers of `small` ignore +1, which a linear rule would have them follow furthest.
    study = ROUND | {"updater": "bounded-confidence"}
    study["interventions"] = {
        "manipulators": optimal(objective="mean_opinion_ordinary", replicates=1)
    }
    assert with_role("manipulator", study, **stars) == {"big"}


def test_agents_with_models_of_their_own_are_searched_by_their_stand_ins():
    own = {f"{plugin}.provider": Scripted() for plugin in ("agent", "updater")}
    study = SMALL | {"interventions": {"manipulators": optimal()}}
    assert with_role("manipulator", study | own) == with_role("manipulator", study)


def test_it_never_has_the_runs_own_coins(monkeypatch):
    seeds, real = set(), agora.simulate
    monkeypatch.setattr(agora, "simulate", lambda s, w, seed: seeds.add(seed) or real(s, w, seed))
    study = SMALL | ROUND | {"updater": "bounded-confidence"}
    with_role("manipulator", study | {"interventions": {"manipulators": optimal(replicates=2)}}, 7)
    assert len(seeds) == 2
    assert min(seeds) >= 2**63


def test_a_run_in_memory_is_the_run():
    study = SMALL | {"interventions": ["manipulators", "filtering", "feed"], "seeds": [3]}
    [scenario], [run] = (
        agora.scenarios(study).values(),
        agora.run(study, report=False, **QUIET).runs,
    )
    end = agora.simulate(scenario, agora.set_up(scenario, agora.start_of(scenario, 3), 3), 3)
    assert end.opinions.tobytes() == run.opinions_at().tobytes()


def test_picks_are_searched_once_and_replayed_without_a_search(monkeypatch):
    searches, real = [], selector.solve
    monkeypatch.setattr(selector, "solve", lambda *given: searches.append(1) or real(*given))
    defence = {"neutral-moderators": optimal() | {"pool": 0.5}}
    conditions = {
        "attack": {},
        "filter": {"interventions": ["filtering"]},
        "both": {"interventions": defence},
    }
    study = SMALL | {
        "interventions": {"manipulators": optimal()},
        "conditions": conditions,
        "steps": 8,
    }
    results = agora.run(study, provider=Scripted(), seeds=2, out="run", report=False, **QUIET)
    assert len(searches) == 2 * 2  # for each seed, one attack and one defence
    agents = results.agents
    assert agents[agents["role"] == "manipulator"].groupby("seed")["id"].nunique().tolist() == [
        1,
        1,
    ]
    assert set(results.summary["caveat"]) == {"local optimum"}
    agora.replay(agora.pack("run", "packed"), quiet=True)
    assert len(searches) == 4


def test_with_foresight_an_attacker_allows_for_the_defence(stars):
    # The filter hides extremes. Then `big` only loses its voice, and `small` also its pull.
    rules = {"filtering": {"threshold": 0.9, "probability": 1}}
    for foresight, blind in (False, True), (True, False):
        attack = optimal(objective="mean_opinion_ordinary", foresight=foresight, replicates=1)
        study = ROUND | {"interventions": {"manipulators": attack, **rules}}
        assert (with_role("manipulator", study, **stars) == {"small"}) is blind


def test_a_stopped_search_goes_on_without_repeating_a_simulation(monkeypatch):
    made, real = [], simulated.Trials.gain

    def gain(self, trial):
        made.append(trial)
        if len(made) == 10:
            raise agora.StudyError("Stopped.")
        return real(self, trial)

    monkeypatch.setattr(simulated.Trials, "gain", gain)
    monkeypatch.setattr("agora_plugins.search.page.write_result", lambda found: None)
    study = SMALL | ROUND | {"updater": "bounded-confidence"}
    settings = {"budget": 1, "seeds": 1, "out": "out", **QUIET}
    with pytest.raises(agora.StudyError, match="Stopped"):
        search.attack(study, **settings)
    found = search.attack(study, **settings)
    assert len(made) - 1 == len(set(made)) == found.plan.simulations
    assert search.attack(study, **settings).plan == found.plan
    assert len(made) - 1 == found.plan.simulations
    assert "approximation" in found.method
    with pytest.raises(agora.FolderError, match="another search"):
        search.attack(study, **settings | {"budget": 2})


@pytest.mark.slow
def test_workers_find_the_same(monkeypatch):
    monkeypatch.setattr("agora_plugins.search.page.write_result", lambda found: None)
    study = SMALL | {"updater": "bounded-confidence"}
    one, two = (
        search.attack(study, budget=1, seeds=1, workers=n, out=str(n), quiet=True) for n in (1, 2)
    )
    assert one.plan == two.plan


@pytest.mark.slow
def test_a_model_is_probed_once_and_then_only_confirms():
    CALLS.clear()
    settings = {"provider": Responding(), "budget": 2, "seeds": 3, "out": "out", "calls": 1000}
    found = search.attack(SMALL, **settings, **QUIET)
    probed = json.loads(Path("out/surrogate.json").read_bytes())["calls"]
    assert len(CALLS) == probed + found.results.manifest.calls
    assert (found.plan.method, found.rule) == ("simulation", "surrogate")
    assert len(found.results.updates) and not found.results.manifest.caveats
    assert found.comparison.sort_values("confirmed")["strategy"].iloc[-1] == "optimal"
    agora.replay("out/confirmation", quiet=True)

    chosen = optimal(2, surrogate="out/surrogate.json", replicates=1)
    study = SMALL | {"interventions": {"manipulators": chosen}}
    assert len(with_role("manipulator", study, provider=Responding())) == 2
    with pytest.raises(agora.StudyError, match="fitted for the topic"):
        agora.scenarios(study, provider=Responding(), topic="cats")


def test_the_sessions_cap_stops_a_search_before_its_probe(server):
    with agora.Session(max_cost=0), pytest.raises(agora.CostError):
        search.attack(SMALL, provider="deepseek", quiet=True)
    assert not server.calls


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("attack --objective polarisation", "Did you mean 'polarization'"),
        ("attack --goal up", "--goal cannot be 'up'"),
        ("attack --budget 0", "The budget goes from 1"),
        ("attack --seeds 0", "a count from 1"),
        ("attack --calls 1000", "this search makes none"),
        ("attack --set updater.provider=deepseek", "a surrogate of one model"),
        ("defence --by moderators", "Did you mean 'neutral-moderators'"),
        ("defence --by ties --tune feed.probability=1", "not both"),
        ("defence --own-sides", "--attacker replies"),
        ("defence --tune filtering=1", "INTERVENTION.SETTING"),
        ("defence --tune filtering.treshold=1", "Did you mean 'threshold'"),
        ("defence --tune filtering.threshold=0:2", "less than or equal to 1"),
        ("defence --tune filtering.threshold=a:b", "LOW:HIGH"),
        ("defence --tune filtering.threshold", "from 1 to 100 values"),
        ("defence --tune manipulators.delta=0,1", "That is the attack"),
    ],
)
def test_mistakes_are_named_and_leave_nothing(cli, words, message):
    assert message in cli("search", *words.split(), status=1).stderr
    assert not Path("runs").exists()


@pytest.mark.parametrize(
    ("interventions", "message"),
    [
        ({"manipulators": {"budget": 2, "sides": [1]}}, "2 manipulators, and 1 `sides`"),
        ({"manipulators": optimal() | {"sides": [1]}}, "leave out `sides`"),
        ({"added-ties": {"ties": [[1, 1]]}}, "at both ends"),
        ({"added-ties": {"ties": [[1, "Ana"]]}}, "No agent has the id 'Ana'"),
    ],
)
def test_settings_that_make_no_sense_are_refused(interventions, message):
    with pytest.raises(agora.StudyError, match=message):
        with_role("manipulator", SMALL | {"interventions": interventions})
