"""Profiles, the placing of a table's people on a generated network, and the weights of ties."""

import json
from pathlib import Path

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest

import agora
from agora import InputError, Network, read_graph
from agora.inputs.given import given_network
from agora.inputs.population import Population
from agora.inputs.start import Starts

COLUMNS = ["party", "age", "zip", "bio"]
PEOPLE = [
    {"party": "None", "age": "58", "zip": "02139", "bio": 'I said "no",\n# twice'},
    {"party": "Grüne", "zip": "10115"},
    {"age": "7", "zip": "00501", "bio": "#1 fan"},
]
FRAME = pd.DataFrame(PEOPLE).assign(id=["a", "b", "c"], opinion=[-1, 0, 0.5], email="x@example.org")
TRIANGLE = {"type": "erdos-renyi", "edges": 3}


def start(file=None, network=TRIANGLE, seed=0, **settings):
    population = Population(file=file, **{"opinions": "uniform"} | settings)
    return Starts().get(Network.model_validate(network), population, seed)


def profiles(graph):
    return [graph.profile(agent) for agent in range(graph.size)]


def workbook(path):
    book = openpyxl.Workbook()
    book.active.append(list(FRAME))
    for row in FRAME.astype({"age": float, "zip": int}).itertuples(index=False):
        book.active.append([None if pd.isna(cell) else cell for cell in row])
        book.active.cell(book.active.max_row, 3).number_format = "00000"
    book.save(path)


FLOATS = FRAME.astype({"age": float})
WRITERS = {
    "clean.csv": lambda path: FRAME.to_csv(path, index=False),
    "pandas.csv": lambda path: FLOATS[::-1].to_csv(path, index=False),
    "r.csv": lambda path: FRAME.fillna({"age": "NA"}).to_csv(path, index=False),
    "excel.csv": lambda path: (
        FRAME.replace("\n", "\r\n", regex=True)
        .replace(" fan", "\xa0fan", regex=True)
        .assign(party=FRAME["party"].str.normalize("NFD") + " ")
        .rename(columns=str.title)
        .to_csv(path, index=False, sep=";", encoding="utf-8-sig", lineterminator="\r\n")
    ),
    "waves.csv": lambda path: pd.concat(
        [FRAME.assign(wave=2, zip="9"), FRAME.assign(wave=1)]
    ).to_csv(path, index=False),
    "t.xlsx": workbook,
    "t.parquet": FLOATS.to_parquet,
    "t.json": lambda path: FLOATS.to_json(path, orient="records", indent=1),
    "t.jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_form_of_a_table_gives_the_profiles_as_they_were_typed(name):
    WRITERS[name](name)
    got = start(name, profile=COLUMNS)
    assert profiles(got.graph) == PEOPLE
    assert got.opinions.tolist() == [-1, 0, 0.5]


def test_node_attributes_and_columns_make_one_profile():
    graph = nx.path_graph("abc")
    nx.set_node_attributes(graph, {"a": 58.0, "c": 7.0}, "Age")
    nx.set_node_attributes(graph, dict(zip("abc", FRAME["zip"], strict=True)), "zip")
    FRAME.drop(columns=["age", "zip"]).to_csv("t.csv", index=False)
    assert profiles(start("t.csv", given_network(graph), profile=COLUMNS).graph) == PEOPLE
    part = start("t.csv", given_network(graph), profile=COLUMNS, sample=2).graph
    assert profiles(part) == [PEOPLE["abc".index(name)] for name in part.ids]


def test_records_with_no_ids_or_opinions_are_numbered_and_placed():
    records = [{"likes": ["tea"], "age": 58}, {"likes": [], "age": None}, {"age": 7}]
    Path("t.json").write_text(json.dumps(records))
    graph = start("t.json", profile=["age", "likes"]).graph
    assert list(graph.ids) == ["0", "1", "2"]
    assert profiles(graph) == [{"age": "58", "likes": '["tea"]'}, {}, {"age": "7"}]
    with pytest.raises(InputError, match="no column 'id'"):
        start("t.json", given_network(nx.path_graph(3)), profile=["age"])


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"profile": ["praty"]}, "'praty'.* Did you mean 'party'"),
        ({"profile": ["long"]}, "column 'long' of t.csv has 1,048,576 characters"),
        ({"profile": ["party"], "column": "guns"}, "no column 'guns'"),
        ({"profile": ["party"], "file": None}, "no such column"),
        ({"homophily": "praty"}, "Did you mean 'party'"),
        ({"homophily": "email"}, "none do"),
        ({"homophily": "party", "file": None}, "needs population.file"),
        ({"homophily": "party", "network": given_network(nx.path_graph("abc"))}, "generated"),
    ],
)
def test_a_fault_in_a_profile_is_named(settings, cause):
    FRAME.assign(long=["", "x" * 2**20, ""]).to_csv("t.csv", index=False)
    with pytest.raises(InputError, match=cause):
        start(**{"file": "t.csv"} | settings)


