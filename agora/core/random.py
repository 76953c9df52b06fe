"""Random numbers that are a function of a name, so that no draw moves another."""

from hashlib import blake2b
from typing import NoReturn

import numpy as np

from agora.core.arrays import Array, Floats, Ints
from agora.errors import PluginError

# SplitMix64. Written out because a library's generator may change between versions.
# The constants are arrays, since NumPy would make one of a scalar in each operation.
_STEP, _FIRST, _SECOND, _11, _27, _30, _31 = (
    np.array(one, np.uint64)
    for one in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB, 11, 27, 30, 31)
)
_UNIT = np.array(2.0**-53)


def splitmix(keys: Ints, seeds: Array) -> Floats:
    x = np.asarray(keys).astype(np.uint64)
    x *= _STEP
    x += seeds
    x ^= x >> _30
    x *= _FIRST
    x ^= x >> _27
    x *= _SECOND
    x ^= x >> _31
    x >>= _11
    found: Floats = x.astype(np.float64) * _UNIT
    return found


class Random:
    """A named source of chance. Asking it the same thing twice gives the same answer."""

    __slots__ = ("_name",)

    def __init__(self, *name: object) -> None:
        self._name = "\x1f".join(map(str, name))

    def child(self, *name: object) -> "Random":
        """An independent source, for one purpose."""
        return Random(self._name, *name)

    @property
    def root(self) -> "Random":
        """The run's seed alone, for chance that several plugins should have in common."""
        return Random(self._name.partition("\x1f")[0])

    @property
    def shared(self) -> "Random":
        """A source that is the same for all agents in the step, unlike `ctx.random()`."""
        return Random(self._name)

    @property
    def seed(self) -> int:
        """This source as a 64-bit number, to seed a library."""
        return int.from_bytes(blake2b(self._name.encode(), digest_size=8).digest())

    def number(self) -> float:
        """One number in [0, 1)."""
        return (self.seed >> 11) * 2.0**-53

    def uniform(self, keys: Ints) -> Floats:
        """A number in [0, 1) for each key (an agent, say), whatever the other keys are."""
        return splitmix(keys, np.array(self.seed, np.uint64))

    def integers(self, keys: Ints, below: int | Ints) -> Ints:
        """A whole number in [0, below) for each key."""
        return (self.uniform(keys) * below).astype(np.int64)

    def shuffled(self, keys: Ints) -> Ints:
        """The keys in random order. Leaving one out does not reorder the others."""
        return keys[np.argsort(self.uniform(keys), kind="stable")]

    def generator(self) -> np.random.Generator:
        """A NumPy generator. Its streams can change between NumPy versions, so prefer the
        methods above for anything but a network or a population, which the run folder stores.
        """
        return np.random.default_rng(self.seed)


class AgentRandom(Random):
    """The chance of a hook that acts for one agent. No other agent has the same draws."""

    __slots__ = ("_index", "_shared")

    def __init__(self, shared: Random, index: int) -> None:
        super().__init__(shared.seed, "agent", index)
        self._shared, self._index = shared, index

    def child(self, *name: object) -> Random:
        return AgentRandom(self._shared.child(*name), self._index)

    @property
    def root(self) -> Random:
        return self._shared.root

    @property
    def shared(self) -> Random:
        return self._shared

    def uniform(self, keys: Ints) -> Floats:
        # Under its own index, an agent has the coin that the hook's array form would give it.
        own = np.asarray(keys) == self._index
        return np.where(own, self._shared.uniform(keys), super().uniform(keys))


class GroupRandom(Random):
    """The chance of a hook that acts for a group, where a draw must say whose it is."""

    __slots__ = ()

    def child(self, *name: object) -> Random:
        return GroupRandom(self._name, *name)

    def number(self) -> NoReturn:
        raise PluginError(
            "In `stances` and `opinions`, a draw must say whose it is. For a number for each "
            "agent, write ctx.random().uniform(readers.index); for one that all have in common, "
            "ctx.random().shared.number()."
        )

    generator = number
