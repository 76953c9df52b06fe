from typing import ClassVar

import networkx as nx
import numpy as np
import pytest
from pydantic import Field, ValidationError

import agora
from agora import InputError, Network, StudyError
from agora.inputs.given import given_network
from agora.inputs.population import Population
from agora.inputs.start import Starts

CLEAN = "id,opinion\n1,-0.5\n2,0.25\n10,1\n"


@pytest.fixture
def start(tmp_path):
    (tmp_path / "edges.txt").write_text("1 2\n2 10\n")
    default = Network.model_validate({"type": "file", "path": tmp_path / "edges.txt"})

    def start(table=None, network=default, seed=0, **settings):
        if table:
            (tmp_path / "agents.csv").write_text(table, encoding="utf-8")
            settings["file"] = tmp_path / "agents.csv"
        return Starts().get(Network.model_validate(network), Population(**settings), seed)

    return start


@pytest.mark.parametrize(
    "table",
    [
        CLEAN,
        "\ufeffOpinion survey;\r\n;\r\n ID ;OPINION\r\n10;1\r\n;\r\n2;0,25\r\n1;−0,5\r\n",
        "opinion\tuser_id\tage\n-.5\t1.0\t30\n+0.25\t2.0\n1e0\t10.0\t\n",
        "id opinion\n1 -0.5\n2 0.25\n10 1\n",
        "1,-0.5\n2,0.25\n10,1\n",
        "# id,opinion,stubbornness\n1,-0.5,0\n2,0.25,0\n10,1,1\n",
        ",opinion\n1,-0.5\n2,0.25\n10,1\n",
        CLEAN + "2,0.25\n99,0\n",
        "1\t10\t0.9\n1\t9\t-0.5\n2\t0\t0.25\n10\t3\t1\n",
        "id,time,opinion\n1,1,NA\n1,3,0\n1,2,-0.5\n2,1,0.25\n10,1,1\n",
        "id,date,opinion\n1,01/02/2024,0\n1,13/01/2024,-0.5\n2,1/1/24,0.25\n10,1/1/24,1\n",
        "id,date,opinion\n1,25/12/03,0\n1,25/12/98,-0.5\n2,24/12/98,0.25\n10,1/1/00,1\n",
        "id,date,opinion\n1,25-Dec-03,0\n1,25-Dec-98,-0.5\n2,1-Jan-98,0.25\n10,1-Jan-00,1\n",
        "id,time,opinion\n1,2024-01-01T09:00Z,0\n1,2024-01-01T10:00+02:00,-0.5\n"
        "2,2024-01-01,0.25\n10,2024-01-01,1\n",
    ],
)
def test_agents_tables_as_people_save_them(start, table):
    assert list(start(table).opinions) == [-0.5, 0.25, 1]


@pytest.mark.parametrize(
    ("values", "scale", "opinions"),
    [
        ((0, 0.5, 0.75), "0:1", [-1, 0, 0.5]),
        ((0, 0.1, 0.75), "-1:1", [0, 0.1, 0.75]),
        ((1, 2, 5), "5:1", [1, 0.5, -1]),
        ((10, 15, 30), "minmax", [-1, -0.5, 1]),
    ],
)
def test_scales(start, values, scale, opinions):
    table = "id,opinion\n1,{}\n2,{}\n10,{}\n".format(*values)
    assert list(start(table, scale=scale).opinions) == opinions


@pytest.mark.parametrize(
    ("table", "settings", "cause"),
    [
        ("id,opinion\n1,0\n2,0.5\n10,1\n", {}, "--scale 0:1"),
        ("id,opinion\n1,-2\n2,0\n10,1\n", {}, "outside -1..1"),
        ("id,opinion\n1,1\n2,99\n10,5\n", {"scale": "1:5"}, "1 outside the scale"),
        ("id,opinion\n1,1\n2,1\n10,1\n", {"scale": "minmax"}, "cannot stretch"),
        ("id,opinion\n1,-1\nu2,0\nu10,1\n", {}, "2 of the network's 3 .* 2 ids that the network"),
        ("id,opinion\n1,-1\n2,\n10,NA\n", {}, r"no opinion .* 2 agents \('2', '10'\)"),
        (CLEAN + "2,0.3\n", {}, "more than one opinion .* '2'"),
        ("id,t,opinion\n1,0,-1\n1,0,1\n2,0,0\n10,0,0\n", {}, "more than one earliest"),
        ("id,date,opinion\n1,01/02/2024,0\n1,02/01/2024,-1\n", {}, "day or the month"),
        ("id,date,opinion\n1,25/12/65,0\n1,25/12/72,-1\n", {}, "which century"),
        ("id,opinon\n1,-1\n", {}, "no column 'opinion'"),
        (CLEAN, {"column": "guns"}, "no column 'guns'"),
        ("1,-1,0.5\n2,0,0.5\n10,1,0.5\n", {}, "Give it a header"),
        ("id,opinion,activeness\n1,-1,5\n2,0,0\n10,1,1\n", {}, "outside 0..1 for 1 agent"),
        (None, {"scale": "0:1"}, "no opinions for the scale"),
    ],
)
def test_nothing_is_guessed(start, table, settings, cause):
    with pytest.raises(InputError, match=cause):
        start(table, **settings)


@pytest.mark.parametrize("scale", ["1", "1:1", "a:b", "0:inf", "1:2:3"])
def test_a_wrong_scale_fails_validation(scale):
    with pytest.raises(ValidationError, match="not a scale"):
        Population(scale=scale)


