"""Best-worst scaling (Kiritchenko and Mohammad, 2017): graded labels from comparisons."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas

from agora import InputError, Random

from ..tables import Frame, Out, Source, column, name_of
from .tables import check_out, load, saved


class Judgement(NamedTuple):
    claim: str
    texts: list[str]
    best: str
    worst: str


def _claims(table: Frame, claim: str | None, name: str) -> Frame:
    title = column(table, "claim")
    if claim is None and (title is None or table[title].isna().any()):
        raise InputError(f"{name} needs a claim in every row. Fill that column, or give --claim.")
    return table.assign(claim=table[title].str.strip() if claim is None else claim)


def tuples(
    texts: Source, out: Out = None, *, claim: str | None = None, rounds: int = 8, seed: int = 0
) -> Frame:
    """A sheet to fill in: rows of four texts, in which each text stands about `rounds` times."""
    check_out(out, texts)
    if out is not None and Path(out).expanduser().exists():
        raise InputError(f"{out} exists, and may hold answers. Choose another --out.")
    if not 1 <= rounds <= 1000:
        raise InputError("--rounds must be from 1 to 1,000.")
    table, rows = _claims(load(texts, ["text"]), claim, name_of(texts)), []
    for said, group in table.groupby("claim", sort=False):
        items = np.array(sorted(set(group["text"].dropna().str.strip()) - {""}), object)
        if len(items) < 4:
            raise InputError(f"'{said}' has {len(items)} different texts, and a row needs four.")
        for turn in range(rounds):
            order = Random(seed, "tuples", turn).shuffled(np.arange(len(items)))
            # A last row that is short is filled up from the start of the order.
            for four in np.resize(order, (-(-len(order) // 4), 4)):
                rows.append([said, *items[four], None, None])
    titles = ["claim", "text1", "text2", "text3", "text4", "best", "worst"]
    return saved(pandas.DataFrame(rows, columns=titles), out)


def _judgements(table: Frame, name: str) -> Iterator[Judgement]:
    titles = {
        found[1]: title
        for title in table.columns
        if (found := re.fullmatch(r"(?i)(?:text|item)[ _]?(\d+)", str(title)))
    }
    if len(titles) < 2:
        raise InputError(f"{name} needs the columns text1, text2 and so on.")
    for number, row in enumerate(table.fillna("").to_dict("records"), 1):
        texts = {key: text for key, title in titles.items() if (text := str(row[title]).strip())}
        answers = [row["best"].strip(), row["worst"].strip()]
        if not any(answers):
            continue  # not judged yet
        best, worst = (texts.get(re.sub(r"^(\d+)[.,]0+$", r"\1", one), one) for one in answers)
        if best == worst or not {best, worst} <= {*texts.values()}:
            raise InputError(
                f"In row {number:,} of {name}, best and worst must be two different texts of that "
                f"row, each given by its number or in full, and not '{answers[0][:40]}' and "
                f"'{answers[1][:40]}'."
            )
        yield Judgement(row["claim"], list(dict.fromkeys(texts.values())), best, worst)


def _count(judgements: list[Judgement]) -> Frame:
    """A text's stance is the share of its rows in which it was best, less that for worst."""
    marks = defaultdict(list)
    for one in judgements:
        for text in one.texts:
            marks[text, one.claim].append((text == one.best) - (text == one.worst))
    rows = [(*key, sum(got) / len(got), len(got)) for key, got in marks.items()]
    return pandas.DataFrame(rows, columns=["text", "claim", "stance", "comparisons"])


def best_worst(comparisons: Source, out: Out = None, *, claim: str | None = None) -> Frame:
    """A table for `train`. `best` is the text most in favour, and `worst` the one most against.

    `attrs["reliability"]` is the correlation between random halves of the rows, over ten splits.
    """
    check_out(out, comparisons)
    name = name_of(comparisons)
    judged = list(_judgements(_claims(load(comparisons, ["best", "worst"]), claim, name), name))
    if not judged:
        raise InputError(f"{name} has no answers yet. Fill in best and worst.")
    table, agreement = _count(judged), []
    for split in range(10):
        order = Random("halves", split).shuffled(np.arange(len(judged)))
        first, second = (_count([judged[at] for at in order[half::2]]) for half in (0, 1))
        both = first.merge(second, on=["text", "claim"])[["stance_x", "stance_y"]]
        agreement.append(both.corr().iloc[0, 1])
    table.attrs["reliability"] = float(pandas.Series(agreement).mean())
    return saved(table, out)
