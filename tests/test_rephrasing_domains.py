"""A corrector for other domains than its pairs', and the general one that comes with Agora."""

from random import Random
from zlib import crc32

import numpy as np
import pandas
import pytest
from made_pairs import library_scores, made_pairs, rephrase

import agora
from agora_plugins import rephrasing
from agora_plugins.rephrasing.correcting.detector import Detector, Reading
from agora_plugins.rephrasing.correcting.domains import Domains
from agora_plugins.rephrasing.correcting.likeness import Likeness


def domain_of(rng, count=150):
    """Its own style moves both sides' evidence, and it has a shift of its own."""
    style, shift = rng.normal(0, 0.5), rng.normal(0.2, 0.05)
    human, model = (
        Reading(rng.normal(style + side, 1.5, count), *rng.lognormal(size=(2, count)))
        for side in (-2, 2)
    )
    scores = rng.normal(rng.uniform(-0.5, 0.5), 0.1, (count, 1))
    return human, model, scores, scores + shift


def fitted_on_twelve(rng):
    human, model, y, x = zip(*(domain_of(rng) for _ in range(12)), strict=True)
    human, model = Reading(*np.hstack(human)), Reading(*np.hstack(model))
    likeness = Likeness.fit(human, model, np.arange(12 * 150))
    domain = np.repeat(np.arange(12), 150)
    return Domains.fit(np.vstack(y), np.vstack(x), human, model, domain, likeness), likeness


def test_intervals_hold_in_new_domains_and_the_estimate_helps():
    rng, origin, rows = np.random.default_rng(0), np.arange(150), []
    # A prediction interval holds on average over the domains that it might be fitted on.
    for _ in range(20):
        fitted, likeness = fitted_on_twelve(rng)
        for share in np.linspace(0, 1, 5):
            human, model, y, x = domain_of(rng)
            chosen = origin < share * 150
            scores = np.where(chosen[:, None], x, y)
            reading = Reading(*np.where(chosen, model, human))
            mean = fitted.estimate(likeness, scores, origin, reading, True, 0).means[0]
            errors = abs(np.r_[mean.value, scores.mean()] - y.mean())
            rows.append([mean.low <= y.mean() <= mean.high, *errors])
    covered, corrected, uncorrected = np.mean(rows, axis=0)
    assert covered >= 0.9 and corrected < uncorrected / 2

    odd = Reading(human.evidence, human.novelty + 5, human.size)
    found = fitted.estimate(likeness, y, origin, odd, False, 0)
    assert found.share.value is None and "(vocabulary)" in found.doubt


def test_the_estimate_allows_for_length_and_for_the_end_of_the_scale():
    """Evidence grows with length, and a score moves by 0.3 of its distance from the nearer end."""
    rng, origin = np.random.default_rng(0), np.arange(400)

    def domain(size, score):
        sizes = size * rng.lognormal(0, 0.2, 400)
        human, model = (
            Reading(rng.normal(side * np.log(sizes / 10), 1.5), np.ones(400), sizes)
            for side in (-0.5, 0.5)
        )
        x = np.full((400, 1), score)
        return x - 0.3 * (1 - abs(score)), x, human, model

    kinds = zip(np.geomspace(40, 800, 8), rng.uniform(-0.5, 0.9, 8), strict=True)
    y, x, human, model = zip(*(domain(*kind) for kind in kinds), strict=True)
    human, model = Reading(*np.hstack(human)), Reading(*np.hstack(model))
    likeness, numbers = Likeness.fit(human, model, np.arange(3200)), np.repeat(np.arange(8), 400)
    fitted = Domains.fit(np.vstack(y), np.vstack(x), human, model, numbers, likeness)
    for score, before in (0.9, 0.87), (0, -0.3):
        _, x, _, model = domain(50, score)
        assert fitted.estimate(likeness, x, origin, model, True, 0).share.value > 0.85
        known = fitted.estimate(likeness, x, origin, None, True, 0)
        assert known.means[0].value == pytest.approx(before)


def test_the_detector_tells_texts_of_the_same_words_apart_by_their_repeats():
    chance = Random(0)
    nouns = [f"{a}{b}ot" for a in "bcdfghjklm" for b in "aeiou"]
    chosen = [chance.sample(nouns, 12) for _ in range(60)]
    near = [" ".join(word for word in words for _ in range(2)) for words in chosen]
    far = [" ".join(words * 2) for words in chosen]
    detector = Detector.fit(near[:40], far[:40], np.arange(40) % 2, "style")[0]
    assert detector.read(near[40:]).evidence.max() < 0 < detector.read(far[40:]).evidence.min()


def test_a_saved_detector_of_words_alone_reads_as_it_did():
    weights = np.zeros(2**18)
    weights[crc32(b"tea") % 2**18] = 6
    saved = {"weights": weights, "bias": -1, "rarity": weights, "features": "words"}
    # Its four features are ".", "tea", the pair of those, and the pair of their shapes.
    assert Detector.model_validate(saved).read(["tea"]).evidence == pytest.approx([6 / 2 - 1])


@pytest.mark.slow
def test_correct_holds_out_whole_domains_and_saves_a_fit_on_all():
    pairs = made_pairs(150).assign(kind=np.repeat(list("abcde"), 30))
    found = rephrasing.correct(pairs, domains="kind")
    assert set(found.summary["pairs"]) == {30}
    shift = (library_scores(pairs["rephrased"]) - library_scores(pairs["original"])).mean(axis=0)
    corpus = pairs[["rephrased"]].set_axis(["text"], axis=1)
    summary = rephrasing.apply(found.corrector, corpus, all_rephrased=True).summary
    assert list(summary["observed"] - summary["corrected"]) == pytest.approx(shift)
    with pytest.raises(agora.InputError, match="at least 5 domains"):
        rephrasing.correct(pairs.assign(kind="one"), domains="kind")


def test_apply_needs_no_corrector():
    texts = made_pairs(40)["rephrased"]
    texts.to_frame("text").to_csv("corpus.csv", index=False)
    assert "general" in rephrase("apply", "corpus.csv", "--all-rephrased", "--out", "out")
    compound = pandas.read_csv("out/summary.csv").iloc[-1]
    # Its pairs shift by 0.082 on average, and their rephrasings lie 0.35 from an end of the scale.
    shift = 0.082 / 0.35 * np.mean(1 - abs(library_scores(texts)[:, 2]))
    assert compound["observed"] - compound["corrected"] == pytest.approx(shift, abs=0.005)
    with pytest.raises(agora.InputError, match="needs a corpus"):
        rephrasing.apply()


def test_a_corrected_mean_stays_on_the_scale():
    corpus = pandas.DataFrame({"text": ["The bus is at the stop.", "It has four doors."]})
    positive = rephrasing.apply(corpus, all_rephrased=True).summary.iloc[1]
    assert positive[["observed", "corrected", "corrected_low"]].tolist() == [0, 0, 0]
