"""The shapes in the report's own figures lie where their numbers say."""

import re

import numpy as np
import pytest
from matplotlib.collections import PathCollection
from matplotlib.colors import same_color
from matplotlib.lines import Line2D
from matplotlib.text import Text

from agora.reporting.forest import Dot, forest
from agora.results.stats import Estimate


def test_an_effect_plot_s_dots_and_intervals_can_be_read_off_its_axis():
    dots = {"a": Dot(Estimate(0.4, 0.1, 0.9)), "b": Dot(Estimate(-0.2, -0.3, 0.1), filled=False)}
    figure = forest([("first", "a"), ("second", "b")], {"metric": [dots]}, "x", guides=[0])
    ticks = [one for one in figure.findobj(Text) if re.fullmatch(r"−?[\d.]+", one.get_text())]
    values = [float(one.get_text().replace("−", "-")) for one in ticks]
    read = np.polynomial.Polynomial.fit([one.get_position()[0] for one in ticks], values, 1)

    [marks] = figure.findobj(PathCollection)
    (upper, top), (lower, bottom) = marks.get_offsets()
    assert top < bottom
    assert [read(upper), read(lower)] == pytest.approx([0.4, -0.2])
    filled, hollow = marks.get_facecolor()
    assert same_color(hollow, "white") and not same_color(filled, "white")
    [line] = [one for one in figure.findobj(Line2D) if same_color(one.get_color(), filled)]
    assert read(line.get_xdata()[[0, 1, 3, 4]]) == pytest.approx([0.1, 0.9, -0.3, 0.1])
