"""Keeping one subreddit of a synthetic dump, against a loop that parses every line."""

import csv
import hashlib
import io
import json
import random
from pathlib import Path

from benchmarks import case

KEY = b"a key for the benchmark"
FLAGS = "archived can_gild collapsed edited is_submitter locked no_follow send_replies stickied"
NULLS = (
    "associated_award author_flair_background_color author_flair_css_class author_flair_text "
    "author_flair_template_id author_flair_text_color collapsed_reason distinguished removal_reason"
)


def write_dump(path, size, share=0.02):
    """Lines with the fields of a 2019 dump; `share` of them are in r/politics."""
    import zstandard

    chance = random.Random(0)
    words = ["".join(chance.choices("etaoinshrdlcumwfgypb", k=n % 7 + 2)) for n in range(9000)]
    words += ["politics", "&gt;", "café", '"subreddit":"politics"']
    bodies = [" ".join(chance.choices(words, k=chance.randint(1, 70))) for _ in range(50_000)]
    others = [*words[:3000], "ukpolitics", "politicsdebate"]
    fixed = dict.fromkeys(FLAGS.split(), False) | dict.fromkeys(NULLS.split())
    fixed |= {"all_awardings": [], "awarders": [], "gildings": {}, "subreddit_type": "public"}
    with zstandard.open(path, "wb") as file:
        count = 0
        while size > 0:
            count += 1
            name = "politics" if chance.random() < share else chance.choice(others)
            link, author = f"{chance.getrandbits(24):x}", chance.getrandbits(20)
            comment = fixed | {
                "author": f"user{author}",
                "author_created_utc": 1_300_000_000 + 99 * author,
                "author_fullname": f"t2_{author:x}",
                "body": "[deleted]" if chance.random() < 0.1 else chance.choice(bodies),
                "controversiality": 0,
                "created_utc": 1_554_076_800 + count // 50,
                "id": f"e{count:x}",
                "link_id": f"t3_{link}",
                "parent_id": f"t{chance.choice('113')}_{link}",
                "permalink": f"/r/{name}/comments/{link}/{'_'.join(chance.sample(words, 6))}/",
                "retrieved_on": 1_557_000_000 + count // 40,
                "score": chance.randint(-5, 50),
                "subreddit": name,
                "subreddit_id": "t5_2cneq",
                "subreddit_name_prefixed": f"r/{name}",
                "total_awards_received": 0,
            }
            line = json.dumps(comment, separators=(",", ":"), sort_keys=True).encode() + b"\n"
            file.write(line)
            size -= len(line)


def plain_loop(dump, out):
    import zstandard

    key = hashlib.blake2b(KEY).digest()
    with (
        zstandard.open(dump, "rb") as raw,
        Path(out).open("w", newline="", encoding="utf-8") as file,
    ):
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["author", "subreddit", "created_utc", "votes", "text"])
        for line in io.TextIOWrapper(io.BufferedReader(raw, 1 << 20), encoding="utf-8"):
            one = json.loads(line)
            if one["subreddit"] == "politics" and one["parent_id"][:2] == "t3":
                if one["body"] == "[deleted]" or len(one["body"]) <= 20:
                    continue
                author = hashlib.blake2b(one["author"].encode(), key=key, digest_size=8).hexdigest()
                text = one["body"].replace("&gt;", ">")
                writer.writerow([f"u{author}", "politics", one["created_utc"], one["score"], text])


@case
def ingest(b):
    """Keep 2% of a PushShift dump. Only Agora's time includes its start-up."""
    size = b.size(1000, toy=2) * 1_000_000
    (b.folder / "key").write_bytes(KEY)

    def ours(dump):
        wanted = "--subreddit", "politics", "--key", "key"
        return b.cli("stance", "ingest", dump, *wanted, "--out", "ours.csv")

    b.python(write_dump, "part.zst", size // 4)
    # Writing takes longer than all that is timed. Agora and the loop both unpack every copy anew.
    (b.folder / "whole.zst").write_bytes((b.folder / "part.zst").read_bytes() * 4)
    part, whole = ours("part.zst"), b.best(3, lambda _: ours("whole.zst"))
    loop = b.best(3, lambda _: b.python(plain_loop, "whole.zst", "loop.csv"))
    assert (b.folder / "ours.csv").read_bytes() == (b.folder / "loop.csv").read_bytes()
    b.row(f"{size / 1e9:g} GB, one subreddit", whole, "json.loads on every line", loop, faster=3)
    b.figure("Memory, over that for a quarter", whole.megabytes / part.megabytes, at_most=1.2)
