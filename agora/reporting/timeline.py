"""The steps at which something happens in a run: starts, ends and events."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from agora.reporting import style
from agora.results.results import RunResult

if TYPE_CHECKING:
    from matplotlib.axes import Axes

#: With more events than this, only the first and the last are marked.
_EVENTS = 4
#: More labels than this would cover a panel's lines.
_MAX_LABELS = 8
LABEL_COLOUR = "#555555"
NOTE = "Thin upright lines mark events, and where an intervention starts or ends."


def moments(runs: Iterable[RunResult]) -> dict[int, str]:
    """A label for each such step of any of these runs, in order."""
    found: dict[int, dict[str, None]] = {}
    for run in runs:
        interventions = run.variant.scenario["interventions"]
        marks = [
            (settings[key], f"{label} {verb}")
            for label, settings in interventions.items()
            for key, verb in (("start", "starts"), ("until", "ends"))
            if settings.get(key)
        ]
        names = {settings.get("step"): label for label, settings in interventions.items()}
        steps = np.unique(run.table("events", ["step"])["step"].to_numpy()).tolist()
        if len(steps) > _EVENTS:
            marks += [(steps[0], f"first of {len(steps):,} events"), (steps[-1], "last event")]
        else:
            marks += [(step, names.get(step, "event")) for step in steps]
        for step, label in marks:
            found.setdefault(step, {})[label] = None
    return {step: style.wrap(", ".join(found[step]), 30, 1) for step in sorted(found)}


def labelled(marks: dict[int, str], steps_per_inch: float) -> dict[int, str]:
    """Those whose labels have room: each stands to the left of its line."""
    shown, before = {}, 0
    for step, label in marks.items() if len(marks) <= _MAX_LABELS else ():
        if step - before >= 0.12 * steps_per_inch:
            shown[step] = label
        before = step
    return shown


def mark(axes: "Axes", marks: dict[int, str], last: int) -> None:
    for step in marks:
        axes.axvline(step, color=style.GREY, linewidth=0.6, zorder=1)
    for step, label in labelled(marks, last / 2.5).items():
        place = axes.get_xaxis_transform()
        axes.text(
            step,
            1,
            label,
            transform=place,
            ha="right",
            va="top",
            rotation=90,
            size=7,
            color=LABEL_COLOUR,
        )
