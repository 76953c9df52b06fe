"""The de-rephraser and the general corrector, on domains and a model that they never saw.

Each fold's are trained as the shipped ones were, on GPT-3.5's rewrites of the other domains, and
tested on GPT-4o's. It prints a Markdown table.
"""

import argparse
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas

from agora_plugins.rephrasing.correcting.corrector import Corrector
from agora_plugins.rephrasing.correcting.detector import Reading
from agora_plugins.rephrasing.correcting.domains import domains_of
from agora_plugins.rephrasing.correcting.likeness import FEWEST
from agora_plugins.rephrasing.measuring import Measurer
from agora_plugins.rephrasing.pairs import read_pairs
from agora_plugins.rephrasing.restoring.closeness import chrf
from agora_plugins.rephrasing.restoring.training import fit_editor
from agora_plugins.rephrasing.vader import compound

#: No setting was chosen on any text of these.
UNTOUCHED = ["Finance", "GovernmentPublic", "NewsArticle", "OnlineContent"]
#: Domains with a common source, such as arXiv, are left out together.
FOLDS = [
    UNTOUCHED,
    ["AcademicResearch", "TechnicalWriting"],
    ["FoodCusine", "ProductReview"],
    ["ArtCulture", "Entertainment", "Religious"],
    ["Environmental", "LegalDocument", "MedicalText"],
]
TRAINED_ON, TESTED_ON = "GPT-3-Turbo", "GPT-4o"
NEURAL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
NAMES = re.compile(r"[@#]\w+|\S+\.\w\S*|\d+|(?<=[\w,] )(?!I\b)[A-Z]\w+")


def restored(editor, test):
    test = test.assign(
        restored=editor.restore(test["rephrased"].tolist()),
        human=editor.restore(test["original"].tolist()),
    )
    changed = test[test["restored"] != test["rephrased"]]
    for side in "original", "rephrased", "restored":
        test[f"vader_{side}"] = test[side].map(compound)
    before, after = (chrf(changed[side], changed["original"]) for side in ("rephrased", "restored"))
    test["chrf"] = pandas.Series(after - before, changed.index).reindex(test.index, fill_value=0)
    return test


def mixes(corrector, scored, rows, rng, anyway=False):
    """Ten mixes at each of five shares, of one domain's texts."""
    texts, y, x = scored.pairs.table.iloc[rows], scored.original[rows], scored.rephrased[rows]
    human, model = (corrector.detector.read(texts[s].tolist()) for s in ("original", "rephrased"))
    for share in np.repeat([0, 0.25, 0.5, 0.75, 1], 10):
        chosen = rng.permutation(len(rows)) < share * len(rows)
        scores, reading = np.where(chosen[:, None], x, y), Reading(*np.where(chosen, model, human))
        found = corrector.estimate(scores, np.arange(len(rows)), reading, anyway, FEWEST)
        mean, true, seen = found.means[-1], y[:, -1].mean(), scores[:, -1].mean()
        yield {
            "domain": texts["domain"].iloc[0],
            "withheld": mean.value is None,
            "covered": mean.low <= true <= mean.high,
            "width": mean.high - mean.low,
            "uncorrected": abs(seen - true),
            "corrected": abs((seen if mean.value is None else mean.value) - true),
            "share_covered": found.share.low <= share <= found.share.high,
            "share_error": abs(found.share.value - share) if mean.value is not None else np.nan,
        }


def run(file):
    measurer = Measurer("vader", None, {})
    scored = measurer.pairs(read_pairs(file, needs=["domain"]))
    table, domain = scored.pairs.table, domains_of(scored.pairs, "domain")
    texts, mixed, rng = [], [], np.random.default_rng(0)
    for fold in FOLDS:
        held = table["domain"].isin(fold).to_numpy()
        unused = held | table["original"].isin(table["original"][held]).to_numpy()
        train = np.flatnonzero(~unused & (table["model"] == TRAINED_ON))
        test = held & (table["model"] == TESTED_ON).to_numpy()
        pairs = replace(scored.pairs, table=table.iloc[train], origin=scored.pairs.origin[train])
        texts.append(restored(fit_editor(pairs, "domain"), table[test]))
        corrector = Corrector.fit(scored, train, measurer, 0, domain)
        for name in fold:
            mixed += mixes(corrector, scored, np.flatnonzero(test & (table["domain"] == name)), rng)
    return pandas.concat(texts), pandas.DataFrame(mixed)


