"""Study files: conditions, grids, changes from the command line, and mistakes."""

from pathlib import Path

import numpy as np
import pytest
from scripted import CALLS, Scripted, run

import agora

STUDY = """
steps: 4
seeds: 2
network: {type: erdos-renyi, agents: 12, edges: 20}
grid:
  topic: [tea, coffee]
  interventions.manipulators.budget: [1, 2]
conditions:
  baseline:
  attack:
    interventions: {manipulators: {strategy: degree}}
  moderated:
    extends: attack
    interventions: [neutral-moderators]
    grid:
      interventions.neutral-moderators.budget: [1]
presets:
  small: {only: [attack], set: {seeds: 1, topic: tea}}
"""


@pytest.fixture
def study():
    Path("mine.yaml").write_text(STUDY)
    return "mine.yaml"


def test_conditions_times_grid_times_seeds(study):
    results = run(study)
    summary = results.summary
    assert results.axes == ["topic", "manipulators.budget", "neutral-moderators.budget"]
    # An axis inside an intervention applies only where that intervention is.
    assert summary["condition"].value_counts().to_dict() == {
        "baseline": 4,
        "attack": 8,
        "moderated": 8,
    }
    roles = results.agents.query("role == 'manipulator'")
    assert (
        roles.groupby(["condition", "seed", "topic", "manipulators.budget"]).size().tolist()
    ) == [1, 2] * 8
    variants = {variant.id: variant for variant in results.variants}
    last = results.variants[-1]
    assert variants[last.baseline].label == "baseline (topic=coffee)"
    assert variants[last.parent].label == "attack (topic=coffee, manipulators.budget=2)"


def test_set_pins_an_axis_and_presets_come_before_options(study):
    pinned = run(study, set={"manipulators.budget": 3}, topic="milk", seeds=1).summary
    assert pinned["topic"].tolist() == ["milk"] * 3
    assert pinned["manipulators.budget"].tolist()[1:] == [3, 3]
    small = run(study, preset="small", topic="coffee").summary
    assert (
        small[["condition", "seed", "topic"]].to_numpy().tolist() == [["attack", 0, "coffee"]] * 2
    )


def test_set_inside_an_intervention_leaves_the_baseline_alone():
    agents = run("demo", steps=0, seeds=1, set={"interventions.manipulators.budget": 2}).agents
    counts = agents.query("role == 'manipulator'")["condition"].value_counts()
    assert counts.to_dict() == {"attack": 2, "filtered": 2}


def variants_of(study, **options):
    """Each variant's label, with its interventions' settings and its number of agents."""
    results = run({"steps": 0, "seeds": 1} | study, **options)
    return {
        one.variant.label: (one.variant.scenario["interventions"], one.graph.size)
        for one in results.runs
    }


ATTACKED = {"conditions": {"baseline": {}, "attack": {"interventions": ["manipulators"]}}}


@pytest.mark.parametrize(
    "change",
    [
        {"set": {"interventions.manipulators": {"budget": 3}}},
        {"set": {"interventions": {"manipulators": {"budget": 3}}}},
        {"grid": {"strength": {"weak": {"interventions.manipulators.budget": 3}}}},
        {"grid": {"interventions.manipulators": [{"budget": np.int64(3)}]}},
        {"grid": {"interventions.manipulators.budget": list(np.arange(3, 4))}},
    ],
)
def test_no_spelling_of_a_setting_puts_its_intervention_in_the_control(change):
    found = variants_of(ATTACKED | change)
    assert found.pop("baseline")[0] == {}
    assert [one["manipulators"]["budget"] for one, _ in found.values()] == [3]


def test_a_setting_follows_an_intervention_that_an_axis_adds():
    def thresholds(grid, **options):
        found = variants_of({"grid": grid}, **options)
        return [one.get("filtering", {}).get("threshold") for one, _ in found.values()]

    switch = {
        "interventions.filtering.threshold": [0.2, 0.3],
        "interventions.filtering": [False, True],
    }
    assert thresholds(switch) == [None, 0.2, 0.3]
    levels = {"none": None, "mild": {"interventions": ["filtering"]}}
    assert thresholds({"defence": levels}, set={"interventions.filtering.threshold": 0.3}) == [
        None,
        0.3,
    ]
    strict = {"strict": {"interventions.filtering.threshold": 0.1}}
    assert thresholds({"defence": levels | strict}) == [None, 0.5, 0.1]


