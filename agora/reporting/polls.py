"""The report's section on answers to polls."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from agora.reporting import style, timeline, wording
from agora.reporting.blocks import Block, Chart, Heading, Paragraph, Table
from agora.reporting.groups import OPEN_ROWS, group_tables, mark_moments, variant_panels
from agora.results.comparisons import Statistics
from agora.results.group_statistics import Breakdown


def polls(statistics: Statistics, found: Sequence[Breakdown]) -> Iterator[Block]:
    by_poll: dict[str, dict[str, list[Breakdown]]] = {}
    for one in found:
        if asked := statistics.polls.get(one.measure):
            by_poll.setdefault(asked.name, {}).setdefault(one.by, []).append(one)
    if by_poll:
        yield Heading("Polls")
        yield Paragraph(
            "Figures are mean answers of ordinary users. A run is compared with its references "
            "over those users who gave a readable answer in all of them."
        )
    for name, columns in by_poll.items():
        whole = columns.get("", [])
        asked_as = [poll for one in whole for poll in statistics.polls[one.measure].polls]
        yield Heading(name, 3)
        for question, low, high in dict.fromkeys((p.question, p.low, p.high) for p in asked_as):
            yield Paragraph(f"“{question}” Answers run from {low} to {high}.")
        for by, steps in columns.items():
            steps.sort(key=lambda one: statistics.polls[one.measure].step)
            if not by:
                yield _answers(statistics, name, steps)
                yield _poll_table(statistics, name, steps)
                continue
            yield _answers_by_group(statistics, name, steps)
            for one in reversed(steps):
                yield from group_tables(one, wording.measure(statistics, one.measure), folded=True)


def _line(axes: Any, steps: list[Breakdown], variant: str, group: str, **look: Any) -> None:
    """Each line of a panel is set a little to the side, or its intervals would hide the others."""
    found = [
        (one.statistics.polls[one.measure].step, *one.mean(variant, group)[:3]) for one in steps
    ]
    table = np.array(found, float)
    at, mean, low, high = table[np.isfinite(table[:, 1])].T
    at += 0.012 * len(axes.containers) * max(1, np.ptp(table[:, 0]))
    axes.errorbar(at, mean, [mean - low, high - mean], marker="o", markersize=4, capsize=2, **look)


def _answers(statistics: Statistics, name: str, steps: list[Breakdown]) -> Chart:
    labels = wording.names(statistics.results).items()
    asked = [item for item in labels if any(item[0] in one.values for one in steps)]
    figure, [axes] = style.grid(height=3)
    for (variant, label), colour in zip(asked, style.COLOURS, strict=False):
        _line(axes, steps, variant, "", color=colour, label=style.wrap(label, 30, 1))
    axes.set(xlabel="step", ylabel="mean answer")
    shown = [variant for variant, _ in asked[: len(style.COLOURS)]]
    marks = timeline.moments(statistics.runs[variant][0] for variant in shown)
    timeline.mark(axes, marks, statistics.polls[steps[-1].measure].step)
    style.legend(figure, 3)
    caption = f"The mean answer to '{name}' each time that it was asked"
    caption += ", with 95% intervals." if len(statistics.results.seeds) > 1 else "."
    caption += f" These are the first {len(shown)} variants." * (len(shown) < len(asked))
    return Chart(figure, f"poll-{name}", caption + f" {timeline.NOTE}" * bool(marks))


def _answers_by_group(statistics: Statistics, name: str, steps: list[Breakdown]) -> Chart:
    asked = [each for each in statistics.variants if any(each in one.values for one in steps)]
    figure, panels, rest = variant_panels(statistics, asked)
    names, by = steps[0].groups, steps[0].by
    for variant, axes in panels.items():
        for group, colour in zip(names, style.palette(len(names)), strict=True):
            _line(axes, steps, variant, group, color=colour, label=style.wrap(group, 24, 1))
    next(iter(panels.values())).set_ylabel("mean answer")
    style.legend(figure, 4)
    caption = f"The same by {by}.{rest}{mark_moments(statistics, panels)}"
    return Chart(figure, f"poll-{name}-by-{by}", caption)


def _poll_table(statistics: Statistics, name: str, steps: list[Breakdown]) -> Table:
    seeds, rows = len(statistics.results.seeds), list[list[Any]]()
    for key, label in wording.names(statistics.results).items():
        for one in (one for one in steps if key in one.values):
            effect = one.comparisons["baseline"].get((key, ""))
            rows.append(
                [
                    label,
                    statistics.polls[one.measure].step,
                    wording.of_seeds(one.mean(key, ""), seeds),
                    effect and wording.of_seeds(effect.difference, seeds),
                    effect and wording.p_value(effect.q),
                    effect and effect.verdict,
                ]
            )
    header = ["variant", "step", "mean answer", "against the baseline", "q", "verdict"]
    return Table(header, rows, f"Answers to '{name}'", len(rows) > OPEN_ROWS)
