"""Finding the topics of comments that are embedded already."""

from benchmarks import case, timed


def find_planted(count, topics):
    """No model: a text starts with its topic's number, and lies at a cosine of 0.55 from it."""
    import numpy as np
    import pandas
    from sklearn.metrics import adjusted_rand_score

    from agora_plugins import stance

    chance = np.random.default_rng(0)
    centres = chance.normal(size=(topics, 384))

    class Planted(stance.Embedder):
        def encode(self, texts):
            own = centres[[int(text.split()[0]) for text in texts]]
            return own + 1.5 * chance.normal(size=own.shape)

    sizes = 1 / np.sqrt(np.arange(1, topics + 1))
    planted = chance.choice(topics, count, p=sizes / sizes.sum())
    words = np.array(["".join(one) for one in chance.choice(list("etaoinshrdlu"), (20_000, 6))])
    texts = [
        f"{topic} {' '.join(words[chance.integers(20_000, size=40)])} {words[topic]}"
        for topic in planted
    ]
    table = pandas.DataFrame({"text": texts, "planted": planted})
    table["author"], table["votes"] = chance.integers(count // 4, size=(2, count))
    embedder = Planted("planted", quiet=True)
    for _ in embedder.stream(texts):
        pass
    with timed():
        found = stance.topics(table, "topics", embedder=embedder, quiet=True).comments
    return adjusted_rand_score(found["planted"], found["topic"])


@case(long=True, needs=["umap", "sentence_transformers"])
def topics(b):
    """Cluster 200,000 embedded comments, with 200 planted topics."""
    b.environment["XDG_CACHE_HOME"] = str(b.folder)
    count = b.size(200_000, toy=300)
    ours = b.python(find_planted, count, b.size(200, toy=3))
    b.row(f"{count:,} embedded comments", ours, seconds=900, megabytes=4000)
    b.figure("Adjusted Rand index with the planted topics", ours.value, unit="", at_least=0.9)
