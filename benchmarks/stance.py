"""How well stance scorers transfer, and how fast they are. It prints a Markdown table."""

import argparse
import tempfile
import time
from pathlib import Path

import pandas
import yaml

from agora_plugins import stance
from agora_plugins.stance.tables import labelled

PROBES = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))
GUNS = "We need stricter gun control", "We do not need stricter gun control"
ABORTION = "Abortion should be legal", "Abortion should not be legal"


def rows(found):
    return pandas.DataFrame(found, columns=["text", "claim", "stance"])


def development(corpus):
    """What settings may be chosen on."""
    dev = labelled(corpus, None, "dev")
    reworded = [
        (row.text, claim, row.stance * sign)
        for words, claims in PROBES["reworded"].items()
        for seed, (claim, sign) in enumerate(claims.items())
        for row in dev[dev["claim"].str.contains(words)].sample(16, random_state=seed).itertuples()
    ]
    informal = [
        (text, claim, sign)
        for claim, sides in PROBES["informal"].items()
        for side, sign in (("for", 1), ("against", -1))
        for text in sides[side]
    ]
    corpus = dev.sample(160, random_state=0)
    return {"corpus": corpus, "reworded": rows(reworded), "informal": rows(informal)}


def tests(corpus, tweets, most):
    test, everything = labelled(corpus, None, "test"), labelled(corpus, None, None)
    guns = everything[everything["claim"].str.contains("bear arms")].assign(claim=GUNS[0])
    tweets = labelled(tweets, ABORTION[0], None).query("stance != 0")
    negated = [
        table.sample(100, random_state=0).assign(claim=claim, stance=lambda some: -some["stance"])
        for table, claim in ((guns, GUNS[1]), (tweets, ABORTION[1]))
    ]
    graded = [
        (text, claim, label)
        for claim, texts in PROBES["graded"].items()
        for text, label in zip(texts, (1, 0.4, -0.4, -1), strict=True)
    ]
    sets = {"guns": guns, "tweets": tweets, "negated": pandas.concat(negated)}
    some = test.sample(min(most, len(test)), random_state=0)
    return sets | {"graded": rows(graded), "corpus": some}


def transfer(found):
    plain = pandas.concat([found["guns"].table, found["tweets"].table]).drop_duplicates("text")
    both = found["negated"].table.merge(plain, on="text")
    sizes = found["graded"].table["score"].abs().to_numpy().reshape(-1, 4)
    mild, strong = sizes[:, [1, 2]], sizes[:, [0, 3]]
    return {
        "corpus r": f"{found['corpus'].r:.3f}",
        "guns": f"{found['guns'].accuracy:.3f}",
        "tweets": f"{found['tweets'].balanced_accuracy:.3f}",
        "flips": f"{(both['score_x'] * both['score_y'] < 0).mean():.2f}",
        "mild, strong": f"{mild.mean():.2f}, {strong.mean():.2f}",
        "mild is nearer 0": f"{(mild < strong).sum()}/{mild.size}",
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scorers", nargs="+", help="each nli:NAME or regressor:./FOLDER")
    parser.add_argument("--precision", default="auto", choices=["auto", "float32", "bfloat16"])
    parser.add_argument("--corpus", required=True, help="arg_quality_rank_30k.csv")
    parser.add_argument(
        "--tweets", help="text and stance on abortion; without it, development sets"
    )
    parser.add_argument("--rows", type=int, default=10_000, help="at most, of the test topics")
    parser.add_argument("--out", type=Path, help="a folder for the scored rows")
    options = parser.parse_args()
    final = options.tweets is not None
    sets = (
        tests(options.corpus, options.tweets, options.rows)
        if final
        else development(options.corpus)
    )
    table = pandas.concat(sets)
    for number, scorer in enumerate(options.scorers):
        with tempfile.TemporaryDirectory() as cache:
            began = time.process_time()
            out = options.out and options.out / f"{Path(scorer).name}.csv"
            provider = {"type": scorer, "precision": options.precision}
            kind = "entailment" if scorer.startswith("nli:") else "trained"
            chosen = {"type": kind, "provider": provider}
            scored = stance.evaluate(table, out, scorer=chosen, cache=cache).table
            speed = len(table) / (time.process_time() - began)
        parts = scored.groupby(table.index.get_level_values(0), sort=False)
        found = {name: stance.Evaluation(part) for name, part in parts}
        cells = {name: f"{one.r:.3f}; {one.accuracy:.3f}" for name, one in found.items()}
        cells = {"scorer": scorer} | (transfer(found) if final else cells)
        cells["texts a processor second"] = f"{speed:.0f}"
        if not number:
            print("|", " | ".join(cells), "|\n" + "|---" * len(cells) + "|")
        print("|", " | ".join(cells.values()), "|", flush=True)


if __name__ == "__main__":
    main()
