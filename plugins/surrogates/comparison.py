"""How a surrogate differs from real runs: single updates, whole trajectories, and effects."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import spearmanr

from agora import Floats, Results, stats

from .fitted import Accuracy, Fitted

#: The false discovery rate at which an effect counts as differing.
RATE = 0.05
_EFFECTS = ("metric", "variant", "real", "surrogate", "error", "low", "high", "p")
#: By metric and variant: a row for each step, and a column for each seed.
Curves = dict[tuple[str, str], pd.DataFrame]


@dataclass(frozen=True, repr=False, eq=False)
class Validation:
    fitted: Fitted
    real: Results
    #: The same study and starts, by the surrogate.
    mimic: Results
    #: Whether it was fitted to some of these very runs, which flatters it.
    in_sample: bool
    #: Its error on the real runs' single updates, for each size of inbox.
    updates: list[Accuracy]
    #: The real curves and the surrogate's.
    curves: tuple[Curves, Curves]
    #: For each metric and variant, the gap between the mean curves: `rmse`, `worst`, and `chance`,
    #: the rmse that the seeds' noise would give by itself.
    trajectories: pd.DataFrame
    #: For each metric and variant, its effect against its baseline: `real`, `surrogate`, and their
    #: `error`, with a 95% interval paired by seed (`low`, `high`), `p` and `q`.
    effects: pd.DataFrame
    #: For each metric: the `largest` real effect; as shares of it, the `worst` error and the
    #: errors' mean `margin` (half a 95% interval); `spearman`; and how many `differ` of `effects`.
    summary: pd.DataFrame

    @property
    def path(self) -> Path:
        return self.mimic.path / "validation"


def curves_of(results: Results) -> Curves:
    found: dict[tuple[str, str], dict[int, pd.Series]] = {}
    for run in results.runs:
        for metric, values in run.table("metrics").to_pandas().set_index("step").items():
            found.setdefault((metric, run.variant.label), {})[run.seed] = values
    return {key: pd.DataFrame(seeds) for key, seeds in found.items()}


def curve_gaps(real: Curves, mimic: Curves) -> Iterator[dict[str, Any]]:
    for (metric, variant), values in real.items():
        gaps = mimic[metric, variant] - values
        yield {
            "metric": metric,
            "variant": variant,
            "rmse": (gaps.mean(axis=1) ** 2).mean() ** 0.5,
            "worst": gaps.mean(axis=1).abs().max(),
            "chance": (gaps.sem(axis=1) ** 2).mean() ** 0.5,
        }


def effect_errors(real: Results, mimic: Results) -> pd.DataFrame:
    labels, keys = {one.id: one.label for one in real.variants}, ["metric", "variant", "seed"]
    frames = (results.paired.set_index(keys) for results in (real, mimic))
    both = pd.concat([one["value"] - one["baseline"] for one in frames], axis=1).dropna()
    rows = []
    for (metric, variant), seeds in both.groupby(["metric", "variant"], sort=False):
        true, drawn = seeds.to_numpy(float).T
        error = stats.paired(drawn, true)
        rows.append((metric, labels[variant], true.mean(), drawn.mean(), *error[:3], error.p))
    effects = pd.DataFrame(rows, columns=_EFFECTS).astype(dict.fromkeys(_EFFECTS[2:], float))
    q = effects.groupby("metric")["p"].transform(stats.benjamini_hochberg)
    return effects.assign(q=q.astype(float))


def effect_summary(effects: pd.DataFrame) -> Iterator[dict[str, Any]]:
    for metric, some in effects.groupby("metric", sort=False):
        largest = some["real"].abs().max()
        yield {
            "metric": metric,
            "largest": largest,
            "worst": some["error"].abs().max() / (largest or np.nan),
            "margin": (some["high"] - some["error"]).mean() / (largest or np.nan),
            "spearman": _spearman(some["real"].to_numpy(), some["surrogate"].to_numpy()),
            "differ": int((some["q"] < RATE).sum()),
            "effects": len(some),
        }


def _spearman(first: Floats, second: Floats) -> float:
    ranked = len(first) > 2 and np.ptp(first) and np.ptp(second)
    return float(spearmanr(first, second).statistic) if ranked else np.nan
