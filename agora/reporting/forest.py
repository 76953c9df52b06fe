"""Effect plots: a row a variant, a panel a metric, and a dot with its interval."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from agora.core.arrays import Floats
from agora.reporting import style
from agora.reporting.drawing import Drawing, Look
from agora.reporting.panels import TICK, Box, Key, Scale, draw_legend, draw_x_axis
from agora.results.stats import Difference, Estimate

_POPULATIONS = {
    "everyone": Look(style.COLOURS[0], marker="o", width=1.1),
    "ordinary users": Look(style.COLOURS[1], marker="s", width=1.1),
}
_LABEL = 64  # characters
_ROW = 0.19  # inches
#: Intervals of shares are cut here, or one wide one would flatten all the others.
_SHARES = (-1.0, 2.0)


class Dot(NamedTuple):
    estimate: Estimate | Difference
    filled: bool = True


#: A panel's dots by their row's key: over everyone, and perhaps over ordinary users.
Series = Sequence[Mapping[str, Dot]]


def forest(
    rows: Sequence[tuple[str, str | None]],
    panels: Mapping[str, Series],
    x_label: str,
    *,
    guides: Sequence[float] = (),
    shares: bool = False,
) -> Figure:
    """A row is a label and the key of its dots. One with no key is a heading."""
    rows = [(_fitted(label) if key else label, key) for label, key in rows]
    ids = [key for _, key in rows]
    twins = any(len(series) > 1 for series in panels.values())
    tall, grouped = len(rows) > 25, None in ids
    # A heading may run on over the panels, whose row is empty.
    left = 0.35 + max(1.6 * grouped, *(0.075 * len(label) for label, one in rows if one))
    top = 0.32 + 0.25 * twins + 0.2 * tall
    body = len(rows) * (_ROW if len(rows) > 12 else 0.34)
    across, pitch = min(style.WIDTH, left + 5 * len(panels)), body / len(rows)
    width = (across - left) / len(panels)
    drawing = Drawing(across, top + body + 0.55)
    for row in range(1, len(rows), 2):
        drawing.rectangle(0, top + row * pitch, across - 0.3, pitch, "#f3f3f3")
    for column, (title, series) in enumerate(panels.items()):
        box = Box(left + column * width, top, width - 0.3, body)
        dots = [_numbers(ids, one) for one in series]
        scale = _scale(dots, guides, width, shares)
        labels = (
            [f"{tick:z.0%}".replace("-", "−") for tick in scale.ticks] if shares else scale.labels
        )
        _draw_grid(drawing, box, scale, guides, labels if tall else ())
        draw_x_axis(drawing, box, scale, labels)
        _draw_dots(drawing, box, scale, dots, pitch)
        centre, title = box.left + box.width / 2, style.wrap(title, int(width * 11), 1)
        drawing.text(
            centre, top - 0.06 - 0.2 * tall, title, "center", "bottom", size=9.5, bold=True
        )
        drawing.text(centre, box.bottom + 0.28, x_label, "center", "top")
    for row, (label, key) in enumerate(rows):
        y, inner = top + row * pitch, grouped and label.startswith("  ")
        if key is None:  # over the panels' lines, which would cross out its words
            drawing.rectangle(0, y, across, pitch, "white")
        x, bold = 0.2 if inner else 0.05, grouped and not inner
        drawing.text(x, y + pitch / 2, label.strip(), "left", "center", size=8.5, bold=bold)
    if twins:
        keys = [Key(*item) for item in _POPULATIONS.items()]
        draw_legend(drawing, across - 1.4, 0.03, [keys], 9)
    return drawing.figure


def _fitted(label: str) -> str:
    """Cut in the middle, since the labels of one grid differ at their ends."""
    return label if len(label) <= _LABEL else f"{label[: _LABEL // 2]}…{label[1 - _LABEL // 2 :]}"


def _numbers(ids: Sequence[str | None], dots: Mapping[str, Dot]) -> Floats:
    """Five rows: each dot's place in `ids`, value, low and high, and whether it is filled."""
    found = [
        (row, *dots[name].estimate[:3], dots[name].filled)
        for row, name in enumerate(ids)
        if name is not None and name in dots
    ]
    return np.array(found, float).reshape(-1, 5).T


def _scale(dots: Sequence[Floats], guides: Sequence[float], width: float, shares: bool) -> Scale:
    _, values, lows, highs, _ = np.hstack(dots)
    ends = np.clip([lows, highs], *(_SHARES if shares else (-np.inf, np.inf)))
    locator = MaxNLocator(min(6, max(2, int(width * 1.6))), steps=[1, 2, 2.5, 5])
    return Scale.over([np.array(guides), values, *ends], 0.05, locator)


def _draw_grid(
    drawing: Drawing, box: Box, scale: Scale, guides: Sequence[float], labels: Sequence[str]
) -> None:
    """The `labels` go above the panel."""
    ticks, guides_at = (
        box.left + box.width * scale.share(np.array(one)) for one in (scale.ticks, guides)
    )
    for places, look in (
        (ticks, Look("#e0e0e0", width=0.6)),
        (guides_at, Look(style.INK, width=0.7)),
    ):
        drawing.segments([[(x, box.top), (x, box.bottom)] for x in places], look)
    for x, label in zip(ticks, labels, strict=False):
        drawing.text(x, box.top - TICK, label, "center", "bottom")


def _draw_dots(
    drawing: Drawing, box: Box, scale: Scale, dots: Sequence[Floats], pitch: float
) -> None:
    for number, (one, look) in enumerate(zip(dots, _POPULATIONS.values(), strict=False)):
        rows, filled = one[0], one[4]
        y = box.top + pitch * (rows + 0.5 + 0.4 * (number - (len(dots) - 1) / 2))
        value, low, high = box.left + box.width * scale.share(one[1:4]).clip(0, 1)
        drawing.segments(np.column_stack([low, y, high, y]), look)
        fills = [look.colour if each else "white" for each in filled]
        drawing.marks(np.column_stack([value, y]), look, fills=fills)
