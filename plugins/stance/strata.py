"""Stratified agent sampling (section 4.2)."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas

from agora import InputError, Ints, Random

from ..coevolution.language import stance_keyword
from ..tables import Frame, Out, Source, name_of
from .tables import check_out, load, saved

#: From -1 to 1, cut at -0.75, -0.25, 0.25 and 0.75. A score on a cut is in the milder one.
STRATA = [stance_keyword(middle) for middle in (-1, -0.5, 0, 0.5, 1)]


def quotas(counts: Sequence[int] | Ints, agents: int) -> Ints:
    """Shares of `agents` in proportion to the counts. The largest remainders round up."""
    whole, remainders = np.divmod(np.asarray(counts, np.int64) * agents, np.sum(counts))
    whole[np.argsort(-remainders, kind="stable")[: agents - whole.sum()]] += 1
    return np.asarray(whole)


def _draw(source: Source, column: str, agents: int, rng: Random) -> Frame:
    """The chosen scores from low to high, under the numbers of their rows."""
    scores, name = load(source, numbers=[column])[column].dropna(), name_of(source)
    if (scores.abs() > 1).any():
        raise InputError(
            f"'{column}' in {name} runs from {scores.min():g} to {scores.max():g}, and a stance "
            "from -1 to 1. Make one with `agora stance score`, or name it with --column."
        )
    if len(scores) < agents:
        raise InputError(
            f"{name} has {len(scores):,} scored comments, too few for {agents:,} agents. Pick "
            "more comments, or lower --size."
        )
    strata = scores.map(stance_keyword)
    rows = [scores.index[strata == stratum].to_numpy() for stratum in STRATA]
    shares = quotas(list(map(len, rows)), agents)
    chosen = [rng.shuffled(some)[:share] for some, share in zip(rows, shares, strict=True)]
    return scores[np.concatenate(chosen)].sort_values(kind="stable")


def sample(
    scored: Source | Sequence[str | Path] | Mapping[str, Source],
    out: Out = None,
    *,
    size: int = 50,
    column: str = "score",
    seed: int = 0,
) -> Frame:
    """A population whose strata have the shares that they have among the scored comments.

    One table gives the column `opinion`. Several give a column each, named by their files or
    keys, in which an agent has the same rank on every topic.
    """
    if isinstance(scored, list | tuple):
        if len({Path(one).stem for one in scored}) < len(scored):
            raise InputError("Two files have one name, and each names a column. Rename one.")
        scored = scored[0] if len(scored) == 1 else {Path(one).stem: one for one in scored}
    sources = scored if isinstance(scored, Mapping) else {"opinion": scored}
    check_out(out, *sources.values())
    if size < 1:
        raise InputError("--size must be 1 or more.")
    rng = Random(seed, "strata")
    drawn = {name: _draw(source, column, size, rng.child(name)) for name, source in sources.items()}
    order, population = rng.shuffled(np.arange(size)), pandas.DataFrame({"id": np.arange(size)})
    for name, scores in drawn.items():
        if name in population or f"{name}_row" in population:
            raise InputError(f"The population would have two columns '{name}'. Rename its file.")
        population[name] = scores.to_numpy()[order]
        population[f"{name}_row"] = scores.index[order] + 1
    return saved(population, out)
