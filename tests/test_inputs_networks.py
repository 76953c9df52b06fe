import gzip
import json
import random
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest
import typer
from typer.testing import CliRunner

from agora import InputError, Random, read_graph, subsample
from agora.cli.graph import graph as graph_command
from agora.inputs.describe import describe
from agora.inputs.given import given_network

ARCS = {("1", "2"), ("2", "10"), ("10", "3")}


def both(arcs):
    return arcs | {(b, a) for a, b in arcs}


def arcs_of(graph):
    return set(zip(graph.ids[graph.ties.authors], graph.ids[graph.ties.readers], strict=True))


@pytest.fixture
def read(tmp_path):
    def read(text, name="edges.txt", *settings):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_graph(tmp_path / name, *settings)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "1 2\n2 10\n10 3",
        "10\t3\r\n1\t2\r\n2\t10\r\n",
        "1,2\r2,10\r10,3\r",
        "  1    2   0.5\n  2\t10\n\n 10 3 7 1999  \n",
        "1\t2\n2 10\n10\t3\n",
        '# a "comment, with; marks\n% another\n1 2 # why\n#7 8\n2 10\n10 3\n',
        "1 2 {'weight': 1, 'kind': 'a b'}\n2 10 {'weight': 2, 'kind': 'c'}\n10 3 {'a': 1, 'b': 2}",
        "1 2 0,5\n2 10 1,5\n10 3 2,5\n",
        "\ufeffSource;Target;Weight\n1;2;0,5\n;;\n2;10;1\n10;3;2\n",
        "My network, 2024\n\nweight, TARGET, source\n5, 2, 1\n5, 10, 2\n5, 3, 10\n",
        ",from_id,to_id\n0,1,2.0\n1,2,10.0\n2,10,3.0\n",
        '"source","target"\n"1","2"\n"source","target"\n"2","10"\n"10","3"\n',
        "who,whom\n1,2\n2,10\n10,3\n",
        "My network\n1 2\n2 10\n10 3\n",
        "#,source,target\n1,1,2\n2,2,10\n3,10,3\n",
        "# target source\n2 1\n10 2\n3 10\n",
        "sep=;\nsource;target\n1;2;\n2;10;\n10;3;\n",
        "".join(f"{a:.18e} {b:.18e}\n" for a, b in [(1, 2), (2, 10), (10, 3)]),
    ],
)
def test_edge_lists_as_people_save_them(read, text):
    graph = read(text, "edges.txt", "influences")
    assert list(graph.ids) == ["1", "2", "3", "10"]
    assert arcs_of(graph) == ARCS


@pytest.mark.parametrize(
    ("text", "arcs"),
    [
        ("New York,Zoë\nZoë,NA\n", {("New York", "Zoë"), ("Zoë", "NA")}),
        ("New York\tLa Paz\nLa Paz\tRome\n", {("New York", "La Paz"), ("La Paz", "Rome")}),
        ('"New York" "Rome"\n"Rome" "La Paz"\n', {("New York", "Rome"), ("Rome", "La Paz")}),
        ("# tags\n#rain,#sun\n#sun,#snow\n", {("#rain", "#sun"), ("#sun", "#snow")}),
        ("007 7\n7 8\n", {("007", "7"), ("7", "8")}),
        ("user1,user2\nann,bob\nbob,eve\n", {("ann", "bob"), ("bob", "eve")}),
        ("user1,user2\nuser2,user3\n", {("user1", "user2"), ("user2", "user3")}),
        ("Zoe\u0308 a\nb Zoë\n", {("Zoë", "a"), ("b", "Zoë")}),
    ],
)
def test_ids_stay_as_written(read, text, arcs):
    assert arcs_of(read(text, "edges.txt", "influences")) == arcs


def test_ids_too_long_for_a_float_stay_apart_and_in_order(read):
    ids = ["5", "1234567890123456788", "1234567890123456789"]
    assert list(read(f"{ids[2]} {ids[1]}\n{ids[1]} 5\n").ids) == ids


@pytest.mark.parametrize("highest", [30, 10**9, 10**19 - 1, 10**21])
def test_whole_numbers_of_any_size_are_ordered_by_value(read, highest):
    chance = random.Random(highest)
    ids = [0, highest, highest - 1, *(chance.randrange(highest) for _ in range(9))]
    arcs = {(str(a), str(b)) for a in ids for b in chance.sample(ids, 3) if a != b}
    graph = read("".join(f"{a} {b}\n" for a, b in sorted(arcs)), "edges.txt", "influences")
    assert graph.ids.tolist() == [str(one) for one in sorted(set(ids))]
    assert arcs_of(graph) == arcs


