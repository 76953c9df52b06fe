"""Keeping one subreddit of a synthetic dump, against a loop that parses every line.

The times are medians of three, taken in turn. Only Agora's includes its start-up.
"""

import argparse
import csv
import filecmp
import hashlib
import io
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import zstandard
from common import verdict

KEY = b"a key for the benchmark"
FLAGS = "archived can_gild collapsed edited is_submitter locked no_follow send_replies stickied"
NULLS = (
    "associated_award author_flair_background_color author_flair_css_class author_flair_text "
    "author_flair_template_id author_flair_text_color collapsed_reason distinguished removal_reason"
)


def write_dump(path, size, share):
    """Lines with the fields of a 2019 dump; `share` of them are in r/politics."""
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
    key = hashlib.blake2b(KEY).digest()
    with zstandard.open(dump, "rb") as raw, out.open("w", newline="", encoding="utf-8") as file:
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


def agora(dump, out, key):
    """The whole command's seconds, processor seconds and peak megabytes."""
    began = time.perf_counter()
    command = ["stance", "ingest", dump, "--subreddit", "politics", "--key", key, "--out", out]
    child = subprocess.Popen([sys.executable, "-m", "agora", *command], stdout=subprocess.DEVNULL)
    _, status, used = os.wait4(child.pid, 0)
    if status:
        sys.exit("agora stance ingest failed")
    return time.perf_counter() - began, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1000, help="unpacked")
    parser.add_argument("--share", type=float, default=0.02, help="of comments in the subreddit")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        small, large, ours, theirs, key = (
            Path(scratch, name) for name in ("small.zst", "large.zst", "a.csv", "b.csv", "key")
        )
        key.write_bytes(KEY)
        write_dump(small, options.megabytes * 250_000, options.share)
        write_dump(large, options.megabytes * 1_000_000, options.share)
        *_, quarter = agora(small, ours, key)
        mine, plain = [], []
        for _ in range(3):
            mine.append(agora(large, ours, key))
            began, used = time.perf_counter(), time.process_time()
            plain_loop(large, theirs)
            plain.append((time.perf_counter() - began, time.process_time() - used))
        (seconds, processor, whole), (loop, loop_processor) = sorted(mine)[1], sorted(plain)[1]
        same = filecmp.cmp(ours, theirs, shallow=False)
    fast, flat = loop / seconds >= 3, whole < 1.2 * quarter
    print(f"json.loads on every line: {loop:.2f} s ({loop_processor:.2f} s of processor time)")
    print(f"agora stance ingest: {seconds:.2f} s ({processor:.2f} s of processor time)")
    print(f"{loop / seconds:.1f} times faster (target 3): {verdict(fast)}")
    print(f"identical output: {verdict(same)}")
    print(f"memory: {quarter:.0f} MB on a quarter, {whole:.0f} MB on the whole: {verdict(flat)}")
    sys.exit(not (fast and same and flat))


if __name__ == "__main__":
    main()
