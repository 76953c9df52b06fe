"""How well a stance scorer does on subjects that it was not trained on. It prints a table."""

import argparse
from pathlib import Path

import numpy as np
import pandas
import yaml

from agora_plugins import stance
from agora_plugins.stance.tables import labelled

# Each wording, with 1 where it agrees with the corpus's claim against the right to bear arms.
GUNS = {
    "We need stricter gun control": 1,
    "stricter gun control": 1,
    "We do not need stricter gun control": -1,
}


def test_tweets(folder):
    abortion = labelled(folder / "abortion-tweets.csv", "Abortion should be legal", None)
    others = labelled(folder / "other-tweets.csv", None, "test")
    return pandas.concat([abortion, others]).query("stance != 0")


def development_tweets(folder):
    """What settings may be chosen on: 45 tweets for and 45 against each target."""
    others = labelled(folder / "other-tweets.csv", None, None)
    sides = others.query("stance != 0 and split != 'test'").groupby(["claim", "stance"])
    return pandas.concat(side.sample(45, random_state=0) for _, side in sides)


def guns(folder):
    corpus = labelled(folder / "arg_quality_rank_30k.csv", None, None)
    some = corpus[corpus["claim"].str.contains("bear arms")].sample(100, random_state=0)
    return pandas.concat(
        some.assign(claim=claim, stance=sign * some["stance"]) for claim, sign in GUNS.items()
    )


def arguments(folder):
    return labelled(folder / "arg_quality_rank_30k.csv", None, "test").sample(200, random_state=0)


def graded(_):
    written = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))
    return pandas.DataFrame(
        {"text": text, "claim": claim, "stance": label}
        for claim, texts in written.items()
        for text, label in zip(texts, (1, 0.4, -0.4, -1), strict=True)
    )


def row(name, scored):
    """The balanced accuracy with its 95% interval, and Pearson's r."""
    sides = np.sign(scored["stance"])
    errors = (np.sign(scored["score"]) == sides).groupby(sides).sem()
    found, margin = stance.Evaluation(scored), 1.96 * np.hypot(*errors) / 2
    mean = found.balanced_accuracy
    interval = f"{mean - margin:.2f} to {min(mean + margin, 1):.2f}"
    return f"| {name} | {len(scored)} | {mean:.3f} ({interval}) | {found.r:.2f} |"


SETS = {
    "tweets": test_tweets,
    "guns": guns,
    "arguments": arguments,
    "graded": graded,
    "development": development_tweets,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder",
        type=Path,
        help="holds arg_quality_rank_30k.csv, abortion-tweets.csv and other-tweets.csv",
    )
    parser.add_argument("--scorer", default="trained")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS)[:-1])
    options = parser.parse_args()
    table = pandas.concat({name: SETS[name](options.folder) for name in options.sets})
    scored = stance.evaluate(table, scorer=options.scorer).table
    print("| Claim | Texts | Balanced accuracy | r |\n|---|---|---|---|")
    for name, part in scored.groupby(table.index.get_level_values(0), sort=False):
        if name == "arguments":
            print(row("The corpus's test topics", part))
        elif name == "graded":
            sizes = part["score"].abs().to_numpy().reshape(-1, 4)
            mild, strong = sizes[:, [1, 2]], sizes[:, [0, 3]]
            print(row(f"Graded: mild is nearer 0 in {(mild < strong).sum()} of {mild.size}", part))
        else:
            for claim, rows in part.groupby("claim"):
                print(row(claim, rows))


if __name__ == "__main__":
    main()
