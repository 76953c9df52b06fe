"""Picks the comments on one topic, by its number, by keywords or by meaning."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas

from agora import InputError

from ..tables import Frame, Out, Source, column, name_of
from .embeddings import Embedder
from .tables import check_out, load, saved


def load_comments(source: Source, text: str, numbers: Sequence[str] = ()) -> Frame:
    """Without those whose text is empty."""
    table = load(source, [text], numbers)
    return table[table[text].fillna("").str.strip() != ""]


def best_comments(table: Frame, *within: str) -> Frame:
    """Each author's comment with the most votes. Those of deleted accounts all stay."""
    if (author := column(table, "author")) is None:
        return table
    names = table[author].astype("str").str.normalize("NFKC").str.strip().str.casefold()
    ranked = table[list(within)].assign(author=names)
    if title := column(table, "votes", "score"):
        votes = pandas.to_numeric(table[title], errors="coerce").astype(float)
        # A `score` from -1 to 1 is a stance, and to rank by that would tilt the sample.
        stance = title.casefold() == "score" and not (votes.abs() > 1).any()
        odd = table[title][votes.isna() if stance else votes % 1 != 0].dropna()
        if odd.size:
            raise InputError(
                f"'{title}' has '{odd.iloc[0]}' where a comment's votes should be. Write whole "
                "numbers such as 1234, or rename the column."
            )
        if not stance:
            ranked = ranked.loc[votes.sort_values(ascending=False, kind="stable").index]
    unknown = ranked["author"].fillna("").isin(["", "[deleted]"])
    return table.loc[ranked.index[unknown | ~ranked.duplicated()].sort_values()]


def _any_of(keywords: str | Sequence[str]) -> str:
    """Whole words and phrases in any case; a * stands for any letters."""
    typed = keywords if isinstance(keywords, str) else ",".join(keywords)
    parts = (one.strip().strip("\"'“”").split() for one in re.split(r"[,;|\n]", typed))
    phrases = [r"\s+".join(map(re.escape, words)) for words in parts if words]
    if not phrases:
        raise InputError("--keywords is empty. Give words with commas between them.")
    either = re.sub(r"(\\\*)+", r"\\pL*", "|".join(phrases))
    either = re.sub("['’]", "['’]", either)
    return rf"(?:^|[^\pL\pN])(?:{either})(?:$|[^\pL\pN])"


def pick(
    comments: Source,
    out: Out = None,
    *,
    topic: int | Sequence[int] = (),
    keywords: str | Sequence[str] | None = None,
    near: str | None = None,
    similarity: float = 0.4,
    text: str = "text",
    embedder: Embedder | None = None,
    quiet: bool = False,
) -> Frame:
    """Each author's best comment among those that meet every condition given.

    `comments` is a table or, with `topic`, the folder that `topics` wrote. `near` keeps those whose
    embedding has a cosine of `similarity` or more with a phrase's.
    """
    import pyarrow as pa
    import pyarrow.compute as pc

    wanted = np.atleast_1d(np.asarray(topic))
    if not (len(wanted) or keywords is not None or near):
        raise InputError("Say what to pick, with --topic, --keywords or --near.")
    if isinstance(comments, str | Path) and Path(comments).expanduser().is_dir():
        if not len(wanted):
            raise InputError(
                f"{comments} holds only the comments that fell in a topic. Add --topic, or search "
                "the table that it was made from."
            )
        check_out(out, Path(comments, "topics.csv"))
        comments = Path(comments, "by_topic.parquet")
    check_out(out, comments)
    table, hint = load_comments(comments, text, ["topic"] if len(wanted) else []), ""
    if len(wanted):
        if len(unknown := np.setdiff1d(wanted, table["topic"])):
            raise InputError(f"There is no topic {unknown[0]}. Their numbers are in topics.csv.")
        table = table[table["topic"].isin(wanted)].astype({"topic": int})
    if keywords is not None:
        holds = pc.match_substring_regex(pa.array(table[text]), _any_of(keywords), ignore_case=True)
        table = table[np.asarray(holds)]
    if near and len(table):
        embedder = embedder or Embedder(quiet=quiet)
        phrase = embedder([near])[0]
        cosines = np.concatenate([part @ phrase for part in embedder.stream(table[text].array)])
        table = table.assign(similarity=cosines.astype(float).round(3))[cosines >= similarity]
        hint = f" The nearest has a --similarity of {cosines.max():.2f}."
    if table.empty:
        raise InputError(f"No comment in {name_of(comments)} matches. Widen the search.{hint}")
    return saved(best_comments(table).reset_index(drop=True), out)
