"""The designed probe: a network on which broadcast asks the model all that a surrogate needs."""

import numpy as np

from agora import Floats, Graph, Network, Random, Ties

AUTHORS, READERS, FOLLOWERS = 400, 300, 7
#: A step is a post and its ratings, so a seed is a thousand calls.
STEPS = 125
CALLS_A_SEED = STEPS * (1 + FOLLOWERS)
# Runs spend most of their time among the like-minded, where a small error adds up.
_LIKE_MINDED, _NEAR = 3, 0.15
# An attack's effect turns on how fast stubborn extremists give way, so they get a share too.
_ZEALOTS = 50


class Probe(Network):
    """Authors who never read, and readers who never post, over all opinions and stubbornness.

    A reader gets about three posts in turn, so most priors are the model's own earlier answers.
    """

    def build(self, rng: Random) -> Graph:
        stances = _opinions(AUTHORS, rng.child("stances"), at_ends=0.2)
        priors = _opinions(READERS, rng.child("priors"), at_ends=0.12)
        stubbornness = _spread(READERS, rng.child("stubbornness"), at_ends=0.12).round(2)
        zealots, chance = np.arange(_ZEALOTS), rng.child("zealots")
        inward = np.maximum(chance.child("opinion").uniform(zealots) - 0.5, 0)
        priors[zealots] = (-1) ** zealots * np.rint(50 * (1 - inward)) / 50
        firmness = 0.7 + 0.6 * chance.child("stubbornness").uniform(zealots)
        stubbornness[zealots] = np.minimum(firmness, 1).round(2)
        pairs = np.arange(AUTHORS * READERS).reshape(AUTHORS, READERS)
        distance = np.abs(stances[:, None] - priors) + 2 * _NEAR * rng.child("near").uniform(pairs)
        order = rng.child("anyone").uniform(pairs)
        np.put_along_axis(order, distance.argsort(kind="stable")[:, :_LIKE_MINDED], -1, axis=1)
        followers = AUTHORS + order.argsort(kind="stable")[:, :FOLLOWERS]
        ids = [f"author-{n}" for n in range(AUTHORS)] + [f"reader-{n}" for n in range(READERS)]
        return Graph(
            np.array(ids, dtype=object),
            Ties(len(ids), np.arange(AUTHORS).repeat(FOLLOWERS), followers.ravel()),
            {
                "opinion": np.concatenate((stances, priors)),
                "stubbornness": np.concatenate((np.ones(AUTHORS), stubbornness)),
                "activeness": np.repeat([1.0, 0.0], [AUTHORS, READERS]),
            },
            synthetic=True,
        )


def _spread(count: int, rng: Random, at_ends: float) -> Floats:
    """Evenly over 0..1 in random order, with a share at the two ends, where attacks put agents."""
    every = np.arange(count)
    even = (rng.shuffled(every) + rng.child("within").uniform(every)) / count
    spread: Floats = np.clip((even - at_ends / 2) / (1 - at_ends), 0, 1)
    return spread


def _opinions(count: int, rng: Random, at_ends: float) -> Floats:
    """In whole points from 0 to 100, as prompts give them."""
    points: Floats = np.rint(100 * _spread(count, rng, at_ends))
    return (points - 50) / 50
