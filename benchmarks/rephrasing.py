"""How well `agora rephrase correct` does on real pairs, and its false alarms on people's texts.

    python -m benchmarks.rephrasing tweet-pairs.csv review-pairs.csv \\
        --human climate-tweets.csv --human Magazine_Subscriptions_5.json.gz:reviewText

docs/rephrasing.md says where the data can be had.
"""

import argparse

import pandas

from agora_plugins import rephrasing


def predictors(found):
    table = found.averages().set_index(["measure", "method"])
    uncorrected = table.xs("none", level="method")
    table["error_ratio"] = table["squared_error"].div(uncorrected["squared_error"], level="measure")
    table["shift_removed"] = (
        1 - table["residual"].div(uncorrected["residual"], level="measure").abs()
    )
    errors = found.summary.set_index(["measure", "seed", "method"])["squared_error"].unstack()
    wins = errors.lt(errors[["none", "constant"]].min(axis=1), axis=0)
    table["splits_won"] = wins.groupby("measure").mean().stack()
    return table


def corrected_means(mixes):
    """The error of a mix's mean, before and after correction."""
    mixes = mixes.dropna()
    errors = mixes[["mean_observed", "mean_corrected"]].sub(mixes["mean_original"], axis=0)
    return pandas.DataFrame({"bias": errors.mean(), "absolute_error": errors.abs().mean()})


def false_alarms(corrector, file, text="text"):
    guarded, forced = (
        rephrasing.apply(corrector, file, text=text, anyway=anyway) for anyway in (False, True)
    )
    alarms = (forced.texts["rephrased_evidence"].dropna() > 0).mean()
    print(f"{file}: {alarms:.1%} of the texts are false alarms. {guarded.verdict()}")
    print(f"  With --anyway: {forced.verdict()}")
    texts = forced.texts[[text]].dropna().drop_duplicates()
    for size in 30, 100:
        samples = (texts.sample(size, random_state=seed) for seed in range(40))
        shares = [rephrasing.apply(corrector, one, text=text).share for one in samples]
        print(f"  A share above 0 in {sum(one.low > 0 for one in shares)} of 40 samples of {size}.")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("pairs", nargs="+")
    parser.add_argument("--human", action="append", default=[], metavar="FILE[:COLUMN]")
    parser.add_argument("--splits", type=int, default=100)
    options = parser.parse_args()
    for file in options.pairs:
        found = rephrasing.correct(file, splits=options.splits)
        print(f"\n{file}, {options.splits} splits. {found.notes[0]}")
        print(predictors(found).round(4).to_string())
        print(found.verdict())
        print(corrected_means(found.mixes).round(4).to_string())
        for human in options.human:
            false_alarms(found.corrector, *human.rsplit(":", 1))


if __name__ == "__main__":
    main()
