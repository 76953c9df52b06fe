"""Results by group, of polls and by model, against calculations made from the runs' own tables."""

import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats as scipy_stats
from scripted import CALLS, Scripted, run

import agora
from agora.cli.closing import print_results
from agora.reporting import replies
from agora.results.comparisons import Statistics
from agora.results.group_statistics import breakdowns, write_group_statistics
from agora_plugins.classical.metrics import Assortativity, Bimodality
from agora_plugins.manipulation.language import Poster

PARTIES = ["Red", "Blue", "Red", "Blue", "=Green", "Red", "Blue", ""] * 3


def survey(folder, **columns):
    people = pd.DataFrame({"id": [f"person{n}" for n in range(24)], "party": PARTIES} | columns)
    people["opinion"] = np.linspace(-0.6, 0.6, 24) - 0.3 * (people["party"] == "Red")
    people.to_csv(folder / "people.csv", index=False)
    population = {"file": str(folder / "people.csv"), "scale": "-1:1"}
    return {"population": population | {"profile": ["party", *columns]}, "steps": 12, "seeds": 4}


class Respondent(Poster):
    async def answer(self, ctx, me, poll):
        if me.index == 5 and me.opinion != me.intrinsic:
            raise agora.UnreadableError("No comment.")
        return 4 + 3 * me.opinion


class PushesRed(agora.Intervention):
    def setup(self, world, rng):
        red = np.flatnonzero(world.graph.profiles["party"] == "Red")
        world = world.assign(np.array([0, 1]), role="manipulator", opinion=1, updater=None)
        return world.with_event(agora.Event(range(6, 12), None, 1.0, "Read this.", red))


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("groups")
    agora.register(Respondent), agora.register(PushesRed)
    study = survey(folder) | {
        "agent": "respondent",
        "updater": {"type": "pull", "rate": 0.2},
        "conditions": {"baseline": None, "push": {"interventions": ["pushes-red"]}},
        "polls": {"trust": {"question": "Well?", "scale": "1:7", "at": [0, 12]}},
        "analysis": {"by": "party"},
    }
    where = {"out": folder / "out", "cache": folder / "cache"}
    return agora.run(study, provider=Scripted(), quiet=True, **where)


def table(results, name, query="index == index"):
    return pd.read_csv(results.path / f"{name}.csv").query(query)


def by_seed(results, condition, party, measure=np.mean):
    """Over those of a party who have no role under the push."""
    runs = [one for one in results.runs if one.variant.condition == condition]
    users = [np.flatnonzero(one.graph.profiles["party"][2:] == party) + 2 for one in runs]
    return np.array([measure(a.opinions_at()[b]) for a, b in zip(runs, users, strict=True)])


def test_each_group_has_every_metric_over_all_and_over_its_ordinary_users(results):
    red = table(results, "groups", "condition == 'push' and group == 'Red'")
    pushed = [one for one in results.runs if one.variant.condition == "push"]
    whole = [one.opinions_at()[one.graph.profiles["party"] == "Red"].var() for one in pushed]
    assert red["polarization"].tolist() == pytest.approx(whole)
    ordinary = by_seed(results, "push", "Red", np.var)
    assert red["polarization_ordinary"].tolist() == pytest.approx(ordinary)
    sizes = table(results, "groups").groupby("group")["agents"].max().to_dict()
    assert sizes == {"'=Green": 3, "Blue": 9, "Red": 9}
    assert results.groups["polarization"].tolist() == pytest.approx(
        table(results, "groups")["polarization"].tolist()
    )
    assert "'party' is empty for 3 agents, whom no group counts." in results.manifest.notes


def test_effects_are_paired_over_the_same_users_and_so_is_the_change_in_a_gap(results):
    red, blue = (
        by_seed(results, "push", party) - by_seed(results, "baseline", party)
        for party in ("Red", "Blue")
    )
    rows = table(results, "group_comparisons", "metric == 'mean_opinion'").set_index("group")
    expected = [red.mean(), scipy_stats.ttest_1samp(red, 0).pvalue]
    assert rows.loc["Red", ["difference", "p"]].tolist() == pytest.approx(expected)
    wanted = "condition == 'push' and metric == 'mean_opinion' and group == 'Blue'"
    [gap] = table(results, "group_gaps", wanted).itertuples()
    size = by_seed(results, "push", "Blue") - by_seed(results, "push", "Red")
    expected = [size.mean(), (blue - red).mean(), scipy_stats.ttest_rel(blue, red).pvalue]
    assert [gap.gap, gap.change, gap.change_p] == pytest.approx(expected)
    assert rows["interaction_q"].nunique() == 1 and rows["interaction_q"].max() < 0.05


