"""A task of one's own, for each row of a table."""

import gzip
import shutil
from pathlib import Path

import fixture_rephrasing
import pandas as pd
import pytest
from loopback import Server

import agora
from agora import testing
from agora_plugins import rephrasing

ASKED = []


class Counting(testing.Scripted):
    """Counts the prompt's words, for $1 a call."""

    def price(self):
        return agora.Price(input=0, output=1e6)

    def respond(self, request):
        ASKED.append(prompt := request.messages[0]["content"])
        text = "many" if "???" in prompt else str(len(prompt.split()))
        return agora.Reply(text=text, model="counting", input_tokens=1, output_tokens=1)


class Length(agora.Task):
    reads = ("title", "text")

    plus: int = 0

    async def answer(self, ctx, row):
        question = agora.Question("length", 1, 1, once=True, example="3")
        if not (reply := await ctx.ask(question, **row)).isdigit():
            raise agora.UnreadableError("it was no number")
        return int(reply) + self.plus


class Nosy(agora.Task):
    async def answer(self, ctx, row):
        return ctx.world.size


def batch(texts=("a", "a b", "???", "a"), **settings):
    ASKED.clear()
    table = pd.DataFrame({"title": "T", "text": list(texts), "likes": range(len(texts))})
    usual = {"task": Length(), "prompts": {"length": {"text": "{{ title }} {{ text }}"}}}
    return agora.Batch(table, **usual | {"provider": Counting()} | settings)


def run(batch, out="run", **options):
    return agora.run(batch, out=out, **{"quiet": True, "report": False, "max_cost": 999} | options)


def test_a_wording_that_the_task_never_uses_is_refused_unpaid():
    prompts = {"length": {"text": "{{ text }}"}, "lenght": {"text": "Count: {{ text }}"}}
    variants = [{"labels": {"wording": "a"}}, {"labels": {"wording": "b"}, "prompts": prompts}]
    with pytest.raises(agora.StudyError, match=r"lenght: No run would use.*use: length"):
        run(batch(variants=variants))
    assert not ASKED


def test_each_row_gets_its_answer_or_a_reason_and_the_packed_file_replays():
    variants = [{"labels": {"plus": n}, "task": Length(plus=n)} for n in (0, 10)]
    results = run(batch(variants=variants), report=True)
    answers = results.answers.fillna({"answer": -1, "problem": "", "reply": ""})
    assert answers["plus"].tolist() == [0] * 4 + [10] * 4
    assert answers["answer"].tolist() == [2, 3, -1, 2, 12, 13, -1, 12]
    assert answers.loc[2, ["position", "problem", "reply"]].tolist() == [
        2,
        "it was no number",
        "many",
    ]
    assert len(ASKED) == results.manifest.cost == 4
    assert results.rows.column_names == ["title", "text"]
    assert "answered" in Path("run/report.html").read_text()

    packed = agora.pack("run", "batch")
    shutil.rmtree("run")
    assert agora.replay(packed, out="again", quiet=True).answers.equals(agora.load(packed).answers)
    assert agora.cache_import(packed, cache="empty") == len(ASKED) == 4

    stored = agora.load("again").runs[0].path / "answers.parquet"
    pd.read_parquet(stored).assign(answer=7).to_parquet(stored)
    with pytest.raises(agora.MismatchError, match=r"answers\.parquet"):
        agora.replay("again", quiet=True)


def test_other_columns_are_stored_and_packed_only_on_request():
    assert run(batch(keep=["likes"])).rows["likes"].to_pylist() == [0, 1, 2, 3]
    assert agora.load(agora.pack("run", "bare")).rows.column_names == ["title", "text"]
    assert agora.load("bare").variants[0].inputs != agora.load("run").variants[0].inputs  # a digest
    whole = agora.pack("run", "whole", columns=["likes"])
    assert agora.load(whole).rows["likes"].to_pylist() == [0, 1, 2, 3]
    with pytest.raises(agora.FolderError, match="Did you mean 'likes'"):
        agora.pack("run", "other", columns=["like"])


class Titles(Length):
    reads = ("title",)


class Blind(Length):
    reads = ()


@pytest.mark.parametrize("order", [None, 0, 1, 2])
def test_a_packed_file_holds_only_the_rows_that_were_asked_and_their_copies(order):
    texts = ["a", None, "b", "a", "c", None, "d", "a", "e", "f"]
    answers = run(batch(texts, limit=3, order=order)).answers
    asked = {texts[position] for position in answers["position"]}
    packed = agora.pack("run", "batch")
    held = agora.load(packed).rows.to_pydict()
    assert held["text"] == [text if text in asked else None for text in texts]
    assert held["title"] == ["T" if text in asked else None for text in texts]
    assert agora.replay(packed, quiet=True).answers.equals(answers)
    assert agora.pack(packed, "again").read_bytes() == packed.read_bytes()


