import numpy as np
import orjson
import pandas
import pytest
from made_pairs import library_scores, made_pairs, rephrase
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression

import agora
from agora import InputError
from agora_plugins.rephrasing import Corrector, apply, correct, read_pairs

PAIRS = made_pairs(600)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("corrector")


@pytest.fixture(scope="module")
def fitted(folder):
    return correct(PAIRS, folder)


def parts():
    held = read_pairs(PAIRS).held_out(0)
    x, y = library_scores(PAIRS["rephrased"]), library_scores(PAIRS["original"])
    return x[~held], y[~held], x[held], y[held]


def mix(share, count=1500, **options):
    pairs = made_pairs(count, seed=1, **options)
    chosen = np.arange(count) < share * count
    return pairs.assign(text=pairs["rephrased"].where(chosen, pairs["original"]), chosen=chosen)


def test_table_3_is_that_of_least_squares_on_the_held_out_fifth(fitted):
    x, y, new_x, new_y = parts()
    residuals = new_y - LinearRegression().fit(x, y).predict(new_x).clip([0, 0, -1], 1)
    rows = fitted.summary.query("method == 'linear'")
    assert rows["pairs"].tolist() == [120] * 3
    assert rows["residual"].tolist() == pytest.approx(residuals.mean(axis=0))
    assert rows["variance"].tolist() == pytest.approx(residuals.var(axis=0, ddof=1))
    assert rows["squared_error"].tolist() == pytest.approx((residuals**2).mean(axis=0))
    constant = fitted.summary.query("method == 'constant'")["residual"]
    assert constant.tolist() == pytest.approx((new_y - new_x).mean(axis=0) - (y - x).mean(axis=0))


def test_the_predictors_beat_the_baselines_and_one_restores_the_spread(fitted):
    rows = fitted.averages().query("measure == 'compound'").set_index("method")
    errors = rows["squared_error"]
    assert errors[["linear", "network", "forest"]].max() < errors["constant"] < errors["none"]
    assert rows["spread"][["none", "linear"]].max() < 0.75
    assert rows["spread"]["distribution"] == pytest.approx(1, abs=0.15)


def test_the_saved_forest_is_scikit_learns(fitted, folder):
    x, y, new_x, _ = parts()
    seed = np.random.SeedSequence(0).generate_state(1)[0]
    forest = RandomForestRegressor(500, min_samples_leaf=11, random_state=seed)
    scale = (y - x).std(axis=0)
    expected = (new_x + forest.fit(x, (y - x) / scale).predict(new_x) * scale).clip([0, 0, -1], 1)
    assert Corrector.load(folder).predict(new_x, "forest") == pytest.approx(expected, abs=1e-6)


def test_the_saved_network_has_two_units_a_measure(fitted, folder):
    layers, x = orjson.loads((folder / "corrector.json").read_bytes())["network"], parts()[2]
    hidden = np.tanh(x @ layers["hidden"]["slopes"] + layers["hidden"]["intercept"])
    expected = x + hidden @ layers["output"]["slopes"] + layers["output"]["intercept"]
    assert np.count_nonzero(layers["output"]["slopes"], axis=0).tolist() == [2, 2, 2]
    assert fitted.corrector.predict(x, "network") == pytest.approx(expected.clip([0, 0, -1], 1))


@pytest.mark.parametrize("share", [0, 0.3, 0.8, 1])
def test_the_share_and_the_mean_of_a_mix_are_recovered(fitted, share):
    corpus = mix(share)
    found = apply(fitted.corrector, corpus)
    assert found.share.low <= share <= found.share.high < found.share.low + 0.15
    assert found.share.value == pytest.approx(share, abs=0.04)
    assert ((found.texts["rephrased_probability"] > 0.5) == corpus["chosen"]).mean() > 0.85
    truth, row = library_scores(corpus["original"])[:, 2].mean(), found.summary.iloc[2]
    assert row["corrected_low"] < truth < row["corrected_high"]
    assert (row["observed_low"] < truth < row["observed_high"]) == (share == 0)


def test_a_gloomier_corpus_is_not_pulled_to_the_mean_of_the_pairs(fitted):
    corpus = mix(1, moods=(0, 5))
    found = apply(fitted.corrector, corpus, all_rephrased=True)
    truth, row = library_scores(corpus["original"])[:, 2].mean(), found.summary.iloc[2]
    assert row["corrected_low"] < truth < row["corrected_high"]
    assert abs(row["corrected"] - truth) < abs(found.texts["compound_corrected"].mean() - truth)


