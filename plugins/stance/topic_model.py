"""Finds a corpus's topics."""

from typing import NamedTuple

import numpy as np
import pandas

from agora import InputError, OutputFolder, Random, write_table

from ..tables import Frame, Out, Source, column, name_of
from ..training.extras import require
from ..training.progress import progress
from . import clusters
from .embeddings import Embedder
from .picking import best_comments, load_comments
from .tables import check_out

_INSTEAD = "`agora stance pick` with --keywords or --near needs no clusters."


class Topics(NamedTuple):
    #: A row a topic, largest first: topic, comments, terms, example.
    table: Frame
    #: Each author's best comment on each topic.
    comments: Frame
    #: How many comments belong to no topic.
    unassigned: int


def topics(
    comments: Source,
    out: Out = None,
    *,
    text: str = "text",
    min_size: int = 50,
    fit_on: int = 50_000,
    seed: int = 0,
    embedder: Embedder | None = None,
    quiet: bool = False,
) -> Topics:
    """Cluster up to `fit_on` comments, and give each other comment its nearest one's topic.

    The folder `out` gets topics.csv, map.svg and by_topic.parquet.
    """
    least = max(2 * min_size, clusters.DIMENSIONS + 2)
    if min_size < 2 or fit_on < least or not 0 <= seed < 2**32:
        raise InputError(f"Give --min-size 2 or more, --fit-on {least} or more, --seed 0 or more.")
    if out is not None:
        folder = OutputFolder(out, marker="by_topic.parquet")
        check_out(folder.path / "by_topic.parquet", comments)
        check_out(folder.path / "topics.csv", comments)
        folder.check()
    table = load_comments(comments, text)
    if column(table, "topic"):
        raise InputError(f"{name_of(comments)} has a column 'topic' already. Rename it.")
    # A bot's thousand copies of a text count once, or they would be a topic of their own.
    codes, texts = pandas.factorize(table[text])
    if len(texts) < least:
        raise InputError(
            f"{name_of(comments)} has {len(texts):,} different comments, and two topics of "
            f"{min_size} need {least} or more. Bring more, or lower --min-size. {_INSTEAD}"
        )
    require("topics")
    embedder = embedder or Embedder(quiet=quiet)
    order = Random(seed, "topics").shuffled(np.arange(len(texts)))
    fitted, rest = order[:fit_on], order[fit_on:]
    vectors = embedder(texts[fitted].tolist())
    with progress("Clustering", None, quiet):
        found = clusters.cluster(vectors, min_size, seed)
    if found.max() < 1:
        raise InputError(
            f"The comments in {name_of(comments)} form no topics of {min_size} or more. Bring "
            f"more, or lower --min-size. {_INSTEAD}"
        )
    labels = np.empty(len(texts), np.int64)
    assigned = (found[clusters.nearest(part, vectors)] for part in embedder.stream(texts[rest]))
    labels[order] = np.concatenate([found, *assigned])

    table = table.assign(topic=labels[codes])
    kept = best_comments(table[table["topic"] >= 0], "topic")
    sizes = np.bincount(kept["topic"])
    ranking = np.argsort(-sizes, kind="stable")
    kept = kept.assign(topic=np.argsort(ranking)[kept["topic"]] + 1).reset_index(drop=True)
    words = clusters.terms(texts[fitted].tolist(), found)
    members = [np.flatnonzero(found == label) for label in ranking]
    centres = np.array([vectors[rows].mean(axis=0) for rows in members])
    typical = [
        rows[(vectors[rows] @ centre).argmax()]
        for rows, centre in zip(members, centres, strict=True)
    ]
    summary = pandas.DataFrame(
        {
            "topic": np.arange(len(sizes)) + 1,
            "comments": sizes[ranking],
            "terms": [", ".join(words[label]) for label in ranking],
            "example": [" ".join(one.split())[:300] for one in texts[fitted[typical]]],
        }
    )
    if out is not None:
        from .topic_map import draw_map

        with folder.claimed(), folder.draft() as draft:
            write_table(draft / "by_topic.parquet", kept)
            write_table(draft / "topics.csv", summary)
            draw_map(summary, clusters.layout(centres, seed), draft / "map.svg")
    return Topics(summary, kept, int((table["topic"] < 0).sum()))