def test_direction(read):
    bare = "source,target\n1,2\n2,10\n10,3\n"
    assert arcs_of(read(bare)) == both(ARCS)
    assert arcs_of(read(bare, "e.csv", "follows")) == {(b, a) for a, b in ARCS}
    gephi = "Source,Target,Type\n1,2,Directed\n2,3,Undirected\n"
    assert arcs_of(read(gephi)) == {("1", "2"), ("2", "3"), ("3", "2")}
    assert arcs_of(read(gephi, "e.csv", "follows")) == {("2", "1"), ("2", "3"), ("3", "2")}
    assert arcs_of(read(gephi, "e.csv", "both")) == both({("1", "2"), ("2", "3")})
    assert len(read("source,target,type\n1,2,retweet\n").ties) == 2


def test_notes_say_what_was_dropped_unused_or_doubtful(read, tmp_path):
    notes = " ".join(read("source,target,weight\na,b,1\na,b,2\nb,a,1\nc,c,1\nA,b,1\n").notes)
    for part in ["4 agents and 4 ties", "1 self-loop and 1 repeat.", "'weight'", "'A', 'a'"]:
        assert part in notes
    assert str(tmp_path) not in notes
    assert "'who', 'whom', was read as an edge" in " ".join(read("who whom\na b\nb c\n").notes)


def test_gephi_node_table_adds_isolates_and_attributes(read, tmp_path):
    nodes = tmp_path / "nodes.csv"
    nodes.write_text("Id,Label,opinion\n3,Cy,0.5\n1,Al,-1\n2,Bo,0\n")
    graph = read("Source,Target\n1,2\n", "e.csv", None, nodes)
    assert list(graph.attributes["Label"]) == ["Al", "Bo", "Cy"]
    assert list(graph.attributes["opinion"]) == [-1, 0, 0.5]
    with pytest.raises(InputError, match="1 id that no node has: '4'"):
        read("Source,Target\n1,4\n", "e.csv", None, nodes)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("ending", ["gml", "graphml", "gexf", "net", "gml.gz", "graphml.gz"])
def test_what_networkx_writes_is_what_is_read(tmp_path, ending, directed):
    made = nx.gnm_random_graph(30, 35, seed=len(ending), directed=directed)
    made = nx.relabel_nodes(made, {node: f"é & {node * 7 % 30}" for node in made})
    if ending != "net":
        nx.set_node_attributes(made, {node: int(node[4:]) / 30 for node in made}, "opinion")
    path = tmp_path / f"graph.{ending}"
    getattr(nx, f"write_{ending.removesuffix('.gz').replace('net', 'pajek')}")(made, str(path))
    for graph in read_graph(path), read_graph(made):
        assert list(graph.ids) == sorted(made)
        assert arcs_of(graph) == set(made.to_directed().edges)
        if ending != "net":
            assert list(graph.attributes["opinion"]) == [int(n[4:]) / 30 for n in graph.ids]


def test_files_that_networkx_refuses(read):
    edge = "edge [ source 1 target 2 ]"
    gml = read(f"graph [ directed 1 node [ id 1 ] node [ id 2 ] {edge} {edge} ]", "g.txt")
    assert arcs_of(gml) == {("1", "2")}
    pajek = read("*Vertices 4\n*Arcs\n1 2 1\n*Edges\n2 3\n*Arcslist\n1 3 2\n", "g.net")
    assert (pajek.size, arcs_of(pajek)) == (4, {("1", "2"), ("1", "3"), ("2", "3"), ("3", "2")})
    assert arcs_of(read("*Vertices 2\n*Matrix\n0 0\n1 0\n", "g.net")) == {("2", "1")}


def test_graphml_defaults_and_mixed_directions(read):
    graph = read(
        '<graphml><key id="d" for="node" attr.name="opinion"><default>0.5</default></key>'
        '<graph edgedefault="undirected"><node id="a"><data key="d">-1</data></node>'
        '<node id="b"/><node id="c"/><edge source="a" target="b" directed="true"/>'
        '<edge source="b" target="c"/></graph></graphml>',
        "g.graphml",
    )
    assert arcs_of(graph) == {("a", "b"), ("b", "c"), ("c", "b")}
    assert list(graph.attributes["opinion"]) == [-1, 0.5, 0.5]


