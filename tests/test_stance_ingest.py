import bz2
import gzip
import json
import lzma
import random
import tracemalloc
from pathlib import Path

import pandas
import pytest
import zstandard

import agora
from agora_plugins import stance

LONG = "This comment is long enough to keep."


@pytest.fixture(autouse=True)
def _own_key(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_config_path", lambda name: tmp_path / "config")


def comment(body=LONG, **fields):
    usual = {"author": "ann", "subreddit": "politics", "parent_id": "t3_a", "score": 3}
    return usual | {"created_utc": "1199145604", "body": body} | fields


def lines(comments, **style):
    return "".join(json.dumps(one, **style) + "\n" for one in comments).encode()


def ingest(data, name="dump.ndjson", **options):
    Path(name).write_bytes(data)
    counts = stance.ingest(name, "out.parquet", quiet=True, **options)
    return counts, pandas.read_parquet("out.parquet")


def test_each_dropped_comment_is_counted_under_its_reason(cli):
    dump = [
        comment("Fish &amp; chips &gt; &amp;lt;"),
        comment("x" * 21),
        comment("&gt;" * 6),  # six characters, but 24 as stored
        comment("x" * 20),
        comment("[deleted]"),
        comment("[removed]", parent_id="t1_b"),
        comment("[ Removed by Reddit ]"),
        comment(parent_id="t1_b"),
        comment(parent_id="t1_c"),
        comment(subreddit="ukpolitics"),
    ]
    Path("dump").write_bytes(lines(dump))
    Path("key").write_text("sixteen or more characters")
    said = cli(
        "stance", "ingest", "dump", "--subreddit", "r/Politics", "--key", "key", "--out", "c.csv"
    )
    assert [line.split(maxsplit=1) for line in said.stdout.splitlines()[1:]] == [
        ["3", "deleted or removed"],
        ["2", "reply"],
        ["1", "too short"],
        ["1", "other subreddit"],
    ]
    table = pandas.read_csv("c.csv")
    assert table["text"].tolist() == ["Fish & chips > &lt;", "x" * 21, ">>>>>>"]
    assert table[["created_utc", "votes"]].values.tolist() == [[1199145604, 3]] * 3


@pytest.mark.parametrize("seed", range(3))
def test_skipping_other_subreddits_keeps_what_a_plain_loop_keeps(seed):
    chance = random.Random(seed)
    names = ["politics", "Politics", "news", "ukpolitics", "politicsx", "a.b", "aXb"]
    decoy = 'I wrote "subreddit":"politics" here'
    dump = [
        comment(
            f"{n} {chance.choice([LONG, decoy])} {'é' * chance.randrange(200)}",
            subreddit=chance.choice(names),
            quoted={"subreddit": chance.choice(names)},
        )
        for n in range(3000)
    ]
    data = lines(dump, separators=[(",", ":"), (", ", ": "), (" , ", " :\t")][seed])
    counts, table = ingest(data, subreddits="politics, a.b")
    wanted = [one["body"] for one in dump if one["subreddit"].lower() in ("politics", "a.b")]
    assert table["text"].tolist() == wanted
    assert counts.dropped == {"other subreddit": 3000 - len(wanted)}


def wide_window(data):
    settings = zstandard.ZstdCompressionParameters.from_level(1, window_log=31)
    packer = zstandard.ZstdCompressor(compression_params=settings).compressobj()
    return packer.compress(data) + packer.flush()


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.zst", wide_window),
        ("a.ZST", lambda data: zstandard.compress(data[:99]) + zstandard.compress(data[99:])),
        ("a.gz", gzip.compress),
        ("a.bz2", bz2.compress),
        ("a.xz", lzma.compress),
        ("a", lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n\r\n")),
        ("a", bytes.rstrip),
    ],
)
def test_the_form_of_the_file_changes_nothing(name, save):
    data = lines(comment(f"{LONG} {n}", subreddit="ab"[n % 2]) for n in range(9))
    counts, table = ingest(save(data), name, subreddits=["a"])
    assert (counts.read, table["text"].str[-1].tolist()) == (9, list("02468"))


@pytest.mark.parametrize("subreddits", [(), "politics"])
@pytest.mark.parametrize("name", ["a.zst", "a.gz", "a"])
def test_a_cut_off_dump_says_how_far_it_got_and_spares_the_old_output(name, subreddits):
    whole, more = lines([comment()] * 1200), lines([comment(subreddit="news")])
    pack = {"a.zst": zstandard.compress, "a.gz": gzip.compress, "a": bytes}[name]
    Path("out.parquet").write_text("old")
    with pytest.raises(agora.InputError, match="cut off after 1,200 whole lines"):
        ingest(pack(whole) + pack(more)[:14], name, subreddits=subreddits)
    assert Path("out.parquet").read_text() == "old"


