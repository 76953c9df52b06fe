"""The synthetic network that the cases read from a file."""

TIES_AN_AGENT = 10


def write(edges, table, agents, across):
    """Heavy-tailed followings and community sizes, with ids and lines in random order.

    A share `across` of the ties ignore the communities. There are exactly ten ties an agent.
    """
    import numpy as np
    import pyarrow as pa
    import pyarrow.csv

    chance, ties = np.random.default_rng(agents), TIES_AN_AGENT * agents
    weights = 1 + chance.pareto(1.5, max(2, agents // 500))
    community = np.sort(chance.choice(len(weights), agents, p=weights / weights.sum()))
    fame = np.append(0, (1 + chance.pareto(1.5, agents)).cumsum())
    codes = np.empty(0, dtype=np.int64)
    while len(codes) < ties:
        readers = np.sort(chance.integers(agents, size=ties // 4))
        inside = chance.random(len(readers)) >= across
        low = np.where(inside, fame[community.searchsorted(community[readers])], 0)
        high = np.where(inside, fame[community.searchsorted(community[readers], "right")], fame[-1])
        authors = fame.searchsorted(chance.uniform(low, high), "right") - 1
        codes = np.sort(np.append(codes, (authors * agents + readers)[authors != readers]))
        codes = codes[np.diff(codes, prepend=-1) != 0]
    authors, readers = np.divmod(chance.permutation(codes)[:ties], agents)
    ids = chance.choice(1000 * agents, agents, replace=False)
    leaning = chance.uniform(-0.6, 0.6, len(weights))[community]
    people = {"id": ids, "opinion": chance.normal(leaning, 0.25).clip(-1, 1).round(4)}
    people["stubbornness"] = chance.uniform(0.1, 0.9, agents).round(4)
    pyarrow.csv.write_csv(pa.table({"source": ids[authors], "target": ids[readers]}), edges)
    pyarrow.csv.write_csv(pa.table(people).take(chance.permutation(agents)), table)


def network(b, agents, across=0.2):
    """The settings of `agora.run` that read such a network."""
    edges, table = (b.inputs / f"{name}-{agents}-{across}.csv" for name in ("edges", "agents"))
    if not table.exists():
        b.python(write, edges, table, agents, across)
    return {"graph": str(edges), "agents": str(table), "direction": "influences"}


def given(b):
    """The settings that read the command line's network, if it names one."""
    return {key: value for key in ("graph", "agents") if (value := getattr(b.options, key))}
