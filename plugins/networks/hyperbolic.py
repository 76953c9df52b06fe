"""Krioukov's hyperbolic random graph, sampled exactly in time near its number of edges.

networkit has this model, but above temperature 0 it takes a minute for 200,000 nodes.
"""

import math
from collections.abc import Iterator
from itertools import product

import numpy as np

from agora import Array, Floats, Ints


def disc_radius(size: int, degree: float, exponent: float, temperature: float) -> float:
    """The radius at which a large graph has this mean degree."""
    xi = (exponent - 1) / (exponent - 2)
    return 2 * math.log(2 * xi**2 * size / (math.pi * degree * np.sinc(temperature)))


def points(
    size: int, radius: float, exponent: float, generator: np.random.Generator
) -> tuple[Floats, Floats]:
    """Each node's distance from the centre, and its angle. The angles ascend."""
    alpha = (exponent - 1) / 2
    radii = np.arccosh(1 + (math.cosh(alpha * radius) - 1) * generator.random(size)) / alpha
    return radii, np.sort(generator.uniform(0, 2 * math.pi, size))


def edge_chance(
    first: Floats, second: Floats, angle: Floats | float, radius: float, temperature: float
) -> Floats:
    """For nodes at these two radii, this angle apart."""
    across = 2 * np.sinh(first) * np.sinh(second) * np.sin(angle / 2) ** 2
    beyond = np.arccosh(np.cosh(first - second) + across) - radius
    chance = (1 - np.tanh(beyond / (4 * temperature))) / 2 if temperature else beyond < 0
    return np.asarray(chance, dtype=np.float64)


def edges(
    radii: Floats, angles: Floats, radius: float, temperature: float, generator: np.random.Generator
) -> Array:
    """Two rows of ends. Each pair is tried once, from the node that has the other ahead of it.

    For two rings of nodes and a range of angles, candidates are drawn at a chance that none of
    them exceeds, and then thinned to their own.
    """
    ring_of = np.floor(radius - radii)
    rings = [np.flatnonzero(ring_of == ring) for ring in np.unique(ring_of)]
    found = [np.zeros((2, 0), dtype=np.int64)]
    for ring, other in product(rings, repeat=2):
        here = angles[ring]
        ahead = np.concatenate([angles[other], angles[other] + 2 * math.pi])
        # Two nodes at this radius are no further apart than any pair of the two rings.
        nearest = np.arcsinh(np.sqrt(np.sinh(radii[ring].min()) * np.sinh(radii[other].min())))
        starts = np.searchsorted(ahead, here, side="right")
        for far, most in _sectors(nearest, len(other), radius, temperature):
            ends = np.searchsorted(ahead, here + far, side="right")
            rows, places = _draw_ranges(starts, ends, most, generator)
            one, two = ring[rows], other[places % len(other)]
            angle = ahead[places] - here[rows]
            chance = edge_chance(radii[one], radii[two], angle, radius, temperature)
            found.append(np.array([one, two])[:, generator.random(len(one)) * most < chance])
            starts = ends
    return np.concatenate(found, axis=1)


def _sectors(
    nearest: Floats, others: int, radius: float, temperature: float
) -> Iterator[tuple[float, float]]:
    """Where each range of angles ends, and the greatest chance of an edge within it."""
    far, most = 2 * math.exp(radius / 2 - float(nearest)), 1.0
    while far < math.pi and most * others > 0.1:
        yield far, most
        far, most = 2 * far, float(edge_chance(nearest, nearest, far, radius, temperature))
    yield math.pi, most


def _draw_ranges(
    starts: Ints, ends: Ints, chance: float, generator: np.random.Generator
) -> tuple[Ints, Ints]:
    """Each place of each range with this chance, as its range's number and the place."""
    totals = np.cumsum(ends - starts)
    count = generator.binomial(totals[-1], chance)
    drawn = np.sort(generator.choice(totals[-1], count, replace=False, shuffle=False))
    rows = np.searchsorted(totals, drawn, side="right")
    return rows, ends[rows] - (totals[rows] - drawn)
