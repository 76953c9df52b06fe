"""Echo chambers, the inequality of attention, exposure and cascades."""

from typing import ClassVar

import numpy as np
from pydantic import Field

from agora import Array, Ints, Metric, Random, StudyError, View, World, suggest


def gini(counts: Ints) -> float:
    """The mean absolute difference over twice the mean. It is 0 where all counts are."""
    if not (total := int(counts.sum())):
        return 0.0 if len(counts) else np.nan
    # By how often each count occurs, which is quicker than sorting.
    times = np.bincount(counts)
    above = len(counts) - times.cumsum()
    below = len(counts) - above - times
    return int((np.arange(len(times)) * times * (below - above)).sum()) / (len(counts) * total)


def correlation(one: Array, other: Array) -> float:
    """Pearson's r, or NaN where either is constant."""
    if not (np.ptp(one) and np.ptp(other)):
        return np.nan
    one, other = one - one.mean(), other - other.mean()
    # Not a dot product, whose last digit would depend on the machine's BLAS.
    return float((one * other).sum() / np.sqrt((one * one).sum() * (other * other).sum()))


def _of_members(view: View, column: Array) -> Array:
    return column if view.members is None else column[view.members]


def _posts(view: View) -> Ints:
    """The numbers of the posts of those in view."""
    posts = view.history.published
    if view.members is None:
        return posts
    return posts[np.isin(view.history.authors[posts], view.members)]


class EIIndex(Metric):
    """Ties across parties less ties within them, over all ties: -1 is full segregation."""

    bounds = {"ei_index": (-1, 1)}

    column: str | None = Field(
        default=None,
        description="The column of the profile that holds the party; empty cells count as one "
        "party. Without it, the party is the side of the first opinion.",
    )

    def check_world(self, world: World) -> None:
        if self.column is not None and self.column not in world.graph.profiles:
            raise StudyError(
                f"ei-index: '{self.column}' is not among population.profile. "
                + suggest(self.column, world.graph.profiles)
            )

    def measure(self, view: View, rng: Random) -> dict[str, float]:
        ties = view.ties
        if self.column is None:
            parties = np.sign(view.intrinsic)
        else:
            parties = _of_members(view, view.world.graph.profiles[self.column])
        across = np.count_nonzero(parties[ties.authors] != parties[ties.readers])
        return {"ei_index": (2 * across - len(ties)) / len(ties) if len(ties) else np.nan}


class GiniFollowers(Metric):
    """The Gini coefficient of the users' numbers of followers."""

    bounds = {"gini_followers": (0, 1)}

    def measure(self, view: View, rng: Random) -> dict[str, float]:
        return {"gini_followers": gini(_of_members(view, view.all_ties.out_degree))}


class GiniReposts(Metric):
    """The Gini coefficient of the posts' numbers of reposts."""

    reads_history: ClassVar[bool] = True
    bounds = {"gini_reposts": (0, 1)}

    def measure(self, view: View, rng: Random) -> dict[str, float]:
        return {"gini_reposts": gini(view.history.reposts[_posts(view)])}


class Attention(Metric):
    """Pearson's r of a user's distance from neutral with its followers, and with its reposts."""

    reads_history: ClassVar[bool] = True
    bounds = dict.fromkeys(("extremity_followers", "extremity_reposts"), (-1, 1))

    def measure(self, view: View, rng: Random) -> dict[str, float]:
        history, extremity = view.history, np.abs(view.opinions)
        posts = history.published
        reposts = np.bincount(history.authors[posts], history.reposts[posts], view.world.size)
        attention = {"extremity_followers": view.all_ties.out_degree, "extremity_reposts": reposts}
        return {
            name: correlation(extremity, _of_members(view, counts))
            for name, counts in attention.items()
        }


class CrossCutting(Metric):
    """Of all the posts read so far, the share from the other side than the reader started on."""

    reads_history: ClassVar[bool] = True
    bounds = {"cross_cutting": (0, 1)}

    def measure(self, view: View, rng: Random) -> dict[str, float]:
        read, first = _of_members(view, view.history.read), view.intrinsic
        across = read[:, 0] @ (first > 0) + read[:, 2] @ (first < 0)
        total = ((first != 0) @ read).sum()
        return {"cross_cutting": across / total if total else np.nan}


class Cascades(Metric):
    """Of the posts that were reposted: the mean and the largest size and depth."""

    bounds = dict.fromkeys(("cascade_size", "cascade_depth"), (0, np.inf))
    reads_history: ClassVar[bool] = True

    def measure(self, view: View, rng: Random) -> dict[str, float]:
        history, posts, found = view.history, _posts(view), {}
        posts = posts[history.reposts[posts] > 0]
        for name, values in ("size", history.reposts[posts] + 1), ("depth", history.depths[posts]):
            found[f"cascade_{name}"] = values.mean() if len(posts) else np.nan
            found[f"cascade_{name}_max"] = values.max() if len(posts) else np.nan
        return found
