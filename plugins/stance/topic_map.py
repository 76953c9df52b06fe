"""The map from which to pick a topic."""

from pathlib import Path

import numpy as np

from agora import Array, style

from ..tables import Frame

# About the room that a label takes, as shares of the map's width and height.
_LABEL = np.array([0.17, 0.04])


def draw_map(table: Frame, places: Array, path: Path) -> None:
    """A numbered disc for each topic. The largest get their terms too, while there is room."""
    places = (places - places.min(axis=0)) / np.ptp(places, axis=0).clip(1e-9)
    with style.theme():
        figure, (axes,) = style.grid(1, height=8)
        figure.set_figwidth(style.WIDTH)
        areas = 20 + 1500 * table["comments"] / table["comments"].max()
        axes.scatter(
            places[:, 0], places[:, 1], s=areas, color=style.COLOURS[5], alpha=0.45, linewidths=0
        )
        labelled = np.empty((0, 2))
        for place, topic, terms in zip(places, table["topic"], table["terms"], strict=True):
            x, y = place
            if (abs(labelled - place) > _LABEL).any(axis=1).all():
                labelled = np.vstack([labelled, place])
                words = style.wrap(", ".join(terms.split(", ")[:3]), 32, 1)
                axes.text(x, y, f"{topic}\n{words}", ha="center", va="center", size=8)
            else:
                axes.text(x, y, str(topic), ha="center", va="center", size=5, color=style.GREY)
        axes.set(xlim=(-0.1, 1.1), ylim=(-0.08, 1.08))
        axes.set_title("Topics: like ones lie near each other, and larger ones have more comments")
        axes.set_axis_off()
        style.save(figure, path)
