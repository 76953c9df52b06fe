"""A surrogate's errors as tables, for the terminal and the report alike."""

from collections.abc import Iterator, Sequence
from math import isnan
from typing import TYPE_CHECKING

from agora import Table

from .fitted import Accuracy, FittedTable, Score

if TYPE_CHECKING:
    from .comparison import Validation  # `show` need not load pandas

IN_SAMPLE = (
    "The surrogate was fitted to some of these very runs, so these figures flatter it. Validate "
    "on other runs, or fit to a probe."
)


def _shown(value: float, form: str = ".3f") -> str:
    return "–" if isnan(value) else format(value, form)


def error_table(found: Sequence[Accuracy], caption: str) -> Table:
    header = "posts read", "replies", "RMSE", "noise alone", "no change", "bias", "in central 80%"
    rows = [
        [
            *(str(one.posts), f"{one.replies:,}"),
            *map(_shown, (one.rmse, one.noise, one.unmoved)),
            *(f"{one.bias:+.4f}", f"{one.coverage:.0%}"),
        ]
        for one in found
    ]
    return Table(header, rows, f"{caption} (opinions go from -1 to 1)")


def _above(score: Score, own: Score) -> str:
    margin = "" if score.margin is None else f" ± {score.margin:.4f}"
    return "" if score is own else f"{score.crps - own.crps:+.4f}{margin}"


def score_table(fitted: FittedTable) -> Table:
    own = fitted.held_out[0]
    rows = [
        [
            *(one.name, f"{one.crps:.4f}"),
            _above(one, own),
            *(f"{one.rmse:.4f}", f"{one.coverage:.0%}"),
        ]
        for one in fitted.held_out
    ]
    return Table(
        ("rule", "CRPS", "above the surrogate's", "RMSE", "in central 80%"),
        rows,
        f"Error on {fitted.tested:,} rows, held out by {fitted.group or 'row'} (opinions go from "
        "-1 to 1)",
    )


def validation_tables(found: "Validation") -> Iterator[Table]:
    yield error_table(found.fitted.held_out, "Held-out error of one update, when it was fitted")
    yield error_table(found.updates, "Error of one update in the real runs")
    gaps = found.trajectories.groupby("metric", sort=False)
    yield Table(
        ("metric", "RMSE", "by chance", "largest gap"),
        [
            [
                metric,
                *(_shown((some[key] ** 2).mean() ** 0.5) for key in ("rmse", "chance")),
                _shown(some["worst"].max()),
            ]
            for metric, some in gaps
        ],
        f"Trajectories: the gap between the means of {len(found.mimic.seeds)} seed(s)",
    )
    if len(found.summary):
        yield Table(
            ("metric", "largest", "worst error", "95% margin", "Spearman", "differ"),
            [
                [
                    *(row.metric, _shown(row.largest)),
                    *(_shown(row.worst, ".0%"), _shown(row.margin, ".0%")),
                    _shown(row.spearman, ".2f"),
                    "–" if isnan(row.margin) else f"{row.differ} of {row.effects}",
                ]
                for row in found.summary.itertuples()
            ],
            "Effects against the baseline; errors are shares of the largest real effect",
        )
