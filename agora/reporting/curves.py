"""The report's section on metrics over time."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from agora.reporting import style, timeline
from agora.reporting.blocks import Block, Chart, Heading, Paragraph
from agora.reporting.drawing import Drawing, Look
from agora.reporting.facets import Panel, facet
from agora.reporting.panels import (
    LINE,
    Box,
    Curve,
    Key,
    draw_curves,
    draw_legend,
    draw_moments,
    draw_x_axis,
    draw_y_axis,
    legend_rows,
    scales,
)
from agora.reporting.series import Quantity, Series
from agora.results.comparisons import Statistics

MAX_PANELS = 48
#: No further metric is drawn once the section has this many panels.
_ALL_PANELS = 220
#: More bands than this in one panel hide its lines.
_BANDS = 3
_HEIGHT = 1.7  # of a panel, in inches
_REFERENCES = {"baseline": Look(style.INK, "--"), "parent": Look(style.COLOURS[1], ":", width=2)}


class Cell(NamedTuple):
    panel: Panel
    quantity: Quantity


def curves(statistics: Statistics) -> Iterator[Block]:
    if not any(one.scenario["steps"] for one in statistics.variants.values()):
        return
    panels = facet(statistics.variants)
    series = Series(statistics, points=101 if len(panels) <= 12 else 51)
    text = "Lines are means over seeds, and bands their 95% intervals."
    if len(statistics.results.seeds) == 1:
        text = "Each line is one run."
    elif any(len(panel.lines) > _BANDS for panel in panels):
        text += f" A panel of more than {_BANDS} lines has no bands."
    if len(panels) > 1:
        text += " The panels of a figure share one scale."
    if len(panels) > MAX_PANELS:
        text += f" These are the first {MAX_PANELS} of {len(panels):,} panels."
    panels = panels[:MAX_PANELS]
    measured = {key for panel in panels for name in panel.lines for key in series.of(name)}
    quantities = {
        metric: list(_quantities(statistics, metric))
        for metric in statistics.metrics
        if metric in measured
    }
    if not quantities:
        return
    if any(map(series.moments, panels)):
        text += f" {timeline.NOTE}"
    if series.uneven:
        text += " Where runs differ in length, a line ends with the shortest."
    if any(statistics.metrics.values()):
        text += (
            " Where a baseline has other ordinary users than the lines beside it, a black dot "
            "stands in for its line: its value at the read-out over the same users."
        )
    yield Heading("Over time")
    yield Paragraph(text)
    if len(panels) == 1:
        yield from _side_by_side(series, panels[0], quantities)
        return
    drawn = 0
    for number, (metric, ways) in enumerate(quantities.items()):
        if drawn >= _ALL_PANELS:
            yield Paragraph(
                f"Not drawn, but in metrics.csv: {', '.join(list(quantities)[number:])}."
            )
            return
        for quantity in ways:
            figure = _figure(series, [Cell(panel, quantity) for panel in panels], shared=True)
            name = f"curves-{quantity.measure}{'-increase' * quantity.increase}"
            opened = not number and quantity.measure == metric and (not drawn or len(panels) <= 12)
            yield Chart(
                figure,
                name,
                quantity.label.replace("\n", ", ") + ", step by step",
                folded=not opened,
            )
            drawn += len(panels)


def _quantities(statistics: Statistics, metric: str) -> Iterator[Quantity]:
    yield Quantity(metric, metric)
    if metric in statistics.comparisons["baseline"]:
        yield Quantity(metric, f"{metric}\nincrease over baseline", increase=True)
    if twin := statistics.metrics[metric]:
        yield Quantity(twin, f"{metric}\nordinary users")


def _side_by_side(
    series: Series, panel: Panel, quantities: dict[str, list[Quantity]]
) -> Iterator[Block]:
    """A study of one panel has room for several metrics in a figure."""
    every = [quantity for ways in quantities.values() for quantity in ways]
    for first in range(0, len(every), 6):
        part = every[first : first + 6]
        figure = _figure(series, [Cell(panel, quantity) for quantity in part], shared=False)
        metrics = dict.fromkeys(quantity.label.split("\n")[0] for quantity in part)
        yield Chart(figure, "curves", ", ".join([*metrics, "step by step"]), folded=first > 0)


def _figure(series: Series, cells: Sequence[Cell], *, shared: bool) -> Figure:
    """With `shared`, the panels have one scale, and so need less room between them."""
    count = len(cells)
    most = 3 if count in (3, 5, 6, 9) else 4 if shared else 2
    columns = min(count, most)
    left, gap = 0.95, 0.28 if shared else 1.0
    across = min(style.WIDTH, 1.2 + 5 * columns)
    pitch = (across - left - 0.25 + gap) / columns
    width = pitch - gap
    keys = [_keys(series, cell.panel) for cell in cells]
    alike = len({(cell.panel.axis, *cell.panel.lines.values()) for cell in cells}) == 1
    common = legend_rows([*(keys[0] if alike else []), *_reference_keys(series, cells)], across, 9)
    legends = [[] if alike else legend_rows(one, width + 0.15, 7.5) for one in keys]
    titles = [_title(cell.panel, width) for cell in cells]

    top, places = 0.1 + 1.25 * LINE * len(common), []
    for first in range(0, count, columns):
        row = range(first, min(first + columns, count))
        strip = LINE * max(len(legends[one]) for one in row)
        top += 0.12 + strip + LINE * max(len(titles[one].splitlines()) for one in row)
        places += [(Box(left + (one - first) * pitch, top, width, _HEIGHT), strip) for one in row]
        top += _HEIGHT + (0.45 if 0 < count - row.stop < columns else 0.3)

    drawing = Drawing(across, top + 0.2)
    draw_legend(drawing, across / 2, 0.03, common, 9)
    drawn = [list(_curves(series, cell, alone=not shared)) for cell in cells]
    together = scales([curve for some in drawn for curve in some])
    for number, (cell, (box, strip)) in enumerate(zip(cells, places, strict=True)):
        x, y = together if shared else scales(drawn[number])
        leftmost, lowest = not shared or number % columns == 0, number + columns >= count
        # On one scale, every third row is enough to read the steps from.
        steps = not shared or lowest or number // columns % 3 == 2
        draw_x_axis(drawing, box, x, x.labels if steps else ())
        draw_y_axis(drawing, box, y, y.labels if leftmost else ())
        draw_moments(drawing, box, x, series.moments(cell.panel))
        draw_curves(drawing, box, drawn[number], x, y)
        centre = box.left + width / 2
        drawing.text(centre, box.top - strip - 0.05, titles[number], "center", "bottom")
        draw_legend(drawing, centre, box.top - LINE * len(legends[number]), legends[number], 7.5)
        if leftmost:
            label = "\n".join(style.wrap(line, 28, 1) for line in cell.quantity.label.split("\n"))
            beside = box.left - 0.16 - 0.075 * max(map(len, y.labels), default=0)
            drawing.text(beside, box.top + _HEIGHT / 2, label, "center", "bottom", upright=True)
        if lowest:
            drawing.text(centre, box.bottom + 0.28, "step", "center", "top")
    return drawing.figure


def _title(panel: Panel, width: float) -> str:
    return "\n".join(style.wrap(line, int(width * 16), 3) for line in panel.title.splitlines())


def _looks(series: Series, panel: Panel) -> list[Look]:
    """Lines that have no order also get markers, which show where one line hides another.

    An attack looks the same in its own panel as beside its defences, and no other line has its
    colour.
    """
    attack, count = _REFERENCES["parent"], len(panel.lines)
    colours = style.palette(count, ordered=panel.ordered)
    if series.attacks and not panel.ordered:
        colours = [one for one in (*style.COLOURS, style.GREY) if one != attack.colour]
    free, marks = iter(colours), iter("osD^vPX*<>ph")
    several = len(series.attacks & panel.lines.keys()) > 1
    return [
        attack._replace(marker=next(marks) if several else None)
        if name in series.attacks
        else Look(next(free), marker=None if panel.ordered or count == 1 else next(marks))
        for name in panel.lines
    ]


def _keys(series: Series, panel: Panel) -> list[Key]:
    labels = (style.wrap(label, 40, 1) for label in panel.lines.values())
    return [Key(f"{panel.axis}:")] * bool(panel.axis) + list(
        map(Key, labels, _looks(series, panel))
    )


def _references(series: Series, panel: Panel, quantity: Quantity) -> dict[str, str]:
    """The kind of each reference that is to be drawn beside a panel's lines, by its id."""
    return {
        other: kind
        for kind in (["parent"] if quantity.increase else ["parent", "baseline"])
        for name in panel.lines
        if (other := getattr(series.variants[name], kind)) and other not in panel.lines
    }