def test_polls_have_ids_and_profiles_and_leave_out_of_an_effect_whoever_was_silent_once(results):
    polls = table(results, "polls")
    assert len(polls) == len(results.polls) == 2 * 4 * 2 * 24
    parties = {f"person{n}": party for n, party in enumerate(PARTIES)}
    assert (results.polls["id"].map(parties) == results.polls["party"].fillna("")).all()
    last = polls.query("step == 12 and agent > 1")
    both = last.pivot(index=["seed", "agent"], columns="condition", values="answer")
    assert both.isna().any(axis=None)
    effects = (both["push"] - both["baseline"]).groupby("seed").mean()
    rows = table(results, "poll_comparisons", "group.isna()").set_index("metric")
    assert rows["difference"].to_dict() == pytest.approx({"trust@0": 0, "trust@12": effects.mean()})


def test_the_report_and_the_terminal_state_the_groups_and_the_polls(results, capsys):
    print_results(results)
    printed = " ".join(capsys.readouterr().out.split())
    page = (results.path / "report.html").read_text(encoding="utf-8").replace("&#39;", "'")
    for text in (printed, page):
        assert "The effect of 'push' on mean_opinion differs by party (q" in text
        assert "the mean answer to 'trust' at step 12 is clearly raised by 'push'" in text
    assert "mean opinion by party =Green Blue Red baseline" in printed
    for name in ("opinions-by-party", "poll-trust", "poll-trust-by-party", "curves"):
        assert "first of 6 events" in (results.path / f"figures/{name}.svg").read_text("utf-8")


def test_a_packed_file_replays_its_groups_and_polls_without_the_ids(results, no_report):
    file = agora.pack(results.path, "study.agora", replace_ids=True)
    with zipfile.ZipFile(file) as archive:
        texts = [archive.read(name) for name in archive.namelist() if name.endswith(".csv")]
    assert texts and not any(b"person" in text for text in texts)
    again = agora.replay(file, out="again", quiet=True)
    assert table(again, "groups").equals(table(results, "groups"))
    assert table(again, "polls")["answer"].equals(table(results, "polls")["answer"])
    assert "person" not in Path("again/polls.csv").read_text()
    for name in ("groups.csv", "polls.csv"):
        was = (again.path / name).read_text()
        (again.path / name).write_text(was.replace("Red", "Rod", 1))
        with pytest.raises(agora.MismatchError, match=name):
            agora.replay("again", out=f"from-{name}", quiet=True)
        (again.path / name).write_text(was)


def test_groups_are_added_to_a_finished_folder_for_free_and_cleared_again(tmp_path):
    study = survey(tmp_path) | {"provider": Scripted(), "seeds": 1, "steps": 2}
    run(study, out="run")
    CALLS.clear()
    results = run(study, out="run", cache="empty", set={"analysis.by": ["Party"]})
    write_group_statistics(statistics := Statistics(results), breakdowns(statistics))
    assert not CALLS and len(results.groups) == 3
    run(study, out="run")
    assert not list(Path("run").glob("group*"))


def test_a_column_of_many_values_is_cut_at_its_quartiles_or_keeps_its_commonest(tmp_path):
    towns = ["Ely"] * 5 + ["Rye"] * 2 + [f"town {n}" for n in range(17)]
    study = survey(tmp_path, age=range(8, 32), town=towns, rank=[10, 9] * 12)
    results = run(study | {"analysis": {"by": ["age", "town", "rank"]}}, seeds=1)
    assert results.groups[["group", "agents"]].to_numpy().tolist() == [
        *(["up to 13", 6], ["over 13 to 19", 6], ["over 19 to 25", 6], ["over 25", 6]),
        *(["Ely", 5], ["Rye", 2], ["(other)", 17], ["9", 12], ["10", 12]),
    ]
    assert "'age' has 24 numbers, so it is cut at its quartiles." in results.manifest.notes


@pytest.mark.parametrize(
    ("by", "message"),
    [("praty", "not in population.profile. Did you mean 'party'"), ("bio", "No two agents")],
)
def test_a_column_that_makes_no_groups_is_named_before_any_call(tmp_path, by, message):
    CALLS.clear()
    study = survey(tmp_path, bio=[f"life {n}" for n in range(24)]) | {"analysis": {"by": [by]}}
    with pytest.raises(agora.StudyError, match=message):
        run(study, provider=Scripted())
    assert not CALLS


