"""The page of `regress`."""

from collections.abc import Iterator
from typing import Any

from agora import Block, Chart, Heading, Paragraph, style

from ...tables import Frame
from .. import tabulating
from ..pairs import SIDES
from . import DRAWN


def blocks(summary: Frame, daily: Frame, alpha: float) -> Iterator[Block]:
    yield Paragraph(tabulating.changes(summary, alpha))
    yield Paragraph(
        "An effect is lost if it is significant only in the originals, gained if only in the "
        "rephrasings, and reversed if in both with opposite signs. A small change can cross that "
        "line, so the difference between the two coefficients has a test of its own."
    )
    groups = zip(tabulating.by_group(summary), tabulating.by_group(daily), strict=True)
    for number, ((name, rows), (_, days)) in enumerate(groups):
        yield Heading(name or "Coefficients")
        for _, one in rows.groupby("measure", sort=False):
            yield tabulating.coefficients(one)
        if number < DRAWN:
            yield Chart(_series(days, rows["measure"].unique()), "daily", "Daily means × 100.")


def _series(days: Frame, measures: Any) -> Any:
    figure, panels = style.grid(len(measures), 1, height=1.9)
    figure.set_figwidth(style.WIDTH)
    # A missing day breaks the line.
    days = days.set_index(days["day"].astype("M8[s]")).asfreq("D")
    for panel, measure in zip(panels, measures, strict=True):
        for side in SIDES:
            line = days[f"{measure}_{side}"]
            alone = (line.shift(1).isna() & line.shift(-1).isna()).tolist()
            panel.plot(line, ".-", markevery=alone, markersize=3, linewidth=0.8, label=side)
        panel.set_title(measure)
    style.legend(figure)
    return figure
