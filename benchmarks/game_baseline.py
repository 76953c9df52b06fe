"""The coevolutionary game on networkx and python-louvain, checked against Agora's results."""

import math
import random
import statistics
from collections import Counter

import community
import networkx as nx
import numpy as np

import agora

from .measuring import timed

K, NULL_SAMPLES = 5, 20
# Agora tries 3 switches an edge, of which 2.3 succeed here; networkx counts those that succeed.
SWAPS_AN_EDGE = 2


def describe(graph):
    """What the baseline keeps of each step's network, to compare it with the next."""
    plain = graph.to_undirected()
    adjacency = nx.to_numpy_array(plain)
    degrees = adjacency.sum(axis=1)
    epsilon = 1 / (1 + degrees.max())
    return {
        "plain": plain,
        "partition": community.best_partition(plain),
        "spectrum": np.sort(nx.normalized_laplacian_spectrum(plain)),
        "affinity": np.linalg.inv(np.diag(1 + epsilon**2 * degrees) - epsilon * adjacency),
    }


def rand_index(first, second):
    def pairs(labels):
        return sum(math.comb(count, 2) for count in Counter(labels).values())

    a, b = pairs(first.values()), pairs(second.values())
    chance = a * b / math.comb(len(first), 2)
    return (pairs((first[one], second[one]) for one in first) - chance) / ((a + b) / 2 - chance)


def baseline_step(graph, before, z, s, rho):
    """Update, rewire and measure. An edge points from a reader to a source."""
    z = np.array(
        [
            (sum(z[j] for j in graph[i]) + rho[i] * K * s[i]) / (len(graph[i]) + rho[i] * K)
            for i in graph
        ]
    )
    new = nx.empty_graph(len(z), nx.DiGraph)
    for i in graph:
        ranked = np.argsort(np.abs(z - s[i]))
        new.add_edges_from((i, j) for j in ranked[ranked != i][:K].tolist())
    now = describe(new)

    def cost(x):
        return sum((x[i] - x[j]) ** 2 for i, j in new.edges) + (rho * K * (x - s) ** 2).sum()

    reads = nx.to_numpy_array(new)
    both = reads + reads.T
    best = np.linalg.solve(np.diag(both.sum(axis=1) + rho * K) - both, rho * K * s)
    nulls = []
    for _ in range(NULL_SAMPLES):
        null = now["plain"].copy()
        nx.double_edge_swap(null, SWAPS_AN_EDGE * len(null.edges), max_tries=10**6)
        nulls.append(community.modularity(community.best_partition(null), null))
    kept = len(set(graph.edges) & set(new.edges))
    roots = [np.sqrt(np.abs(one["affinity"])) for one in (before, now)]
    return {
        "polarization": z.var(),
        "poa": cost(z) / cost(best),
        "nash_gap": (K * (1 + rho) * (z - (reads @ z + rho * K * s) / (K + rho * K)) ** 2).max(),
        "retention": kept / len(new.edges),
        "hamming": 1 - kept / len(new.edges),
        "spectral": np.linalg.norm(now["spectrum"] - before["spectrum"]),
        "deltacon": 1 / (1 + np.linalg.norm(roots[0] - roots[1])),
        "modularity": community.modularity(now["partition"], now["plain"]),
        "modularity_null": statistics.fmean(nulls),
        "rand_index": rand_index(before["partition"], now["partition"]),
    }


def baseline(out, samples):
    """Times a sample of the study's steps, and returns how many it has."""
    results, gaps = agora.load(out), []
    steps = [(run, step) for run in results.runs for step in range(len(run.table("metrics")))]
    for run, step in random.Random(0).sample([one for one in steps if one[1] > 1], samples):
        agents, ties = run.table("agents"), run.ties_at(step - 1)
        graph = nx.empty_graph(ties.size, nx.DiGraph)
        graph.add_edges_from(zip(ties.readers.tolist(), ties.authors.tolist(), strict=True))
        traits = (agents[name].to_numpy() for name in ("intrinsic", "stubbornness"))
        given = graph, describe(graph), run.opinions_at(step - 1), *traits
        with timed():
            theirs = baseline_step(*given)
        ours = run.table("metrics").slice(step, 1).to_pylist()[0]
        gaps.append({name: abs(ours[name] - value) for name, value in theirs.items()})
    # Louvain is a heuristic and the null is a sample, so those agree only roughly.
    rough = {"modularity": 0.02, "modularity_null": 0.02, "rand_index": 0.1}
    for name in gaps[0]:
        gap = statistics.median(one[name] for one in gaps)
        assert gap <= rough.get(name, 1e-6), f"The baseline's {name} differs by {gap:g}."
    return len(steps)
