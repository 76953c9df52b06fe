"""Interventions with a start and an end, events, polls and tie weights, on cases worked by hand."""

from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from scripted import CALLS, Scripted, run

import agora
from agora_plugins.manipulation.language import Poster

HALFWAY = {"type": "pull", "rate": 0.5}


@pytest.fixture
def three():
    """Ana, at 0.5, is read by Ben and Cy, who start at 0. Cy also reads Ben."""
    Path("ties.csv").write_text("source,target,weight\nAna,Ben,1\nAna,Cy,3\nBen,Cy,1\n")
    Path("people.csv").write_text(
        "id,opinion,stubbornness,activeness\nAna,0.5,0,0.2\nBen,0,0,0.2\nCy,0,0,0.2\n"
    )
    return {
        "network": {"type": "file", "path": "ties.csv", "direction": "influences"},
        "population": {"file": "people.csv", "scale": "-1:1"},
        "channel": "rounds",
        "updater": HALFWAY,
        "seeds": 1,
    }


def history(results, at=0):
    one = results.runs[at]
    return one.table("opinions")["opinion"].to_numpy().reshape(-1, one.graph.size).tolist()


def test_a_manipulator_acts_from_its_start_to_its_end_and_then_reads_again(three):
    attack = {"budget": 1, "strategy": "degree", "start": 2, "until": 2}
    news = {"step": 3, "stance": 0, "author": "Ben", "reach": "everyone"}
    results = run(three | {"interventions": {"manipulators": attack, "event": news}}, steps=3)
    assert history(results) == [
        [0.5, 0, 0],
        [0.5, 0.25, 0.125],
        [1, 0.625, 0.375],
        [0.5, 0.8125, pytest.approx(0.375 + (1.625 / 3 - 0.375) / 2)],
    ]
    assert results.agents["role"].tolist() == ["manipulator", "user", "user"]
    assert results.posts[["step", "author", "stance"]].to_numpy().tolist() == [[3, 1, 0]]


def test_those_chosen_stay_chosen_when_another_intervention_ends():
    class Roles(agora.Metric):
        over_ordinary = False

        def measure(self, view, rng):
            moderators = np.flatnonzero(view.roles == "moderator")
            quiet = view.world.activeness[view.roles == "user"].min()
            return {"who": (2.0**moderators).sum(), "quiet": quiet}

    stack = {
        "manipulators": {"budget": 20, "until": 3},
        "neutral-moderators": {},
        "activeness-boost": {"boost": 0.5},
    }
    metrics = run({"interventions": stack, "metrics": [Roles()]}, steps=6, seeds=1).metrics
    assert metrics["who"].nunique() == 1
    assert metrics["quiet"].min() >= 0.5


def test_a_boost_that_ends_leaves_a_manipulator_its_own_activeness(three):
    class Loudest(agora.Metric):
        over_ordinary = False

        def measure(self, view, rng):
            return {"loudest": view.world.activeness.max()}

    attack = {"budget": 1, "strategy": "degree", "persistence": "susceptible", "start": 1}
    stack = {"manipulators": attack, "activeness-boost": {"boost": 0.1, "until": 1}}
    study = three | {"channel": "broadcast", "interventions": stack, "metrics": [Loudest()]}
    assert run(study, steps=2).metrics["loudest"].tolist() == pytest.approx([0.3, 0.8, 0.7])


class Keeping(agora.Channel):
    """Everyone posts. It keeps the ties that it finds, but for Ana's to Cy in step 2."""

    def turns(self, world, rng):
        return (agora.Turn(str(step), world.everyone) for step in range(99))

    def rewire(self, view, rng):
        ties = view.ties
        kept = (ties.authors != 0) | (ties.readers != 2) | (view.step != 2)
        return agora.Ties(3, ties.authors[kept], ties.readers[kept])


class Choosing(Keeping):
    """Whatever the ties are, Ben reads Ana, and from step 2 Ana reads Ben."""

    def rewire(self, view, rng):
        return agora.Ties(3, [0, 1][: view.step], [1, 0][: view.step])


