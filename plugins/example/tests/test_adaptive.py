import networkx as nx
import pytest
from agora_example import AdaptiveManipulators

import agora
from agora import testing

ATTACK = {"manipulators": {"budget": 1, "strategy": "degree"}}


def test_it_keeps_the_contract():
    testing.check_plugin(AdaptiveManipulators(), interventions=ATTACK)


def test_each_post_is_just_beyond_the_audience(tmp_path):
    graph = nx.DiGraph([(0, 1), (0, 2)])
    nx.set_node_attributes(graph, {0: 0.1, 1: -0.6, 2: -0.2}, "opinion")
    silent = {"activeness": {"type": "constant", "value": 0}}
    study = {"interventions": ATTACK, "updater": "degroot", "population": silent}
    study["population"]["stubbornness"] = {"type": "constant", "value": 0.5}
    results = agora.run(
        study, interventions=[AdaptiveManipulators()], graph=graph, steps=3, seeds=1, out=tmp_path
    )
    # The audience starts at -0.4 and comes half of the way each time.
    assert results.posts["stance"].tolist() == pytest.approx([-0.1, 0.05, 0.2])
