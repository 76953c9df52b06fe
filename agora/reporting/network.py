"""The report's section on the network, coloured by opinion."""

from collections.abc import Iterator, Mapping
from math import ceil
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from agora.core.arrays import Array, Floats
from agora.core.ties import Ties
from agora.core.world import ORDINARY
from agora.reporting import style, wording
from agora.reporting.blocks import Block, Chart, Heading
from agora.reporting.drawing import Drawing, Look
from agora.reporting.layout import MAX_AGENTS, layout, mostly_changed
from agora.reporting.panels import Box
from agora.results.comparisons import Statistics
from agora.results.results import RunResult

MAX_TIES = 3000
_MAX_PANELS = 20
#: Agents in all panels together, which sets the file's size.
_MARKS = 3500
_MARKERS = {"manipulator": "^", "moderator": "s"}


class Snapshot(NamedTuple):
    title: str
    opinions: Floats
    roles: Array
    ties: Ties
    #: The ties at the start.
    first: Ties


def network(statistics: Statistics) -> Iterator[Block]:
    runs = _chosen(statistics)
    snapshots = list(_snapshots(runs))
    largest = max(len(one.opinions) for one in snapshots)
    caption = f"Seed {runs[0].seed}, at the start and at each run's read-out."
    if len(runs) < len(statistics.variants):
        caption += (
            f" These are {len(runs)} of the {len(statistics.variants):,} variants, picked by their "
            "place in the study and not by their results."
        )
    if largest > MAX_AGENTS:
        figure = _histograms(snapshots)
        caption += (
            f" A network of {largest:,} agents is too large to draw (the limit is {MAX_AGENTS:,}), "
            "so these are the distributions of its opinions."
        )
    else:
        figure = _drawings(snapshots, reach := _reach(snapshots))
        if reach < 1:
            caption += f" Nearly all opinions lie within ±{reach:g}, so the colours end there."
        caption += (
            " Agents keep their places unless most ties have changed. Direction is not shown."
        )
        if any(len(one.ties.undirected) > 2 * MAX_TIES for one in snapshots):
            caption += f" A sample of {MAX_TIES:,} ties is drawn."
    yield Heading("The network")
    yield Chart(figure, "network", caption)


