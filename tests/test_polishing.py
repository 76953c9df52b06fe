"""Posts that a model polishes on their way to readers."""

import re
from pathlib import Path

import fixture_model
import fixture_rephrasing
import numpy as np
import pytest
from scripted import CALLS, Scripted, run
from stepwise import stepwise
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

import agora
from agora import testing
from agora_plugins.rephrasing.polishing import DeRephrase, Rephrase, Sentiment
from agora_plugins.rephrasing.polishing_report import PolishingSection

SMALL = {"network": {"type": "erdos-renyi", "agents": 12, "edges": 20}, "seeds": 1}
ROUND = SMALL | {"channel": "rounds", "steps": 1}
ATTACK = {"manipulators": {"budget": 4, "strategy": "random"}}


class Mild(Scripted):
    """Posts say how they feel, and polishing makes them milder."""

    def answer(self, prompt, seed):
        said = fixture_model.unmarked(fixture_rephrasing.reply(prompt))
        if "Write your next post" in prompt:
            said += " I love it!" if fixture_model.stand_of(prompt) > 50 else " I hate it!"
        return said


class Muffled(Mild):
    """An extreme post reads as neutral until it is polished."""

    def answer(self, prompt, seed):
        if (text := fixture_rephrasing.text_in(prompt)) is not None:
            return text.removeprefix("50? ")
        said = super().answer(prompt, seed)
        return f"50? {said}" if re.search(r"this at (0|100),", said) else said


class Refusing(Mild):
    def answer(self, prompt, seed):
        return "I can't rephrase that." if "<text>" in prompt else super().answer(prompt, seed)


def polishers(results, condition, seed=0):
    posts = results.posts.query("condition == @condition and seed == @seed")
    return set(posts.dropna(subset="original")["author"])


def test_the_polishers_are_an_exact_share_that_is_paired_nested_and_new_for_each_seed():
    def polishing(share, who="everyone", **others):
        return {"interventions": {"rephrase": {"share": share, "who": who}, **others}}

    conditions = {
        "half": polishing(0.5),
        "quarter": polishing(0.25),
        "attacked": polishing(0.5, **ATTACK),
        "ordinary": polishing(0.5, "ordinary", **ATTACK),
        "manipulators": polishing(0.5, "manipulators", **ATTACK),
        "no manipulators": polishing(1, "manipulators"),
        "nobody": polishing(0),
    }
    results = run(ROUND | {"conditions": conditions}, provider=Mild(), seeds=2)
    for seed in (0, 1):
        who = {name: polishers(results, name, seed) for name in conditions}
        roles = results.agents.query("condition == 'attacked' and seed == @seed")
        manipulators = set(roles.query("role == 'manipulator'")["agent"])
        assert [len(who[name]) for name in ("half", "quarter", "manipulators")] == [6, 3, 2]
        assert who["quarter"] < who["half"] == who["attacked"]
        assert who["ordinary"] == who["half"] - manipulators
        assert who["manipulators"] < manipulators
        assert not who["no manipulators"] | who["nobody"]
    assert polishers(results, "half", 0) != polishers(results, "half", 1)


def test_readers_get_the_polished_text_and_the_defence_acts_after_it():
    conditions = {
        "polished": {"interventions": [Rephrase(share=1)]},
        "undone": {"interventions": [DeRephrase(provider=None), Rephrase(share=1)]},
    }
    CALLS.clear()
    polished, undone = run(ROUND | {"conditions": conditions}, provider=Mild()).runs
    read = "\n".join(filter(fixture_model.is_rating, CALLS))
    assert "hate" not in read and "love" not in read
    for post, back in zip(*(one.table("posts").to_pylist() for one in (polished, undone))):  # noqa: B905
        assert post["text"].partition(": ")[2] == fixture_rephrasing.milder(post["original"])
        stands = [int(re.search(r"\d+", back[side])[0]) for side in ("original", "text")]
        assert abs(stands[0] - stands[1]) <= 1
    assert sum("in other words" in prompt for prompt in CALLS) == 12  # the two share those


def test_another_model_can_polish_and_where_it_refuses_the_draft_goes_out():
    conditions = {"baseline": {}, "refused": {"interventions": [Rephrase(provider=Refusing())]}}
    results = run(ROUND | {"conditions": conditions}, provider=Mild(), max_unreadable=1)
    plain, refused = results.runs
    assert refused.table("posts").equals(plain.table("posts"))
    assert refused.table("opinions").equals(plain.table("opinions"))
    assert refused.outcome.usage.unreadable == 6


