"""Picking, scoring, evaluating, comparing and sampling: the steps that need no model."""

import json
import random
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

import agora
from agora_plugins import stance
from agora_plugins.stance.variations import Example
from agora_plugins.stance.wording import deny, reword, subject_of


class Literal(agora.Scorer):
    """The text is its own score, and the claim "not" turns it round."""

    async def score(self, ctx, text):
        if text == "?":
            raise agora.UnreadableError("it was no number")
        return float(text) * (-1 if ctx.topic == "not" else 1)


def write(name, **columns):
    return agora.write_table(name, pandas.DataFrame(columns))


@pytest.mark.parametrize("name", ["in.csv", "in.parquet"])
def test_score_adds_a_column_and_reads_texts_as_they_were_before_saving(name):
    write(name, id=["007", "b", "c", "d"], text=["-0.5", "+0.25", None, "?"])
    stance.score(name, "out.parquet", claim="not", scorer=Literal(), quiet=True)
    table = pandas.read_parquet("out.parquet")
    assert table["id"][0] == "007" and table["text"][0] == "-0.5"
    np.testing.assert_array_equal(table["score"], [0.5, -0.25, np.nan, np.nan])


def test_score_loses_neither_a_column_nor_its_input():
    write("in.csv", text=["1"], Score=[12])
    with pytest.raises(agora.InputError, match="--column"):
        stance.score("in.csv", claim="c", scorer=Literal())
    with pytest.raises(agora.InputError, match="its own input"):
        stance.score("in.csv", "./in.csv", claim="c", scorer=Literal(), column="stance")


def test_evaluation_against_values_worked_by_hand():
    scores = ["0.9", "0.5", "0.1", "0", "-0.5", "0.5", "0.3", "?"]
    labels = [1, 1, 1, 1, -1, -1, 0, 1]
    write("in.csv", Text=scores, Stance=labels)
    found = stance.evaluate("in.csv", scorer=Literal(), claim="c", plot="plot.svg", quiet=True)
    assert found.figures() == pytest.approx(
        {
            "texts": 8,
            "unscored": 1,
            "r": np.corrcoef(np.array(scores[:7], float), labels[:7])[0, 1],
            "accuracy": 4 / 6,
            "balanced_accuracy": (3 / 4 + 1 / 2) / 2,
            "mean_error": (0.1 + 0.5 + 0.9 + 1 + 0.5 + 1.5 + 0.3) / 7,
        }
    )
    assert found.calibration().loc[7].tolist() == [2, 0.5, 0, 1]
    assert "balanced accuracy = 0.625" in Path("plot.svg").read_text()


def test_the_ibm_corpus_is_read_as_sign_times_confidence_under_each_rows_claim():
    write(
        "ibm.csv",
        argument=["0.5", "0.5", "1"],
        topic=["so", "not", "so"],
        set=["test", "test", "train"],
        stance_WA=[1, -1, 1],
        stance_WA_conf=[0.8, 0.6, 1],
    )
    found = stance.evaluate("ibm.csv", scorer=Literal(), split="Test", quiet=True)
    assert found.table[["stance", "score"]].values.tolist() == [[0.8, 0.5], [-0.6, -0.5]]
    assert found.by_claim()["claim"].tolist() == ["not", "so"]


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"stance": [0, 1]}, "from 0 to 1"),
        ({"stance": [-2, 2]}, "from -2 to 2"),
        ({"stance": [-1, None]}, "no stance in 1 of its rows, first in row 2"),
        ({"claim": ["c", None]}, "no claim in 1"),
        ({"stance": ["FAVOR", "AGAINST"]}, "FAVOR"),
    ],
)
def test_labels_that_would_mislead_are_refused(columns, cause):
    write("in.csv", **{"text": ["a", "b"], "claim": ["c", "c"], "stance": [1, -1]} | columns)
    with pytest.raises(agora.InputError, match=cause):
        stance.evaluate("in.csv", scorer=Literal())


