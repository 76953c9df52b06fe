"""Who speaks when, on fixed ties."""

import sys
from collections.abc import Iterator
from itertools import count
from typing import ClassVar

import numpy as np

from agora import Channel, Deliveries, Floats, Ints, Random, Ties, Turn, World

_FIRST_BATCH, _STEPS_A_BATCH = 64, 1024


class _Clocks:
    """An agent's own time is `rate * now + shift`, so it runs on unbroken when its rate changes."""

    def __init__(self, world: World, rng: Random) -> None:
        self._ids, self._rng = world.graph.ids, rng
        self._now, self._rate, self._shift = 0.0, world.activeness, np.zeros(world.size)
        #: Each agent's next tick: which one it is, and its own time then.
        self._nth = np.ones(world.size, dtype=np.int64)
        self._next = self._wait(world.everyone)

    def _wait(self, who: Ints) -> Floats:
        return -np.log1p(-self._rng.uniform((who << 32) + self._nth[who]))

    def ticks(self, rate: Floats, left: int) -> Iterator[Turn]:
        """The next `left` turns, at these rates."""
        self._shift += (self._rate - rate) * self._now
        self._rate, began, active = rate, rate * self._now + self._shift, rate[rate > 0]
        steps = 0
        while left:
            # The first batches are small, so that a short run draws little beyond its end.
            steps += max(min(steps + _FIRST_BATCH, _STEPS_A_BATCH), len(active) // 8)
            horizon = began + rate / active.sum() * steps
            ticks, due = [], np.flatnonzero((self._next < horizon) & (rate > 0))
            while len(due):
                ticks.append((self._next[due], due, self._nth[due]))
                self._nth[due] += 1
                self._next[due] += self._wait(due)
                due = due[self._next[due] < horizon[due]]
            if not ticks:
                continue
            own, authors, turns = map(np.concatenate, zip(*ticks, strict=True))
            times = (own - self._shift[authors]) / rate[authors]
            order, unused = np.split(np.lexsort((authors, times)), [min(left, len(times))])
            np.minimum.at(self._nth, authors[unused], turns[unused])
            np.minimum.at(self._next, authors[unused], own[unused])
            self._now, left = times[order[-1]], left - len(order)
            names = map("{}#{}".format, self._ids[authors[order]], turns[order].tolist())
            yield from map(Turn, names, authors[order].reshape(-1, 1))


class Broadcast(Channel):
    """One author a step, chosen in proportion to activeness, posts to all of its followers."""

    uses_activeness: ClassVar[bool] = True
    follows_periods: ClassVar[bool] = True

    def turns(self, world: World, rng: Random) -> Iterator[Turn]:
        """Each agent has a Poisson clock that ticks at the rate of its activeness, so the next
        author is v with probability a_v / sum(a). Changing one agent's activeness leaves the
        order of all others as it was, which pairs conditions and lets them share calls.
        """
        clocks, step = _Clocks(world, rng), 0
        ends = [*(period.first - 1 for period in world.later), sys.maxsize]
        for each, end in zip(world.throughout, ends, strict=True):
            if each.activeness.any():
                yield from clocks.ticks(each.activeness, end - step)
            else:
                yield from (Turn(f"silence-{n + 1}", world.everyone[:0]) for n in range(step, end))
            step = end


class Pairs(Broadcast):
    """One author a step meets one random follower, and each hears the other, as in Deffuant."""

    def turns(self, world: World, rng: Random) -> Iterator[Turn]:
        for step, (name, authors) in enumerate(super().turns(world, rng), 1):
            followers = world.at(step).ties.followers(authors[0]) if len(authors) else authors
            if len(followers):
                other = followers[int(rng.child("partner", name).number() * len(followers))]
                authors = np.sort(np.append(authors, other))
            yield Turn(name, authors)

    def deliver(self, turn: Turn, ties: Ties, rng: Random) -> Deliveries:
        readers = turn.authors if len(turn.authors) == 2 else turn.authors[:0]
        return Deliveries(readers, np.arange(len(readers))[::-1])


class Rounds(Channel):
    """Everyone posts at once, and then everyone reads all of their sources."""

    in_rounds: ClassVar[bool] = True

    def turns(self, world: World, rng: Random) -> Iterator[Turn]:
        everyone = world.everyone
        return (Turn(str(number), everyone) for number in count(1))