@pytest.mark.parametrize("checksum", [False, True])
def test_no_cut_of_a_zst_file_passes_for_the_whole(checksum):
    packer = zstandard.ZstdCompressor(write_checksum=checksum).compressobj()
    flush = zstandard.COMPRESSOBJ_FLUSH_BLOCK  # so that a cut can leave whole lines only
    packed = b"".join(packer.compress(lines([comment()])) + packer.flush(flush) for _ in range(2))
    packed += packer.flush()
    assert ingest(packed, "a.zst")[0].kept == 2
    for size in range(1, len(packed)):
        with pytest.raises(agora.InputError):
            ingest(packed[:size], "a.zst")


@pytest.mark.parametrize(("name", "save"), [("a", bytes), ("a.zst", zstandard.compress)])
def test_lines_of_any_length_cross_blocks_whole(name, save):
    chance = random.Random(0)
    sizes = [chance.choice([30, 500, 70_000]) for _ in range(200)]
    sizes[50:50] = [9_000_000, 1_100_000]
    dump = [comment(f"{n:<{size}}", subreddit="aab"[n % 3]) for n, size in enumerate(sizes)]
    counts, table = ingest(save(lines(dump)), name, subreddits="b")
    assert table["text"].tolist() == [one["body"] for one in dump[2::3]]
    assert counts.read == len(dump)


def test_subreddits_as_they_are_typed(cli):
    Path("dump").write_bytes(lines(comment(subreddit=name) for name in ("news", "guns", "cats")))
    command = "stance", "ingest", "dump", Path("dump").resolve(), "--out", "c.csv", "--subreddit"
    said = cli(*command, "https://www.reddit.com/r/News/, /r/guns+politcs")
    assert pandas.read_csv("c.csv")["subreddit"].tolist() == ["news", "guns"]
    assert said.stderr == "No comment of r/politcs was kept. Check its spelling.\n"
    assert "is empty" in cli(*command, "", status=1).stderr


@pytest.mark.parametrize("out", ["c.csv", "c.parquet"])
def test_texts_reach_the_next_step_as_they_were(out):
    texts = [start + LONG for start in ("=1+1 ", "'=", "@", " -", "a\r=b ", '"', "a\n\n# ")]
    more = [f"\0{LONG}", f"&amp;#x200B;{LONG}&amp;nbsp;"]
    Path("dump").write_bytes(lines(comment(text, author=None) for text in texts + more))
    stance.ingest("dump", out, quiet=True)
    assert stance.pick(out, keywords="long")["text"].tolist() == [*texts, LONG, f"{LONG} "]


@pytest.mark.parametrize("bad", [b"\0\0", b"[]", b'{"body": 1}', b"[" * 9999, b'{"a": "\xe9"}'])
def test_a_damaged_line_stops_the_reading_unless_it_may_be_skipped(bad):
    data = lines([comment()]) + bad + b"\n" + lines([comment()])
    with pytest.raises(agora.InputError, match=r"Line 2 of .*--skip-damaged"):
        ingest(data)
    assert ingest(data, skip_damaged=True)[0] == stance.Counts(2, {"damaged": 1})


def test_half_an_emoji_is_no_damage():
    assert ingest(lines([comment(LONG + "\ud83d")]))[1]["text"][0] == LONG + "?"


@pytest.mark.parametrize(
    ("data", "name", "cause"),
    [
        (b"", "a.zst", "No comment was kept"),
        (lines([comment(subreddit="news")]), "a", "other subreddit: 1"),
        (b"author,body\nann,hello\n", "a.csv", "one JSON object on each line"),
        (b"<html>404</html>", "a.zst", "cannot be read"),
        (lines([{"title": "Hi", "subreddit": "politics"}]), "a", "holds submissions"),
        (zstandard.compress(b"x" * 2**25), "a.zst", "past the limit"),
    ],
    ids=range(6),
)
def test_a_wrong_file_gets_its_cause(data, name, cause):
    with pytest.raises(agora.InputError, match=cause):
        ingest(data, name, subreddits="politics")
    assert not Path("out.parquet").exists()


def test_names_cannot_be_read_or_guessed_from_the_output():
    mentions = (
        r"u/annika, /u/bob_1, U/annika, _u/annika, \/u\/annika, r/u_annika, hi/u/bob_1, "
        "[annika](https://reddit.com/user/annika/) and /message/compose/?to=bob_1&a=b, "
        "but not menu/items or a user/developer"
    )
    names = ["annika", "bob_1", "Annika", "[deleted]"]
    data = lines(comment(mentions, author=name, subreddit="u_bob_1") for name in names)
    table = ingest(data)[1]
    first, second, third, deleted = table["author"]
    assert first == third != second and pandas.isna(deleted)
    assert table["text"][0] == mentions.replace("annika", "someone").replace("bob_1", "someone")
    assert set(table["subreddit"]) == {f"u_{second}"}
    assert ingest(data)[1].equals(table)
    Path("key").write_text("another researcher's key")
    assert ingest(data, key="key")[1]["author"][0] != first


def test_memory_does_not_grow_with_the_dump():
    def peak(megabytes):
        block = lines([comment()] + [comment("x" * 10_000, subreddit="news")] * 99)
        Path("dump").write_bytes(block * megabytes)
        tracemalloc.start()
        stance.ingest("dump", "out.csv", subreddits="politics", quiet=True)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(40) < 1.2 * peak(8)
