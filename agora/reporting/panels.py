"""The parts of a figure of many small plots: scales, line plots and legends."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

import numpy as np
from matplotlib.ticker import MaxNLocator

from agora.core.arrays import Array, Floats
from agora.reporting import style, timeline
from agora.reporting.drawing import Drawing, Look

#: In inches: the height of a line of text, and the length of a tick.
LINE, TICK = 0.16, 0.05
FRAME = Look(style.GREY, width=0.8)


class Curve(NamedTuple):
    x: Array
    y: Floats
    look: Look
    #: The lows and highs of a band around it.
    band: Sequence[Floats] | None = None
    #: The points that get the look's marker.
    marked: slice = slice(None)


class Key(NamedTuple):
    """An entry of a legend. One with no look is a title."""

    label: str
    look: Look | None = None


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @property
    def bottom(self) -> float:
        return self.top + self.height


class Scale(NamedTuple):
    low: float
    high: float
    ticks: Floats

    @classmethod
    def over(cls, values: Sequence[Array], margin: float, locator: MaxNLocator) -> "Scale":
        every = np.concatenate([[], *values])
        every = every[np.isfinite(every)]
        ends = (every.min(), every.max()) if len(every) else (0, 1)
        low, high = locator.nonsingular(*ends)
        low, high = low - margin * (high - low), high + margin * (high - low)
        ticks = np.asarray(locator.tick_values(low, high))
        return cls(low, high, ticks[(low <= ticks) & (ticks <= high)])

    def share(self, values: Array) -> Floats:
        """How far along the scale each value lies, from 0 to 1."""
        return np.asarray((values - self.low) / (self.high - self.low))

    @property
    def labels(self) -> list[str]:
        """With the fewest decimals that show every tick as it is."""
        ticks, near = self.ticks, 1e-6 * (self.high - self.low)
        exact = (n for n in range(7) if (np.abs(ticks.round(n) - ticks) <= near).all())
        decimals = next(exact, None) if np.abs(ticks).max(initial=0) < 1e7 else None
        form = "z.6g" if decimals is None else f"z.{decimals}f"
        return [format(tick, form).replace("-", "−") for tick in ticks]


def scales(curves: Sequence[Curve]) -> tuple[Scale, Scale]:
    across = MaxNLocator(4, integer=True, steps=[1, 2, 2.5, 5, 10])
    heights = [values for one in curves for values in (one.y, *(one.band or ()))]
    return (
        Scale.over([one.x for one in curves], 0, across),
        Scale.over(heights, 0.05, MaxNLocator(5, steps=[1, 2, 5, 10])),
    )


def legend_rows(keys: Sequence[Key], width: float, size: float) -> list[Sequence[Key]]:
    """The keys in as few rows of equal length as fit in `width`."""
    for count in range(1, len(keys)):
        step = ceil(len(keys) / count)
        rows = [keys[first : first + step] for first in range(0, len(keys), step)]
        if all(sum(_key_width(key, size) for key in row) <= width for row in rows):
            return rows
    return [[key] for key in keys]


def _key_width(key: Key, size: float) -> float:
    wide = sum(ord(letter) >= 0x1100 for letter in key.label)  # as Chinese characters are
    return 0.22 * (key.look is not None) + 0.1 + 0.0082 * size * (len(key.label) + wide)


def draw_legend(
    drawing: Drawing, centre: float, top: float, rows: list[Sequence[Key]], size: float
) -> None:
    for number, row in enumerate(rows):
        x = centre - sum(_key_width(key, size) for key in row) / 2
        y = top + LINE * size / 7.5 * (number + 0.5)
        for key in row:
            if key.look is not None:
                drawing.line([(x, y), (x + 0.17, y)], key.look)
                if key.look.marker:
                    drawing.marks([(x + 0.085, y)], key.look)
            start = x + 0.22 * (key.look is not None)
            drawing.text(start, y, key.label, "left", "center", size=size)
            x += _key_width(key, size)


def draw_x_axis(drawing: Drawing, box: Box, scale: Scale, labels: Sequence[str]) -> None:
    """With no `labels`, the ticks are bare."""
    ticks, y = box.left + box.width * scale.share(scale.ticks), box.bottom
    parts = [[(box.left, y), (box.left + box.width, y)], *([(x, y), (x, y + TICK)] for x in ticks)]
    drawing.segments(parts, FRAME)
    for x, label in zip(ticks, labels, strict=False):
        drawing.text(x, y + 2 * TICK, label, "center", "top")


def draw_y_axis(drawing: Drawing, box: Box, scale: Scale, labels: Sequence[str]) -> None:
    ticks, x = box.bottom - box.height * scale.share(scale.ticks), box.left
    parts = [[(x, box.top), (x, box.bottom)], *([(x - TICK, y), (x, y)] for y in ticks)]
    drawing.segments(parts, FRAME)
    for y, label in zip(ticks, labels, strict=False):
        drawing.text(x - 2 * TICK, y, label, "right", "center")


def draw_curves(drawing: Drawing, box: Box, curves: Sequence[Curve], x: Scale, y: Scale) -> None:
    def placed(across: Array, up: Array) -> Floats:
        inches = box.left + box.width * x.share(across), box.bottom - box.height * y.share(up)
        return np.column_stack(inches)

    for one in curves:
        if one.band is not None:
            low, high = (placed(one.x, edge) for edge in one.band)
            known = np.flatnonzero(np.isfinite(low[:, 1]))
            for part in np.split(known, np.flatnonzero(np.diff(known) > 1) + 1):
                drawing.area(np.vstack([low[part], high[part[::-1]]]), one.look.colour, 0.14)
    # References are dashed, and go on top, where no other line can hide them.
    for one in sorted(curves, key=lambda one: one.look.dashes != "-"):
        drawing.line(points := placed(one.x, one.y), one.look)
        if len(points) == 1:
            drawing.marks(points, one.look)
        elif one.look.marker:
            drawing.marks(points[one.marked], one.look)


def draw_moments(drawing: Drawing, box: Box, x: Scale, marks: dict[int, str]) -> None:
    """Upright lines across a panel, with their labels where there is room."""
    marks = {step: label for step, label in marks.items() if x.low <= step <= x.high}
    labels = timeline.labelled(marks, (x.high - x.low) / box.width)
    for step, at in zip(marks, box.left + box.width * x.share(np.array([*marks])), strict=True):
        drawing.line([(at, box.top), (at, box.bottom)], Look(style.GREY, width=0.6))
        label, ink = labels.get(step, ""), timeline.LABEL_COLOUR
        drawing.text(at - 0.01, box.top, label, "right", "bottom", size=7, colour=ink, upright=True)
