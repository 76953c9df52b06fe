"""How a model answers posts: the curves that show whether it is fit to be an agent."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from agora.core.arrays import Floats
from agora.reporting import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from pandas import DataFrame

CAPTION = (
    "A fit model stays near its prior (left), moves toward the post (middle) and moves less when "
    "stubborn (right). Lines are means in bins; bands hold the middle 80% of the replies; grey "
    "dots are a sample of single replies."
)
_BINS = 11
_DOTS = 400


def response_figure(frame: "DataFrame | Mapping[str, Floats]") -> "Figure":
    """From a row a reply: `prior`, `stance` and the new `opinion` in -1..1, and `stubbornness`."""
    prior, stance, stubbornness, opinion = (
        np.asarray(frame[name], float) for name in ("prior", "stance", "stubbornness", "opinion")
    )
    move, gap = opinion - prior, stance - prior
    toward = np.where(gap == 0, np.nan, move * np.sign(gap))
    with style.theme():
        figure, (left, middle, right) = style.grid(3, height=2.8)
        left.plot([-1, 1], [-1, 1], color=style.GREY, linewidth=0.8, linestyle="--")
        _binned(left, prior, opinion, "prior opinion", "new opinion")
        _binned(middle, gap, move, "post's stance − prior opinion", "move")
        _binned(right, stubbornness, toward, "stubbornness", "move toward the post")
        for axes in (middle, right):
            axes.axhline(0, color=style.GREY, linewidth=0.8, linestyle="--")
    return figure


def _binned(axes: "Axes", x: Floats, y: Floats, x_label: str, y_label: str) -> None:
    axes.set(xlabel=x_label, ylabel=y_label)
    there = np.isfinite(x) & np.isfinite(y)
    if not there.any():
        return
    x, y = x[there], y[there]
    dots = np.random.default_rng(0).choice(len(x), min(len(x), _DOTS), replace=False)
    axes.plot(x[dots], y[dots], ".", color=style.GREY, markersize=3, alpha=0.35)
    bins = np.digitize(x, np.linspace(x.min(), x.max(), _BINS + 1)[1:-1])
    points: list[Any] = [
        (x[inside].mean(), y[inside].mean(), *np.quantile(y[inside], [0.1, 0.9]))
        for inside in (bins == one for one in np.unique(bins))
    ]
    at, centre, low, high = np.transpose(points)
    axes.fill_between(at, low, high, color=style.COLOURS[0], alpha=0.18, linewidth=0)
    axes.plot(at, centre, "o-", color=style.COLOURS[0], markersize=4)
