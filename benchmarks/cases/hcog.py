"""The coevolutionary game: the 60 numeric runs of `hcog`, and one very large round."""

from benchmarks import Measure, case
from benchmarks.running import command, run


def whole_process(seeds):
    import agora

    agora.run("hcog", seeds=seeds, out="python", quiet=True, report=False, workers=1)


def baseline(samples):
    from benchmarks import game_baseline

    return game_baseline.baseline("python", samples)


@case(needs=["community"])
def hcog(b):
    """Every metric at every step, beside networkx and python-louvain on a sample of the steps."""
    seeds, samples, agents = b.size((10, 60, 100_000), (1, 5, 50))
    ours, theirs = b.python(whole_process, seeds), b.python(baseline, samples)
    work = f"{6 * seeds} runs, {theirs.value:,} steps, in one process, with start-up"
    b.row(work, ours, "networkx", theirs * (theirs.value / samples), faster=20)
    if not b.quick:
        b.row("`agora run hcog`", command(b, "hcog", "command"), seconds=60)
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
    none, ten = (run(b, study, f"steps-{n}", steps=n, report=False) for n in (0, 10))
    rounds = Measure(ten.seconds - none.seconds, ten.cpu - none.cpu, ten.megabytes)
    b.row(f"A round of {agents:,} agents, with PoA", rounds / 10, seconds=1)
