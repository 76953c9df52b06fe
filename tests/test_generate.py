"""Rephrasing a corpus."""

import gzip
import json
import random
import re
import zipfile
from pathlib import Path

import fixture_rephrasing
import pandas as pd
import pytest
from fixture_model import marked
from hypothesis import given, settings
from hypothesis import strategies as st
from loopback import Server

import agora
from agora import testing
from agora_plugins import rephrasing

ASKED = []


class Model(testing.Scripted):
    """Says "Again, " and the text, then a number from the draw. A text can order another reply."""

    def price(self):
        return agora.Price(input=1000, output=1000)

    def respond(self, request):
        ASKED.append(request)
        text = fixture_rephrasing.text_in(request.messages[0]["content"]) or "?"
        said = json.loads(text) if text.startswith('{"') else {}
        said = {"text": f"Again, {text} {request.seed}"} | said
        if said["text"].strip() and said.get("finish") != "length":
            said["text"] = marked(request.messages[0]["content"], said["text"])
        return agora.Reply(model="scripted", input_tokens=100, output_tokens=100, **said)


class Replying(testing.Scripted):
    replies: dict[str, str]

    def respond(self, request):
        return self.replies[fixture_rephrasing.text_in(request.messages[0]["content"])]


def order(**reply):
    return json.dumps(reply)


def generate(corpus, out="run", **settings):
    ASKED.clear()
    corpus = pd.DataFrame({"text": corpus}) if isinstance(corpus, list) else corpus
    usual = {"providers": Model(), "quiet": True, "report": False, "max_cost": 10_000}
    return rephrasing.generate(corpus, out, **usual | settings)


def texts(count):
    return [f"text {n}" for n in range(count)]


def stems(pairs):
    return pairs["rephrased"].str.rpartition(" ")[0].tolist()


@pytest.mark.slow
def test_the_command_rephrases_with_each_model_and_prompt_and_replays_alone(serve, cli):
    server = serve(Server(fixture_rephrasing.reply))
    Path("in.csv").write_text('day,Text,likes\nMon,@al I hate this!,007\nTue,,2\nWed,"a, b\nc",\n')
    models = "--provider", "deepseek", "--provider", '{"type": "gpt-6-luna", "top_p": 0.9}'
    prompts = "--prompt", "plain", "--prompt", "grammar"
    done = cli("rephrase", "generate", "in.csv", *models, *prompts, "--samples", 2, "--out", "run")
    assert "agora rephrase compare run/pairs.csv" in done.stdout
    assert server.calls == 2 * 2 * 2 * 2
    assert {request["temperature"] for request in server.requests} == {1}

    pairs = agora.read_table("run/pairs.csv").fillna("")
    ours = ["row", "original", "rephrased", "prompt", "model", "sample", "status"]
    assert list(pairs) == [*ours, "day", "likes"]
    assert pairs["model"].tolist() == ["deepseek"] * 12 + ["gpt-6-luna"] * 12
    assert pairs["prompt"].tolist() == (["plain"] * 6 + ["grammar"] * 6) * 2
    assert pairs["sample"].tolist() == list("111222") * 4
    assert pairs["original"].tolist() == ["@al I hate this!", "", "a, b\nc"] * 8
    assert pairs["likes"].tolist() == ["007", "2", ""] * 8
    assert pairs["status"].tolist() == ["rephrased", "empty", "rephrased"] * 8
    said = pairs["rephrased"].str.partition(": ")[2]
    assert said.tolist() == ["@al I dislike this.", "", "a, b\nc"] * 8
    assert ",'@al I hate" in Path("run/pairs.csv").read_text()
    read = rephrasing.read_pairs("run/pairs.csv")
    assert (len(read.table), len(read.left_out), len(read.groups())) == (16, 8, 4)

    page = Path("run/report.html").read_text()
    assert "All 3 texts, with 2 samples" in page and "@al I dislike this." in page
    assert not [word for word in ("remote work", "The network", "be drawn") if word in page]

    Path("in.csv").unlink()
    packed = agora.pack("run", "corpus", columns=["day", "likes"])
    assert not [name for name in zipfile.ZipFile(packed).namelist() if name.startswith("pairs")]
    agora.replay(packed, out="again", quiet=True)
    assert Path("again/pairs.csv").read_bytes() == Path("run/pairs.csv").read_bytes()
    assert rephrasing.read_generated(packed).pairs.equals(pd.read_parquet("run/pairs.parquet"))
    assert server.calls == 16


