"""The report's section on groups of agents."""

from collections.abc import Iterator, Sequence
from math import ceil
from typing import Any

import numpy as np

from agora.core.arrays import Floats, Ints
from agora.core.world import ORDINARY
from agora.reporting import style, timeline, wording
from agora.reporting.blocks import Block, Chart, Heading, Paragraph, Table
from agora.reporting.forest import Dot, forest
from agora.results.comparisons import RATE, Against, Statistics
from agora.results.group_statistics import Breakdown
from agora.results.grouping import Grouping
from agora.results.results import RunResult

_PANELS, _ROWS = 9, 120
#: A longer table is folded.
OPEN_ROWS = 24
_REFERENCES: dict[Against, str] = {"baseline": "the baseline", "parent": "the condition extended"}


def groups(statistics: Statistics, found: Sequence[Breakdown]) -> Iterator[Block]:
    for grouping in statistics.results.groupings:
        own = [one for one in found if one.by == grouping.name]
        if not (metrics := [one for one in own if one.measure not in statistics.polls]):
            continue
        yield Heading(f"Groups by {grouping.name}")
        yield Paragraph(_about(statistics, grouping))
        if any(one.scenario["steps"] for one in statistics.variants.values()):
            yield _opinions(statistics, grouping, metrics[0].groups)
        yield from _effects(statistics, metrics[:3], f"effects-by-{grouping.name}")
        for number, one in enumerate(metrics):
            yield from group_tables(one, one.measure, folded=number > 0)


def _about(statistics: Statistics, grouping: Grouping) -> str:
    run = statistics.results.runs[0]
    names, codes = grouping.codes(run.graph)
    sizes = np.bincount(codes + 1, minlength=len(names) + 1).tolist()
    listed = wording.listed(
        [f"{name} ({size:,})" for name, size in zip(names, sizes[1:], strict=True)]
    )
    sentences = [
        f"In seed {run.seed}, the groups are {listed}." if names else "",
        f"The cell is empty for {wording.counted(sizes[0], 'agent')}, whom no group counts."
        * bool(sizes[0]),
        grouping.rule,
        "Every figure here is over a group's ordinary users, and an effect compares them with the "
        "same users in the reference. That an effect is clear in one group and unclear in another "
        "does not show that they differ: the last column of the effects tests that.",
    ]
    return " ".join(filter(None, sentences))


def variant_panels(statistics: Statistics, names: Sequence[str]) -> tuple[Any, dict[str, Any], str]:
    """A figure with a panel for each of the first variants, and a sentence on those left out."""
    labels = wording.names(statistics.results)
    count = min(len(names), _PANELS)
    figure, panels = style.grid(count, 2 if count == 4 else 3, height=2.5, share=True)
    for name, axes in zip(names, panels, strict=False):
        axes.set(title=style.wrap(labels[name], 40), xlabel="step")
        axes.locator_params(axis="x", nbins=5, integer=True)
    rest = f" These are the first {count} of {len(names):,} variants." * (count < len(names))
    return figure, dict(zip(names, panels, strict=False)), rest


def mark_moments(statistics: Statistics, panels: dict[str, Any]) -> str:
    marks = {name: timeline.moments(statistics.runs[name][:1]) for name in panels}
    for name, axes in panels.items():
        timeline.mark(axes, marks[name], statistics.variants[name].scenario["steps"])
    return f" {timeline.NOTE}" * any(marks.values())


def _opinions(statistics: Statistics, grouping: Grouping, names: list[str]) -> Chart:
    figure, panels, rest = variant_panels(statistics, list(statistics.variants))
    for variant, axes in panels.items():
        runs = [_mean_opinions(run, grouping) for run in statistics.runs[variant]]
        steps = sorted(set.intersection(*(set(stored.tolist()) for stored, _ in runs)))
        for name, colour in zip(names, style.palette(len(names)), strict=True):
            rows = [one[name][np.isin(stored, steps)] for stored, one in runs if name in one]
            if rows:
                look = {"colour": colour, "band": len(names) <= 4, "label": style.wrap(name, 24, 1)}
                style.curve(axes, np.array(steps), np.array(rows), bounds=(-1, 1), **look)
    next(iter(panels.values())).set_ylabel("mean opinion")
    style.legend(figure, ceil(len(names) / ceil(len(names) / 4)))
    caption = f"Each group's mean opinion, step by step.{rest}{mark_moments(statistics, panels)}"
    return Chart(figure, f"opinions-by-{grouping.name}", caption)


