"""The steps that need torch or UMAP, at toy size, with all-MiniLM-L6-v2; and Agora's scorer."""

import json
import random
from pathlib import Path

import numpy as np
import pandas
import pytest

import agora
from agora_plugins import stance

pytestmark = pytest.mark.model

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
THEMES = {
    "guns": "rifles pistols firearms shotguns handguns ammunition revolvers gunfire",
    "food": "pasta soup bread cheese salad noodles pizza stew",
    "sky": "planets comets galaxies stars asteroids nebulae moons telescopes",
}
VERDICTS = {"yes": 1, "no": -1}


def remarks(theme, count):
    chance, words = random.Random(theme), THEMES[theme].split()
    for _ in range(count):
        verdict = chance.choice(list(VERDICTS))
        yield f"{' and '.join(chance.sample(words, 5))}, {verdict}", VERDICTS[verdict]


@pytest.fixture(scope="module")
def labels():
    rows = [(*row, f"I like {theme}") for theme in ("food", "sky") for row in remarks(theme, 40)]
    return pandas.DataFrame(rows, columns=["text", "stance", "claim"])


SMALL = {"encoder": ENCODER, "examples": 320, "learning_rate": 5e-4, "vary": False, "quiet": True}


@pytest.fixture(scope="module")
def scorer(labels, tmp_path_factory):
    return stance.train(labels, tmp_path_factory.mktemp("scorer"), **SMALL)


def test_from_a_dump_to_a_finished_game(scorer, tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path)
    with Path("dump").open("w") as dump:
        for theme, count in zip(THEMES, (110, 90, 70), strict=True):
            for n, (text, _) in enumerate(remarks(theme, count)):
                fields = {"subreddit": theme, "parent_id": "t3_a", "author": f"u{n % 100}"}
                print(json.dumps(fields | {"body": text, "score": n}), file=dump)
    Path("key").write_text("sixteen or more characters")
    stance.ingest("dump", "comments.parquet", key="key")

    found = stance.topics("comments.parquet", "topics", min_size=35, fit_on=200)
    crossed = pandas.crosstab(found.comments["topic"], found.comments["subreddit"])
    # The fitted and the assigned comments alike, less ten by authors who wrote two.
    assert crossed[list(THEMES)].values.tolist() == [[100, 0, 0], [0, 90, 0], [0, 0, 70]]
    assert set(found.table["terms"][0].split(", ")) == set(THEMES["guns"].split())
    assert found.table["terms"][0].split(", ")[0] in Path("topics/map.svg").read_text()
    near = stance.pick("comments.parquet", near="weapons", similarity=0.3)
    assert set(near["subreddit"]) == {"guns"}

    assert stance.pick("topics", "guns.csv", topic=1)["votes"].min() == 10
    scored = stance.score("guns.csv", "scored.csv", claim="I like guns", scorer=scorer)
    assert ((scored["score"] > 0) == scored["text"].str.endswith("yes")).all()
    people = stance.sample("scored.csv", "population.csv", size=20)
    results = agora.run("hcog", agents="population.csv", seeds=1, report=False)
    start = results.metrics.query("step == 0")["polarization"]
    assert results.complete and np.allclose(start, people["opinion"].var(ddof=0))


def test_an_interrupted_training_ends_in_the_same_weights(labels, monkeypatch):
    from agora_plugins.stance import regressor

    tiny = SMALL | {"examples": 48, "batch_size": 8, "vary": True}
    whole = stance.train(labels, "whole", **tiny) / "model.safetensors"
    steps, loss = [], regressor.loss

    def counted(*arguments):
        steps.append(1)
        if len(steps) == 4:
            raise KeyboardInterrupt
        return loss(*arguments)

    monkeypatch.setattr(regressor, "loss", counted)
    with pytest.raises(KeyboardInterrupt):
        stance.train(labels, "parts", save_every=0, **tiny)
    with pytest.raises(agora.InputError, match="not finished"):
        stance.evaluate(labels, scorer="parts")
    for _ in range(2):
        resumed = stance.train(labels, "parts", **tiny) / "model.safetensors"
    # This encoder knows no entailment, so six plain steps come before the six varied ones.
    assert len(steps) == 12 + 1 and resumed.read_bytes() == whole.read_bytes()
    assert Path("parts/losses.csv").read_text() == Path("whole/losses.csv").read_text()
    assert {file.suffix for file in Path("parts").iterdir()} <= {
        ".csv",
        ".json",
        ".safetensors",
        "",
    }
    with pytest.raises(agora.FolderError, match="other data or settings"):
        stance.train(labels, "parts", seed=1, **tiny)