def test_matrix_market(read):
    banner = "%%MatrixMarket matrix coordinate"
    general = read(f"{banner} real general\n% note\n4 4 2\n1 2 0.5\n2 3 0\n", "g.mtx")
    assert (general.size, arcs_of(general)) == (4, {("1", "2")})
    symmetric = read(f"{banner} pattern symmetric\r\n2 2 1\r\n2 1\r\n", "g.mtx")
    assert arcs_of(symmetric) == both({("1", "2")})


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("e.csv", "", "no rows"),
        ("e.csv", "source,target\n", "no rows"),
        ("e.csv", "a\nb\n", "not an edge list"),
        ("e.csv", "1,2\n3,\n4,5\n", "1 empty cell .* row 2"),
        ("e.csv", "1,2\n3,NA\n", "'NA' where an id"),
        ("e.csv", "a,b\n#NAME?,b\n", "spreadsheet error"),
        ("e.csv", "1.23457E+17,2\n", "rounded"),
        ("e.csv", "1;1.000\n1;2\n", "thousands"),
        ("e.csv", "id,opinion\n1,0.5\n", "table of agents"),
        ("e.csv", "0,1,0,0,1\n" * 5, "adjacency matrix"),
        ("e.csv", "1,2\n".encode("utf-16"), "not UTF-8"),
        ("e.csv", 'a,b\nb,"c\nc,d\n', "unclosed double quote"),
        ("e.csv.gz", gzip.compress(b"1 2\n" * 99)[:-9], "not a whole gzip"),
        ("e.pkl", "", "pickle"),
        ("e.gml", "graph [\nnode [ id 1\nvalue c ] ]", "line 3 has 'value c"),
        ("e.gml", "graph [ node [ id 1 ]", "cut off"),
        ("e.gml", "graph [ node [ id 1 ] node [ id 1 ] ]", "repeat 1 id"),
        ("e.gml", "a [" * 101, "limit of 100"),
        ("e.gexf", "<gexf>" + "<a>" * 101, "limit of 100"),
        ("e.gexf", "<gexf><graph>", "not valid XML"),
        ("e.graphml", '<!DOCTYPE g [<!ENTITY a "aa">]><graphml>&a;</graphml>', "entities"),
        ("e.net", "*Vertices 9999999999\n", "past the limit"),
        ("e.net", "*Vertices 2\n*Edges\n1 3\n", "no node has: '3'"),
        ("e.mtx", "%%MatrixMarket matrix coordinate pattern general\n3 3 2\n1 2\n", "cut off"),
        ("e.mtx", "%%MatrixMarket matrix coordinate pattern general\n3 2 1\n1 2\n", "square"),
    ],
    ids=lambda value: ascii(value)[:30] if isinstance(value, str) else "bytes",
)
def test_bad_files_get_their_cause(read, name, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text, name)


def test_a_gzip_bomb_is_refused(read):
    with pytest.raises(InputError, match="200 times its packed size"):
        read(gzip.compress(b"1 2\n" * 2**20) * 100, "e.txt.gz")


def test_damaged_files_are_read_or_refused_but_never_crash(read):
    made = nx.path_graph(4)
    nx.set_node_attributes(made, 0.5, "opinion")
    files = {
        "g.gml": "\n".join(nx.generate_gml(made)),
        "g.graphml": "\n".join(nx.generate_graphml(made)),
        "g.gexf": "\n".join(nx.generate_gexf(made)),
        "g.net": '*Vertices 3\n1 "a"\n2 b\n*Arcs\n1 2 1\n*Edgeslist\n2 3 1\n',
        "g.mtx": "%%MatrixMarket matrix coordinate real general\n3 3 2\n1 2 1\n2 3 1\n",
        "g.csv": 'Source,Target,Type\n"a",b,Directed\nb,c,Mutual\n',
        "g.txt": "# note\n1 2\n2\t3 4\n",
    }
    rng, refused = np.random.default_rng(0), 0
    for name, text in files.items():
        for _ in range(60):
            at, cut = rng.integers(len(text)), rng.integers(12)
            damaged = text[:at] + rng.choice(["", *'"\n\r ,;[]<-#*0é']) + text[at + cut :]
            try:
                assert read(damaged, name).size > 0
            except InputError:
                refused += 1
    assert 100 < refused < 400


def test_a_given_graph_is_named_by_its_content():
    one, same = nx.Graph([(1, 2), (2, 3)]), nx.Graph([(3, 2), (2, 1)])
    assert given_network(one).model_dump() == given_network(same).model_dump()
    nx.set_node_attributes(same, 0.5, "opinion")
    assert given_network(one).model_dump() != given_network(same).model_dump()
    assert len(given_network(one).build(Random()).ties) == 4


