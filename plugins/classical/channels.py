"""Who speaks when, on fixed ties."""

from collections.abc import Iterator
from itertools import count
from typing import ClassVar

import numpy as np

from agora import Channel, Deliveries, Floats, Ints, Random, Ties, Turn, World

_STEPS_A_BATCH = 1024


class Broadcast(Channel):
    """One author a step, chosen in proportion to activeness, posts to all of its followers."""

    uses_activeness: ClassVar[bool] = True

    def turns(self, world: World, rng: Random) -> Iterator[Turn]:
        """Each agent has a Poisson clock that ticks at the rate of its activeness, so the next
        author is v with probability a_v / sum(a). Changing one agent's activeness leaves the
        order of all others as it was, which pairs conditions and lets them share calls.
        """
        agents = np.flatnonzero(world.activeness > 0)
        if not len(agents):
            yield from (Turn(f"silence-{step}", agents) for step in count(1))
        rate, ids = world.activeness[agents], world.graph.ids

        def wait(who: Ints, nth: Ints) -> Floats:
            return -np.log1p(-rng.uniform((agents[who] << 32) + nth))

        nth = np.ones(len(agents), dtype=np.int64)
        waited = wait(np.arange(len(agents)), nth)
        for batch in count(1):
            horizon = rate / rate.sum() * (batch * max(_STEPS_A_BATCH, len(agents) // 8))
            ticks, due = [], np.flatnonzero(waited < horizon)
            while len(due):
                ticks.append((waited[due] / rate[due], agents[due], nth[due]))
                nth[due] += 1
                waited[due] += wait(due, nth[due])
                due = due[waited[due] < horizon[due]]
            if ticks:
                times, authors, turns = map(np.concatenate, zip(*ticks, strict=True))
                order = np.lexsort((authors, times))
                names = map("{}#{}".format, ids[authors[order]], turns[order].tolist())
                yield from map(Turn, names, authors[order].reshape(-1, 1))


class Pairs(Broadcast):
    """One author a step meets one random follower, and each hears the other, as in Deffuant."""

    def turns(self, world: World, rng: Random) -> Iterator[Turn]:
        for name, authors in super().turns(world, rng):
            followers = world.ties.followers(authors[0]) if len(authors) else authors
            if len(followers):
                other = followers[int(rng.child("partner", name).number() * len(followers))]
                authors = np.sort(np.append(authors, other))
            yield Turn(name, authors)

    def deliver(self, turn: Turn, ties: Ties, rng: Random) -> Deliveries:
        readers = turn.authors if len(turn.authors) == 2 else turn.authors[:0]
        return Deliveries(readers, np.arange(len(readers))[::-1])


class Rounds(Channel):
    """Everyone posts at once, and then everyone reads all of their sources."""

    def turns(self, world: World, rng: Random) -> Iterator[Turn]:
        everyone = world.everyone
        return (Turn(str(number), everyone) for number in count(1))
