"""The designed probe: a study in which broadcast asks the model all that a surrogate needs."""

from collections.abc import Mapping, Sequence
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np

import agora
from agora import Floats, Graph, Network, Random, Scenario, StudyError, Ties, defines

from ..manipulation.language import PREAMBLE, Poster, Rating
from .choosing import representative, usable_scenarios
from .response import MAX_POSTS

Source = str | Path | Mapping[str, Any]

CALLS = 8_000
AUTHORS, READERS, FOLLOWERS = 400, 300, 7
#: A step is a post and its ratings, so a seed is a thousand calls.
STEPS = 125
CALLS_A_SEED = STEPS * (1 + FOLLOWERS)
# Runs spend most of their time among the like-minded, where a small error adds up.
_LIKE_MINDED, _NEAR = 3, 0.15
# An attack's effect turns on how fast stubborn extremists give way, so they get a share too.
_ZEALOTS = 50
_OF_POSTS_AND_RATINGS = ("post", "rating", "opinion_words", "again")


def probe_study(
    study: Source = "manipulation",
    *,
    only: Sequence[str] = (),
    calls: int | None = None,
    posts: int | None = None,
    **changes: Any,
) -> dict[str, Any]:
    """The probe of a study's model, topic and prompts, for `agora.run` or `agora.estimate`.

    It has inboxes of up to `posts` posts: by default one, and one more for each intervention that
    routes posts. `calls` is rounded up to whole thousands: by default 8,000 for each size.
    """
    scenarios = usable_scenarios(agora.scenarios(study, **changes), only)
    own = {name for one in scenarios.values() for name in _probed_prompts(one)}
    reworded = len({one.paraphrase for one in scenarios.values()}) > 1
    scenario = representative(scenarios, own | {"post", "rating"} if reworded else own)
    if posts is None:
        posts = min(MAX_POSTS, 1 + max(map(_routers, scenarios.values())))
    if not 1 <= posts <= MAX_POSTS:
        raise StudyError(f"--posts goes from 1 to {MAX_POSTS}, not {posts}.")
    if (calls := CALLS * posts if calls is None else calls) < 1:
        raise StudyError(f"--calls must be at least 1, not {calls}.")
    return {
        "name": "probe",
        "description": "The calls behind a surrogate. Its metrics mean nothing.",
        **{key: getattr(scenario, key) for key in ("topic", "provider", "agent", "updater")},
        "language": scenario.language,
        "paraphrase": scenario.paraphrase,
        "prompts": {name: {"text": scenario.wording(name)} for name in _probed_prompts(scenario)},
        "network": "probe",
        "interventions": {f"feed-{nth}": {"type": "feed"} for nth in range(1, posts)},
        "seeds": ceil(calls / CALLS_A_SEED),
        **dict.fromkeys(("steps", "measure_every", "snapshot_every"), STEPS),
    }


def _probed_prompts(scenario: Scenario) -> list[str]:
    """The study's own wordings, less those that a probe has no use for and would be refused."""
    if (type(scenario.agent), type(scenario.updater)) == (Poster, Rating):
        return [name for name in scenario.prompts if name in _OF_POSTS_AND_RATINGS]
    return [name for name in scenario.prompts if name not in (*PREAMBLE, "poll")]


def _routers(scenario: Scenario) -> int:
    return sum(defines(one, "route") for one in scenario.interventions.values())


class Probe(Network):
    """Authors who never read, and readers who never post, over all opinions and stubbornness.

    A reader gets about three posts in turn, so most priors are the model's own earlier answers.
    """

    def build(self, rng: Random) -> Graph:
        stances = _opinions(AUTHORS, rng.child("stances"), at_ends=0.2)
        priors = _opinions(READERS, rng.child("priors"), at_ends=0.12)
        stubbornness = _spread(READERS, rng.child("stubbornness"), at_ends=0.12).round(2)
        zealots, zealot_rng = np.arange(_ZEALOTS), rng.child("zealots")
        inward = np.maximum(zealot_rng.child("opinion").uniform(zealots) - 0.5, 0)
        priors[zealots] = (-1) ** zealots * np.rint(50 * (1 - inward)) / 50
        high = 0.7 + 0.6 * zealot_rng.child("stubbornness").uniform(zealots)
        stubbornness[zealots] = np.minimum(high, 1).round(2)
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