def _chosen(statistics: Statistics) -> list[RunResult]:
    """The first seed of every variant of a small study; else each condition's last variant."""
    runs = [own[0] for own in statistics.runs.values()]
    room = min(_MAX_PANELS - 1, max(3, _MARKS // min(runs[0].graph.size, MAX_AGENTS) - 1))
    if len(runs) <= min(room, 7):
        return runs
    wanted = list({run.variant.condition: run for run in runs}.values())
    attacks = {run.variant.parent for run in wanted}

    def rank(run: RunResult) -> int:
        """A baseline, an attack and its defences tell the most."""
        if run.variant.baseline is None or run.variant.id in attacks:
            return 0
        return 1 if run.variant.parent else 2

    wanted.sort(key=rank)
    if len(wanted) < 3:  # which leaves room for the other end of each grid
        wanted += {run.variant.condition: run for run in reversed(runs)}.values()
    shown = list(dict.fromkeys(wanted))[:room]
    return [run for run in runs if run in shown]


def _snapshots(runs: list[RunResult]) -> Iterator[Snapshot]:
    """Each network at the start, followed by its runs."""
    by_inputs: dict[str, list[RunResult]] = {}
    for run in runs:
        by_inputs.setdefault(run.variant.inputs_id, []).append(run)
    named = any(run.variant.condition != "baseline" for run in runs)
    for group in by_inputs.values():
        start = "start" if len(by_inputs) == 1 else _title("start", _levels_in_common(group))
        for run in group:
            first = run.graph.ties
            if run is group[0]:
                yield Snapshot(start, run.opinions_at(0), run.roles_at(0), run.ties_at(0), first)
            if run.outcome.read_out or run is not group[0]:
                name = run.variant.condition if named else f"step {run.outcome.read_out}"
                title = _title(name, run.variant.axes)
                yield Snapshot(title, run.opinions_at(), run.roles_at(), run.ties_at(), first)


def _levels_in_common(runs: list[RunResult]) -> dict[str, object]:
    levels = runs[0].variant.axes.items()
    return {axis: one for axis, one in levels if all(r.variant.axes.get(axis) == one for r in runs)}


def _title(name: str, axes: Mapping[str, object]) -> str:
    return f"{style.wrap(name, 36, 1)}\n{style.wrap(wording.levels(axes), 38)}".strip()


def _histograms(snapshots: list[Snapshot]) -> "Figure":
    figure, panels = style.grid(len(snapshots), 4, height=2.2, share=True)
    for axes, one in zip(panels, snapshots, strict=True):
        counts, edges = np.histogram(one.opinions, 41, (-1, 1))
        axes.stairs(counts / len(one.opinions), edges, fill=True)
        axes.set(title=one.title, xlabel="opinion")
    panels[0].set_ylabel("share of agents")
    return figure


def _reach(snapshots: list[Snapshot]) -> float:
    """Where the colour scale ends. On the full one, a mild population would be all white."""
    users = np.concatenate([one.opinions[one.roles == ORDINARY] for one in snapshots])
    most = np.quantile(np.abs(users), 0.98) if len(users) else 1
    return next((end for end in (0.1, 0.25, 0.5) if most <= end), 1.0)


def _drawings(snapshots: list[Snapshot], reach: float) -> Figure:
    columns = 3 if len(snapshots) in (5, 6, 9) else min(4, len(snapshots))
    if crowded := max(len(one.opinions) for one in snapshots) > 250:
        columns = min(2, columns)
    side = min(style.WIDTH / columns, 5 if crowded else 3.7)
    head = 0.12 + 0.16 * max(len(one.title.splitlines()) for one in snapshots)
    height = ceil(len(snapshots) / columns) * (side + head)
    across = max(side * columns, 7)
    drawing = Drawing(across, height + 0.6)
    for number, one in enumerate(snapshots):
        row, column = divmod(number, columns)
        box = Box(column * side + 0.1, row * (side + head) + head, side - 0.2, side - 0.1)
        _draw(drawing, box, one, reach)
    _draw_colour_bar(drawing, Box(0.6, height + 0.1, 2.6, 0.12), reach)
    x = across
    for role in sorted({str(role) for one in snapshots for role in one.roles} - {ORDINARY})[::-1]:
        x -= 0.5 + 0.075 * len(role)
        drawing.marks([(x, height + 0.3)], _look(role), 8, ["white"])
        drawing.text(x + 0.15, height + 0.3, role, "left", "center")
    return drawing.figure


def _look(role: str) -> Look:
    if role == ORDINARY:
        return Look("#666666", marker="o", width=0.4)
    return Look("black", marker=_MARKERS.get(role, "D"))


def _draw_colour_bar(drawing: Drawing, box: Box, reach: float) -> None:
    for number in range(count := style.OPINIONS.N):
        # Each colour runs on to the end, under the next, so that no seam shows between them.
        skipped = box.width * number / count
        left, width = box.left + skipped, box.width - skipped
        drawing.rectangle(left, box.top, width, box.height, style.OPINIONS(number))
    for share, label in ((0, f"−{reach:g} against"), (0.5, "0"), (1, f"+{reach:g} in favour")):
        drawing.text(box.left + share * box.width, box.bottom + 0.08, label, "center", "top")


def _draw(drawing: Drawing, box: Box, one: Snapshot, reach: float) -> None:
    places = layout(one.ties if mostly_changed(one.first, one.ties) else one.first) * [1, -1]
    centred = places - (places.min(axis=0) + places.max(axis=0)) / 2
    shares = 0.5 + centred / (1.1 * np.ptp(places, axis=0).clip(1e-9))
    places = np.array([box.left, box.top]) + shares * [box.width, box.height]

    both = one.ties.undirected
    pairs = np.column_stack([both.authors, both.readers])[both.authors < both.readers]
    if len(pairs) > MAX_TIES:
        pairs = np.random.default_rng(0).choice(pairs, MAX_TIES, replace=False)
    ties = Look("#e2e2e2", width=0.3) if len(pairs) > 600 else Look("#bbbbbb", width=0.5)
    drawing.segments(places[pairs], ties)

    area = float(np.clip(600 * box.height**2 / len(places), 7, 45))
    fills = list(map(tuple, style.OPINIONS(0.5 + one.opinions / (2 * reach)).tolist()))
    for role in sorted(set(one.roles), key=lambda role: (role != ORDINARY, role)):
        members = np.flatnonzero(one.roles == role)
        size = (area if role == ORDINARY else max(1.5 * area, 40)) ** 0.5
        drawing.marks(places[members], _look(role), size, [fills[agent] for agent in members])

    left, top, right, bottom = box.left, box.top, box.left + box.width, box.bottom
    corners = [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]
    drawing.line(corners, Look("#e0e0e0", width=0.8))
    drawing.text(left + box.width / 2, top - 0.04, one.title, "center", "bottom")