@pytest.mark.parametrize("seed", range(5))
def test_a_subsample_is_connected_induced_and_seeded(seed):
    made = nx.gnm_random_graph(300, 330, seed=seed, directed=True)
    nx.set_node_attributes(made, {node: node for node in made}, "age")
    whole = read_graph(made)
    part = subsample(whole, 40, Random(seed))
    inside = made.subgraph(map(int, part.ids))
    assert len(inside) == 40
    assert nx.is_weakly_connected(inside)
    assert arcs_of(part) == {(str(a), str(b)) for a, b in inside.edges}
    assert list(part.attributes["age"]) == sorted(inside)
    assert list(part.ids) == list(subsample(whole, 40, Random(seed)).ids)
    assert list(part.ids) != list(subsample(whole, 40, Random("other")).ids)
    with pytest.raises(InputError, match="largest connected part"):
        subsample(whole, 299, Random(seed))


def test_the_graph_command(tmp_path):
    app = typer.Typer()
    app.command()(graph_command)
    edges, agents = tmp_path / "[bold]e.csv", tmp_path / "a.csv"
    edges.write_text("1,2\n2,3\n")
    agents.write_text("id,opinion\n1,1\n2,3\n3,5\n")
    arguments = [str(edges), "--agents", str(agents), "--scale", "1:5"]
    found = json.loads(CliRunner().invoke(app, [*arguments, "--json"]).stdout)
    assert (found["agents"], found["ties"], found["polarization"]) == (3, 4, pytest.approx(2 / 3))
    assert "[bold]e.csv" in CliRunner().invoke(app, arguments).stdout
    for wrong in ["--direction", "up"], ["--scale", "wide"], ["--agents", "absent.csv"]:
        assert isinstance(CliRunner().invoke(app, [str(edges), *wrong]).exception, InputError)


def test_a_graph_is_described_though_its_opinions_need_a_scale(tmp_path):
    (tmp_path / "g.gml").write_text("graph [ node [ id 1 opinion 5 ] ]")
    found = describe(str(tmp_path / "g.gml"))
    assert found["agents"] == 1
    assert "--scale" in " ".join(found["notes"])


