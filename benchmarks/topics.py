"""Time and memory to find the topics of comments that are embedded already (Linux)."""

import argparse
import os
import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas
from common import verdict

from agora_plugins import stance

TOPICS = 200
CHANCE = np.random.default_rng(0)
CENTRES = CHANCE.normal(size=(TOPICS, 384))


class Planted(stance.Embedder):
    """No model: a text starts with its topic's number, and lies at a cosine of 0.55 from it."""

    def encode(self, texts):
        centres = CENTRES[[int(text.split()[0]) for text in texts]]
        return centres + 1.5 * CHANCE.normal(size=centres.shape)


def main():
    from sklearn.metrics import adjusted_rand_score

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--comments", type=int, default=200_000)
    count = parser.parse_args().comments
    sizes = 1 / np.sqrt(np.arange(1, TOPICS + 1))
    planted = CHANCE.choice(TOPICS, count, p=sizes / sizes.sum())
    words = np.array(["".join(one) for one in CHANCE.choice(list("etaoinshrdlu"), (20_000, 6))])
    texts = [
        f"{topic} {' '.join(words[CHANCE.integers(20_000, size=40)])} {words[topic]}"
        for topic in planted
    ]
    table = pandas.DataFrame({"text": texts, "planted": planted})
    table["author"], table["votes"] = CHANCE.integers(count // 4, size=(2, count))
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = scratch
        embedder = Planted("planted", quiet=True)
        for _ in embedder.stream(texts):
            pass
        began, used = time.perf_counter(), time.process_time()
        found = stance.topics(table, Path(scratch, "topics"), embedder=embedder)
        seconds, processor = time.perf_counter() - began, time.process_time() - used
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    agreement = adjusted_rand_score(found.comments["planted"], found.comments["topic"])
    print(f"{len(found.table)} topics of {TOPICS} planted; adjusted Rand index {agreement:.3f}")
    print(f"{found.unassigned:,} of {count:,} comments are in none")
    met = seconds < 900 and memory < 4
    print(f"{seconds:.0f} s ({processor:.0f} s of processor time), {memory:.1f} GB: {verdict(met)}")
    sys.exit(not met)


if __name__ == "__main__":
    main()