def _reference_keys(series: Series, cells: Sequence[Cell]) -> Iterator[Key]:
    for kind, look in _REFERENCES.items():
        found = (item for cell in cells for item in _references(series, *cell).items())
        if names := {series.variants[name].condition for name, one in found if one == kind}:
            yield Key(style.wrap(" or ".join(sorted(names)), 40, 1), look)


def _curves(series: Series, cell: Cell, *, alone: bool) -> Iterator[Curve]:
    panel, quantity = cell
    banded = len(panel.lines) <= _BANDS
    for name, kind in _references(series, panel, quantity).items():
        if found := series.band(name, quantity):
            steps, (centre, *band) = found
            if kind == "baseline" and (dots := series.over_same_users(panel, quantity.measure)):
                yield from (Curve(steps[-1:], np.array([one]), _REFERENCES[kind]) for one in dots)
            else:
                yield Curve(steps, centre, _REFERENCES[kind], band if banded and alone else None)
    for number, (name, look) in enumerate(zip(panel.lines, _looks(series, panel), strict=True)):
        if found := series.band(name, quantity):
            steps, (centre, *band) = found
            stride = max(1, len(steps) // 3)
            marked = slice(number * stride // len(panel.lines), None, stride)
            yield Curve(steps, centre, look, band if banded else None, marked)
            if quantity.increase and not number:
                yield Curve(steps[[0, -1]], np.zeros(2), Look(style.INK, "--", width=1))