def _mean_opinions(run: RunResult, grouping: Grouping) -> tuple[Ints, dict[str, Floats]]:
    """The stored steps, and at each the mean opinion of every group's ordinary users."""
    names, codes = grouping.codes(run.graph)
    codes = np.where(run.table("agents", ["role"])["role"].to_numpy() == ORDINARY, codes + 1, 0)
    table = run.table("opinions", ["step", "opinion"])
    opinions = table["opinion"].to_numpy().reshape(-1, len(codes))
    sizes, sums = np.bincount(codes), np.array([np.bincount(codes, row) for row in opinions])
    means = {names[at - 1]: sums[:, at] / sizes[at] for at in np.flatnonzero(sizes) if at}
    return table["step"].to_numpy()[:: len(codes)], means


def _effects(statistics: Statistics, found: Sequence[Breakdown], name: str) -> Iterator[Chart]:
    panels = {
        one.measure: [
            {
                f"{variant} {group}": Dot(effect.difference, effect.differs or effect.q is None)
                for (variant, group), effect in family.items()
            }
        ]
        for one in found
        if (family := one.comparisons["baseline"])
    }
    rows: list[tuple[str, str | None]] = []
    for variant, label in wording.names(statistics.results).items():
        keys = {group: f"{variant} {group}" for group in found[0].groups}
        drawn = [(f"  {g}", k) for g, k in keys.items() if any(k in s[0] for s in panels.values())]
        rows += [(label, None), *drawn] if drawn else []
    if rows:
        caption = (
            "Each group's difference from the baseline, paired by seed, with its 95% interval. "
            f"A filled mark has q < {RATE}."
        )
        if len(statistics.results.seeds) == 1:
            caption = "Each group's difference from the baseline."
        caption += " The tables have the rest of the variants." * (len(rows) > _ROWS)
        figure = forest(rows[:_ROWS], panels, "difference from baseline", guides=[0])
        yield Chart(figure, name, caption)


def group_tables(one: Breakdown, title: str, *, folded: bool) -> Iterator[Table]:
    variants, seeds = wording.names(one.statistics.results), len(one.statistics.results.seeds)
    means = [
        [
            variants[name],
            *(wording.of_seeds(one.mean(name, group), seeds) for group in one.groups),
        ]
        for name in variants
        if name in one.values
    ]
    header = ["variant", *one.groups]
    yield Table(header, means, f"{title}, by {one.by}", folded or len(means) > OPEN_ROWS)
    for against, reference in _REFERENCES.items():
        family, tests = one.comparisons[against], one.interactions[against]
        rows = [
            [
                variants[name],
                group,
                wording.of_seeds(effect.difference, seeds),
                wording.p_value(effect.q),
                effect.verdict,
                wording.p_value(tests[name].q),
            ]
            for (name, group), effect in family.items()
        ]
        if rows:
            yield Table(
                ["variant", one.by, "difference", "q", "verdict", "q that its groups differ"],
                rows,
                f"{title}, by {one.by}: effects against {reference}",
                folded or against == "parent" or len(rows) > OPEN_ROWS,
            )
    gaps = [
        [
            variants[gap.variant.id],
            f"{gap.group} − {gap.other}",
            wording.of_seeds(gap.size, seeds),
            wording.p_value(gap.q),
            wording.of_seeds(gap.change, seeds),
            wording.p_value(gap.change_q),
        ]
        for gap in one.gaps
    ]
    if gaps:
        header = ["variant", "groups", "gap", "q", "change from the baseline's gap", "q of change"]
        caption = f"{title}, by {one.by}: gaps between groups"
        yield Table(header, gaps, caption, folded or len(gaps) > OPEN_ROWS // 2)