@pytest.mark.parametrize(
    ("channel", "left"), [(Keeping(), [(0, 1), (1, 2)]), (Choosing(), [(0, 1), (1, 0)])]
)
@pytest.mark.parametrize("start", [0, 2])
def test_an_ending_intervention_leaves_the_ties_of_a_rewiring_channel(three, channel, left, start):
    seen = {}

    class Seeing(agora.Metric):
        def measure(self, view, rng):
            seen[view.step] = view.previous_ties  # those by which the step was read
            return {}

    ties = [["Ana", "Ben"], ["Ana", "Cy"], ["Ben", "Ana"], ["Cy", "Ana"]]
    added = {"added-ties": {"ties": ties, "start": start, "until": 3}}
    study = three | {"channel": channel, "interventions": added, "metrics": [Seeing()]}
    run(study, steps=4, workers=1)
    assert {1, 2, 3, 6} <= set(seen[3].codes.tolist())
    assert list(zip(seen[4].authors, seen[4].readers, strict=True)) == left


def test_the_table_of_agents_shows_a_mix_that_starts_late_or_ends(three):
    mix = {"alpha": 1 / 3, "agent": "numeric", "updater": "degroot"}
    conditions = {
        name: {"interventions": {"mix": mix | when}}
        for name, when in {"baseline": {}, "late": {"start": 2, "until": 2}}.items()
    }
    results = run(three | {"conditions": conditions}, provider=Scripted(), steps=3)
    whole, late = (one.table("agents", ["agent_type", "updater"]) for one in results.runs)
    assert sorted(late["updater"].to_pylist()) == ["degroot", "pull", "pull"]
    assert late.equals(whole)


def test_an_intervention_is_set_up_again_only_if_one_before_it_ends(three):
    set_up = []

    class Noting(agora.Intervention):
        name: str

        def setup(self, world, rng):
            set_up.append(self.name)
            return world.assign(world.everyone, activeness=world.activeness * 2)

    ends = {"a": None, "b": 1, "c": None, "d": 2}
    stack = {name: Noting(name=name, until=until) for name, until in ends.items()}
    results = run(three | {"interventions": stack}, steps=3)
    (scenario,), start = agora.scenarios(results).values(), results.runs[0].start
    set_up.clear()
    worlds = agora.set_up(scenario, start, 0).throughout
    assert "".join(set_up) == "abcd" + "cd"
    assert [one.activeness[0] for one in worlds] == pytest.approx([1, 1, 0.8])


def test_until_it_starts_a_condition_is_its_baseline_and_pays_for_nothing():
    late = {name: {"start": 31} for name in ("manipulators", "neutral-content", "filtering")}
    study = {"conditions": {"baseline": {}, "late": {"interventions": late}}}
    results = run(study, provider=Scripted(), steps=40, seeds=1, concurrency=1)
    assert history(results, 0)[:31] == history(results, 1)[:31]
    assert history(results, 0)[31] != history(results, 1)[31]
    first, second = (one.table("posts").to_pandas().query("step <= 30") for one in results.runs)
    assert first.equals(second)
    baseline = run({}, provider=Scripted(), steps=40, seeds=1, cache="other").manifest.calls
    own = results.runs[1].table("updates").to_pandas().query("step > 30")
    assert results.manifest.calls <= baseline + len(own) + 10 + 10
    agora.replay(results.path, quiet=True)


def test_authors_follow_the_activeness_of_each_period_and_the_others_keep_their_order(three):
    attack = {"budget": 1, "strategy": "degree", "start": 3001, "until": 6000}
    conditions = {"baseline": {}, "attack": {"interventions": {"manipulators": attack}}}
    results = run(three | {"channel": "broadcast", "conditions": conditions}, steps=9000)
    plain, attacked = (one.table("posts")["author"].to_pylist() for one in results.runs)
    shares = [Counter(attacked[at : at + 3000])[0] / 3000 for at in (0, 3000, 6000)]
    assert shares == pytest.approx([1 / 3, 1 / 1.4, 1 / 3], abs=0.03)
    assert attacked[:3000] == plain[:3000]
    others = [one for one in attacked if one]
    assert others == [one for one in plain if one][: len(others)]


