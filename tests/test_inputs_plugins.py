import hashlib
import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import networkx as nx
import numpy as np
import platformdirs
import pytest

from agora import Distribution, InputError, Network, Random, StudyError, read_graph
from agora_plugins.networks import hyperbolic, published

GENERATORS = ["hyperbolic", "barabasi-albert", "erdos-renyi", "watts-strogatz", "block-model"]


def built(name, seed=0, **settings):
    return Network.model_validate({"type": name, **settings}).build(Random(seed))


@pytest.mark.parametrize("name", GENERATORS)
def test_generators_are_seeded_and_two_way(name):
    graph = built(name)
    assert graph.synthetic
    assert list(graph.ids) == [str(n) for n in range(50)]
    assert graph.ties == graph.ties.reversed == built(name).ties != built(name, 1).ties


@pytest.mark.parametrize("seed", range(10))
def test_the_papers_sizes(seed):
    edges = [len(built(name, seed).ties) // 2 for name in GENERATORS[1:4]]
    assert edges == [96, 96, 100]
    assert nx.is_connected(nx.Graph(built("hyperbolic", seed).ties.matrix()))


def test_hyperbolic_mean_degree():
    degrees = [len(built("hyperbolic", seed).ties) / 50 for seed in range(20)]
    assert np.mean(degrees) == pytest.approx(4, rel=0.15)


@pytest.mark.parametrize("temperature", [0, 0.25, 0.8])
def test_hyperbolic_edges_have_the_models_chances(temperature):
    generator, radius = np.random.default_rng(0), 9
    radii, angles = hyperbolic.points(200, radius, 2.5, generator)
    cosh = np.outer(np.cosh(radii), np.cosh(radii))
    cosh -= np.outer(np.sinh(radii), np.sinh(radii)) * np.cos(angles[:, None] - angles)
    upper = np.triu_indices(200, 1)
    distance = np.arccosh(cosh[upper])
    counts = np.zeros((200, 200))
    for _ in range(30):
        np.add.at(counts, (*hyperbolic.edges(radii, angles, radius, temperature, generator),), 1)
    seen = (counts + counts.T)[upper]
    if not temperature:
        assert np.array_equal(seen, 30 * (distance < radius))
        return
    expected = 30 / (1 + np.exp((distance - radius) / (2 * temperature)))
    for band in np.unique(distance // 1):
        mean = expected[distance // 1 == band].sum()
        assert abs(seen[distance // 1 == band].sum() - mean) < 4 * mean**0.5 + 1


@pytest.mark.parametrize("agents", [2, 6, 7])
def test_every_pair_can_be_drawn(agents):
    pairs = agents * (agents - 1) // 2
    assert len(built("erdos-renyi", agents=agents, edges=pairs).ties) == 2 * pairs


def test_block_model_densities():
    graph = built("block-model", agents=600, blocks=2, within=0.2, between=0.05)
    block = graph.attributes["block"]
    inside = np.count_nonzero(block[graph.ties.authors] == block[graph.ties.readers])
    assert inside / (600 * 299) == pytest.approx(0.2, rel=0.03)
    assert (len(graph.ties) - inside) / (600 * 300) == pytest.approx(0.05, rel=0.05)


@pytest.mark.parametrize("name", ["hyperbolic", "barabasi-albert", "watts-strogatz", "block-model"])
def test_too_few_agents(name):
    with pytest.raises(StudyError, match="too few"):
        built(name, agents=2)


def test_community_opinions_have_the_two_spreads():
    graph = read_graph(nx.caveman_graph(400, 10))
    opinions = Distribution.model_validate("communities").draw(graph, Random(0)).reshape(400, 10)
    assert opinions.var(axis=1, ddof=1).mean() == pytest.approx(0.35**2, rel=0.1)
    assert opinions.mean(axis=1).var() == pytest.approx(0.6**2 + 0.35**2 / 10, rel=0.2)


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """Serves an archive of a 200-user ring, where user n first says 0.25 + n / 400."""
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as files:
        for site in "twitter", "reddit":
            ring = "".join(f"{n}\t{(n + 1) % 200}\n" for n in range(200))
            said = "".join(f"{n}\t7\t1\n{n}\t3\t{0.25 + n / 400}\n" for n in range(203))
            files.writestr(f"edges_{site}.txt", ring)
            files.writestr(f"{site}_opinion.txt", said)
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(archive.getvalue())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("AGORA_DATA_URL", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(platformdirs, "user_cache_path", lambda _: tmp_path)
        monkeypatch.setattr(published, "SHA256", hashlib.sha256(archive.getvalue()).hexdigest())
        yield requests
        server.shutdown()


def test_published_networks_are_fetched_once_and_drawn_for_each_seed(mirror):
    whole = built("reddit", draw=None)
    assert whole.attributes["opinion"] == pytest.approx(np.arange(200) / 200 - 0.5)
    reddit, twitter = built("reddit", 1), built("twitter", 2)
    assert list(reddit.ids) != list(twitter.ids)
    assert 120 < reddit.size < 150
    assert reddit.ties.out_degree.min() == 1
    assert reddit.attributes["opinion"] == pytest.approx(reddit.ids.astype(int) / 200 - 0.5)
    assert (twitter.attributes["opinion"].min(), twitter.attributes["opinion"].max()) == (-1, 1)
    assert mirror == ["/RedditTwitterDatasets.zip"]


def test_a_wrong_checksum_is_refused_and_not_kept(mirror, monkeypatch, tmp_path):
    monkeypatch.setattr(published, "SHA256", "0" * 64)
    with pytest.raises(InputError, match="checksum is wrong"):
        built("twitter")
    assert not list(tmp_path.rglob("*.zip"))