def test_a_row_of_totals_is_not_placed_as_an_agent():
    Path("t.csv").write_text("id,opinion\na,-1\nb,0\nc,0.5\nTotal,-0.5\n")
    with pytest.raises(InputError, match="'Total', is no agent"):
        start("t.csv")


@pytest.mark.parametrize("seed", range(2))
def test_homophily_grows_with_its_strength_and_keeps_the_network_s_shape(seed):
    party, age = np.arange(400) % 2, np.arange(400) * 37 % 80
    pd.DataFrame({"party": np.array(["Red", "Blue"])[party], "age": age}).to_csv(
        "t.csv", index=False
    )

    def placed(column, strength):
        homophily = {"column": column, "strength": strength}
        return start("t.csv", "watts-strogatz", seed, homophily=homophily).graph

    graphs = [placed("party", strength) for strength in (0, 0.7, 1)]
    alike = [np.mean(party[one.ties.authors] == party[one.ties.readers]) for one in graphs]
    # Both ends of a tie keep their places with a chance of 0.7 squared.
    assert alike[:2] == pytest.approx([0.5, 0.5 + 0.49 * (alike[2] - 0.5)], abs=0.06)
    assert alike[2] > 0.9
    assert f"{alike[2]:.0%} of ties join equals, against 50% by chance" in graphs[2].notes[-1]
    assert sorted(graphs[0].ties.out_degree) == sorted(graphs[2].ties.out_degree)
    assert not graphs[2].profiles
    ties = placed("age", 1).ties
    assert np.corrcoef(age[ties.authors], age[ties.readers])[0, 1] > 0.8


class Weighted(agora.Network):
    def build(self, rng):
        return read_graph("e.csv", weights="weight")


class Totals(agora.Metric):
    def measure(self, view, rng):
        graph = view.world.graph
        return {"weight": graph.weights[0], "age": float(graph.profile(0)["age"])}


def test_profiles_and_weights_are_stored_once_and_replay_without_their_files():
    FRAME.to_csv("t.csv", index=False)
    Path("e.csv").write_text("source,target,weight\nb,a,2.5\nb,c,1\n")
    study = {"network": Weighted(), "population": {"file": "t.csv", "profile": COLUMNS}}
    results = agora.run(study, metrics=[Totals()], steps=2, seeds=2, quiet=True, report=False)
    assert results.summary[["weight", "age"]].to_numpy().tolist() == [[2.5, 58]] * 2
    assert len(list(results.path.glob("inputs/profiles-*"))) == 1
    agora.pack(results.path, "paper")
    Path("t.csv").unlink()
    Path("e.csv").unlink()
    assert profiles(agora.replay("paper", quiet=True).runs[1].graph) == PEOPLE


def test_the_agents_have_their_profiles_and_merge_with_the_user_s_table():
    FRAME.assign(role=["nurse", "cook", ""]).to_csv("t.csv", index=False)
    study = {"network": TRIANGLE, "population": {"file": "t.csv", "profile": ["zip", "role"]}}
    agents = agora.run(study, steps=0, seeds=2, quiet=True, report=False).agents
    merged = agents.merge(agora.read_table("t.csv"), on=["id", "zip"])
    assert merged["zip"].tolist() == ["02139", "10115", "00501"] * 2
    assert merged["role_profile"].fillna("").tolist() == ["nurse", "cook", ""] * 2
    assert set(agents["role"]) == {"user"}