@pytest.mark.parametrize("tasks", [[Length(), Titles()], [Blind()]])
def test_tasks_that_read_other_columns_or_none_replay_from_their_pack(tasks):
    variants = [{"labels": {"n": n}, "task": task} for n, task in enumerate(tasks)]
    prompts = {"length": {"text": "How long?"}}
    answers = run(batch("abcdef", limit=2, variants=variants, prompts=prompts)).answers
    assert agora.replay(agora.pack("run", "batch"), quiet=True).answers.equals(answers)


def test_pack_asks_for_the_columns_of_an_older_batch_whose_task_is_unknown():
    run(batch(keep=["likes"]))
    pd.read_parquet("run/inputs/rows.parquet").to_parquet("run/inputs/rows.parquet")  # no note
    manifest = Path("run/manifest.json")
    manifest.write_text(manifest.read_text().replace('"type": "length"', '"type": "gone"'))
    with pytest.raises(agora.FolderError, match="Name those with --columns"):
        agora.pack("run", "batch")
    assert agora.load(agora.pack("run", "batch", columns=["text"])).rows.column_names == ["text"]


def test_the_cap_stops_it_the_estimate_counts_the_rest_and_the_same_call_finishes():
    texts = ["word " * n for n in range(30)]
    with pytest.raises(agora.CostError):
        run(batch(texts), max_cost=10.5)
    assert len(ASKED) == 10
    found = agora.estimate(batch(texts), out="run", cache="none", quiet=True)
    assert (found.calls.likely, found.stored_replies, ASKED) == (20, 10, [])
    assert run(batch(texts), cache="none").answers["answer"].tolist() == list(range(1, 31))
    assert len(ASKED) == 20


def test_batches_in_a_session_share_its_cap():
    with agora.Session(max_cost=6.5) as session:
        agora.run(batch("abcd"), out="first", quiet=True, report=False)
        with pytest.raises(agora.CostError):
            agora.run(batch("efgh"), out="second", quiet=True, report=False)
    assert session.spent == 6


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"task": "score"}, "scorer"),
        ({"task": {"type": "score", "scorer": "judge"}}, "column 'topic'"),
        ({"task": Nosy()}, "no ctx.world"),
        ({"variants": [{}, {"task": Length(plus=1)}]}, "same labels"),
        ({"variants": [{"labels": {"seed": "A"}}]}, "'seed' cannot be a label"),
        ({"variants": [{"providr": "deepseek"}]}, "Did you mean 'provider'"),
        ({"keep": ["like"]}, "Did you mean 'likes'"),
        ({"provider": None}, "needs a model"),
    ],
)
def test_a_mistake_is_named(settings, message):
    with pytest.raises(agora.AgoraError, match=message):
        run(batch(**settings))


@pytest.mark.parametrize("name", ["generate", "generate.agora"])
def test_a_corpus_of_version_1_replays_to_the_same_pairs(name, version_1):
    pairs = (version_1("generate") / "pairs.csv").read_bytes()
    again = agora.replay(version_1(name) if "." in name else name, out="again", quiet=True)
    assert (again.path / "pairs.csv").read_bytes() == pairs
    assert agora.replay(agora.pack("again", "again"), quiet=True).answers.equals(again.answers)


@pytest.mark.parametrize("stopped", [False, True], ids=["extended", "stopped"])
def test_a_corpus_of_version_1_goes_on_in_its_own_wording(stopped, version_1, serve):
    folder, server = version_1("generate"), serve(Server(fixture_rephrasing.reply))
    before = rephrasing.read_generated(folder).pairs
    # The fixture's server is gone, and a folder takes no replies from another.
    move_to(folder, server.url)
    for path in list(folder.glob("runs/*/*")) if stopped else ():
        if "recording" not in path.name:
            path.unlink()
    asked = {"providers": "deepseek", "prompts": before["prompt"].unique().tolist(), "samples": 2}
    done = rephrasing.generate(version_1("corpus.csv"), folder, quiet=True, report=False, **asked)
    assert done.pairs.query("sample == 1").reset_index(drop=True).equals(before)
    assert server.calls == len(before) == len(done.pairs) / 2
    assert not any("<post>" in request["messages"][0]["content"] for request in server.requests)
    agora.replay(folder, quiet=True)


def move_to(folder, address):
    old = b"http://127.0.0.1:46119"
    for path in [*folder.rglob("*.json"), *folder.rglob("*.gz")]:
        with (opened := gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
            content = file.read().replace(old, address.encode())
        with opened(path, "wb") as file:
            file.write(content)