def test_settings_load_no_slow_library():
    code = (
        "import sys, agora.inputs.start, agora.inputs.given, agora_plugins.networks.files\n"
        "print({'pandas', 'pyarrow', 'networkit', 'networkx', 'scipy'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("header", [",u,v", "edge_id,person1,person2"])
@pytest.mark.parametrize("ids", ["abc", "789"])
def test_a_column_of_row_numbers_is_no_agent(read, header, ids):
    first, second, third = ids
    graph = read(f"{header}\n0,{first},{second}\n1,{second},{third}\n")
    assert (list(graph.ids), len(graph.ties)) == (list(ids), 4)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("retweeter,original_author\nann,bo\nbo,cy\n", "looks like a header"),
        ("0,1,0,1\n1,0,1,0\n0,1,0,1\n1,0,1,0\n", "adjacency matrix"),
    ],
)
def test_what_is_no_edge_is_not_read_as_one(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


NAMED = {("Ana", "Ben"), ("Ana", "Cleo"), ("Ben", "Cleo"), ("Cleo", "Eli")}


@pytest.mark.parametrize(
    "text",
    [
        "Name,Friend 1,Friend 2,Friend 3\nAna,Ben,Cleo,\nBen,,Cleo,\nCleo,Eli,-,N/A\nDev,,,\n",
        "Time;Your name;1st choice;2nd choice\n1;Ana;Ben;Cleo\n2;Ben;Cleo\n3;Cleo;Eli\n4;Dev\n",
        'Class 4b\nStudent,Age,Friends\nAna,9,"Ben, Cleo"\nBen,9,Cleo;\nCleo,8, Eli\nDev,9,none\n',
    ],
)
def test_a_nomination_sheet_gives_every_name(read, text):
    graph = read(text, "sheet.csv")
    assert list(graph.ids) == ["Ana", "Ben", "Cleo", "Dev", "Eli"]
    assert arcs_of(graph) == both(NAMED)
    assert arcs_of(read(text, "sheet.csv", "influences")) == NAMED


def test_a_comma_in_people_s_names_parts_no_nominations(read):
    graph = read('Name,Friends\n"Li, Ann","Roy, Bo; Oz, Cy"\n', "sheet.csv", "influences")
    assert arcs_of(graph) == {("Li, Ann", "Roy, Bo"), ("Li, Ann", "Oz, Cy")}


def test_numbered_edges_are_not_taken_for_nominations(read):
    with pytest.raises(InputError, match="could number the edges"):
        read("id,friend1,friend2\n1,2,3\n2,3,4\n", "sheet.csv")


@pytest.mark.parametrize(
    ("header", "arcs"),
    [
        *(
            (header, {("b", "a")})
            for header in ("Follower,Follows", "follower_id,followee_id", "Name,Follows")
        ),
        ("user,following", {("b", "a")}),
        ("Followed,Follower", {("a", "b")}),
        ("author,reader", {("a", "b")}),
        ("source,target", {("a", "b"), ("b", "a")}),
        ("Name,Friend", {("a", "b"), ("b", "a")}),
    ],
)
def test_a_header_that_says_who_reads_whom_is_obeyed(read, header, arcs):
    assert arcs_of(read(f"{header}\na,b\n", "e.csv")) == arcs
    assert arcs_of(read(f"{header}\na,b\n", "e.csv", "both")) == both(arcs)


@pytest.mark.parametrize("mark", ",;\t")
def test_a_hash_within_a_name_is_no_comment(read, mark):
    text = "source,target\nAna,Team # 1\nBen,Team # 2\n# later, and by hand\nCy,Team # 3\n"
    graph = read(text.replace(",", mark), "e.csv")
    assert list(graph.ids) == ["Ana", "Ben", "Cy", "Team # 1", "Team # 2", "Team # 3"]
    assert list(read(f"1{mark}2 # why\n2{mark}3\n#3{mark}4\n").ids) == ["1", "2", "3"]


def test_a_line_that_may_be_a_row_is_not_dropped_as_a_comment(read):
    with pytest.raises(InputError, match="'#1 fan,Ana' could be a comment or a row"):
        read("source,target\nAna,Ben\n#1 fan,Ana\n")
    graph = read('source,target\n"#1 fan",Ana\nAna,"two\n# lines"\n')
    assert list(graph.ids) == ["#1 fan", "Ana", "two\n# lines"]


@pytest.mark.parametrize(
    ("body", "arcs"),
    [
        (
            'directed 1 node [ id al label "al" ] node [ id bo ]\n'
            "edge [ id 0 source al target bo value 1.0 ]",
            {("al", "bo")},
        ),
        (
            "directed 1\nnode\n[\nid Jean Valjean\nold true\n]\nnode\n[\nid 2@é.org\n]\n"
            "edge\n[\nsource Jean Valjean\ntarget 2@é.org\n]",
            {("Jean Valjean", "2@é.org")},
        ),
        (
            "node [ id 0 x NaN ] node [ id 1 x -Inf ] edge [\nsource 0 target 1 weight Inf\n]",
            both({("0", "1")}),
        ),
        *(
            (
                f"{default} node [ id 0 ] node [ id 1 ] node [ id 2 ] "
                "edge [ source 0 target 1 directed 1 ] edge [ source 1 target 2 directed 0 ]",
                {("0", "1"), ("1", "2"), ("2", "1")},
            )
            for default in ("directed 1", "")
        ),
    ],
)
def test_gml_as_gephi_and_igraph_write_it(read, body, arcs):
    assert arcs_of(read(f"graph\n[\n{body}\n]\n", "g.gml")) == arcs


def test_a_pajek_project_s_partitions_and_vectors_are_attributes(read):
    network = '*Network friends\n*Vertices 3\n1 "c"\n2 "b"\n3 "a"\n*Edges\n1 2\n2 3\n\n'
    parts = "*Partition side.clu\n*Vertices 3\n1\n1\n2\n*Vector age\n*Vertices 3\n7\n8\n9.5\n"
    graph = read(f"{network}{parts}*Cluster few\n1\n", "g.paj")
    assert arcs_of(graph) == both({("a", "b"), ("b", "c")})
    assert [list(graph.attributes[name]) for name in ("side", "age")] == [[2, 1, 1], [9.5, 8, 7]]
    with pytest.raises(InputError, match="not one Pajek network: line 21"):
        read(network + parts + network, "g.paj")


@pytest.mark.parametrize("text", ["node1,node2\nAna,Ben\n", "user_b,user_a\nBen,Ana\n"])
def test_numbered_columns_are_a_header_in_either_order(tmp_path, text):
    (tmp_path / "e.csv").write_text(text)
    graph = read_graph(tmp_path / "e.csv", "influences")
    assert (graph.ids.tolist(), graph.ties.authors.tolist()) == (["Ana", "Ben"], [0])