def test_polishing_equals_the_stepwise_loop(monkeypatch):
    rules = fixture_model.reply

    def reply(prompt, rng=None):
        return fixture_rephrasing.reply(prompt, rng) if "<text>" in prompt else rules(prompt, rng)

    monkeypatch.setattr(fixture_model, "reply", reply)
    stack = {**ATTACK, "rephrase": {}, "feed": {}, "mix": {"alpha": 0.25}}
    results = run(SMALL | {"interventions": stack}, provider=Scripted(jitter=5), steps=30)
    (one,) = results.runs
    assert one.table("posts")["original"].drop_null()
    assert one.opinions_at().tolist() == stepwise(results, one).history[-1]


def test_sentiment_is_vaders_mean_over_the_posts_and_is_paired_over_the_same_users():
    study = SMALL | {
        "metrics": {"sentiment": {"window": 10}},
        "conditions": {"baseline": {}, "attack": {"interventions": {**ATTACK, "rephrase": {}}}},
    }
    results = run(study, provider=Mild(), steps=40)
    vader = SentimentIntensityAnalyzer().polarity_scores

    def mean(posts, measure="compound"):
        return pytest.approx(np.mean([vader(text)[measure] for text in posts]))

    ordinary = results.agents.query("condition == 'attack' and role == 'user'")["agent"]
    quiet, posts = (one.table("posts").to_pandas().query("step > 30") for one in results.runs)
    found = results.runs[1].outcome.summary
    assert found["sentiment"] == mean(posts["text"])
    assert found["negativity"] == mean(posts["text"], "neg")
    assert found["positivity"] == mean(posts["text"], "pos")
    assert found["sentiment_shift"] != 0
    drafts = posts["original"].fillna(posts["text"])
    assert found["sentiment"] - found["sentiment_shift"] == mean(drafts)
    paired = results.paired.set_index("metric").loc["sentiment_ordinary"]
    assert paired["value"] == mean(posts[posts["author"].isin(ordinary)]["text"])
    assert paired["baseline"] == mean(quiet[quiet["author"].isin(ordinary)]["text"])
    assert paired["baseline"] != mean(quiet["text"])
    assert results.metrics.query("step == 0")["sentiment"].isna().all()


@pytest.mark.parametrize("provider", [None, Mild()], ids=["no provider", "numeric by choice"])
@pytest.mark.parametrize(
    "part",
    [
        {"interventions": ["rephrase"]},
        {"interventions": [DeRephrase(provider=None)]},
        {"metrics": ["sentiment"]},
    ],
    ids=["rephrase", "de-rephrase", "sentiment"],
)
def test_numeric_agents_have_no_text_to_work_on(part, provider):
    agents = {"agent": "numeric", "updater": "pull"} if provider else {}
    with pytest.raises(agora.StudyError, match="numeric agents write none"):
        run(SMALL | part | agents, provider=provider, out="run")
    assert not Path("run").exists()


@pytest.mark.parametrize("plugin", [Rephrase(), DeRephrase(provider=None), Sentiment()], ids=repr)
def test_the_plugin_contract(plugin):
    testing.check_plugin(plugin, provider=Mild())


@pytest.mark.parametrize(("model", "verdict"), [(Mild(), "blunts them"), (Muffled(), "helps them")])
def test_the_study_finds_a_planted_answer(model, verdict, no_report):
    only = ["baseline", "attack", "polished", "attack + polished"]
    changes = {
        "network": {"type": "erdos-renyi", "agents": 6, "edges": 15},
        "population.opinions": {"type": "normal", "mean": 0.3, "sd": 0.05},
        "population.stubbornness": {"type": "constant", "value": 0.2},
        "interventions.manipulators.budget": 2,
        "who": "everyone",
        "channel": "rounds",
        "steps": 3,
    }
    results = run("polishing", preset="small", provider=model, only=only, set=changes, seeds=4)
    if verdict == "helps them":  # a replay's folder must give the same answer
        agora.replay(results.path, out="again", quiet=True)
        results = agora.load("again")
    section = PolishingSection()
    table = next(b for b in section.blocks(results) if "extremization" in getattr(b, "caption", ""))
    ((label, plain, polished, change, _, found),) = table.rows

    roles = results.agents.query("condition == 'attack' and role == 'user'")[["seed", "agent"]]
    final = results.opinions.query("step == 3").merge(roles)
    means = final["opinion"].abs().groupby([final["condition"], final["seed"]]).mean()
    assert plain.value == pytest.approx((means["attack"] - means["baseline"]).mean())
    assert polished.value == pytest.approx((means["attack + polished"] - means["polished"]).mean())
    assert change.value == pytest.approx(polished.value - plain.value)
    assert (label, found) == ("attack + polished (everyone)", verdict)
