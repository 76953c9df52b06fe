"""Sets, on texts that training never saw, when a de-rephraser rewrites and how freely."""

from collections.abc import Sequence
from math import inf
from pathlib import Path

import numpy as np

from agora import InputError

from ...training.progress import progress
from .closeness import chrf
from .examples import Example
from .restorer import Restoration, Restorer
from .trained import Card, Decoding

_COPY_BONUSES = (0.0, 1.5, 3.0, 4.5)
#: How many originals set the verdict's threshold, and how many of them the copy bonus.
_FOR_VERDICT, _FOR_BONUS = 1000, 200
_BATCH = 64


def calibrate(folder: Path, card: Card, examples: Sequence[Example], quiet: bool) -> Card:
    # One rephrasing of each original, so that both verdicts start at even odds.
    once = {one.original: one.text for one in examples if not one.is_human}
    originals, texts = list(once)[:_FOR_VERDICT], list(once.values())[:_FOR_VERDICT]
    some = texts[:_FOR_BONUS]
    restorer, done = Restorer(folder, card, Decoding(inf, 0), "auto", _BATCH), 0
    total = 2 * len(texts) + len(_COPY_BONUSES) * len(some)

    def restore(texts: Sequence[str], decoding: Decoding) -> list[Restoration]:
        nonlocal done
        restorer.decoding, drafts = decoding, dict[str, Restoration]()
        ordered = sorted(texts, key=len)
        for first in range(0, len(ordered), _BATCH):
            batch = ordered[first : first + _BATCH]
            drafts |= zip(batch, restorer.restore(batch), strict=True)
            reach(done := done + len(batch))
        return [drafts[text] for text in texts]

    with progress("Calibrating", total, quiet) as reach:
        odds = np.array([draft.odds for draft in restore(originals + texts, Decoding(inf, 0))])
        closeness = {}
        for bonus in _COPY_BONUSES:
            drafts = restore(some, Decoding(-inf, bonus))
            restored = [draft.text or text for draft, text in zip(drafts, some, strict=True)]
            closeness[bonus] = chrf(restored, originals[: len(some)]).mean()
    slope, intercept = _platt(odds, np.repeat([False, True], len(texts)))
    bonus = max(closeness, key=closeness.__getitem__)
    card = card.model_copy(update={"slope": slope, "intercept": intercept, "copy_bonus": bonus})
    human, rephrased = (odds > card.decoding().threshold).reshape(2, -1).mean(axis=1)
    figures = {
        "originals": len(originals),
        "rephrased_flagged": rephrased,
        "human_flagged": human,
        "chrf_rephrased": chrf(some, originals[: len(some)]).mean(),
        "chrf_restored": closeness[bonus],
    }
    rounded = {name: round(float(value), 4) for name, value in figures.items()}
    return card.model_copy(update={"validation": rounded})


def _platt(odds: np.ndarray, rephrased: np.ndarray) -> tuple[float, float]:
    """The line from the model's log odds to true ones. A tuned model is too sure of itself."""
    from sklearn.linear_model import LogisticRegression

    line = LogisticRegression().fit(odds[:, None], rephrased)
    if (slope := round(float(line.coef_[0, 0]), 4)) <= 0:
        raise InputError(
            "The model has not learnt to tell rephrased texts from people's. Train with more "
            "pairs or more --epochs, and a new --out."
        )
    return slope, round(float(line.intercept_[0]), 4)
