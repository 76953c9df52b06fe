"""Agora's own de-rephraser and corrector, on texts from other sources than their pairs.

python -m benchmarks.defaults --pairs tweet-pairs.csv --human climate-tweets.csv
"""

import argparse

import numpy as np
import pandas

import agora
from agora_plugins import rephrasing
from agora_plugins.rephrasing.measuring import Measurer
from agora_plugins.rephrasing.restoring.editor import Editor
from agora_plugins.training import shipped
from benchmarks.general import mixes


def changed(editor, texts):
    return f"{np.mean(np.array(editor.restore(texts), object) != np.array(texts, object)):.1%}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--pairs", action="append", default=[], metavar="FILE")
    parser.add_argument("--human", action="append", default=[], metavar="FILE[:COLUMN]")
    options = parser.parse_args()
    editor = Editor.read(shipped.DE_REPHRASER)
    corrector = rephrasing.Corrector.load(shipped.CORRECTOR)
    for file, _, column in (one.partition(":") for one in options.human):
        texts = agora.read_table(file, [column or "text"])[column or "text"].dropna().tolist()
        found = rephrasing.apply(corrector, pandas.DataFrame({"text": texts}))
        print(f"\n{file}: {changed(editor, texts)} of {len(texts):,} texts are changed.")
        print(found.verdict(), *found.notes[2:])
        print(found.summary.round(3).to_string(index=False))
    for file in options.pairs:
        scored = Measurer().pairs(rephrasing.read_pairs(file))
        table = scored.pairs.table
        table["domain"] = file
        print(f"\n{file}: {len(table):,} pairs.")
        for side in "original", "rephrased":
            print(f"Changed, of the side '{side}': {changed(editor, table[side].tolist())}")
        for name, anyway in ("Mixes", False), ("Mixes, with --anyway", True):
            found = mixes(
                corrector, scored, np.arange(len(table)), np.random.default_rng(0), anyway
            )
            print(f"{name}:", pandas.DataFrame(found).mean(numeric_only=True).round(3).to_dict())


if __name__ == "__main__":
    main()
