"""Lines, marks and texts at set places, written as SVG.

Every report has curves, effect plots and networks, often in hundreds of panels. Their layout is
worked out in advance, and matplotlib would take several times as long to write the same shapes.
"""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any, Literal, NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np
from matplotlib.colors import to_hex
from matplotlib.markers import MarkerStyle
from numpy.typing import ArrayLike

#: Points to the inch.
_POINTS = 72
#: In font sizes: from one line of text to the next, and a line's reach above and below its base.
_LEADING, _ASCENT, _DESCENT = 1.2, 0.76, 0.22
_ANCHORS = {"left": "start", "center": "middle", "right": "end"}
_DASHES = {"-": (), "--": (3.7, 1.6), ":": (1, 1.65)}
_hex = cache(to_hex)


class Look(NamedTuple):
    """Of a line. The colour, the dashes and the marker are named as in matplotlib."""

    colour: Any
    dashes: str = "-"
    marker: str | None = None
    width: float = 1.4


class Drawing:
    """Places are in inches from the top left, and sizes in points. Later shapes lie on top."""

    def __init__(self, width: float, height: float) -> None:
        across, down = f"{width * _POINTS:.1f}", f"{height * _POINTS:.1f}"
        self._root = Element(
            "svg",
            {
                "xmlns": "http://www.w3.org/2000/svg",
                "xmlns:xlink": "http://www.w3.org/1999/xlink",
                "width": f"{across}pt",
                "height": f"{down}pt",
                "viewBox": f"0 0 {across} {down}",
                "font-family": "'DejaVu Sans', sans-serif",
                "stroke-linejoin": "round",
            },
        )
        self._definitions = SubElement(self._root, "defs")
        self._markers: dict[tuple[str, float], str] = {}
        self.rectangle(0, 0, width, height, "white")

    def line(self, points: ArrayLike, look: Look) -> None:
        """A point that is NaN breaks the line."""
        if path := _path(points):
            dashes = " ".join(f"{size * look.width:.2f}" for size in _DASHES[look.dashes])
            stroke = {"stroke": _hex(look.colour), "stroke-width": f"{look.width:g}"}
            stroke |= {"stroke-dasharray": dashes} if dashes else {}
            SubElement(self._root, "path", stroke, d=path, fill="none")

    def segments(self, ends: ArrayLike, look: Look) -> None:
        """A straight line between each pair of points."""
        pairs = np.asarray(ends, float).reshape(-1, 2, 2)
        self.line(np.pad(pairs, [(0, 0), (0, 1), (0, 0)], constant_values=np.nan), look)

    def area(self, outline: ArrayLike, colour: Any, opacity: float = 1) -> None:
        fill = {"fill": _hex(colour), "fill-opacity": f"{opacity:g}"}
        SubElement(self._root, "path", fill, d=_path(outline))

    def rectangle(self, left: float, top: float, width: float, height: float, colour: Any) -> None:
        right, bottom = left + width, top + height
        self.area([(left, top), (right, top), (right, bottom), (left, bottom)], colour)

    def marks(
        self, points: ArrayLike, look: Look, size: float = 4, fills: Sequence[Any] | None = None
    ) -> None:
        """The look is that of their edges. `fills` has a colour for each point."""
        places = np.reshape(points, (-1, 2)) * _POINTS
        link = {"xlink:href": f"#{self._marker(look.marker or 'o', size)}"}
        edge = {"stroke": _hex(look.colour), "stroke-width": f"{min(look.width, 1):g}"}
        group = SubElement(self._root, "g", edge)
        for at in np.flatnonzero(np.isfinite(places).all(axis=1)).tolist():
            x, y = places[at]
            fill = _hex(look.colour if fills is None else fills[at])
            SubElement(group, "use", link, x=f"{x:.1f}", y=f"{y:.1f}", fill=fill)

    def _marker(self, marker: str, size: float) -> str:
        if (marker, size) not in self._markers:
            name = self._markers[marker, size] = f"marker{len(self._markers)}"
            if marker == "o":
                SubElement(self._definitions, "circle", id=name, r=f"{size / 2:.2f}")
            else:
                shape = MarkerStyle(marker)
                corners = shape.get_transform().transform(shape.get_path().vertices)
                outline = _path(corners * [size, -size] / _POINTS)
                SubElement(self._definitions, "path", id=name, d=f"{outline}Z")
        return self._markers[marker, size]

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
        lines, x, y = text.splitlines(), x * _POINTS, y * _POINTS
        height = _ASCENT + _LEADING * (len(lines) - 1)
        above = {"top": 0, "center": height / 2, "bottom": height + _DESCENT}[down]
        look = {"font-size": f"{size:g}", "text-anchor": _ANCHORS[across], "fill": _hex(colour)}
        look |= {"font-weight": "bold"} if bold else {}
        look |= {"transform": f"rotate(-90 {x:.1f} {y:.1f})"} if upright else {}
        for number, line in enumerate(lines):
            base = y + size * (_ASCENT + _LEADING * number - above)
            SubElement(self._root, "text", look, x=f"{x:.1f}", y=f"{base:.1f}").text = line

    def svg(self) -> str:
        return without_controls(tostring(self._root, encoding="unicode"))


def without_controls(xml: str) -> str:
    """XML has no way to hold a control character."""
    return re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", " ", xml)


def _path(points: ArrayLike) -> str:
    places = np.reshape(points, (-1, 2)) * _POINTS
    known = np.isfinite(places).all(axis=1)
    steps = np.where(np.append(False, known)[:-1], "L%.2f %.2f", "M%.2f %.2f")[known]
    return "".join(steps.tolist()) % tuple(places[known].ravel().tolist())
