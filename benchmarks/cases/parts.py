"""The parts of a run, each by itself: loading, selection, metrics and writing."""

from pathlib import Path

from benchmarks import case, timed
from benchmarks.networks import TIES_AN_AGENT, network
from benchmarks.running import call, warmed


def read_with_networkx(path):
    import networkx

    with Path(path).open() as file:
        next(file)
        return networkx.parse_edgelist(file, delimiter=",", create_using=networkx.DiGraph)


def count_with_networkx(path):
    import networkx

    with timed():
        graph = read_with_networkx(path)
    return networkx.number_of_edges(graph)


@case
def loading(b):
    """An edge list, beside networkx."""
    for agents in b.sizes(1_000, 200_000, toy=50):
        path, ties = network(b, agents)["graph"], TIES_AN_AGENT * agents
        theirs = b.python(count_with_networkx, path)
        whole = b.cli("graph", path, "--direction", "influences")
        assert theirs.value == ties and f"{ties:,}" in whole.value
        ours = b.python(call, "read_graph", path, "influences")
        b.row(f"`read_graph`, {ties:,} ties", ours, "networkx", theirs)
        b.row(f"`agora graph`, {ties:,} ties", whole)


def world_of(path):
    import numpy as np

    from agora.core.graph import Start
    from agora.core.world import Kind
    from agora_plugins.classical.agents import Numeric

    agora = warmed()
    graph, chance = agora.read_graph(path, "influences"), np.random.default_rng(0)
    opinions, stubbornness, activeness = chance.random((3, graph.size))
    start = Start(graph, 2 * opinions - 1, stubbornness, activeness)
    return agora.World.of(start, Kind(Numeric(), None))


def select(path, strategy):
    import agora

    world, selector = world_of(path), agora.Selector.model_validate(strategy)
    with timed():
        return set(world.graph.ids[selector.select(world, world.everyone, 6, agora.Random(0))])


def select_with_networkx(path, strategy):
    import networkx

    graph = read_with_networkx(path)
    with timed():
        if strategy == "community":
            return len(networkx.community.louvain_communities(graph.to_undirected(), seed=0))
        scores = networkx.betweenness_centrality(graph)
    return set(sorted(scores, key=scores.get)[-6:])


def estimate_with_networkit(path, sources):
    graph = world_of(path).ties.networkit(directed=True)
    from networkit.centrality import EstimateBetweenness

    with timed():
        EstimateBetweenness(graph, sources, False, False).run()


@case
def selection(b):
    """Six manipulators by each strategy, beside networkx or networkit."""
    small, medium, large = b.size((500, 5_000, 100_000), (50, 50, 50))

    def row(strategy, agents, peer=None, theirs=None):
        ours = b.python(select, network(b, agents)["graph"], strategy)
        b.row(f"`{strategy}`, {agents:,} agents", ours, peer, theirs)
        return ours

    def networkx(strategy, agents):
        return b.python(select_with_networkx, network(b, agents)["graph"], strategy)

    row("degree", large)
    row("community", medium, "networkx's Louvain", networkx("community", medium))
    row("community", large)
    theirs = networkx("betweenness", small)
    assert row("betweenness", small, "networkx", theirs).value == theirs.value
    sample = b.python(estimate_with_networkit, network(b, large)["graph"], 16)
    row("sampled-betweenness", large, "networkit's estimate, from 16 of 256", sample * 16)


def measure(path, names, times):
    """Each time on new ties, since metrics remember those that they have seen."""
    import agora

    world, metrics = world_of(path), [agora.Metric.model_validate(name) for name in names]
    ties = world.ties
    for step in range(1, times + 1):
        before, ties = ties, ties.adding([step % world.size], [step * step % world.size])
        view = agora.View(step, world, world.opinions / 2, ties, before)
        with timed():
            for metric in metrics:
                metric.measure(view, agora.Random(0))


@case
def metrics(b):
    """A read-out of each family of metrics. `hcog` has their baseline."""
    families = {
        ("polarization", "extremization"): 100_000,
        ("poa", "social-cost", "nash-gap", "retention", "hamming"): 100_000,
        ("modularity", "rand-index"): 2_000,
        ("spectral", "deltacon"): 2_000,
    }
    for names, large in families.items():
        for agents, times in b.sizes((50, 40), (large, 1), toy=(50, 1)):
            ours = b.python(measure, network(b, agents)["graph"], names, times) / times
            b.row(f"{', '.join(f'`{name}`' for name in names)}, {agents:,} agents", ours)


def write(path, snapshots, with_pandas):
    import numpy as np
    import pandas

    from agora.results.writer import RunWriter

    world = world_of(path)
    states = enumerate(np.random.default_rng(0).uniform(-1, 1, (snapshots, world.size)))
    with timed():
        if with_pandas:
            rows = ({"step": step, "agent": world.everyone, "opinion": one} for step, one in states)
            pandas.concat(map(pandas.DataFrame, rows)).to_parquet("all", compression="zstd")
        else:
            writer = RunWriter(Path("run"))
            for step, opinions in states:
                writer.block("opinions", step, world.everyone, opinions)
            writer.finish(world)


@case
def writing(b):
    """A hundred snapshots of opinions, beside a data frame's `to_parquet`."""
    for agents in b.sizes(1_000, 100_000, toy=50):
        ours, theirs = (b.python(write, network(b, agents)["graph"], 100, how) for how in (0, 1))
        b.row(f"{100 * agents:,} opinions", ours, "pandas", theirs)
