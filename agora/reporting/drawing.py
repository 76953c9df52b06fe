"""Lines, marks and texts at set places in a matplotlib figure.

matplotlib spends about 50 ms on each Axes, with its ticks and legend, and a report can have
hundreds of panels. So their shapes go straight on the figure.
"""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.markers import MarkerStyle
from matplotlib.patches import Polygon
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, IdentityTransform
from numpy.typing import ArrayLike


class Look(NamedTuple):
    """Of a line. The colour, the dashes and the marker are named as in matplotlib."""

    colour: Any
    dashes: str = "-"
    marker: str | None = None
    width: float = 1.4


class Drawing:
    """Places are in inches from the top left, and sizes in points. Later shapes lie on top."""

    def __init__(self, width: float, height: float) -> None:
        self.figure = Figure((width, height))
        self._inches = Affine2D().scale(1, -1).translate(0, height) + self.figure.dpi_scale_trans

    def _add(self, artist: Artist) -> None:
        artist.set_zorder(1)
        self.figure.add_artist(artist)

    def line(self, points: ArrayLike, look: Look) -> None:
        """A point that is NaN breaks the line."""
        x, y = np.reshape(points, (-1, 2)).T
        stroke: Any = {"color": look.colour, "linestyle": look.dashes, "linewidth": look.width}
        self._add(Line2D(x, y, transform=self._inches, solid_capstyle="butt", **stroke))

    def segments(self, ends: ArrayLike, look: Look) -> None:
        """A straight line between each pair of points."""
        pairs = np.asarray(ends, float).reshape(-1, 2, 2)
        self.line(np.pad(pairs, [(0, 0), (0, 1), (0, 0)], constant_values=np.nan), look)

    def area(self, outline: ArrayLike, colour: Any, opacity: float = 1) -> None:
        if np.size(outline):
            fill = {"facecolor": colour, "alpha": opacity, "linewidth": 0}
            self._add(Polygon(outline, transform=self._inches, **fill))

    def rectangle(self, left: float, top: float, width: float, height: float, colour: Any) -> None:
        right, bottom = left + width, top + height
        self.area([(left, top), (right, top), (right, bottom), (left, bottom)], colour)

    def marks(
        self, points: ArrayLike, look: Look, size: float = 4, fills: Sequence[Any] | None = None
    ) -> None:
        """The look is that of their edges. `fills` has a colour for each point."""
        shape = MarkerStyle(look.marker or "o")
        marks = PathCollection(
            [shape.get_path().transformed(shape.get_transform())],
            [size**2],
            offsets=np.reshape(points, (-1, 2)),
            offset_transform=self._inches,
            transform=IdentityTransform(),
            facecolors=fills or [look.colour],
            edgecolors=[look.colour],
            linewidths=min(look.width, 1),
        )
        self._add(marks)

    def text(
        self,
        x: float,
        y: float,
        text: str,
        across: Literal["left", "center", "right"],
        down: Literal["top", "center", "bottom"],
        *,
        size: float = 9,
        bold: bool = False,
        colour: str = "black",
        upright: bool = False,
    ) -> None:
        """`across` and `down` say which part of the text is at the place, before it is turned."""
        look: Any = {"size": size, "weight": "bold" if bold else "normal", "color": colour}
        look |= {"ha": across, "va": down, "rotation": 90 * upright, "rotation_mode": "anchor"}
        self._add(Text(x, y, text, transform=self._inches, **look))