def test_the_test_of_groups_is_the_paired_t_test_for_two_and_keeps_its_level_for_more():
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 6))
    assert agora.stats.repeated_measures(a, b) == pytest.approx(scipy_stats.ttest_rel(a, b).pvalue)
    # Worked by hand: mean squares of 3 and 1/2, with errors that need no correction.
    samples = np.eye(3) + np.array([[0], [1], [2]])
    assert agora.stats.repeated_measures(*samples) == pytest.approx(scipy_stats.f.sf(6, 2, 4))
    # A small group is far noisier than the others, and all share their seed's luck.
    noise = rng.normal(size=(1500, 4, 8)) * [[1], [1], [1], [6]] + rng.normal(size=(1500, 1, 8))
    assert 0.03 < np.mean([agora.stats.repeated_measures(*one) < 0.05 for one in noise]) < 0.075
    assert agora.stats.repeated_measures([1, 2, 3], [1, 2, 3]) == 1
    assert agora.stats.repeated_measures([1], [2]) is None


class Dear(Scripted):
    def identity(self):
        return {"model": "dear"}

    def price(self):
        return agora.Price(input=10, output=10)

    def respond(self, request):
        return agora.Reply(model="dear", text="100", input_tokens=100, output_tokens=10)


class AsksDear(agora.Updater):
    async def update(self, ctx, me, inbox):
        question = agora.Question("again", 1, 4, provider=Dear() if me.index < 8 else None)
        await ctx.ask(question, prompt="?", problem=str(ctx.step))
        return me.replace(opinion=1 if me.index < 8 else -1)


def test_costs_and_response_curves_are_each_models_own(tmp_path, capsys, monkeypatch):
    class Cheap(Scripted):
        def answer(self, prompt, seed):
            return "0"

    study = survey(tmp_path) | {"agent": "numeric", "updater": AsksDear(), "seeds": 1}
    results = run(study, provider=Cheap())
    dear = int((results.updates["agent"] < 8).sum())
    print_results(results)
    assert f"dear: {dear} calls, at ${dear * 0.0011:.4f}." in capsys.readouterr().out
    monkeypatch.setattr(replies.response, "response_figure", lambda frame: frame["opinion"])
    curves = [one.figure for one in replies.replies(results) if isinstance(one, agora.Chart)]
    assert [one.tolist() for one in curves] == [[1] * dear, [-1] * (len(results.updates) - dear)]


def measured(metric, opinions, ties=()):
    authors, readers = np.reshape(ties, (-1, 2)).T
    view = agora.View(
        0, None, np.array(opinions, float), agora.Ties(len(opinions), authors, readers)
    )
    [value] = metric.measure(view, None).values()
    return value


def test_assortativity_by_hand():
    both_ways = [(0, 1), (1, 0), (1, 2), (2, 1), (2, 3), (3, 2)]
    assert measured(Assortativity(), [-1, -1, 1, 1], both_ways) == pytest.approx(1 / 3)
    assert measured(Assortativity(), [-1, 1, -1, 1], both_ways) == pytest.approx(-1)
    # Authors -1, 0, 1 and readers 0, 1, 1: a covariance of 1/3 over spreads of 2/3 and 2/9.
    chain = [(0, 1), (1, 2), (2, 3)]
    assert measured(Assortativity(), [-1, 0, 1, 1], chain) == pytest.approx(3**0.5 / 2)
    assert np.isnan(
        [measured(Assortativity(), [0.1] * 4, chain), measured(Assortativity(), [0, 1])]
    ).all()


def test_bimodality_by_hand():
    # No skew, and a sample kurtosis of -6, to which the correction adds 13.5.
    assert measured(Bimodality(), [-1, -1, 1, 1]) == pytest.approx(1 / 7.5)
    # A sample skewness of 2 and kurtosis of 4.
    assert measured(Bimodality(), [0, 0, 0, 1]) == pytest.approx(5 / 17.5)
    assert measured(Bimodality(), np.linspace(-1, 1, 9999)) == pytest.approx(5 / 9, abs=1e-3)
    assert measured(Bimodality(), [-1, 1] * 5000) == pytest.approx(1, abs=1e-3)
    assert np.isnan([measured(Bimodality(), [0.1] * 7), measured(Bimodality(), [0, 1, 1])]).all()
