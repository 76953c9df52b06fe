"""The shapes in the report's own figures lie where their numbers say."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest

from agora.reporting.drawing import Drawing, Look
from agora.reporting.forest import Dot, forest
from agora.results.stats import Estimate


def shapes(drawing, tag):
    return ElementTree.XML(drawing.svg()).findall(f".//{{*}}{tag}")


def test_a_missing_point_breaks_a_line_and_gets_no_mark():
    points, drawing = [(0, 0), (1, 1), (2, np.nan), (3, 1), (3, 2)], Drawing(4, 4)
    drawing.line(points, Look("red"))
    drawing.marks(points, Look("red"))
    assert (
        shapes(drawing, "path")[-1].get("d") == "M0.00 0.00L72.00 72.00M216.00 72.00L216.00 144.00"
    )
    assert [float(one.get("x")) for one in shapes(drawing, "use")] == [0, 72, 216, 216]


def test_an_effect_plot_s_dots_and_intervals_can_be_read_off_its_axis():
    dots = {"a": Dot(Estimate(0.4, 0.1, 0.9)), "b": Dot(Estimate(-0.2, -0.3, 0.1), filled=False)}
    drawing = forest([("first", "a"), ("second", "b")], {"metric": [dots]}, "x", guides=[0])
    ticks = [one for one in shapes(drawing, "text") if re.fullmatch(r"−?[\d.]+", one.text)]
    values = [float(one.text.replace("−", "-")) for one in ticks]
    read = np.polynomial.Polynomial.fit([float(one.get("x")) for one in ticks], values, 1)

    upper, lower = sorted(shapes(drawing, "use"), key=lambda one: float(one.get("y")))
    centres = [read(float(one.get("x"))) for one in (upper, lower)]
    assert centres == pytest.approx([0.4, -0.2], abs=0.001)
    assert lower.get("fill") == "#ffffff" != upper.get("fill")
    [line] = [one for one in shapes(drawing, "path") if one.get("stroke") == upper.get("fill")]
    ends = [read(float(x)) for x in re.findall(r"[ML]([\d.]+)", line.get("d"))]
    assert ends == pytest.approx([0.1, 0.9, -0.3, 0.1], abs=0.001)
