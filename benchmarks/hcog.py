"""The coevolutionary game's speed: the 60 numeric runs of `hcog`, and one very large round.

The baseline does the same work with networkx and python-louvain. It is timed on a sample of
steps from the same runs, and its results on those steps are checked against Agora's.
"""

import argparse
import itertools
import math
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections import Counter
from pathlib import Path

import community
import networkx as nx
import numpy as np
from common import verdict

import agora

K, NULL_SAMPLES = 5, 20
# Agora tries 3 switches an edge, of which 2.3 succeed here; networkx counts those that succeed.
SWAPS_AN_EDGE = 2


def clocks():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = time.process_time() + children.ru_utime + children.ru_stime
    return np.array([time.perf_counter(), cpu])


def timed(work):
    """Wall and CPU seconds."""
    began = clocks()
    work()
    return clocks() - began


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


def baseline(results, samples):
    """Seconds for all of the study's steps, from a sample of them."""
    steps = [(run, step) for run in results.runs for step in range(len(run.table("metrics")))]
    seconds, gaps = np.zeros(2), []
    for run, step in random.Random(0).sample([one for one in steps if one[1] > 1], samples):
        agents, ties = run.table("agents"), run.ties_at(step - 1)
        graph = nx.empty_graph(ties.size, nx.DiGraph)
        graph.add_edges_from(zip(ties.readers.tolist(), ties.authors.tolist(), strict=True))
        traits = (agents[name].to_numpy() for name in ("intrinsic", "stubbornness"))
        given = graph, describe(graph), run.opinions_at(step - 1), *traits
        began = clocks()
        theirs = baseline_step(*given)
        seconds += clocks() - began
        ours = run.table("metrics").slice(step, 1).to_pylist()[0]
        gaps.append({name: abs(ours[name] - value) for name, value in theirs.items()})
    # Louvain is a heuristic and the null is a sample, so those agree only roughly.
    rough = {"modularity": 0.02, "modularity_null": 0.02, "rand_index": 0.1}
    for name in gaps[0]:
        if (gap := statistics.median(one[name] for one in gaps)) > rough.get(name, 1e-6):
            sys.exit(f"The baseline's {name} differs from Agora's by {gap:g}.")
    return seconds / samples * len(steps), len(steps)


def large_round(folder, agents):
    """Wall and CPU seconds for a round, through the engine, and the most memory that a run held."""
    study = {
        "network": {"type": "barabasi-albert", "agents": agents},
        "population": {
            "opinions": "two-camps",
            "stubbornness": {"type": "uniform", "low": 0.3, "high": 0.7},
        },
        "channel": "nearest",
        "agent": "numeric",
        "updater": "best-response",
        "metrics": ["poa"],
        "seeds": 1,
    }
    names = itertools.count()

    def run(steps):
        agora.run(study, steps=steps, out=folder / f"large-{next(names)}", quiet=True, report=False)

    tracemalloc.start()
    run(1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return (timed(lambda: run(10)) - timed(lambda: run(0))) / 10, peak


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=60, help="steps of the baseline to time")
    parser.add_argument("--agents", type=int, default=100_000, help="in the large round")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.environ["AGORA_CACHE"] = str(folder / "cache")

        def process(*arguments):
            command = [sys.executable, *map(str, arguments)]
            return timed(lambda: subprocess.run(command, check=True, capture_output=True))

        runs = process(
            "-c", f"import agora; agora.run('hcog', out={scratch!r} + '/a', report=False)"
        )
        whole = process("-m", "agora", "run", "hcog", "--set", "alpha=1", "--out", folder / "b")
        theirs, steps = baseline(agora.load(folder / "a"), options.samples)
        a_round, peak = large_round(folder, options.agents)

    print(f"{'60 runs, ' + format(steps, ',') + ' measured steps':<52}   wall s    CPU s")
    for name, (wall, cpu) in {
        f"networkx and python-louvain, from {options.samples} steps": theirs,
        "Agora, with start-up and the run folder": runs,
        "Agora, with the report too": whole,
        f"A round of {options.agents:,} agents": a_round,
    }.items():
        print(f"  {name:<50} {wall:8.2f} {cpu:8.2f}")
    wall, cpu = theirs / runs
    print(f"Speed-up: {wall:.1f}x ({cpu:.1f}x in CPU time); target 20x: {verdict(wall >= 20)}")
    print(f"The whole command under a minute: {verdict(whole[0] < 60)}")
    print(f"A round under 1 s: {verdict(a_round[0] < 1)}; at most {peak / 1e6:.0f} MB allocated")


if __name__ == "__main__":
    main()
