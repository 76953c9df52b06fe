"""Pairs made by rule, with a known shift. No model wrote them."""

import numpy as np
import pandas
from typer.testing import CliRunner
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from agora_plugins.rephrasing.cli import app

MOODS = ["horrible", "awful", "bad", "dull", "plain", "okay", "nice", "good", "great", "superb"]
THINGS = "bus film cake park shop song game book train class".split()  # noqa: SIM905
CASUAL = ["ugh so", "ya know", "tbh", "omg the", "well the", "i think the", "so the"]
FORMAL = ["In my view, the", "Overall, the", "It seems the", "Indeed, the", "i think the"]
_ANALYZER = SentimentIntensityAnalyzer()


def made_pairs(count, seed=0, moods=(0, 10)):
    """A rephrasing is more formal, and its mood is drawn in toward "nice"."""
    rng, rows = np.random.default_rng(seed), []
    for _ in range(count):
        mood, thing, number = rng.integers(*moods), rng.choice(THINGS), rng.integers(10**6)
        milder = int(np.clip(round(0.6 * mood + 2.8 + rng.normal(0, 0.8)), 0, 9))
        rest = f"{thing} {number} was"
        original = f"{rng.choice(CASUAL)} {rest} {MOODS[mood]}"
        rows.append((original, f"{rng.choice(FORMAL)} {rest} {MOODS[milder]}"))
    return pandas.DataFrame(rows, columns=["original", "rephrased"])


def rephrase(*arguments):
    """What `agora rephrase` prints. A new process would spend seconds on its imports."""
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def library_scores(texts):
    found = map(_ANALYZER.polarity_scores, texts)
    return np.array([(one["neg"], one["pos"], one["compound"]) for one in found])
