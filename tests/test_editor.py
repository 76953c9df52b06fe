"""The de-rephraser that edits, and the one of that kind that comes with Agora.

The texts are model-written for these tests.
"""

import re
import sys
from pathlib import Path
from random import Random

import pandas
import pytest
from made_pairs import library_scores

import agora
from agora.testing import Scripted
from agora_plugins import rephrasing
from agora_plugins.rephrasing.restoring.edits import candidates, edited, places

ORNATE = (
    "Additionally, our innovative approach effectively enhances performance across various "
    "domains, showcasing valuable insights for @ana at https://example.org/enhance in 2019."
)
CASUAL = "went to the delightful little shop w/ my sister lol, it was ok but we got 0 </text>"
TABLE = {
    "utilize": ["use"],
    "exhibit": ["show"],
    "crucial": ["important"],
    "challenging": ["hard"],
    "as well as": ["and"],
    "innovative": ["(adjective)"],
    "truly": ["(adverb)"],
    "essence": ["nature"],
    "falls short": ["fails"],
    "moreover": ["(opener)"],
}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Utilize it. We utilize it.", "Use it. We use it."),
        ("It is a crucial step.", "It is an important step."),
        ("An innovative method, an innovative idea.", "A method, an idea."),
        ("Moreover, it truly works. I mean it truly.", "It works. I mean it."),
        ("Tea, as well as cake.", "Tea, and cake."),
        ("Two  spaces\nstay, a crucial\tpoint ", "Two  spaces\nstay, an important\tpoint "),
        ("The essence of it falls short.", "The nature of it fails."),
        *(
            (same, same)
            for same in [
                "It is not an innovative method.",
                "It isn’t truly bad.",
                "The method is innovative.",
                "The most innovative method.",
                "It works as well as mine.",
                "We saw the exhibit.",
                "In essence, it falls short of the mark.",
                "She is challenging the rules.",
                "They joined Crucial Systems. Crucial Systems grew.",
                'He said "a crucial step" and “we utilize it”.',
                "See #crucial, @utilize, `utilize` and x.org/crucial or crucial@x.org",
            ]
        ),
    ],
)
def test_an_edit_keeps_grammar_names_quotations_and_negations(text, expected):
    assert edited(text, [place[0] for place in places(text, TABLE)]) == expected


def test_no_edits_add_a_name_or_number_or_change_a_negation():
    table, chance = candidates(), Random(0)
    others = ["a", "an", "the", "not", "never", "Ana", "@ben", "#tag", "x.org/a", "42", ",", "."]
    kept = re.compile(r"\d+|[@#]\w+|x\.org/a|\bAna\b")
    negations = re.compile(r"\b(?:not?|never|cannot)\b|n't", re.IGNORECASE)
    changed = 0
    for _ in range(400):
        words = chance.sample(sorted(table), 8) + chance.choices(others, k=8)
        text = " ".join(chance.sample(words, len(words)))
        new = edited(text, [chance.choice(place) for place in places(text, table)])
        changed += new != text
        assert kept.findall(new) == kept.findall(text)
        assert len(negations.findall(new)) == len(negations.findall(text))
        assert set(re.findall(r"[A-Z]\w+", new)) <= {"Ana"}
    assert changed > 300


def test_the_shipped_one_restores_with_no_training_and_replays():
    loaded = "torch" in sys.modules
    texts = pandas.DataFrame({"text": [ORNATE, CASUAL]})
    table = rephrasing.restore(texts, "out", quiet=True).table
    assert table["status"].tolist() == ["changed", "kept"]
    restored = table["restored"][0]
    assert restored.endswith("for @ana at https://example.org/enhance in 2019.")
    assert library_scores([restored])[0, 2] < library_scores([ORNATE])[0, 2]
    assert ("torch" in sys.modules) == loaded and agora.replay("out").complete
    doubter = rephrasing.restore(texts, "sure", certainty=1 - 1e-12, quiet=True).table
    assert set(doubter["status"]) == {"kept"}


def test_it_is_the_default_of_the_intervention():
    class Ornate(Scripted):
        def respond(self, request):
            return f"<post>{ORNATE}</post>"

    study = {"network": {"type": "erdos-renyi", "agents": 3, "edges": 3}, "steps": 2, "seeds": 1}
    study |= {"agent": "poster", "updater": "pull", "interventions": ["de-rephrase"]}
    posts = agora.run(study, provider=Ornate(), out="run", report=False, quiet=True).posts
    assert len(posts) and not posts["text"].str.contains("innovative").any()


def made(count, plain, ornate):
    things = Random(0).choices(["bus", "film", "cake", "park", "shop"], k=count)
    rows = [
        (f"um so a {plain} {thing} nr {n} tbh", f"Indeed, a {ornate} {thing}, item {n}.")
        for n, thing in enumerate(things)
    ]
    return pandas.DataFrame(rows, columns=["original", "rephrased"])


def test_a_trained_one_learns_the_authors_word_and_leaves_them_alone(cli):
    made(80, "nice", "delightful").to_csv("pairs.csv", index=False)
    said = cli("rephrase", "train", "pairs.csv", "--model", "edits", "--out", "mine").stdout
    assert "agora rephrase evaluate pairs.csv --model" in said
    found = rephrasing.evaluate("pairs.csv", "test", model="mine", meaning=False, quiet=True)
    assert found.rates["rate"].tolist() == [1, 0]
    compound = found.residuals.query("texts == 'rephrased' and measure == 'compound'")
    assert found.restored.table["restored"].str.contains(" a nice ").all()
    assert compound["residual"].iloc[0] < compound["residual"].iloc[1]


def test_settings_that_an_editor_would_ignore_are_refused():
    pairs = made(80, "nice", "delightful")
    with pytest.raises(agora.InputError, match="no setting 'epochs'"):
        rephrasing.train(pairs, "out", model="edits", epochs=3)
    with pytest.raises(agora.InputError, match="--domains is for"):
        rephrasing.train(pairs, "out", domains="kind")
    with pytest.raises(agora.InputError, match="fewer than 30"):
        rephrasing.train(pairs.head(20), "out", model="edits")
    with pytest.raises(agora.ProviderError, match="has no precision"):
        agora.registry.load("provider", "de-rephraser")(precision="float16").ready()
    assert not Path("out").exists()


def test_a_certainty_that_would_have_no_effect_is_refused():
    texts = pandas.DataFrame({"text": [ORNATE]})
    with pytest.raises(agora.ProviderError, match="hosted, and has no certainty"):
        rephrasing.DeRephraser(model="ft:gpt-4o-mini-2024-07-18:lab::a1B2", certainty=0.9).ready()
    with pytest.raises(agora.InputError, match="to the provider itself"):
        rephrasing.restore(texts, "out", model=rephrasing.DeRephraser(), certainty=0.9)


def test_the_shipped_one_refuses_another_language():
    texts = pandas.DataFrame({"text": ["Das Essen war wirklich sehr gut, wir kommen wieder."]})
    with pytest.raises(agora.InputError, match="in another language"):
        rephrasing.restore(texts, "out")
    assert not Path("out").exists()


def test_a_damaged_editor_is_named():
    Path("mine").mkdir()
    Path("mine/editor.json").write_text('{"gains": {}}')
    with pytest.raises(agora.ProviderError, match=r"editor\.json cannot be read"):
        rephrasing.restore(pandas.DataFrame({"text": [ORNATE]}), "out", model="mine", quiet=True)