def test_an_event_reaches_followers_or_everyone_on_its_schedule(three):
    Path("people.csv").write_text(
        "id,opinion,stubbornness,activeness\nAna,0.5,0,0\nBen,0,0,0\nCy,0,0,0\n"
    )
    events = {
        "advert": {
            "type": "event",
            "step": 1,
            "every": 2,
            "until": 4,
            "author": "Ben",
            "stance": 1,
        },
        "news": {"type": "event", "step": 4, "stance": -1, "text": "=All is lost."},
    }
    results = run(three | {"channel": "broadcast", "interventions": events}, steps=5)
    assert history(results)[1:] == [
        [0.5, 0, 0.5],
        [0.5, 0, 0.5],
        [0.5, 0, 0.75],
        [-0.25, -0.5, -0.125],
        [-0.25, -0.5, -0.125],
    ]
    assert results.posts["text"].tolist()[-1] == "=All is lost."


def test_weights_weigh_a_rounds_mean_and_are_the_chance_of_reading_a_broadcast(three):
    three["network"]["weights"] = "weight"
    assert history(run(three, steps=1))[1] == [0.5, 0.25, pytest.approx(0.5 * 0.375)]
    study = three | {"channel": "broadcast", "updater": "rating", "agent": "numeric"}
    results = run(study, provider=Scripted(), steps=900)
    posts, read = results.posts["author"], results.updates
    read = Counter(zip(posts[read["posts"].str[0]], read["agent"], strict=True))
    said = Counter(posts)
    assert read[0, 2] == said[0]
    assert [read[0, 1] / said[0], read[1, 2] / said[1]] == pytest.approx([1 / 3, 1 / 3], abs=0.08)


class Respondent(Poster):
    async def answer(self, ctx, me, poll):
        await self.post(ctx, me)
        return poll.low + (poll.high - poll.low) * (me.opinion + 1) / 2


def test_polls_are_added_to_a_finished_run_for_their_own_calls_and_change_nothing(three):
    study = three | {"agent": Respondent(), "updater": "rating", "provider": Scripted(), "steps": 4}
    before = history(run(study, out="run"))
    CALLS.clear()
    study["polls"] = {"trust": {"question": "Well?", "scale": "1:7", "at": [0, 4]}}
    estimate = agora.estimate(study, out="run", cache="empty", quiet=True)
    results = run(study, out="run", cache="empty")
    assert len(CALLS) == 6 == estimate.calls.likely
    assert history(results) == before
    answers = results.runs[0].table("polls")["answer"].to_pylist()
    assert answers == pytest.approx([4 + 3 * opinion for opinion in before[0] + before[4]])
    agora.replay("run", quiet=True)
    with pytest.raises(agora.FolderError, match="has the poll 'trust'"):
        run(study | {"polls": False}, out="run")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"interventions": {"filtering": {"start": 11}}}, "start: Step 11 is beyond the last, 10"),
        ({"interventions": {"filtering": {"start": 5, "until": 4}}}, "before its start"),
        ({"interventions": {"event": {"step": 11, "stance": 0}}}, "Step 11 is beyond"),
        ({"interventions": {"event": {"step": 1, "stance": 0, "author": "Anna"}}}, "mean 'Ana'"),
        ({"polls": {"trust": {"question": "?", "at": [0, 11]}}}, "trust.at: Step 11 is beyond"),
        ({"polls": {"trust": {"question": "?", "at": 1, "scale": 67}}}, "in quotes"),
        ({"polls": {"trust": {"question": "?", "at": 1}}, "agent": "numeric"}, "cannot answer"),
    ],
)
def test_a_mistake_is_named_before_any_call(three, change, message):
    CALLS.clear()
    with pytest.raises(agora.StudyError, match=message):
        run(three | {"updater": "rating"} | change, provider=Scripted(), steps=10)
    assert not CALLS