def test_texts_unlike_the_pairs_get_no_share(fitted):
    texts = [f"Parliament will vote on emissions bill {n} tomorrow." for n in range(50)]
    found = apply(fitted.corrector, corpus := pandas.DataFrame({"text": texts}), "out")
    assert found.share[:3] == (None, 0, 1)
    assert found.summary["corrected"].isna().all()
    assert found.texts["compound_corrected"].isna().all()
    assert "unlike" in found.notes[1]
    assert apply(fitted.corrector, corpus, anyway=True).share.value is not None


def test_texts_of_the_pairs_words_but_not_their_length_get_no_share(fitted):
    corpus = mix(0, 120)
    joined = corpus["text"] + " " + np.roll(corpus["text"], 1)
    found = apply(fitted.corrector, corpus.assign(text=joined))
    assert found.share.value is None and "length" in found.notes[1]


def test_a_few_texts_get_no_share_however_often_they_are_repeated(fitted):
    found = apply(fitted.corrector, pandas.concat([mix(0.5, 20)] * 50))
    assert found.share.value is None and "30 different texts" in found.notes[1]


def test_small_corpora_like_the_pairs_are_seldom_withheld(fitted):
    corpus = mix(0.5, 800).sample(frac=1, random_state=0)
    shares = [apply(fitted.corrector, corpus[at::20]).share.value for at in range(20)]
    assert shares.count(None) <= 2


def test_how_a_text_was_stored_is_no_evidence(fitted):
    texts = ['it\'s "ok" @ann', " it’s\n\n&quot;ok”  @bo_2 https://t.co/x", "https://t.co/y"]
    evidence = apply(fitted.corrector, pandas.DataFrame({"text": texts})).texts[
        "rephrased_evidence"
    ]
    assert evidence[0] == evidence[1]
    assert np.isfinite(evidence[2])


def test_the_command_applies_a_saved_folder(fitted, folder):
    corpus = mix(0.5, 200)[["text", "chosen"]]
    corpus.loc[3, "text"] = " "
    corpus.to_csv("corpus.csv", index=False)
    said = rephrase("apply", folder, "corpus.csv", "--out", "out", "--method", "forest")
    expected = apply(fitted.corrector, corpus, method="forest")
    assert expected.verdict() in said
    assert "199 texts. Left out, empty: 1." in said
    written = pandas.read_csv("out/texts.csv").drop(columns="text")
    pandas.testing.assert_frame_equal(written, expected.texts.drop(columns="text"))
    assert written.iloc[3, 1:].isna().all()


class Digits(agora.Scorer):
    async def score(self, ctx, text):
        return sum(map(str.isdigit, text)) / 10


def test_pairs_that_cannot_be_told_apart_and_another_scorer():
    same = PAIRS[:40].assign(rephrased=PAIRS["original"], model="a")
    table = pandas.concat([same, same, PAIRS[40:60].assign(model="b")])
    found = correct(table, "out", model="a", splits=2, scorer=Digits(), quiet=True)
    assert found.summary["seed"].unique().tolist() == [0, 1]
    assert found.summary[["pairs", "originals"]].iloc[0].tolist() == [16, 8]
    assert found.mixes["estimate"].isna().all()
    with pytest.raises(InputError, match="is for 'the scorer digits'"):
        apply("out", mix(0.5, 9))
    assert "cannot tell" in apply("out", mix(0.5, 9), scorer=Digits(), quiet=True).notes[1]


@pytest.mark.parametrize(
    ("part", "key", "value"),
    [
        ("forest", "roots", [10**9]),
        ("forest", "depth", 10**9),
        ("linear", "slopes", [[1.0]]),
        ("linear", "intercept", [0.0]),
        ("network", "hidden", {"intercept": ["a"], "slopes": None}),
        ("quantiles", "original", []),
        ("detector", "weights", [0.0]),
        ("calibration", "slope", [1.0]),
    ],
)
def test_a_damaged_corrector_is_refused(fitted, folder, tmp_path, part, key, value):
    data = orjson.loads((folder / "corrector.json").read_bytes())
    data[part][key] = value
    (tmp_path / "corrector.json").write_bytes(orjson.dumps(data))
    with pytest.raises(InputError, match="not a whole corrector"):
        Corrector.load(tmp_path)


def test_bad_input_is_named(fitted):
    corrector, corpus = fitted.corrector, mix(0.5, 9)
    for call, said in [
        (lambda: correct(pandas.concat([PAIRS[:10]] * 9)), "30 originals"),
        (lambda: correct(PAIRS.assign(model="gpt"), model="gtp"), "Did you mean 'gpt'"),
        (lambda: apply("nowhere", corpus), "rephrase correct"),
        (lambda: apply(corrector, corpus, method="forrest"), "Did you mean 'forest'"),
        (lambda: apply(corrector, corpus.assign(text="")), "two different texts"),
        (lambda: apply(corrector, corpus.assign(compound_observed=1)), "Rename it"),
    ]:
        with pytest.raises(InputError, match=said):
            call()
