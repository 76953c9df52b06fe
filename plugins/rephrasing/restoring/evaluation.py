"""`evaluate`: table 4, both modification rates, and what becomes of the wording and meaning."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas

from agora import Floats, Ints, PluginError, write_table

from ...stance.embeddings import Embedder
from ...tables import Frame, Source
from ..pairs import SIDES
from ..shifts import paired, variance
from ..vader import MEASURES, polarity, require_english
from .closeness import chrf, cosine
from .examples import Example, examples, usable_pairs
from .restoration import CHANGED, KEPT, Restored, restore

HUMAN, REPHRASED = "human", "rephrased"


@dataclass(frozen=True)
class Evaluation:
    #: For rephrased and for human texts, the share that was changed, with its 95% interval.
    rates: Frame
    #: Table 4, for both kinds of text, before and after. A residual is original minus text.
    residuals: Frame
    #: For the rephrased texts, how near they are to their originals, before and after.
    closeness: Frame
    restored: Restored
    notes: list[str]


def evaluate(
    pairs: Source,
    out: str | Path | None = None,
    *,
    originals: int | None = None,
    original: str = SIDES[0],
    rephrased: str = SIDES[1],
    meaning: bool | Embedder = True,
    **options: Any,
) -> Evaluation:
    """Test a de-rephraser on the part of the pairs that `train` and `export` hold out.

    `meaning` compares sentence embeddings too. The options are `restore`'s, `model` among them.
    """
    rows = examples(usable_pairs(pairs, original, rephrased), "test", originals)
    require_english([row.text for row in rows], "Use `restore`, which scores no text.")
    restored = restore(pandas.DataFrame(rows, columns=list(Example._fields)), out, **options)
    table = restored.table
    origin = pandas.factorize(table["original"])[0]
    human = (table["text"] == table["original"]).to_numpy(bool)
    kinds = {REPHRASED: ~human, HUMAN: human}
    notes = [
        f"Held out: {human.sum():,} originals and {(~human).sum():,} rephrasings. "
        f"{restored.account()}"
    ]
    texts = {side: table[side][~human].tolist() for side in ("text", "restored", "original")}
    near = {"chrF": [chrf(texts[side], texts["original"]) for side in ("text", "restored")]}
    try:
        if meaning:
            embed = Embedder(quiet=True) if meaning is True else meaning
            near |= _meaning(embed, texts, origin[~human])
    except PluginError as error:
        notes.append(f"Meaning was not compared. {error}")
    found = Evaluation(
        pandas.DataFrame(
            _rate(kind, table["status"][rows], human.sum()) for kind, rows in kinds.items()
        ),
        pandas.concat(
            [_residuals(kind, table[rows], origin[rows]) for kind, rows in kinds.items()],
            ignore_index=True,
        ),
        pandas.DataFrame(
            {"measure": name, **_change(before, after, origin[~human])}
            for name, (before, after) in near.items()
        ),
        restored,
        notes,
    )
    for name in "rates", "residuals", "closeness":
        write_table(restored.results.path / f"{name}.csv", getattr(found, name))
    return found


def _rate(kind: str, statuses: Frame, originals: int) -> dict[str, Any]:
    """The modification rate. Its Wilson interval counts each original once, however many
    rephrasings it has.
    """
    from statsmodels.stats.proportion import proportion_confint

    changed = statuses == CHANGED
    low, high = proportion_confint(changed.mean() * originals, originals, method="wilson")
    return {
        "texts": kind,
        "count": len(statuses),
        "changed": changed.sum(),
        "unanswered": (~changed & (statuses != KEPT)).sum(),
        "rate": changed.mean(),
        "low": low,
        "high": high,
    }


def _change(before: Floats, after: Floats, origin: Ints) -> dict[str, float | None]:
    test = paired(after, before, origin)
    means = {"before": before.mean(), "after": after.mean()}
    return means | {"change": test.value, "low": test.low, "high": test.high, "p": test.p}


def _residuals(kind: str, table: Frame, origin: Ints) -> Frame:
    scored = np.array([polarity(table[side]) for side in ("original", "text", "restored")])
    english = ~np.isnan(scored).any(axis=(0, 2))
    (truth, before, after), origin = scored[:, english].transpose(0, 2, 1), origin[english]
    rows = []
    for measure, true, *sides in zip(MEASURES, truth, before, after, strict=True):
        p_error = paired((true - sides[0]) ** 2, (true - sides[1]) ** 2, origin).p
        for stage, scores in zip(("before", "after"), sides, strict=True):
            test = paired(true, scores, origin)
            rows.append(
                {
                    "texts": kind,
                    "measure": measure,
                    "stage": stage,
                    "residual": test.value,
                    "low": test.low,
                    "high": test.high,
                    "p": test.p,
                    "variance": variance(true - scores),
                    "squared_error": np.mean((true - scores) ** 2),
                    "p_squared_error": p_error if stage == "after" else None,
                }
            )
    return pandas.DataFrame(rows)


def _meaning(embed: Embedder, texts: dict[str, list[str]], origin: Ints) -> dict[str, list[Floats]]:
    """Cosines to a text's own original, and, for scale, to the next one's."""
    *sides, own = (embed(side) for side in texts.values())
    firsts, place = np.unique(origin, return_index=True, return_inverse=True)[1:]
    other = own[firsts[(place + 1) % len(firsts)]]
    return {
        "cosine": [cosine(side, own) for side in sides],
        "cosine to another original": [cosine(side, other) for side in sides],
    }