def test_every_row_has_the_settings_that_it_shows():
    grid = {"network.agents": [20, 30], "network": ["barabasi-albert", "watts-strogatz"]}
    assert [size for _, size in variants_of({"grid": grid}).values()] == [20, 20, 30, 30]
    sized = {"network": {"type": "hyperbolic", "agents": 80}}
    assert variants_of(sized, graph="hyperbolic")["baseline"][1] == 80
    with pytest.raises(agora.StudyError, match="also sets topic"):
        variants_of({"grid": {"topic": ["a"], "other": {"b": {"topic": "b"}}}})
    Path("agents.csv").write_text("id,opinion\n" + "".join(f"{n},-0.5\n" for n in range(30)))
    with pytest.raises(agora.StudyError, match=r"network\.agents.*agents\.csv"):
        variants_of({"grid": {"network.agents": [20, 200]}}, agents="agents.csv")


def test_a_conditions_own_value_beats_an_axis_that_it_inherits():
    key = "interventions.manipulators.budget"
    conditions = {"attack": {"grid": {key: [2, 4]}}, "big": {"extends": "attack", key: 10}}
    found = variants_of({"conditions": conditions})
    assert {label: one["manipulators"]["budget"] for label, (one, _) in found.items()} == {
        "attack (budget=2)": 2,
        "attack (budget=4)": 4,
        "big": 10,
    }


def test_a_settings_own_name_is_not_taken_for_an_axis():
    study = {"grid": {"interventions.mix.updater": ["degroot", "pull"]}, "steps": 0, "seeds": 1}
    results = run(
        study, set={"updater": "bounded-confidence", "population.stubbornness.mean": 0.65}
    )
    assert {one.scenario["updater"]["type"] for one in results.variants} == {"bounded-confidence"}
    assert results.summary["updater"].tolist() == ["degroot", "pull"]
    assert results.variants[0].inputs["population"]["stubbornness"]["mean"] == 0.65


def test_pairs_are_of_like_with_like():
    conditions = {
        "control": {},
        "attack": {
            "grid": {"interventions.manipulators.budget": [2]},
            "population.stubbornness.mean": 0.9,
        },
        "guard": {"baseline": "attack", "grid": {"interventions.neutral-moderators.budget": [2]}},
        "named": {"interventions.manipulators": {"strategy": "random"}},
        "renamed": {"interventions.bots": {"type": "manipulators", "strategy": "random"}},
    }
    conditions["attack"]["interventions"] = ["manipulators"]
    results = run({"conditions": conditions, "steps": 0, "seeds": 1})
    control, attack, guard, *_ = results.variants
    assert (attack.baseline, guard.baseline) == (control.id, None)
    ordinary = results.paired.query("metric == 'polarization_ordinary'")
    assert ordinary["value"].tolist() == ordinary["baseline"].tolist()
    assert results.runs[3].table("agents").equals(results.runs[4].table("agents"))


def test_an_edited_plugin_never_gets_its_old_results():
    class Mine(agora.Metric):
        def measure(self, view, rng):
            return {"mine": 1}

    first = Mine()

    class Mine(agora.Metric):
        def measure(self, view, rng):
            return {"mine": 2}

    small = {"steps": 0, "seeds": 1}
    assert [run(small, metrics=one).summary["mine"][0] for one in (first, Mine())] == [1, 2]
    run(small, metrics=first, out="run")
    with pytest.raises(agora.FolderError, match="code of its plugin 'mine'"):
        run(small, metrics=Mine(), out="run")


def test_a_test_servers_results_never_pass_for_another_hosts(server, monkeypatch):
    small = {"provider": "deepseek", "steps": 1, "seeds": 1}
    first, _ = run(small), run(small, out="run")
    monkeypatch.setenv("DEEPSEEK_API_BASE", server.url.replace("127.0.0.1", "localhost"))
    assert run(small).path != first.path
    with pytest.raises(agora.FolderError, match=r"came from http://127\.0\.0\.1"):
        run(small, out="run")