def with_neural_scores(texts, count):
    """A random sample, with P(positive) - P(negative) of each text's first 256 tokens."""
    import transformers

    some = texts.sample(min(count, len(texts)), random_state=0)
    sides = ["original", "rephrased", "restored"]
    distinct = sorted(set(some[sides].to_numpy().ravel()), key=len)
    model = transformers.pipeline("text-classification", NEURAL)
    found = model(distinct, batch_size=8, truncation=True, max_length=256)
    score = {
        text: (2 * one["score"] - 1) * (1 if one["label"] == "POSITIVE" else -1)
        for text, one in zip(distinct, found, strict=True)
    }
    return texts.assign(**{f"neural_{side}": some[side].map(score) for side in sides})


def ratio(top, bottom=None, form=".1%", by=None):
    """A ratio of means with its 95% bootstrap interval, over rows or over the groups `by`."""
    table = pandas.DataFrame({"top": top, "bottom": 1 if bottom is None else bottom}).dropna()
    sums = (table if by is None else table.groupby(by).sum()).to_numpy(float)
    drawn = sums[np.random.default_rng(0).integers(len(sums), size=(2000, len(sums)))].sum(axis=1)
    low, high = np.quantile(drawn[:, 0] / drawn[:, 1], [0.025, 0.975])
    return f"{sums[:, 0].sum() / sums[:, 1].sum():{form}} ({low:{form}} to {high:{form}})"


def figures(texts, mixed):
    found, changed = {}, texts["restored"] != texts["rephrased"]
    for scorer in "vader", "neural":
        if f"{scorer}_original" in texts:
            original, rephrased, after = (
                texts[f"{scorer}_{side}"] for side in ("original", "rephrased", "restored")
            )
            found[f"{scorer}: shift"] = ratio(rephrased - original, form="+.3f")
            found[f"{scorer}: taken back"] = ratio(rephrased - after, form="+.4f")
            found[f"{scorer}: share removed"] = ratio(
                rephrased - after, rephrased - original, ".0%"
            )
            errors = (after - original) ** 2, (rephrased - original) ** 2
            found[f"{scorer}: squared error, after over before"] = ratio(*errors, ".3f")
    pairs = zip(texts["rephrased"], texts["restored"], strict=True)
    invented = sum(any(name not in old for name in NAMES.findall(new)) for old, new in pairs)
    domain = mixed["domain"]
    return found | {
        "chrF gained, all texts": ratio(texts["chrf"], form="+.2f"),
        "chrF gained, changed texts": ratio(texts["chrf"][changed], form="+.2f"),
        "rephrasings changed": ratio(changed),
        "people's texts changed": ratio(texts["human"] != texts["original"]),
        "texts with an invention": f"{invented} of {len(texts)}",
        "mixes withheld": ratio(mixed["withheld"], by=domain),
        "intervals that hold the mean": ratio(mixed["covered"], by=domain),
        "their width": ratio(mixed["width"], form=".3f", by=domain),
        "uncorrected error": ratio(mixed["uncorrected"], form=".3f", by=domain),
        "corrected error over it": ratio(mixed["corrected"], mixed["uncorrected"], ".2f", domain),
        "intervals that hold the share": ratio(mixed["share_covered"], by=domain),
        "error of the share": ratio(mixed["share_error"], by=domain),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", help="hosted-pairs.csv.gz")
    parser.add_argument("--neural", type=int, default=0, help="pairs to score with DistilBERT too")
    parser.add_argument("--keep", type=Path, help="a folder for the rows; a later run reuses them")
    options = parser.parse_args()
    kept = options.keep and [options.keep / f"{name}.parquet" for name in ("texts", "mixes")]
    if kept and kept[1].exists():
        texts, mixed = map(pandas.read_parquet, kept)
    else:
        texts, mixed = run(options.pairs)
    if options.neural:
        texts = with_neural_scores(texts, options.neural)
    if kept:
        options.keep.mkdir(exist_ok=True)
        texts.to_parquet(kept[0])
        mixed.to_parquet(kept[1])
    everywhere = figures(texts, mixed)
    untouched = figures(*(one[one["domain"].isin(UNTOUCHED)] for one in (texts, mixed)))
    print("| | All domains | Untouched domains |\n|---|---|---|")
    for name, value in everywhere.items():
        print(f"| {name} | {value} | {untouched[name]} |")


if __name__ == "__main__":
    main()