def test_columns_win_over_distributions_and_notes_warn(start, tmp_path):
    table = "id,guns,activeness,age\n1,0.5,0,1\n2,0.25,0,1\n10,1,0,1\n7,1,0,1\n"
    got = start(table, column="guns", scale="-1:1", stubbornness={"type": "constant", "value": 3})
    assert (list(got.activeness), list(got.stubbornness)) == ([0, 0, 0], [1, 1, 1])
    notes = " ".join(got.notes)
    for part in ["positive side", "Nobody is active", "'age'", "1 id that the network lacks;"]:
        assert part in notes
    assert str(tmp_path) not in notes


def test_node_attributes_serve_until_a_table_has_better(start):
    graph = nx.Graph([(1, 2), (2, 10)])
    nx.set_node_attributes(graph, {1: "left", 2: "left", 10: "right"}, "opinion")
    nx.set_node_attributes(graph, {1: 0, 2: 0, 10: 1}, "side")
    nx.set_node_attributes(graph, {1: "c", 2: "b", 10: "a"}, "name")
    network = given_network(graph)
    assert list(start(None, network, column="side", scale="0:1").opinions) == [-1, -1, 1]
    assert list(start(CLEAN, network).opinions) == [-0.5, 0.25, 1]
    assert list(start("id,opinion\na,-1\nb,0\nc,1\n", network).opinions) == [1, 0, -1]
    with pytest.raises(InputError, match="'left', 'right'"):
        start(None, network)
    with pytest.raises(InputError, match="Did you mean 'side'"):
        start(None, network, column="sides")


def test_a_table_sizes_a_generator_and_is_placed_anew_for_each_seed(start):
    rows = [f"u{n:02},{n / 20 - 1}\n" for n in range(30)]
    starts = [start("id,opinion\n" + "".join(rows), "barabasi-albert", seed) for seed in range(8)]
    for got in starts:
        assert list(got.opinions) == [n / 20 - 1 for n in range(30)]
        assert len(got.graph.ties) == 2 * 2 * 28
    assert np.mean([got.graph.ties.out_degree.argmax() for got in starts]) > 6
    backwards = start("id,opinion\n" + "".join(reversed(rows)), "barabasi-albert")
    assert backwards.graph.ties == starts[0].graph.ties


def test_seeds_draw_their_own_population_unless_told_not_to(start):
    def pair(**settings):
        return [start(None, "hyperbolic", seed, **settings) for seed in (1, 2)]

    one, two = pair()
    assert not np.array_equal(one.opinions, two.opinions)
    assert np.array_equal(one.opinions, pair(stubbornness="beta")[0].opinions)
    one, two = pair(resample=False)
    assert one.graph.ties != two.graph.ties
    for quantity in "opinions", "stubbornness", "activeness":
        assert np.array_equal(getattr(one, quantity), getattr(two, quantity))
    with pytest.raises(StudyError, match="cannot share"):
        pair(resample=False, sample=10)


def test_default_distributions(start):
    made = start(None, {"type": "erdos-renyi", "agents": 5000}, opinions="uniform")
    real = start(None, given_network(nx.path_graph(5000)), opinions="uniform")
    assert made.activeness.mean() == pytest.approx(0.6 / 3.6, abs=0.01)
    assert real.activeness.mean() == pytest.approx(0.4 / 3.4, abs=0.01)
    assert (made.stubbornness.mean(), made.stubbornness.std()) == pytest.approx(
        (0.5, 0.2), abs=0.01
    )


def test_files_are_read_once_and_sampled_after_matching(tmp_path):
    edges, agents = tmp_path / "e.txt", tmp_path / "a.csv"
    edges.write_text("".join(f"{n} {n + 1}\n" for n in range(100)))
    agents.write_text("id,opinion\n" + "".join(f"{n},{n}\n" for n in range(101)))
    network = Network.model_validate({"type": "file", "path": edges})
    population, starts = Population(file=agents, scale="minmax", sample=5), Starts()
    first = starts.get(network, population, 0)
    edges.unlink()
    agents.unlink()
    second = starts.get(network, population, 1)
    assert list(first.graph.ids) != list(second.graph.ids)
    assert second.opinions == pytest.approx([int(n) / 50 - 1 for n in second.graph.ids])
    assert len(second.graph.ties) == 8


class Star(Network):
    fixed: ClassVar[bool] = True

    agents: int = 3
    hub: int = Field(0, repr=False)

    def build(self, rng):
        everyone = np.arange(self.agents)
        ties = agora.Ties(self.agents, np.full(self.agents, self.hub), everyone)
        return agora.Graph(everyone.astype(str).astype(object), ties, synthetic=True)


@pytest.mark.parametrize("agents", [3, 9])
def test_a_fixed_generator_fits_the_table_and_places_it_anew_for_each_seed(tmp_path, agents):
    rows = "".join(f"p{n},{n / 8 - 0.5}\n" for n in range(9))
    (file := tmp_path / "t.csv").write_text(f"id,opinion\n{rows}")

    def hubs(seeds):
        starts, given = Starts(), (Star(agents=agents), Population(file=file))
        return {seed: starts.get(*given, seed).graph.ties.authors[0] for seed in seeds}

    assert hubs(range(6)) == hubs(reversed(range(6)))
    assert len(set(hubs(range(6)).values())) > 1


class Drift(agora.Updater):
    by: float = Field(0, repr=False)

    def opinions(self, ctx, readers, inbox):
        return readers.opinion + self.by


def test_settings_that_a_plugin_does_not_print_still_tell_runs_apart():
    grid = {"network.hub": [0, 2], "updater.by": [0, 0.1]}
    study = {"network": Star(), "updater": Drift(), "grid": grid}
    runs = agora.run(study, steps=0, seeds=1, quiet=True, report=False).runs
    assert [one.graph.ties.authors[0] for one in runs] == [0, 0, 2, 2]