@pytest.mark.parametrize("more", [{"seeds": 3}, {"steps": 20}])
def test_after_an_extension_that_was_stopped_the_first_command_gives_its_results_back(more):
    options = {"provider": Scripted(), "steps": 5, "seeds": 1, "out": "run"}
    spent, table = run("demo", **options).manifest.cost, Path("run/metrics.csv")
    before = table.read_bytes()
    with pytest.raises(agora.CostError):
        run("demo", max_cost=1.8 * spent, **options | more)
    CALLS.clear()
    run("demo", **options)
    assert (table.read_bytes(), CALLS) == (before, [])
    assert agora.replay("run", quiet=True).complete


def test_a_grid_over_networks_providers_and_prompt_files():
    Path("curt.jinja").write_text("Curtly, on {{ topic }}: you stand at {{ percent }}.")
    grid = {
        "network": ["barabasi-albert", "watts-strogatz"],
        "provider": [None, Scripted()],
        "wording": {"ours": None, "curt": {"prompts.post": "curt.jinja"}},
    }
    CALLS.clear()
    results = run({"grid": grid, "steps": 2, "seeds": 1}, out="run")
    assert len(results.runs) == 8
    assert sum(prompt.startswith("Curtly, on remote work") for prompt in CALLS) >= 2
    assert [len(one.graph.ties) for one in results.runs[::4]] == [192, 200]
    Path("curt.jinja").unlink()
    assert agora.replay("run", quiet=True).complete


def test_an_axis_of_opinion_columns_fits_the_table():
    levels = {name: {"topic": name, "population.column": name} for name in ("tea", "coffee")}
    study = {"grid": {"topic": levels}, "steps": 0, "seeds": 1}
    for column in ("tea", "opinion"):
        rows = "".join(f"{n},{n / 10 - 0.5}\n" for n in range(10))
        Path(f"{column}.csv").write_text(f"id,{column}\n{rows}")
    assert run(study, agents="tea.csv").summary["topic"].tolist() == ["tea"]
    assert run(study, agents="opinion.csv").axes == []
    with pytest.raises(agora.StudyError, match="--topic"):
        run(study, agents="opinion.csv", provider=Scripted())
    (one,) = run(study, agents="opinion.csv", provider=Scripted(), topic="tea").runs
    assert (one.variant.scenario["topic"], one.opinions_at().min()) == ("tea", -0.5)


@pytest.mark.parametrize(
    ("top", "mark"),
    [
        ("# Survey, wave 1\nid,opinion\n", ","),
        ("Survey,2024\nid,opinion\n", ","),
        ("", ","),
        ("id opinion\n", " "),
    ],
)
@pytest.mark.parametrize("given", [{"agents": "t.csv"}, {"set": {"population.file": "t.csv"}}])
def test_that_axis_fits_the_table_however_it_was_saved_or_named(top, mark, given):
    levels = {name: {"population.column": name} for name in ("tea", "coffee")}
    Path("t.csv").write_text(top + "".join(f"{n}{mark}{n / 8 - 0.5}\n" for n in range(8)))
    (scenario,) = agora.scenarios({"grid": {"topic": levels}}, **given).values()
    assert agora.start_of(scenario).opinions.tolist() == [n / 8 - 0.5 for n in range(8)]


