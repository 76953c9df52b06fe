"""The two rewiring kernels against brute force, and the stopping rule on constructed histories."""

import tracemalloc
from collections import Counter
from itertools import combinations, cycle, islice

import numpy as np
import pytest
from scipy.stats import chisquare

from agora import Random, Ties
from agora_plugins.coevolution.game import Game
from agora_plugins.coevolution.nearest import Nearest


def distances(expressed, intrinsic):
    table = np.abs(np.subtract.outer(intrinsic, expressed))
    np.fill_diagonal(table, np.inf)
    return table


def drawn_sets(channel, expressed, intrinsic, draws):
    counts = [Counter() for _ in expressed]
    for draw in range(draws):
        ties = channel.ties_for(np.array(expressed), np.array(intrinsic), Random(draw))
        for reader, count in enumerate(counts):
            count[tuple(ties.sources(reader).tolist())] += 1
    return counts


def test_others_expressed_opinions_are_compared_with_ones_own_intrinsic_one():
    expressed, intrinsic = np.array([-0.9, -0.2, 0.1, 0.8]), np.array([0.9, -0.2, -1, 0.0])
    ties = Nearest(k=2).ties_for(expressed, intrinsic, Random(0))
    assert [ties.sources(one).tolist() for one in range(4)] == [[2, 3], [0, 2], [0, 1], [1, 2]]


@pytest.mark.parametrize("levels", [1, 3, 50, 10**9])
def test_the_nearest_are_those_of_a_full_distance_matrix(levels):
    rng = np.random.default_rng(levels)
    for case in range(120):
        size = rng.integers(2, 16)
        k = int(rng.integers(1, size))
        expressed, intrinsic = np.round(rng.uniform(-1, 1, (2, size)) * levels) / levels
        ties = Nearest(k=k).ties_for(expressed, intrinsic, Random(case))
        for reader, row in enumerate(distances(expressed, intrinsic)):
            assert sorted(row[ties.sources(reader)]) == sorted(row)[:k]


def test_tied_peers_on_both_sides_are_drawn_evenly():
    expressed = [0.5, -0.5, -0.5, 0.5, 0.5, 0.25, 1.0]
    counts = drawn_sets(Nearest(k=3), expressed, [0.0] * 7, 600)[0]
    assert counts.keys() == {(*pair, 5) for pair in combinations((1, 2, 3, 4), 2)}
    assert chisquare(list(counts.values())).pvalue > 0.001


def test_each_agent_breaks_its_ties_by_a_draw_of_its_own():
    same = np.zeros(2000)
    ties = Nearest().ties_for(same, same, Random(1))
    assert (ties.in_degree == 5).all()
    assert ties.out_degree.max() < 20
    assert abs(np.corrcoef(ties.out_degree, np.arange(2000))[0, 1]) < 0.07
    assert ties == Nearest().ties_for(same, same, Random(1))
    assert ties != Nearest().ties_for(same, same, Random(2))


@pytest.mark.parametrize(("k", "beta"), [(2, 2.0), (3, 1.5), (1, 0.0)])
def test_the_finite_beta_kernel_agrees_with_enumeration(k, beta):
    expressed, intrinsic = [-0.8, -0.3, 0.1, 0.1, 0.6, 0.9], [-1, 0.4, 0.1, -0.5, 0.6, 1]
    draws = 1500
    counts = drawn_sets(Nearest(k=k, beta=beta), expressed, intrinsic, draws)
    weights = np.exp(-beta * np.abs(np.subtract.outer(intrinsic, expressed)))
    seen, expected = [], []
    for reader, count in enumerate(counts):
        sets = list(combinations([one for one in range(6) if one != reader], k))
        products = np.array([weights[reader, list(one)].prod() for one in sets])
        assert count.keys() <= set(sets)
        seen += [count[one] for one in sets]
        expected += list(draws * products / products.sum())
    assert chisquare(seen, expected, ddof=5).pvalue > 0.001


@pytest.mark.parametrize("k", [5, 39])
def test_a_huge_beta_gives_the_nearest_although_everyone_is_nearest_to_themselves(k):
    opinions = np.random.default_rng(0).uniform(-1, 1, 40)
    sharp = Nearest(k=k, beta=1e6).ties_for(opinions, opinions, Random(0))
    assert sharp == Nearest(k=k).ties_for(opinions, opinions, Random(0))


@pytest.mark.parametrize("beta", [None, 30])
@pytest.mark.parametrize("levels", [1, 10**9])
def test_memory_is_linear_in_the_agents(beta, levels):
    size = 20_000
    opinions = np.round(np.random.default_rng(0).uniform(-1, 1, size) * levels) / levels
    tracemalloc.start()
    ties = Nearest(beta=beta).ties_for(opinions, opinions, Random(0))
    Game.on(ties, opinions, np.full(size, 0.5)).price_of_anarchy(opinions)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2000 * size  # a tenth of an N x N array of bytes


def ring(shift, size=200, moved=None):
    """Everyone reads the next agent, except that the first `moved` read the one `shift` on."""
    readers = np.arange(size)
    shifts = np.where(readers < (size if moved is None else moved), shift, 1)
    return Ties(size, (readers + shifts) % size, readers)


def first_stop(graphs, **rule):
    channel, history = Nearest(stopping=rule), [ring(199)]
    for step, ties in enumerate(islice(graphs, 120), 1):
        history.append(ties)
        if stop := channel.stop(step, history):
            return stop
    return None


def test_a_fixed_point_needs_five_repeats_and_the_run_goes_on_to_step_35():
    stop = first_stop([ring(2), *[ring(3)] * 20])
    assert stop == (17, 35, {"t_conv": 7, "attractor": "fixed_point"})


def test_four_repeats_are_not_persistent():
    assert first_stop(ring(1 + step // 5) for step in range(24)) is None


@pytest.mark.parametrize("period", [2, 3, 20])
def test_a_limit_cycle_is_named_by_its_shortest_period(period):
    stop = first_stop(cycle(map(ring, range(1, period + 1))))
    assert stop.findings == {"t_conv": period + 5, "attractor": f"limit_cycle:{period}"}


def test_steady_churn_is_a_plateau_after_two_windows_and_the_patience():
    stop = first_stop(ring(step, moved=20) for step in range(2, 150))
    assert stop == (35, 35, {"t_conv": 25, "attractor": "plateau"})


def test_a_plateau_waits_until_both_windows_are_past_a_change():
    # Retention is 0.5 up to step 15 and then 0.9, so one old value moves a window's mean by 4%.
    graphs = (ring(step + 1, moved=100 if step < 15 else 20) for step in range(1, 150))
    assert first_stop(graphs) == (49, 49, {"t_conv": 39, "attractor": "plateau"})


def test_a_cycle_beyond_the_longest_period_is_a_plateau():
    graphs = cycle(ring(shift, moved=20) for shift in range(2, 6))
    assert first_stop(graphs, max_period=3).findings["attractor"] == "plateau"


def test_churn_that_keeps_growing_never_settles():
    assert first_stop(ring(step + 1, moved=step) for step in range(1, 150)) is None
