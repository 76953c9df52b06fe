"""Our VADER against the library's, value for value."""

import random
import sys

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from vaderSentiment import vaderSentiment as library

import agora
from agora_plugins.rephrasing import polarity

ANALYZER = library.SentimentIntensityAnalyzer()
WORDS = [
    *"at but BUT doubt kind least never no NO nor of or so this very VERY without".split(),  # noqa: SIM905
    *library.SPECIAL_CASES,
    *("kind of", "sort of", "just enough", "never so", "without doubt", "barely", "not", "x'n't"),
    *("good", "GOOD", "great!", "bad,", "ok", "fine", "love", "hate", "want", "like", "'nice'"),
    *(":)", ":D", "😀", "x😀y", "🔛", "👍🏽", "?", "!", "a", "X", "KİLL", "\n", "table", "42"),
]
# Enough text that the arrays do the work, and not the library.
BALLAST = "word " * 300


def check(texts):
    found = map(ANALYZER.polarity_scores, texts)
    expected = [[one["neg"], one["pos"], one["compound"]] for one in found]
    assert polarity([*texts, BALLAST])[:-1].tolist() == expected


def sentences(words, count, longest):
    rng = random.Random(0)
    made = (" ".join(rng.choices(words, k=rng.randint(1, longest))) for _ in range(count))
    return [text for text in made if text.strip()]


def test_every_rule_gives_the_librarys_value():
    check(sentences(WORDS, 5000, 12))


def test_every_listed_word_and_emoji_gives_the_librarys_value():
    listed = [*ANALYZER.lexicon, *ANALYZER.emojis, *library.NEGATE, *library.BOOSTER_DICT]
    check([f"{word} good" for word in listed])


def test_the_librarys_slip_after_but_is_kept():
    # Halving makes 2.0 equal to 1.0, and the library then scales the wrong one of the two.
    by_valence = {valence: word for word, valence in ANALYZER.lexicon.items() if word.isalpha()}
    words = [by_valence[one] for one in (0.5, 1.0, 1.5, 2.0, 3.0, -1.0, -2.0)]
    check(sentences([*words, "but"], 1000, 9) + sentences([*words, "but", *WORDS], 3, 600))


def test_words_are_split_where_python_splits_them():
    spaces = [chr(one) for one in range(sys.maxunicode) if chr(one).isspace()]
    check([f"{one}not{one}good{one}" for one in [*spaces, "\u200b", "\u180e", "\ufeff", "\0"]])


@settings(max_examples=60)
@given(st.lists((st.sampled_from(WORDS) | st.text(max_size=3)), max_size=12).map(" ".join))
def test_any_text_gives_the_librarys_value(text):
    check([f"{text} ."])


def test_batches_join_in_order():
    texts = ["good " * 500_000, "awful", "bad " * 500_000, "fine"]
    assert polarity(texts)[:, 2].tolist() == [1, -0.4588, -1, 0.2023]


def test_an_empty_text_is_not_neutral():
    for more in [], [BALLAST]:
        scores = polarity(["", " \n", None, float("nan"), "a table", *more])
        assert np.isnan(scores[:4]).all()
        assert scores[4].tolist() == [0, 0, 0]
    assert polarity([]).shape == (0, 3)


def test_it_is_a_scorer():
    assert agora.score(["The book was good."], scorer="vader", quiet=True).tolist() == [0.4404]