def test_naming_a_graph_replaces_an_axis_of_graphs():
    Path("edges.txt").write_text("a b\nb c\n")
    grid = {"topology": {"ba": {"network": "barabasi-albert"}, "ws": {"network": "watts-strogatz"}}}
    (one,) = run(
        {"grid": grid, "steps": 1, "seeds": 1}, graph="edges.txt", direction="follows"
    ).runs
    assert one.graph.ties.sources(0).tolist() == [1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("stpes: 5", "bad.yaml: 'stpes' is not a setting. Did you mean 'steps'"),
        ("conditions: {a: {topc: x}}", "bad.yaml: conditions.a: 'topc' .* Did you mean 'topic'"),
        (
            "conditions: {a: {interventions: {manipulators: {budgte: 2}}}}",
            "bad.yaml, condition 'a': interventions.manipulators: 'budgte' .* mean 'budget'",
        ),
        ("interventions: [manipulator]", "bad.yaml: .*'manipulator' .* mean 'manipulators'"),
        ("interventions: {manipulators: {strategy: degre}}", "strategy: .* mean 'degree'"),
        ("interventions: {manipulators: {budget: -1}}", "budget: .* equal to 0, not -1"),
        ("interventions: {manipulators: {persistence: x}}", "'persistent' or 'susceptible'"),
        ("interventions: [feed, feed]", "'feed' is listed twice"),
        ("grid: {topc: [a, b]}", "bad.yaml: 'topc' .* mean 'topic'"),
        ("grid: {topic: [a, a]}", "lists a value twice"),
        ("grid: {topic: a}", "bad.yaml: grid.topic"),
        ("conditions: {attack: {}, b: {extends: atack}}", "no condition 'atack'. .* 'attack'"),
        ("conditions: {a: {extends: b}, b: {extends: a}}", "extends itself"),
        ("prompts: {post: {text: '{{ x'}}", "prompts.post.* line 1"),
        ("prompts: {post: gone.jinja}", "no file .*gone.jinja"),
        ("steps: 1\nsteps: 2", "line 2 repeats the key 'steps'"),
        ("steps: 1\n  seeds: [", "bad.yaml, line 2"),
        ("seeds: 0", "seeds: .* not 0"),
        ("agents: a.csv", "--agents is `population.file`"),
        ("network: gone.csv", "no file .*gone.csv"),
        ("interventions: {manipulators: 1}", "interventions.manipulators"),
        ("analysis: {margins: {polarisation: 0.1}}", "margins.* mean 'polarization'"),
        ("- a", "mapping of settings"),
        ("seeds: 100000\ngrid: {topic: [a, b]}", "limit of 100,000 runs"),
    ],
)
def test_a_mistake_gets_the_file_the_key_and_the_nearest_name(text, message):
    Path("bad.yaml").write_text(text)
    with pytest.raises(agora.StudyError, match=message):
        run("bad.yaml")
    assert not Path("runs").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"only": "atack"}, "Did you mean 'attack'"),
        ({"set": {"stesp": 1}}, "Did you mean 'steps'"),
        ({"set": {"network.agnets": 1}}, "Did you mean 'agents'"),
        ({"set": {"seeds": []}}, "seeds"),
        ({"preset": "x"}, "no preset"),
        ({"graph": "twiter"}, "Did you mean 'twitter'"),
        ({"graph": "gone.csv"}, "no file gone.csv"),
        ({"max_cots": 1}, "Did you mean 'max_cost'"),
        ({"steps": -1}, "steps: .* not -1"),
    ],
)
def test_a_mistaken_option(options, message):
    with pytest.raises(agora.StudyError, match=message):
        run("demo", **options)


def test_an_undefined_name_in_a_prompt_is_an_error_before_any_call():
    CALLS.clear()
    with pytest.raises(agora.StudyError, match=r"'rating'.* 'psot' is undefined.* post, posts"):
        run({"prompts": {"rating": {"text": "{{ psot }}"}}}, provider=Scripted(), steps=5)
    assert not CALLS


def test_yaml_reads_as_people_mean_it():
    Path("agents.csv").write_text("id,opinion\n" + "".join(f"{n},{n % 5 + 1}\n" for n in range(10)))
    text = "topic: no\nsteps: 1e1\nseeds: 1\npopulation: {file: agents.csv, scale: 1:5}\n"
    Path("mine.yaml").write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    (one,) = run("mine.yaml").runs
    assert (one.variant.scenario["topic"], one.outcome.steps) == ("no", 10)
    assert set(one.opinions_at(0)) == {-1, -0.5, 0, 0.5, 1}


