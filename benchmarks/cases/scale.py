"""Numeric agents on large networks, and how time grows with each size of a study."""

import csv
from pathlib import Path

from benchmarks import case, timed
from benchmarks.networks import TIES_AN_AGENT, network
from benchmarks.running import ROUNDS, answer_here, command, run, warmed

ATTACK = {"seeds": 1, "interventions": {"manipulators": {"strategy": "community"}}}


def ndlib_rounds(graph, agents, rounds):
    """Each agent's opinion after the rounds. NDlib's scale is 0 to 1."""
    import networkx
    from ndlib.models.ModelConfig import Configuration
    from ndlib.models.opinions import FJModel

    with Path(graph).open() as edges, Path(agents).open() as table:
        ties, rows = networkx.DiGraph(list(csv.reader(edges))[1:]), list(csv.DictReader(table))
    ties.add_nodes_from(row["id"] for row in rows)
    model, settings = FJModel(ties), Configuration()
    for row in rows:
        settings.add_node_configuration("stubbornness", row["id"], float(row["stubbornness"]))
    model.set_initial_status(settings)
    model.status = {row["id"]: (float(row["opinion"]) + 1) / 2 for row in rows}
    model.initial_status = dict(model.status)
    model.iteration()  # the first only reports the start
    with timed():
        model.iteration_bunch(rounds)
    return {name: 2 * value - 1 for name, value in model.status.items()}


def opinions_at(out, step):
    import agora

    (one,) = agora.load(out).runs
    return dict(zip(one.graph.ids, one.opinions_at(step).tolist(), strict=True))


@case(needs=["ndlib", "six"])
def ndlib(b):
    """A Friedkin-Johnsen round, from a whole run with its metrics and snapshots, beside NDlib."""
    for agents in b.sizes(1_000, 10_000, toy=50):
        files, rounds, sample = network(b, agents), b.size(2_000, 20), 20
        theirs = b.python(ndlib_rounds, files["graph"], files["agents"], sample)
        ours = run(b, ROUNDS, "run", steps=rounds, report=False, **files)
        found = b.python(opinions_at, "run", sample).value
        assert max(abs(found[name] - theirs.value[name]) for name in found) < 1e-12
        work, faster = f"A round of {agents:,} agents", 120 * (agents == 10_000)
        b.row(work, ours / rounds, "NDlib", theirs / sample, faster=faster)
        b.clear()


def described(agents):
    return f"{agents:,} agents, {TIES_AN_AGENT * agents:,} ties"


@case
def million_agents(b):
    """A hundred rounds, from the file to the report."""
    large, rounds = b.size((1_000_000, 100), (200, 3))
    tenth = command(b, ROUNDS, "tenth", steps=rounds, **network(b, large // 10))
    b.row(f"`agora run`, {described(large // 10)}", tenth)
    whole = command(b, ROUNDS, "whole", steps=rounds, **network(b, large))
    b.row(f"`agora run`, {described(large)}", whole, seconds=60, megabytes=3_000)
    b.figure("Ten times the agents", whole.seconds / tenth.seconds, at_most=12)
    python = run(b, ROUNDS, "python", steps=rounds, **network(b, large))
    b.row(f"`agora.run`, {described(large)}", python, seconds=60, megabytes=3_000)


def fit_surrogate(calls):
    from agora_plugins import surrogates

    surrogates.fit("demo", "surrogate.json", posts=1, calls=calls, **answer_here())


def broadcast(b, kind, across=0.2):
    agents, steps = b.size((1_000_000, 1_000_000), (500, 200))
    settings = {"steps": steps, **network(b, agents, across)}
    if kind == "surrogate":
        b.python(fit_surrogate, b.size(None, 1_000))
        settings["surrogate"] = "surrogate.json"
    work = f"{steps:,} steps of {kind} agents, {described(agents)}"
    b.row(work, command(b, ATTACK, kind, **settings), seconds=120)


@case
def million_steps(b):
    """Broadcast steps with community-chosen manipulators, from the file to the report."""
    broadcast(b, "numeric")
    broadcast(b, "surrogate")


@case(long=True)
def no_communities(b):
    """The same on a network with no communities to find, which is Louvain's worst case."""
    broadcast(b, "numeric", across=1)


def grown(study, paid, **settings):
    agora = warmed()
    settings |= answer_here() if paid else {"quiet": True, "workers": 1}
    with timed():
        agora.run(study, **settings)


@case
def tenfold(b):
    """Ten times the agents, steps, seeds or conditions, in one process and without start-up."""

    def agents(count):
        return ROUNDS, {"steps": 100, **network(b, count)}

    def steps(count):
        return "demo", {"steps": count, "seeds": 1}

    def seeds(count):
        return "demo", {"steps": 200, "seeds": count}

    def conditions(count):
        grid = {"interventions.filtering.probability": [n / count for n in range(count)]}
        return {"interventions": ["filtering"], "grid": grid}, {"steps": 200, "seeds": 3}

    for grow, count, paid in b.sizes(
        (agents, 20_000, False),
        (steps, 10_000, False),
        (steps, 200, True),
        (seeds, 20, False),
        (conditions, 10, False),
        toy=(steps, 1, True),
    ):
        measures = []
        for study, settings in map(grow, (count, 10 * count)):
            measures.append(b.python(grown, study, paid, out="run", **settings))
            b.clear()
        work = f"{count:,} to {10 * count:,} {grow.__name__}{' with a model' * paid}"
        b.figure(work, measures[1].seconds / measures[0].seconds, ours=measures[1], at_most=12)