def test_an_axis_may_vary_the_profile():
    FRAME.to_csv("t.csv", index=False)
    levels = {"none": {}, "some": {"population.profile": ["age"]}}
    study = {"network": TRIANGLE, "grid": {"profile": levels}}
    results = agora.run(study, agents="t.csv", steps=0, seeds=1, quiet=True, report=False)
    assert [list(run.graph.profiles) for run in results.runs] == [[], ["age"]]


def weights_of(graph):
    ends = zip(graph.ids[graph.ties.authors], graph.ids[graph.ties.readers], strict=True)
    return dict(zip(ends, graph.weights.tolist(), strict=True))


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("form", ["gml", "graphml", "gexf", "pajek", "weighted_edgelist", None])
def test_each_tie_has_its_edge_s_weight(form, directed):
    made = nx.relabel_nodes(nx.gnm_random_graph(12, 40, seed=1, directed=directed), str)
    for number, (_, _, data) in enumerate(made.edges(data=True)):
        data["weight"] = number / 4
    if form:
        getattr(nx, f"write_{form}")(made, "graph")
    direction = "influences" if directed else None
    graph = read_graph("graph" if form else made, direction, weights="weight")
    expected = nx.get_edge_attributes(made.to_directed(), "weight")
    assert weights_of(graph) == expected
    part = graph.among(np.array([7, 2, 9, 0, 4]))
    assert len(part.ties) > 3
    assert weights_of(part).items() <= expected.items()
    assert read_graph("graph" if form else made).weights is None


def test_repeats_add_up_and_a_tie_that_is_listed_keeps_its_own_weight():
    Path("e.csv").write_text("from,to,Calls\na,b,1\nc,c,9\na,b,2\nb,a,5\nb,c,4\n")
    listed = {("a", "b"): 3, ("b", "a"): 5, ("b", "c"): 4}
    assert weights_of(read_graph("e.csv", weights="calls")) == listed | {("c", "b"): 4}
    follows = weights_of(read_graph("e.csv", "follows", weights="calls"))
    assert follows == {(b, a): weight for (a, b), weight in listed.items()}


@pytest.mark.parametrize(
    ("cell", "name", "cause"),
    [
        ("1", "wieght", "Did you mean 'weight'"),
        ("", "weight", "missing or negative for 1 edge .* edge 2"),
        ("-1", "weight", "missing or negative"),
        ("inf", "weight", "no plain number"),
    ],
)
def test_a_fault_in_the_weights_is_named(cell, name, cause):
    Path("e.csv").write_text(f"source,target,weight\na,b,1\nb,c,{cell}\n")
    with pytest.raises(InputError, match=cause):
        read_graph("e.csv", weights=name)


def test_homophily_reads_numbers_as_any_other_column_does():
    def ties(values):
        pd.DataFrame({"income": values}).to_csv("t.csv", index=False)
        return start("t.csv", "watts-strogatz", homophily="income").graph.ties

    typed = [f"{n / 2}".replace("-", "−").replace(".", ",") for n in range(-30, 30)]
    assert ties(typed) == ties([n / 2 for n in range(-30, 30)])
    with pytest.raises(InputError, match="'1,000' may mark decimals or thousands"):
        ties([f"{n:,}" for n in range(100, 6100, 100)])


def test_a_table_of_one_agent_makes_no_network():
    Path("t.csv").write_text("id,opinion\na,-0.5\n")
    with pytest.raises(InputError, match=r"t\.csv has one agent"):
        start("t.csv", "erdos-renyi")


def test_a_declared_default_is_the_weight_where_no_edge_has_another():
    key = '<key id="w" for="edge" attr.name="strength"><default>2</default></key>'
    parts = '<node id="a"/><node id="b"/><edge source="a" target="b"/>'
    Path("g.graphml").write_text(f"<graphml>{key}<graph>{parts}</graph></graphml>")
    assert read_graph("g.graphml", weights="strength").weights.tolist() == [2, 2]
