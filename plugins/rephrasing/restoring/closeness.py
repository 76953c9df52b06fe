"""How near two texts are: in their letters, and in their meaning."""

from collections.abc import Sequence

import numpy as np

from agora import Floats


def chrf(texts: Sequence[str], originals: Sequence[str]) -> Floats:
    """Each text's chrF (Popović, 2015) against its original, from 0 to 100."""
    from sacrebleu.metrics.chrf import CHRF

    score = CHRF().sentence_score
    return np.array([score(a, [b]).score for a, b in zip(texts, originals, strict=True)])


def cosine(vectors: Floats, others: Floats) -> Floats:
    """Of unit vectors, row by row."""
    return np.asarray((vectors * others).sum(axis=1), float)