@pytest.mark.slow
def test_a_judge_is_evaluated_from_the_command_line(cli, serve):
    from loopback import Server

    server = serve(Server(lambda prompt, *_: "90" if "splendid" in prompt else "20"))
    write("in.csv", text=["splendid", "dire", "awful"], stance=[1, -1, 1])
    arguments = "--scorer", "judge", "--provider", "deepseek", "--claim", "Tea is good"
    figures = json.loads(cli("stance", "evaluate", "in.csv", *arguments, "--json").stdout)
    assert (figures["balanced_accuracy"], figures["r"]) == pytest.approx((0.75, 0.5))
    assert len(server.requests) == 3 and Path("calibration.svg").exists()


def test_the_command_estimates_scores_and_records_what_replays(cli, serve):
    from loopback import Server

    server = serve(Server(lambda prompt, *_: "90" if "splendid" in prompt else "20"))
    write("in.csv", id=range(4), text=["splendid", "dire", None, "dire"])
    command = "stance", "score", "in.csv", "--claim", "Tea is good", "--out", "out.csv"
    command += "--scorer", "judge", "--provider", "deepseek"
    total = cli(*command, "--estimate").stdout.partition("Total")[2].split()
    assert (total[:2], server.calls, Path("out.csv").exists()) == (["1", "2"], 0, False)
    said = cli(*command).stderr
    assert pandas.read_csv("out.csv")["score"].fillna(9).tolist() == [0.8, -0.6, 9, -0.6]
    (folder,) = Path("runs").iterdir()
    assert folder.name in said
    cli("pack", folder, "scores")
    assert "2 recorded replies" in cli("replay", "scores.agora").stdout
    assert server.calls == 2


def test_keywords_match_whole_words_and_each_author_keeps_their_best_comment():
    write(
        "in.csv",
        author=["A ", "a", "a", "b", None, None, "c", "d"],
        votes=[9, 10, 99, 1, 1, 1, 1, 1],
        text=["A gun.", "GUNS!", "Tea", "begun", "the NRA", "c++ (fire\narms)", "unranked", "égun"],
    )
    picked = stance.pick("in.csv", keywords="gun*, nra, fire arms")
    assert picked["text"].tolist() == ["GUNS!", "the NRA", "c++ (fire\narms)"]
    assert len(stance.pick("in.csv", keywords=["c++"])) == 1
    with pytest.raises(agora.InputError, match="No comment"):
        stance.pick("in.csv", keywords="zebra")


@pytest.mark.parametrize(
    ("scores", "kept"), [([1, 7], "gun two"), ([-0.5, 0.5], "gun one"), ([-1, 1], "gun one")]
)
def test_reddits_score_ranks_an_authors_comments_but_a_stance_does_not(scores, kept):
    write("in.csv", author=["a", "a"], text=["gun one", "gun two"], score=scores)
    assert stance.pick("in.csv", keywords="gun")["text"].tolist() == [kept]


@pytest.mark.parametrize("title", ["votes", "score"])
@pytest.mark.parametrize("cell", ["1.234", "1,234", "many"])
def test_votes_that_are_no_whole_numbers_are_refused(title, cell):
    write("in.csv", author=["a", "a"], text=["gun one", "gun two"], **{title: ["5", cell]})
    with pytest.raises(agora.InputError, match=cell):
        stance.pick("in.csv", keywords="gun")


def test_keywords_as_they_are_typed():
    table = pandas.DataFrame({"text": ["a gun", "the NRA", "women’s rights", "tea"]})
    assert len(stance.pick(table, keywords='"gun"; nra | women\'s rights')) == 3


def test_a_folder_of_topics_is_neither_searched_as_if_whole_nor_overwritten():
    write("found/by_topic.parquet", text=["a gun", "tea"], topic=[1, 2])
    assert stance.pick("found", topic=[1, 2], keywords="gun")["text"].tolist() == ["a gun"]
    with pytest.raises(agora.InputError, match="only the comments that fell in a topic"):
        stance.pick("found", keywords="gun")
    with pytest.raises(agora.InputError, match="its own input"):
        stance.pick("found", "found/topics.csv", topic=1)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"provider": "deepseek"}, "--scorer judge"),
        ({"scorer": "facebook/bart-large-mnli"}, "nli:OWNER/NAME"),
        ({"scorer": "half"}, "not finished"),
    ],
)
def test_a_scorer_that_is_named_amiss_gets_the_cure(options, cause):
    Path("half").mkdir()
    Path("half/training.json").write_text("{}")
    with pytest.raises(agora.InputError, match=cause):
        stance.score(pandas.DataFrame({"text": ["a"]}), claim="c", **options)


