"""The look of every figure, as `agora.style`.

Figures are plain matplotlib ones, made without pyplot. A report draws its sections inside
`theme()`, where no text is read as mathematics; anywhere else, enter it yourself.
"""

import io
import re
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from math import ceil
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import LogFormatter, LogFormatterMathtext

from agora.core.arrays import Array, Floats
from agora.results import stats

#: Okabe and Ito's colours, with two of Tol's in place of yellow and black.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#332288", "#999933")
#: Baselines, and lines of reference.
INK, GREY = "#222222", "#888888"
#: The colour map of opinions: against is red, neutral is white and in favour is blue.
OPINIONS = ListedColormap(mpl.colormaps["RdBu"](np.linspace(0.07, 0.93, 101)))
#: The page's width, in inches.
WIDTH = 11.0

_ORDERED = mpl.colormaps["viridis"]
_THEME: dict[Any, Any] = {
    "axes.edgecolor": GREY,
    "axes.formatter.limits": (-3, 6),
    "axes.formatter.useoffset": False,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 9.5,
    "axes.titley": 1.0,  # finding a place for each title is a large part of drawing
    "font.sans-serif": ["DejaVu Sans"],
    "font.size": 9,
    "legend.frameon": False,
    "lines.linewidth": 1.4,
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "agora",
    "text.parse_math": False,
}


@contextmanager
def theme() -> Iterator[None]:
    """Agora's settings in place of the user's own, so that a figure is the same everywhere."""
    defaults = {key: value for key, value in mpl.rcParamsDefault.items() if key != "backend"}
    with mpl.rc_context(defaults | _THEME), warnings.catch_warnings():
        # An SVG keeps its text, and the reader's fonts supply what matplotlib's lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def grid(
    panels: int = 1, columns: int = 3, *, height: float = 2.6, share: bool = False
) -> tuple[Figure, list[Axes]]:
    """A figure and its panels, row by row. With `share` they have one scale."""
    columns = min(columns, panels)
    rows = ceil(panels / columns)
    figure = Figure((min(WIDTH, 5.5 * columns), height * rows + 0.4), layout="constrained")
    axes = list(figure.subplots(rows, columns, sharex=share, sharey=share, squeeze=False).flat)
    for spare in range(panels, len(axes)):
        axes[spare].remove()
        axes[spare - columns].tick_params(labelbottom=True)
    return figure, axes[:panels]


def place(figure: Figure, left: float, top: float, width: float, height: float) -> Axes:
    """A panel at a set place, in inches from the top left: far quicker than `grid`'s layout."""
    across, down = figure.get_size_inches()
    return figure.add_axes(
        (left / across, 1 - (top + height) / down, width / across, height / down)
    )


def palette(count: int, *, ordered: bool = False) -> list[Any]:
    """Colours that colour-blind readers can tell apart; light to dark for ordered levels."""
    if count <= len(COLOURS) and not ordered:
        return list(COLOURS[:count])
    return list(map(tuple, _ORDERED(np.linspace(0.8, 0.05, count)).tolist()))


def curve(
    axes: Axes,
    x: Array,
    rows: Floats,
    *,
    colour: Any = COLOURS[0],
    band: bool = True,
    bounds: stats.Bounds = stats.UNBOUNDED,
    **line: Any,
) -> None:
    """The mean of `rows` (one a seed; NaN where missing) along `x`, with its 95% band."""
    centre, low, high = stats.band(np.atleast_2d(np.asarray(rows, float)), bounds)
    if band and np.isfinite(low).any():
        axes.fill_between(x, low, high, color=colour, alpha=0.14, linewidth=0)
    line.setdefault("marker", "o" if len(x) == 1 else None)
    axes.plot(x, centre, color=colour, **line)


def legend(figure: Figure, columns: int = 5) -> None:
    """One legend above all panels, with each label once."""
    found: dict[str, Any] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        found.update(zip(labels, handles, strict=True))
    if found:
        figure.legend(list(found.values()), list(found), loc="outside upper center", ncols=columns)


def wrap(text: str, width: int, lines: int = 2) -> str:
    """A label in at most `lines` lines of `width` characters."""
    return textwrap.fill(text, width, max_lines=lines, placeholder="…")


def svg(figure: Figure) -> str:
    """The same text for the same figure."""
    _draw(figure, text := io.StringIO(), "svg")
    # XML allows no control characters, and a hundredth of a point is finer than any printer.
    drawing = re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", " ", text.getvalue())
    return re.sub(r"(?m)^([ML] \S+\.\d\d)\d*( \S+\.\d\d)\d* $", r"\1\2", drawing)


def save(figure: Figure, path: Path) -> None:
    """Write an SVG, PDF or PNG file, without a date in it."""
    if (kind := path.suffix.lower().lstrip(".")) == "svg":
        path.write_text(svg(figure), encoding="utf-8")
    else:
        _draw(figure, path, kind)


def _draw(figure: Figure, target: Path | io.StringIO, kind: str) -> None:
    # A logarithmic axis writes its ticks as mathematics, which the theme would show as source.
    for axis in (one for axes in figure.axes for one in (axes.xaxis, axes.yaxis)):
        if isinstance(axis.get_major_formatter(), LogFormatterMathtext):
            axis.set_major_formatter("{x:g}")
        if isinstance(axis.get_minor_formatter(), LogFormatterMathtext):
            axis.set_minor_formatter(LogFormatter())
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
    with theme():
        figure.savefig(target, format=kind, metadata=undated.get(kind), dpi=150)