def test_adding_seeds_conditions_or_steps_pays_only_for_what_is_new():
    def tables(folder):
        return [Path(folder, name).read_bytes() for name in ("summary.csv", "metrics.csv")]

    def grow(**options):
        CALLS.clear()
        # A new cache each time: the folder's own recording must be enough.
        cache = f"cache{len(list(Path().glob('cache*')))}"
        return run("demo", provider=Scripted(), cache=cache, **options), len(CALLS)

    first, paid = grow(out="run", only="baseline", seeds=1, steps=10)
    finished = first.runs[0].path / "run.json"
    written = finished.stat().st_mtime_ns
    paid += grow(out="run", seeds=2, steps=10)[1]
    assert finished.stat().st_mtime_ns == written
    grown, last = grow(out="run", seeds=2, steps=20)
    whole, at_once = grow(out="whole", seeds=2, steps=20)
    assert tables("run") == tables("whole")
    assert paid + last == at_once
    assert grown.manifest.cost == pytest.approx(whole.manifest.cost)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"topic": "tea"}, "topic is 'remote work', not 'tea'"),
        ({"steps": 2}, "3 steps, not 2"),
        ({"seeds": 1}, "seed 1"),
        ({"only": "attack"}, "it has baseline"),
        ({"set": {"prompts.post": {"text": "Hi"}}}, "prompt 'post' has other wording"),
        ({"edges": "a b\nb c\nc d\n"}, "network.path had other content"),
    ],
)
def test_another_study_is_refused_and_nothing_is_touched(change, message):
    Path("edges.txt").write_text("a b\nb c\n")
    options = {"provider": Scripted(), "graph": "edges.txt", "steps": 3, "seeds": 2, "out": "run"}
    run("demo", **options)
    before = {path: path.read_bytes() for path in Path("run").rglob("*") if path.is_file()}
    Path("edges.txt").write_text(change.pop("edges", "a b\nb c\n"))
    with pytest.raises(agora.FolderError, match=message):
        run("demo", **options | change)
    assert before == {path: path.read_bytes() for path in Path("run").rglob("*") if path.is_file()}


def test_extending_a_folder_keeps_the_users_own_files():
    agora.run("demo", steps=2, seeds=1, out="run", quiet=True)
    own = {Path("run/summary_notes.csv"), Path("run/figures/mine.svg")}
    for path in own:
        path.write_text("mine")
    run("demo", steps=3, seeds=1, out="run")
    assert {*Path("run/figures").iterdir(), *Path("run").glob("summary_*")} == own


def test_a_folder_with_other_files_is_refused():
    Path("thesis").mkdir()
    Path("thesis/summary.csv").write_text("mine")
    with pytest.raises(agora.FolderError, match="holds other files"):
        run("demo", out="thesis")


def test_the_stored_study_is_the_same_study_and_names_no_folder(study, tmp_path):
    Path("edges.txt").write_text("a b\nb c\nc d\n")
    options = {"provider": Scripted(), "graph": tmp_path / "edges.txt", "out": "run"}
    run(study, set={"manipulators.budget": 1, "interventions.manipulators.delta": 0.2}, **options)
    for name in ("study.yaml", "manifest.json"):
        assert str(tmp_path) not in Path("run", name).read_text()
    Path("edges.txt").rename("run/edges.txt")
    run("run/study.yaml", out="again", offline=True)
    assert Path("again/metrics.csv").read_bytes() == Path("run/metrics.csv").read_bytes()


def test_the_default_folder_follows_the_settings():
    paths = [run("demo", steps=1, seeds=1, topic=topic).path for topic in ("a", "b", "a")]
    assert paths[0] == paths[2] != paths[1]
    assert paths[0].name.startswith("demo-numeric-")


def test_text_stays_text_in_a_spreadsheet():
    run({"grid": {"topic": ["=1+1"]}, "conditions": {"@a": {}}, "steps": 0, "seeds": 1}, out="run")
    assert Path("run/summary.csv").read_text().splitlines()[1].startswith("'@a,0,'=1+1,")


@pytest.mark.parametrize(("name", "variants"), [("manipulation", 25), ("mitigation", 102)])
def test_the_papers_studies_have_all_their_conditions(name, variants):
    assert len(run(name, steps=1, seeds=1).runs) == variants