def test_scores_are_the_tanh_of_what_stock_transformers_computes(scorer, labels):
    import transformers

    some = labels.head(4)
    tokens = transformers.AutoTokenizer.from_pretrained(scorer)(
        list(some["text"]), list(some["claim"]), padding=True, return_tensors="pt"
    )
    model = transformers.AutoModelForSequenceClassification.from_pretrained(scorer)
    found = stance.evaluate(some, scorer=scorer).table["score"]
    assert list(found) == pytest.approx(model(**tokens).logits[:, 0].tanh().tolist(), abs=0.02)


@pytest.mark.parametrize("layers", [None, 4])
def test_adapters_score_as_the_network_that_was_trained(labels, layers, monkeypatch):
    from agora_plugins.stance import regressor

    some, trained, save = labels.head(4), [], regressor.Network.save_adapters

    def spied(network, file):
        trained.extend(network.supports(list(some["text"]), list(some["claim"]), batch_size=1))
        save(network, file)

    monkeypatch.setattr(regressor.Network, "save_adapters", spied)
    folder = stance.train(
        labels, "small", **SMALL | {"examples": 64, "learning_rate": 5e-3}, rank=2, layers=layers
    )
    assert sum(file.stat().st_size for file in folder.iterdir()) < 200_000
    found = stance.evaluate(some, scorer=folder).table["score"]
    assert list(found) == pytest.approx(trained, abs=0.02) and max(map(abs, trained)) > 0.05
    with pytest.raises(agora.InputError, match="holds adapters"):
        stance.train(labels, "further", **SMALL | {"encoder": "./small"})
    (folder / "adapter_model.safetensors").write_bytes(b"cut off")
    with pytest.raises(agora.AgoraError, match="cannot be read"):
        stance.evaluate(some, scorer=folder)


def test_more_layers_than_the_encoder_has_are_refused(labels):
    with pytest.raises(agora.InputError, match="this one has 6"):
        stance.train(labels, "deep", **SMALL, rank=2, layers=7)


def test_one_huge_activation_costs_the_other_tokens_no_precision_in_int8():
    import torch

    from agora_plugins.stance.quantization import Int8Linear

    if not torch.backends.cpu.get_cpu_capability().startswith("AVX"):
        pytest.skip("int8 is used only on x86")
    torch.manual_seed(0)
    linear, inputs = torch.nn.Linear(256, 64), torch.randn(2, 5, 256) + 1
    inputs[0, 0, 0], inputs[1, 4] = 1000, 0
    expected = linear(inputs)
    error = (Int8Linear(linear)(inputs) - expected).norm(dim=-1) / expected.norm(dim=-1)
    assert error.flatten()[1:].max() < 0.02


def test_leaving_out_far_positions_changes_no_score():
    import torch
    import transformers

    from agora_plugins.coevolution.classifier import Classifier

    tokenizer = transformers.AutoTokenizer.from_pretrained(ENCODER)
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    positions = {"relative_attention": True, "position_buckets": 32, "pos_att_type": ["c2p", "p2c"]}
    config = transformers.DebertaV2Config(
        vocab_size=len(tokenizer), intermediate_size=16, initializer_range=0.5, **sizes, **positions
    )
    stock = transformers.AutoModelForSequenceClassification.from_config(config).eval()
    for part in stock, tokenizer:
        part.save_pretrained("tiny")
    ours = Classifier(Path("tiny"))
    for text in "short", "one two three " * 6, "much longer than the buckets " * 30, "short":
        expected = stock(**tokenizer([text], ["so"], return_tensors="pt")).logits
        assert torch.allclose(ours.logits([text], ["so"]).cpu(), expected, atol=1e-4)


def test_the_default_scorer_needs_no_training_and_follows_the_claims_wording():
    texts = ["Another flood. Oil companies knew and lied. We need to cut emissions now!"]
    texts += ["Global warming is a hoax, and the carbon tax is a scam lol"]
    claims = ["We must act on climate change", "Climate change is not a real problem"]
    rows = [(texts[a], claims[b], 1 if a == b else -1) for a in (0, 1) for b in (0, 1)]
    assert (
        stance.evaluate(pandas.DataFrame(rows, columns=["text", "claim", "stance"])).accuracy == 1
    )


def test_a_trained_scorer_serves_a_study_that_replays_without_it(scorer):
    from agora.testing import Scripted

    settings = {"scorer": {"type": "trained", "provider": f"regressor:{scorer}"}}
    settings |= {"alpha": 0.9, "topic": "abortion", "network": "barabasi-albert"}
    run = {"provider": Scripted(), "seeds": 1, "steps": 2, "report": False}
    agora.run("hcog", set=settings, out="run", **run)
    moved = scorer.rename(scorer.with_name("elsewhere"))
    try:
        assert agora.replay("run").complete
    finally:
        moved.rename(scorer)
    assert "regressor:" in Path("run/manifest.json").read_text()
