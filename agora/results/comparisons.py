"""A study's statistics: each variant's means, and its comparisons with its references."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from agora import registry
from agora.core.arrays import Floats
from agora.core.poll import Poll
from agora.engine.simulation import ORDINARY_SUFFIX
from agora.errors import PluginError
from agora.results import stats
from agora.results.files import write_csv
from agora.results.groups import MEAN_OPINION
from agora.results.manifest import StoredVariant
from agora.results.read_out import poll_at
from agora.results.results import Results, RunResult

#: The false discovery rate at which verdicts are given.
RATE = 0.05
#: Where a study sets no margin, this share of the reference's mean counts as equivalent.
DEFAULT_MARGIN = 0.1

Against = Literal["baseline", "parent"]
#: A numeric measure's mean, or how many seeds had each value of a text-valued one.
Summary = stats.Estimate | Counter[str]


class Asked(NamedTuple):
    """A poll at one step."""

    name: str
    step: int
    #: As each variant has it.
    polls: list[Poll]


@dataclass
class Comparison:
    """One measure of one variant against one reference, seed by seed."""

    variant: StoredVariant
    reference: StoredVariant
    values: Floats
    references: Floats
    margin: float
    #: Against a parent: the baseline's values, from which the parent's own effect is taken.
    baselines: Floats | None
    bounds: stats.Bounds
    #: The difference in every seed of the study, with NaN where there is none.
    by_seed: Floats
    q: float | None = None
    welch_q: float | None = None
    tost_q: float | None = None

    @cached_property
    def difference(self) -> stats.Difference:
        return stats.paired(self.values, self.references, self.bounds)

    @cached_property
    def welch(self) -> stats.Difference:
        return stats.welch(self.values, self.references)

    @property
    def tost_p(self) -> float | None:
        return stats.tost(self.difference, self.margin) if self.margin else None

    @cached_property
    def ratio(self) -> stats.Estimate:
        if min(self.values.min(), self.references.min()) < 0:  # a signed measure has no ratio
            return stats.Estimate(None)
        return stats.ratio(self.values, self.references)

    @cached_property
    def share_removed(self) -> stats.Estimate:
        if self.baselines is None:
            return stats.Estimate(None)
        return stats.share_removed(self.values, self.references, self.baselines)

    def withhold_share_unless(self, attack: "Comparison | None") -> None:
        """A share of an effect that the verdicts call unclear would lend it credit."""
        if attack is None or not attack.differs:
            self.baselines = None

    @property
    def differs(self) -> bool:
        return self.q is not None and self.q < RATE

    @property
    def verdict(self) -> str:
        if self.q is None:
            return "untested"
        equivalent = self.tost_q is not None and self.tost_q < RATE
        if not self.differs:
            return "equivalent" if equivalent else "unclear"
        side = "higher" if (self.difference.value or 0) > 0 else "lower"
        return f"{side}, within margin" if equivalent else side


class Statistics:
    def __init__(self, results: Results) -> None:
        self.results = results
        self.variants = {variant.id: variant for variant in results.variants}
        #: Each variant's runs, by its id.
        self.runs: dict[str, list[RunResult]] = {name: [] for name in self.variants}
        for run in results.runs:
            self.runs[run.variant.id].append(run)

    @cached_property
    def means(self) -> dict[str, dict[str, Summary]]:
        """By measure, then by variant id."""
        return {
            measure: {
                name: _summarise(
                    [run.outcome.summary.get(measure) for run in runs], self.bounds(measure)
                )
                for name, runs in self.runs.items()
            }
            for measure in self.results.measures
        }

    @cached_property
    def comparisons(self) -> dict[Against, dict[str, dict[str, Comparison]]]:
        """By kind of reference, then by measure, then by variant id."""
        rows = self._paired()
        found: dict[Against, dict[str, dict[str, Comparison]]] = {"baseline": {}, "parent": {}}
        for against, families in found.items():
            for measure in self.results.measures:
                family = {
                    name: comparison
                    for name in self.variants
                    if (comparison := self.compare(name, measure, against, rows[measure, name]))
                }
                if family:
                    adjust(list(family.values()))
                    families[measure] = family
        for measure, family in found["parent"].items():
            for one in family.values():
                one.withhold_share_unless(found["baseline"].get(measure, {}).get(one.reference.id))
        return found

    def _paired(self) -> dict[tuple[str, str], list[list[float | None]]]:
        """For each measure and variant, a row a seed: its value, its baseline's, its parent's."""
        rows: dict[tuple[str, str], list[list[float | None]]] = defaultdict(list)
        if not (self.results.complete or (self.results.path / "paired.parquet").exists()):
            return rows  # killed before it was written
        table, seeds = self.results.paired_table(), set(self.results.seeds)
        names = "variant", "seed", "metric", "value", "baseline", "parent"
        columns = (table[one].to_pylist() for one in names)
        for name, seed, measure, *values in zip(*columns, strict=True):
            if seed in seeds:
                rows[measure, name].append(values)
        return rows

    def compare(self, name: str, measure: str, against: Against, rows: Any) -> Comparison | None:
        """From a row a seed, with the variant's value, its baseline's and its parent's."""
        variant, table = self.variants[name], np.array(rows, float).reshape(-1, 3)
        column = 1 if against == "baseline" else 2
        by_seed = stats.differences(table[:, 0], table[:, column])
        table = table[np.isfinite(table[:, [0, column]]).all(axis=1)]
        reference = self.variants.get(getattr(variant, against))
        if reference is None or not len(table):
            return None
        margin = self.margin_of(measure) or DEFAULT_MARGIN * abs(float(table[:, column].mean()))
        baselines = table[:, 1] if against == "parent" else None
        samples, bounds = (table[:, 0], table[:, column]), self.bounds(measure)
        return Comparison(variant, reference, *samples, margin, baselines, bounds, by_seed)

    @staticmethod
    def way_of(attack: Comparison | None) -> int:
        """Whether an attack raises a measure, 1, or lowers it, -1."""
        return -1 if attack and (attack.difference.value or 0) < 0 else 1

    def ranked_defences(self, measure: str) -> list[Comparison]:
        """Attack by attack, and first those that go furthest against their attack's effect."""
        attacks, order = self.comparisons["baseline"].get(measure, {}), list(self.variants)

        def rank(one: Comparison) -> tuple[int, float]:
            way = self.way_of(attacks.get(one.reference.id))
            return order.index(one.reference.id), way * (one.difference.value or 0)

        return sorted(self.comparisons["parent"].get(measure, {}).values(), key=rank)

    def bounds(self, measure: str) -> stats.Bounds:
        """The least and the most that a measure can be, as far as the installed plugins say."""
        return self._bounds.get(measure.removesuffix(ORDINARY_SUFFIX), stats.UNBOUNDED)

    @cached_property
    def _bounds(self) -> dict[str, stats.Bounds]:
        scenarios = [variant.scenario for variant in self.variants.values()]
        names = {("metric", one["type"]) for each in scenarios for one in each["metrics"].values()}
        names |= {("channel", scenario["channel"]["type"]) for scenario in scenarios}
        found: dict[str, stats.Bounds] = {MEAN_OPINION: (-1, 1)}
        for measure, (_, _, polls) in self.polls.items():
            found[measure] = min(one.low for one in polls), max(one.high for one in polls)
        for protocol, name in sorted(names):
            with suppress(PluginError):  # a report can be drawn without the study's plugins
                found |= getattr(registry.load(protocol, name), "bounds", {})
        return found

    def margin_of(self, measure: str) -> float | None:
        margins = self.results.manifest.analysis.margins
        plain = self.polls[measure].name if measure in self.polls else measure
        return margins.get(measure, margins.get(plain.removesuffix(ORDINARY_SUFFIX)))

    @cached_property
    def polls(self) -> dict[str, Asked]:
        """By the name of the measure."""
        found: dict[str, Asked] = {}
        for variant in self.variants.values():
            for name, settings in variant.scenario.get("polls", {}).items():
                for step in (poll := Poll(**settings)).at:
                    found.setdefault(poll_at(name, step), Asked(name, step, [])).polls.append(poll)
        return found

    @cached_property
    def metrics(self) -> dict[str, str | None]:
        """Each measure over everyone, with its twin over ordinary users if that ever differs."""
        measures = self.results.measures
        twins = {name + ORDINARY_SUFFIX for name in measures}
        summaries = [run.outcome.summary for run in self.results.runs]
        found = {}
        for name in (one for one in measures if one not in twins):
            twin = name + ORDINARY_SUFFIX
            differs = any(twin in one and one[twin] != one.get(name) for one in summaries)
            found[name] = twin if differs else None
        return found

    @property
    def any_constant(self) -> bool:
        """Whether a mean or an effect has no interval, for being the same in every seed."""
        means = [one for each in self.means.values() for one in each.values()]
        families = self.comparisons["baseline"].values()
        found = [*means, *(one.difference for each in families for one in each.values())]
        return any(not isinstance(one, Counter) and one.n > 1 and one.low is None for one in found)

    def is_text(self, measure: str) -> bool:
        return any(isinstance(one, Counter) for one in self.means[measure].values())