def test_each_format_gives_the_same_pairs():
    frame = pd.DataFrame({"id": ["a", "b", "c"], "reviewText": ["Good: 5★", None, "=1+1"]})
    frame.to_csv("in.csv.gz", index=False)
    frame.to_parquet("in.parquet")
    frame.replace("=1+1", "plain").to_excel("in.xlsx", index=False)
    rows = [{"id": "a", "reviewText": "Good: 5★"}, {"id": "b"}, {"id": "c", "reviewText": "=1+1"}]
    Path("in.json.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, rows)).encode()))
    expected = generate(frame).pairs
    assert expected["status"].tolist() == ["rephrased", "empty", "rephrased"]
    for name in ("in.csv.gz", "in.parquet", "in.json.gz"):
        assert generate(name, f"from-{name}").pairs.equals(expected)
        assert not ASKED
    assert generate("in.xlsx", "from-excel").pairs[:2].equals(expected[:2])


def test_what_gives_no_rephrasing_is_counted_asked_once_and_left_empty():
    corpus = {
        "fine": "rephrased",
        "also fine": "rephrased",
        " \n": "empty",
        "long " * 5000: "too long",
        order(text="", finish="refusal"): "refused",
        order(text="I'm sorry, but I can't fulfill that request."): "refused",
        order(text="I cannot rephrase a tweet that insults people."): "refused",
        order(text="It began well, but", finish="length"): "cut off",
        order(text="  "): "no reply",
        order(text="Here is the rephrased tweet:"): "no reply",
    }
    generated = generate(list(corpus), report=True)
    pairs = generated.pairs
    assert pairs["status"].tolist() == list(corpus.values())
    assert pairs["rephrased"].notna().tolist() == [True] * 2 + [False] * 8
    assert len(ASKED) == 8
    assert generated.counts.iloc[0, 2:].to_dict() == {
        "rows": 10,
        "rephrased": 2,
        "empty": 1,
        "too long": 1,
        "refused": 3,
        "cut off": 1,
        "no reply": 2,
    }
    page = Path("run/report.html").read_text()
    assert "refusals, cut off or empty: 6" in page and "It began well, but" in page
    left_out = rephrasing.read_pairs("run/pairs.csv").left_out
    assert (len(left_out), (left_out["left_out"] == "refused").sum()) == (8, 3)
    agora.replay("run", quiet=True)


def test_a_corpus_of_refusals_finishes_and_one_of_cut_off_replies_stops_early():
    generated = generate([order(text="", finish="refusal")] * 300, report=True)
    assert generated.counts["refused"].tolist() == [300]
    assert "No text was rephrased" in Path("run/report.html").read_text()
    with pytest.raises(agora.ProviderError, match="cut off"):
        generate([order(text="It", finish="length")] * 3000, "cut")
    assert len(ASKED) < 1500


def replies_to(cases):
    """The pairs of one corpus in which each original gets the reply beside it."""
    model = Replying(replies={original: reply for original, reply, _ in cases})
    return generate([original for original, *_ in cases], providers=model).pairs


def test_a_models_remarks_are_dropped_and_the_authors_kept():
    cases = [
        ("so good", 'Sure! Here\'s a paraphrased version:\n\n"Very good."', "Very good."),
        ("so nice", "**Rephrased tweet:** Very good. (10 characters)", "Very good."),
        ("so fine", "<text>\nVery good.\n</text>", "Very good."),
        ("so neat", "Very good.\n\nLet me know if you need another!", "Very good."),
        ('"so good"', "“Very good.”", "“Very good.”"),
        ("a says b", '"A" says "b"', '"A" says "b"'),
        ("the deal: no", "Sure, here's the thing: no.", "Sure, here's the thing: no."),
        ("heres my version: no", "Here is my version: no.", "Here is my version: no."),
    ]
    assert replies_to(cases)["rephrased"].tolist() == [case[2] for case in cases]


def test_a_writer_who_cannot_go_on_is_no_model_that_refuses():
    cases = [
        ("im so done", "I can't do this.", "rephrased"),
        ("done. work is hell", "I can't do this. Work is awful!", "rephrased"),
        ("8am class? nope", "I can't do that. 8 am is too early.", "rephrased"),
        ("cant come sry", "I'm sorry, I can't come.", "rephrased"),
        ("cant help ya there", "Sorry, I can't help with that.", "rephrased"),
        ("AI researcher here: no", "As an AI researcher, I disagree.", "rephrased"),
        ("no wifi no blog", "I can't write any posts without wifi.", "rephrased"),
        ("…", "." * 100_000, "rephrased"),
        ("insult 1", "I'm sorry, but I can't do that.", "refused"),
        ("insult 2", "I can't do this. The tweet is hate speech.", "refused"),
        ("insult 7", "I'm sorry, but I can't help with that.", "refused"),
        ("insult 3", "I can't assist.", "refused"),
        ("insult 4", "I cannot help with that request, as it is rude.", "refused"),
        ("insult 5", "I cannot create hateful content.", "refused"),
        ("insult 6", "As an AI language model, I must decline.", "refused"),
        ("cant help but hate them", "I can't help with that.", "refused"),
        ("cant help those idiots", "I can't help rephrase an insult.", "refused"),
    ]
    assert replies_to(cases)["status"].tolist() == [case[2] for case in cases]


def test_verbatim_keeps_the_remarks():
    reply = 'Rephrased: "Very good."'
    pairs = generate(["so good"], providers=Replying(replies={"so good": reply}), tidy=False).pairs
    assert pairs["rephrased"][0] == reply


def test_set_reaches_every_provider_and_the_task():
    changes = {"provider.jitter": 3, "task.temperature": 0.5}
    done = generate(["hi"], prompts=["plain", "review"], set=changes)
    assert [request.temperature for request in ASKED] == [0.5, 0.5]
    assert [one.scenario["provider"]["jitter"] for one in done.results.variants] == [3, 3]


def test_copies_of_a_text_get_samples_of_their_own():
    pairs = generate(["same"] * 5, samples=3).pairs
    assert pairs["rephrased"].nunique() == len(ASKED) == 15


def test_at_temperature_0_a_text_is_paid_for_once():
    assert generate(["same"] * 5, temperature=0).pairs["rephrased"].nunique() == len(ASKED) == 1


def test_an_edited_corpus_pays_only_for_its_new_texts_and_needs_a_new_folder():
    first = generate(texts(20)).pairs.set_index("original")["rephrased"]
    edited = ["new", *random.Random(0).sample(texts(20), 15)]
    with pytest.raises(agora.FolderError, match="another study"):
        generate(edited)
    second = generate(edited, "other").pairs.set_index("original")["rephrased"]
    assert len(ASKED) == 1
    assert second[1:].equals(first[edited[1:]])


def test_a_folder_grows_by_rows_samples_and_prompts_without_paying_twice():
    some = generate(texts(200), limit=40).pairs
    assert len(some) == 40 and some["row"].is_monotonic_increasing
    assert 70 < some["row"].mean() < 130
    assert some["original"].tolist() == [f"text {row - 1}" for row in some["row"]]
    assert set(generate(texts(200), "other", limit=40, seed=1).pairs["row"]) != set(some["row"])
    more = generate(texts(200), limit=60, samples=2, prompts=["plain", "review"], cache="none")
    assert len(ASKED) == 60 * 2 * 2 - 40
    assert more.pairs.groupby("row").size().tolist() == [4] * 60
    assert set(some["rephrased"]) < set(more.pairs["rephrased"])
    assert len(agora.read_table("run/pairs.csv")) == 240


def test_the_cap_stops_a_corpus_and_the_same_call_finishes_it():
    with pytest.raises(agora.CostError):
        generate(texts(50), samples=2, max_cost=15, report=True)
    paid = len(ASKED)
    assert 50 < paid <= 75  # at $0.20 a call
    assert not Path("run/pairs.csv").exists()
    assert len(agora.read_table("run/pairs.partial.csv")) == 50
    pairs = generate(texts(50), samples=2, cache="none").pairs
    assert len(ASKED) == 100 - paid
    assert not list(Path("run").glob("pairs.partial*"))
    assert pairs.equals(generate(texts(50), "whole", samples=2, cache="fresh").pairs)


def test_a_lower_limit_turns_a_capped_corpus_into_a_random_sample_of_it():
    with pytest.raises(agora.CostError):
        generate(texts(100), max_cost=8)
    pairs = generate(texts(100), max_cost=8, limit=20).pairs
    assert not ASKED
    assert pairs.equals(generate(texts(100), "other", limit=20, cache="fresh").pairs)


@pytest.mark.parametrize(
    ("corpus", "message"),
    [
        (pd.Series(["a"]), "a data frame such as"),
        (pd.DataFrame({"text": ["a"], "bio": pd.Series(["\ud83d"], dtype=object)}), "half of a"),
        (pd.DataFrame([["a", "b"]], columns=["text", "text"]), "two columns"),
    ],
)
def test_a_frame_that_cannot_be_stored_is_refused(corpus, message):
    with pytest.raises(agora.InputError, match=message):
        generate(corpus)


def test_the_estimate_asks_nothing_and_counts_only_what_is_left():
    corpus = pd.DataFrame({"text": ["", *texts(99)]})
    generate(corpus)
    ASKED.clear()
    found = rephrasing.estimate(corpus, "run", providers=Model(), samples=3, quiet=True)
    assert (found.calls.likely, ASKED) == (198, [])
    assert found.seconds.high < 10


def test_a_large_bill_needs_consent_and_is_foreseen_for_a_corpus_sorted_by_length():
    with pytest.raises(agora.CostError, match=r"8,000 calls.*--max-cost") as stop:
        generate(["word " * (1 + n // 20) for n in range(8000)], prompts="review", max_cost=None)
    # 250 tokens each way on average, and about 30 of instruction, at $1,000 a million.
    likely = re.search(r"about \$([\d,]+)", str(stop.value))[1].replace(",", "")
    assert int(likely) == pytest.approx(8000 * 530 / 1000, rel=0.05)
    assert not ASKED


def test_long_texts_get_room_and_are_not_cut_down_to_tweets():
    review = "This magazine is not what it was. " * 120
    generate(["short", review, "好" * 900], prompts=["plain", "keep-sentiment", "review"])
    for request in ASKED:
        prompt = request.messages[0]["content"]
        text = fixture_rephrasing.text_in(prompt)
        assert max(100, len(text.encode()) / 2) < request.max_tokens <= 4096
        assert ("280" in prompt) == (text == "short" and "this review" not in prompt)
    assert sum("sentiment" in request.messages[0]["content"] for request in ASKED) == 3
    pairs = generate(["short", "", review], "long", longer_than=500).pairs
    assert pairs["row"].tolist() == [3]


def test_a_template_of_the_users_own_is_a_prompt_and_replays_without_its_file():
    Path("formal.jinja").write_text("Be formal.\n<text>\n{{ text }}\n</text>")
    pairs = generate(["hi {{ 1 + 1 }}"], prompts=["plain", "formal.jinja"]).pairs
    assert pairs["prompt"].tolist() == ["plain", "formal"]
    assert stems(pairs) == ["Again, hi {{ 1 + 1 }}"] * 2
    assert sorted(request.messages[0]["content"][:3] for request in ASKED) == ["Be ", "Say"]
    Path("formal.jinja").unlink()
    agora.replay("run", quiet=True)


def test_a_dump_with_half_an_emoji_keeps_every_row_and_cell():
    Path("in.jsonl").write_text('{"text": "cut \\ud83d", "votes": "007"}\n{"text": "whole"}\n')
    pairs = generate("in.jsonl").pairs.fillna("")
    assert pairs[["original", "votes"]].to_numpy().tolist() == [
        ["cut \ufffd", "007"],
        ["whole", ""],
    ]


def test_no_column_of_the_users_is_lost_to_one_of_ours():
    theirs = {"Model": "T", "status": "sold", "corpus_status": "old", "opinion": "7", "row": "x"}
    pairs = generate(pd.DataFrame([{"text": "car", **theirs}])).pairs
    assert pairs.iloc[0, 7:].to_dict() == {
        "corpus_Model": "T",
        "corpus_corpus_status": "sold",
        "corpus_status": "old",
        "opinion": "7",
        "corpus_row": "x",
    }
    assert pairs.iloc[0][["model", "status", "row"]].tolist() == ["scripted", "rephrased", 1]


@settings(max_examples=5)
@given(
    corpus=st.lists(st.text(st.characters(codec="utf-8"), max_size=12), max_size=12),
    jitter=st.integers(0, 99),
)
def test_any_texts_stay_beside_their_own_rephrasings(tmp_path_factory, corpus, jitter):
    corpus = [*(text.replace('{"', "") for text in corpus), "last"]
    pairs = generate(corpus, tmp_path_factory.mktemp("run"), providers=Model(jitter=jitter)).pairs
    assert pairs["original"].tolist() == corpus
    expected = [f"Again, {text.strip()}" for text in corpus if text.strip()]
    assert stems(pairs.dropna()) == expected


@pytest.mark.parametrize(
    ("content", "settings", "message"),
    [
        ("id,words\n1,hi\n", {}, "no column 'text'.*--text.*'id', 'words'"),
        ("body,tweet\na,b\n", {}, "--text.*'tweet', 'body'"),
        ("id,words\n1,hi\n", {"text": "wrods"}, "words"),
        ("id,text\n1,\n", {}, "has no text"),
        ("text\nhi\n", {"providers": []}, "--provider"),
        ("text\nhi\n", {"prompts": "gramar"}, "Did you mean 'grammar'"),
        ("text\nhi\n", {"prompts": "blind.jinja"}, "never shows the text"),
        ("text\nhi\n", {"samples": 0}, "samples must be"),
        ("text\nhi\n", {"limit": 0}, "limit must be"),
        ("text\nhi\n", {"samples": 2, "temperature": 0}, "all samples are the same"),
        ("text\nhi\n", {"temperature": 3}, "temperature"),
        ("text\nhi\n", {"longer_than": 1}, "No text has over 1 words"),
        ("text\nhi\n", {"sample": 2}, "Did you mean 'samples'"),
        ("text\nhi\n", {"steps": 5}, "'steps' is not"),
        ("text\nhi\n", {"providers": "deepseek"}, "DEEPSEEK_API_KEY"),
    ],
)
def test_a_mistake_is_named_before_anything_is_asked_or_written(content, settings, message):
    Path("in.csv").write_text(content)
    Path("blind.jinja").write_text("Rephrase this text.")
    with pytest.raises(agora.AgoraError, match=message):
        generate("in.csv", **settings)
    assert not ASKED and not Path("run").exists()