def test_a_similarity_without_a_phrase_is_refused(cli):
    write("in.csv", text=["gun"])
    words = "stance", "pick", "in.csv", "--keywords", "gun", "--similarity", "0.5", "--out", "o.csv"
    assert "without --near" in cli(*words, status=1).stderr and not Path("o.csv").exists()


def test_what_the_reader_passed_over_is_said(cli):
    Path("in.csv").write_text("My comments,\nauthor,text\na,gun\n")
    assert (
        "Skipped" in cli("stance", "pick", "in.csv", "--keywords", "gun", "--out", "o.csv").stderr
    )


def test_each_text_is_embedded_once(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path)
    seen = []

    class Letters(stance.Embedder):
        def encode(self, texts):
            seen.extend(texts)
            return np.array([[text.count("a"), text.count("b")] for text in texts])

    def near(phrase, *texts):
        table = pandas.DataFrame({"text": texts})
        return stance.pick(table, near=phrase, similarity=0.7, embedder=Letters("letters"))

    assert near("a", "aaabbbb", "aaaabbb", "b", "b").values.tolist() == [["aaaabbb", 0.8]]
    assert near("b", "ab", "aaaabbb")["text"].tolist() == ["ab"]
    assert seen == ["a", "aaabbbb", "aaaabbb", "b", "ab"]

    (tmp_path / "tuned").mkdir()
    for weights in ("first", "first", "second"):
        (tmp_path / "tuned" / "model.safetensors").write_text(weights)
        Letters(str(tmp_path / "tuned"))(["ba"])
    assert seen.count("ba") == 2


def test_a_corpus_too_small_to_cluster_gets_a_message(cli):
    write("in.csv", text=["the same", "again", "again"] * 100)
    said = cli("stance", "topics", "in.csv", "--out", "topics", status=1).stderr
    assert "2 different comments" in said and "--keywords" in said


@given(st.lists(st.integers(0, 500), min_size=5, max_size=5).filter(any), st.data())
def test_quotas_sum_to_n_and_stay_within_one_of_the_exact_share(counts, data):
    agents = data.draw(st.integers(1, sum(counts)))
    quotas = stance.quotas(counts, agents).tolist()
    assert sum(quotas) == agents
    for quota, count in zip(quotas, counts, strict=True):
        assert abs(quota - Fraction(count * agents, sum(counts))) < 1 and quota <= count


def test_a_sample_has_each_stratums_share_and_its_comments_own_scores():
    edges = [(-1, -0.76, 33), (-0.75, -0.26, 33), (-0.25, 0.25, 14), (0.26, 0.75, 5), (0.76, 1, 15)]
    scores = np.concatenate([np.linspace(*edge) for edge in edges])
    write("in.csv", score=scores)
    drawn = stance.sample("in.csv", size=11)
    # The exact shares are 3.63, 3.63, 1.54, 0.55 and 1.65, which would round to 13.
    assert [drawn["opinion"].between(a, b).sum() for a, b, _ in edges] == [4, 4, 1, 0, 2]
    assert drawn["opinion"].tolist() == scores[drawn["opinion_row"] - 1].tolist()
    assert drawn["opinion_row"].is_unique and not drawn["opinion"].is_monotonic_increasing
    assert drawn.equals(stance.sample("in.csv", size=11))
    assert not drawn.equals(stance.sample("in.csv", size=11, seed=1))
    with pytest.raises(agora.InputError, match="100 scored comments, too few"):
        stance.sample("in.csv", size=101)


def test_two_topics_become_the_population_of_a_finished_game(cli):
    chance = np.random.default_rng(0)
    files = [
        write(f"{name}.csv", score=chance.uniform(-1, 1, 60))
        for name in ("gun_control", "abortion")
    ]
    cli("stance", "sample", *files, "--size", 12, "--out", "population.csv")
    people = pandas.read_csv("population.csv")
    assert people["gun_control"].rank().equals(people["abortion"].rank())
    pinned = {"network": "barabasi-albert"}
    results = agora.run(
        "hcog", agents="population.csv", seeds=1, set=pinned, quiet=True, report=False
    )
    start = results.metrics.query("step == 0").set_index("topic")["polarization"]
    assert start["abortion"] == pytest.approx(people["abortion"].var(ddof=0))