def _summarise(values: list[Any], bounds: stats.Bounds) -> Summary:
    if any(isinstance(value, str) for value in values):
        return Counter(str(value) for value in values if value is not None)
    return stats.mean(values, bounds)


def adjust(family: list[Comparison]) -> None:
    tests = zip(*((one.difference.p, one.welch.p, one.tost_p) for one in family), strict=True)
    for one, *q in zip(family, *map(stats.benjamini_hochberg, tests), strict=True):
        one.q, one.welch_q, one.tost_q = q


_MEANS = ("metric", "n", "mean", "low", "high")
COMPARISONS = (
    *("metric", "against", "reference", "n", "mean", "reference_mean"),
    *("difference", "low", "high", "p", "q", "welch_p", "welch_q", "margin", "tost_p", "tost_q"),
    *("verdict", "ratio", "ratio_low", "ratio_high", "share_removed", "share_low", "share_high"),
)
_Row = tuple[StoredVariant, Sequence[Any]]


def write_statistics(statistics: Statistics) -> None:
    write_by_variant(statistics.results, "means", _MEANS, _mean_rows(statistics))
    write_by_variant(statistics.results, "comparisons", COMPARISONS, _comparison_rows(statistics))


def write_by_variant(
    results: Results, name: str, columns: Sequence[str], rows: Iterable[_Row]
) -> None:
    axes = [f"grid.{axis}" if axis in columns else axis for axis in results.axes]
    caveats = bool(results.manifest.caveats)
    write_csv(
        results.folder.table(name, complete=results.complete),
        ["condition", *axes, *columns, *["caveat"] * caveats],
        (
            [one.condition, *map(one.axes.get, results.axes), *cells, *[one.caveat] * caveats]
            for one, cells in rows
        ),
    )


def _mean_rows(statistics: Statistics) -> Iterator[_Row]:
    for measure, means in statistics.means.items():
        for name, found in means.items():
            variant = statistics.variants[name]
            if isinstance(found, Counter):
                n = found.total()
                for text, count in sorted(found.items()):
                    yield variant, [f"{measure}={text}", n, count / n, None, None]
            else:
                yield variant, [measure, found.n, *found[:3]]


def _comparison_rows(statistics: Statistics) -> Iterator[_Row]:
    for against, families in statistics.comparisons.items():
        for measure, family in families.items():
            for one in family.values():
                yield one.variant, comparison_cells(measure, against, one)


def comparison_cells(measure: str, against: Against, one: Comparison) -> list[Any]:
    return [
        *(measure, against, one.reference.label, one.difference.n),
        *(float(one.values.mean()), float(one.references.mean())),
        *(*one.difference[:3], one.difference.p, one.q, one.welch.p, one.welch_q),
        *(one.margin, one.tost_p, one.tost_q, one.verdict),
        *(*one.ratio[:3], *one.share_removed[:3]),
    ]
