"""Texts a processor second: Agora's own de-rephraser, beside the model that `train` tunes.

    python -m benchmarks.restoring hosted-pairs.csv.gz

The language model has an untrained adapter, which takes as long as a trained one. It only reads
each text and gives its verdict, so the ratio leaves out the time to write, which is far longer.
"""

import argparse
import tempfile
import time
from math import inf
from pathlib import Path

from agora_plugins import rephrasing
from agora_plugins.providers import weights
from agora_plugins.providers.generation import load
from agora_plugins.rephrasing.restoring import lora
from agora_plugins.rephrasing.restoring.editor import Editor
from agora_plugins.rephrasing.restoring.recipe import Recipe
from agora_plugins.rephrasing.restoring.restorer import Restorer
from agora_plugins.rephrasing.restoring.trained import Card, Decoding
from agora_plugins.training import shipped

TARGET = 3


def language_model(folder):
    recipe = Recipe()
    base = weights.find(recipe.model, None)
    lora.save(lora.attach(load(base, "auto")[1], recipe.rank), recipe.model, folder)
    card = Card(
        model=recipe.model, revision=base.folder.name, version=base.version, rank=recipe.rank
    )
    return Restorer(folder, card, Decoding(threshold=inf, copy_bonus=0), "auto", 1)


def rate(model, texts):
    """One text at a time, so that none is padded. The first loads the model, and is not timed."""
    model.restore(texts[:1])
    start = time.process_time()
    for text in texts:
        model.restore([text])
    return len(texts) / (time.process_time() - start)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("pairs")
    parser.add_argument("--texts", type=int, default=16)
    options = parser.parse_args()
    table = rephrasing.read_pairs(options.pairs).table
    texts = table["rephrased"].sample(options.texts, random_state=0).tolist()
    new = rate(Editor.read(shipped.DE_REPHRASER), texts)
    with tempfile.TemporaryDirectory() as folder:
        old = rate(language_model(Path(folder)), texts)
    print(f"Texts of {sum(len(text.split()) for text in texts) / len(texts):.0f} words on average.")
    print(f"The editor restores {new:.0f} a second, and the language model reads {old:.2f}.")
    print(f"That is {new / old:.0f} times as many, and the target is {TARGET}.")


if __name__ == "__main__":
    main()
