"""What the explorer's page holds, and its budget. test_explorer_browser.py drives it."""

import base64
import json
import re
import subprocess
import sys
import zlib
from itertools import count

import numpy as np
import pytest

import agora
from agora.reporting.explorer import library
from agora.reporting.explorer.extract import Extract
from agora.reporting.layout import turned_like

STUDY = {
    "network": {"type": "watts-strogatz", "agents": 16},
    "steps": 30,
    "seeds": 3,
    "metrics": {"extremization": False},
    "conditions": {
        "baseline": None,
        "feed": {"interventions": ["feed"]},
        "attack": {
            "interventions": {"manipulators": {}},
            "grid": {"interventions.manipulators.budget": [1, 2]},
        },
    },
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("explored")
    return agora.run(STUDY, out=folder / "out", cache=folder / "cache", quiet=True, report=False)


def report(results, **choice):
    page = agora.report(results.path, **choice).read_text(encoding="utf-8")
    return page, dict(re.findall(r'type="text/plain" id="explorer-([\w-]+)">(.*?)<', page))


def unpacked(text):
    return json.loads(zlib.decompress(base64.b64decode(text)))


def held(parts):
    variants = unpacked(parts["index"])["variants"]
    return {(one["label"], int(run["seed"])) for one in variants for run in one["runs"]}


def test_a_small_study_is_there_whole_with_the_librarys_licence(results):
    page, parts = report(results)
    assert len(held(parts)) == 12 and "The explorer holds" not in page
    assert "Redistribution and use in source and binary forms" in page
    [entry] = [one for one in unpacked(parts["index"])["variants"] if one["label"] == "feed"]
    data = unpacked(parts[f"part-{entry['runs'][1]['part']}"])
    stored = results.opinions.query("condition == 'feed' and seed == 1")["opinion"]
    assert np.cumsum(data["opinions"], axis=0).ravel() / 1000 == pytest.approx(stored, abs=5e-4)


class AllSpeak(agora.Channel):
    def turns(self, world, rng):
        return (agora.Turn(str(n), world.everyone) for n in count())


class OneSpeaks(agora.Channel):
    def turns(self, world, rng):
        return (agora.Turn(str(n), world.everyone[:1]) for n in count())


class TwoSpeak(agora.Channel):
    def turns(self, world, rng):
        return (agora.Turn(str(n), world.everyone[:2]) for n in count())


class Whispers(OneSpeaks):
    def deliver(self, turn, ties, rng):
        return agora.Deliveries(np.array([9]), np.array([0]))


def extracted(**settings):
    study = {"network": STUDY["network"], "steps": 3, "seeds": 1} | settings
    [run] = agora.run(study, out="out", quiet=True, report=False).runs
    return run, unpacked(Extract(run).within(10**6))


@pytest.mark.parametrize(
    ("channel", "all_post"),
    [(AllSpeak(), True), (OneSpeaks(), False), (TwoSpeak(), None), (Whispers(), None)],
)
def test_who_read_what_is_told_from_what_a_channel_did_and_not_from_its_name(channel, all_post):
    _, data = extracted(channel=channel, interventions=["neutral-content"])
    assert data["allPost"] is all_post


def test_a_summarised_networks_followers_include_the_ties_that_were_added():
    network = {"type": "watts-strogatz", "agents": 1001}
    run, data = extracted(network=network, interventions=["broadened-ties"])
    followers = np.bincount(run.table("ties")["author"].to_numpy())
    assert data["followers"] == followers[list(map(int, data["ids"]))].tolist()


def test_runs_are_left_out_seed_by_seed_and_the_page_says_so(results):
    page, parts = report(results, explorer_mb=0.2)  # time for three runs
    assert held(parts) == {("baseline", 0), ("feed", 0), ("attack (budget 2)", 0)}
    assert "holds 3 of the 12 runs" in page and "--explorer-mb" in page


@pytest.mark.parametrize("megabytes", [0.0005, 0.005, 0.02])
def test_the_runs_never_take_more_than_their_room(results, megabytes):
    page, parts = report(results, explorer_mb=megabytes)
    assert sum(len(text) for name, text in parts.items() if "part" in name) <= megabytes * 1e6
    assert f"holds {2 if parts else 0} of the 12 runs" in page
    assert bool(parts) == (megabytes > 0.001)


def test_a_chosen_run_comes_with_its_baseline(results):
    page, parts = report(results, only=["attack (budget=1)"], seeds=[2])
    assert held(parts) == {("baseline", 2), ("attack (budget 1)", 2)}
    assert "as was asked" in page
    assert len(held(report(results, only="attack")[1])) == 9
    assert "explorer-" not in report(results, explorer_mb=0)[0]


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"only": ["atack"]}, "'atack' is no condition.*attack"),
        ({"seeds": [3]}, "no seed 3.*0 to 2"),
        ({"seeds": 1}, r"as a list.*seeds=\[1\]"),
        ({"explorer_mb": -1}, "from 0 to 400"),
        ({"explorer_mb": float("nan")}, "from 0 to 400"),
    ],
)
def test_a_wrong_choice_is_refused(results, choice, message):
    with pytest.raises(agora.InputError, match=message):
        agora.report(results.path, **choice)


def test_without_the_library_the_rest_of_the_report_is_written(results, monkeypatch):
    monkeypatch.setattr(library, "find_spec", lambda name: None)
    library.bokeh.cache_clear()
    page, parts = report(results)
    assert "It needs Bokeh" in page and "The network" in page and not parts


def test_the_library_is_read_and_never_imported():
    code = (
        "import sys; from agora.reporting.explorer.library import bokeh;"
        "assert 'Bokeh' in bokeh().source and 'bokeh' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("mirror", [1, -1])
def test_a_turned_layout_is_turned_back(mirror):
    places = np.random.default_rng(0).uniform(-1, 1, (9, 2))
    places /= np.abs(places).max()
    turned = places * [1, mirror] @ [[0.6, 0.8], [-0.8, 0.6]]
    assert turned_like(turned, places) == pytest.approx(places)