def test_best_worst_counts():
    Path("in.csv").write_text(
        "text1,text2,text3,text4,best,worst\na,b,c,d,1,4\nb,a,d,e,a,1.0\nc,d,e,,3,d\na,b,c,e,,\n"
    )
    found = stance.best_worst("in.csv", claim="c").set_index("text")["stance"]
    assert found.to_dict() == pytest.approx({"a": 1, "b": -0.5, "c": 0, "d": -2 / 3, "e": 0.5})
    Path("in.csv").write_text("text1,text2,best,worst\na,b,1,2\na,b,1,a\n")
    with pytest.raises(agora.InputError, match="row 2"):
        stance.best_worst("in.csv", claim="c")


def test_comparisons_recover_a_hidden_scale():
    hidden = np.linspace(-1, 1, 41).round(2).astype(str)
    sheet = stance.tuples(write("texts.csv", text=hidden), claim="c")
    shown = sheet.filter(like="text").astype(float)
    assert (shown.nunique(axis=1) == 4).all() and shown.stack().value_counts().min() == 8
    sheet["best"], sheet["worst"] = shown.values.argmax(1) + 1, shown.values.argmin(1) + 1
    labels = stance.best_worst(agora.write_table("sheet.csv", sheet), "labels.csv")
    assert stance.evaluate("labels.csv", scorer=Literal(), quiet=True).r > 0.9
    assert labels.attrs["reliability"] > 0.6
    with pytest.raises(agora.InputError, match="may hold answers"):
        stance.tuples("texts.csv", "sheet.csv", claim="c")


@pytest.mark.parametrize(
    ("claim", "parsed"),
    [
        ("We should ban kites.", ("kites", -1)),
        ("We should fight for kites", None),
        ("We should not ban kites", None),
        ("Kites should be legalized", ("kites", 1)),
        ("We should subsidize kites", ("public funding of kites", 1)),
    ],
)
def test_a_claims_subject_and_side(claim, parsed):
    assert subject_of(claim) == parsed


def test_a_reworded_claim_has_the_sign_of_its_meaning():
    chance = random.Random(0)
    drawn = {reword("We should ban whaling", chance) for _ in range(5000)}
    signs = dict(drawn)
    assert len(signs) == len(drawn)
    agreeing = ["Save the whales", "Whaling is wrong", "We should not allow whaling"]
    opposing = ["whaling", "We should not ban whaling", "A ban on whaling is a bad idea"]
    assert [signs[claim] for claim in agreeing + opposing] == [1, 1, 1, -1, -1, -1]
    assert deny("We should not go", chance) is deny("remote work", chance) is None


def test_batches_are_seeded_and_pass_over_every_row():
    corpus = [Example(f"text {n}", "Kites are good", (-1) ** n) for n in range(10)]
    plain = stance.Recipe(examples=30, batch_size=4, vary=False).batches(corpus)
    assert sorted(row for batch in plain for row in batch) == sorted(corpus * 3)
    first, again, other = (stance.Recipe(examples=200, seed=n).batches(corpus) for n in (0, 0, 1))
    assert first == again != other
    assert all(abs(row.stance) <= 1 for batch in first for row in batch)


@pytest.mark.parametrize(("leave_out", "split"), [("zoos", "train"), ((), "test")])
def test_a_claim_that_is_held_out_is_not_taught_by_the_built_in_posts(
    leave_out, split, monkeypatch
):
    drawn, batches = [], stance.Recipe.batches

    def keep(*arguments):
        drawn.extend(row.claim.lower() for batch in batches(*arguments) for row in batch)
        raise KeyboardInterrupt

    monkeypatch.setattr(stance.Recipe, "batches", keep)
    claims = ["Kites are good", "Kites are good", "We should abolish Zoos"]
    write("in.csv", text=[*"abc"], claim=claims, stance=[1, -1, 1], set=["train", "train", split])
    with pytest.raises(KeyboardInterrupt):
        stance.train("in.csv", "scorer", leave_out=leave_out)
    assert "hunting" in " ".join(drawn) and "zoos" not in " ".join(drawn)
