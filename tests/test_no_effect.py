"""What would have no effect is refused, before anything is paid for."""

from pathlib import Path

import pytest
from scripted import CALLS, Scripted, run

import agora

SMALL = {"steps": 6, "seeds": 1, "network": {"type": "erdos-renyi", "agents": 8, "edges": 16}}
MINE = {"text": "Say something about {{ topic }}."}


@pytest.fixture
def error_of(cli):
    def call(command):
        said = cli(*command.split(), status=1).stderr
        assert not Path("runs").exists()
        return said

    return call


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("run --provider deepseek --provider gpt-4o-mini", "--provider is given twice"),
        ("estimate --steps=5 demo --only attack --steps 6", "as '5' and as '6'"),
        ("replay x --out a --out b", "--out is given twice"),
        ("graph x --agents a --json --agents b", "--agents is given twice"),
        ("plugins new x --kind metric --kind agent", "--kind is given twice"),
        ("surrogate fit x --out a --out b", "--out is given twice"),
        ("run --set steps=5 --set steps=6", "--set steps is given twice"),
        ("run --steps 5 --set steps=6", "steps is set twice, to 5 and to 6"),
        ("run --provider deepseek --set provider.type=phi-4", "provider is set twice"),
        (
            "run manipulation --set budget=2 --set interventions.manipulators.budget=4",
            "one axis, set twice",
        ),
        ("run --scale 1:7", "no opinions for --scale"),
        ("run --column guns --scale 1:7", "no opinions for --column"),
        ("studies --out x.yaml", "--out needs the name"),
        ("studies demo --schema", "--schema takes no name"),
        ("plugins --kind metric new x --kind agent", "Put --kind after `new`"),
    ],
)
def test_options(error_of, command, message):
    assert message in error_of(command)


def test_repeatable_options_and_values_that_agree_are_taken(error_of):
    command = "run --only a --only b --steps 5 --steps 5 --topic --steps --set steps=5"
    assert "has no condition 'a'" in error_of(command)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("\ufeff# steps: 5\n---\n", "is empty"),
        ("network: {agents: 20}\nnetwork.agents: 30", "network.agents is set twice, to 20 and"),
        ("network: {type: hyperbolic, agents: 20}\nnetwork.agents: 30", "set twice"),
        ("network: hyperbolic\nnetwork.type: erdos-renyi", "network is set twice"),
        ("interventions: {feed: false}\ninterventions.feed.size: 3", "feed is turned off"),
        ("conditions: {a: {agent: {type: numeric}, agent.type: poster}}", "condition 'a': agent"),
        ("grid: {x: {a: {network: {agents: 9}, network.agents: 8}}}", "level 'a' of x"),
        ("grid: {wording: {ours: , theirs: }}", "'ours' and 'theirs' of wording come to the same"),
        ("steps: 9\ngrid: {size: {usual: , long: {steps: 9}}}", "one run under two names"),
    ],
)
def test_study_files(text, message):
    Path("study.yaml").write_text(text, encoding="utf-8")
    with pytest.raises(agora.StudyError, match=message):
        agora.scenarios("study.yaml")


def test_a_setting_written_before_its_plugin_is_kept():
    [scenario] = agora.scenarios({"network.agents": 13, "network": "erdos-renyi"}).values()
    assert scenario.network.agents == 13


def test_metrics_given_both_ways_are_both_measured():
    [scenario] = agora.scenarios({}, metrics="mean-opinion", set={"metrics": ["hamming"]}).values()
    assert {"mean-opinion", "hamming"} <= scenario.metrics.keys()


@pytest.mark.parametrize(
    "study",
    [
        {"prompts.opening": MINE},
        {"prompts.rating": MINE, "updater": "degroot", "agent": "poster"},
        {"grid": {"wording": {"ours": {}, "theirs": {"prompts.judge": MINE}}}},
        # Another condition uses the prompt, but not in this wording.
        {"conditions": {"a": {}, "b": {"updater": "degroot", "prompts.rating": MINE}}},
    ],
)
def test_a_wording_that_no_run_uses_is_refused_unpaid(study):
    CALLS.clear()
    with pytest.raises(agora.StudyError, match="No run would use this wording"):
        run(SMALL | study, provider=Scripted())
    assert not CALLS


def test_a_wording_for_an_intervention_that_starts_late_is_taken(monkeypatch):
    monkeypatch.setattr("agora.runner.prompts._REPLIES", (5, 20))
    late = {"type": "mix", "agent": "numeric", "updater": "rating", "start": 30}
    study = SMALL | {"steps": 40, "prompts.numeric_post": MINE, "interventions.late": late}
    assert run(study, provider=Scripted()).complete


def test_two_servers_of_one_model_are_not_compared_on_the_same_replies(monkeypatch):
    monkeypatch.setenv("HOSTED_VLLM_API_BASE", "http://127.0.0.1:1")
    monkeypatch.setenv("LLAMAFILE_API_BASE", "http://127.0.0.1:2")
    study = SMALL | {"provider": "phi-4", "grid": {"provider.server": ["vllm", "llama.cpp"]}}
    with pytest.raises(agora.StudyError, match=r"'phi-4' is asked both at \S+:1/v1 and at"):
        agora.estimate(study)


def test_a_dotted_key_that_is_no_setting_of_a_run_is_shown_how_to_be_written():
    with pytest.raises(agora.StudyError, match=r"Write `analysis: \{by: \.\.\.\}`"):
        run(SMALL | {"analysis.by": ["party"]})


def test_scoring_refuses_a_paraphrase_that_it_would_not_use():
    with pytest.raises(agora.StudyError, match="no paraphrase"):
        agora.score(["a"], scorer="constructiveness", provider=Scripted(), paraphrases=True)


def test_numeric_agents_may_try_a_study_but_not_compare_its_wordings():
    assert run(SMALL | {"prompts.post": MINE}).complete
    with pytest.raises(agora.StudyError, match="ask no model"):
        run(SMALL | {"grid": {"wording": {"ours": {}, "theirs": {"prompts.post": MINE}}}})


def test_a_wording_that_any_condition_may_use_is_taken():
    class Rare(agora.Intervention):
        async def rewrite(self, ctx, post):
            return await ctx.ask(agora.Question("judge")) if post.text == "never" else post

    again = {"text": "{{ prompt }} Please, {{ problem }}."}
    study = SMALL | {
        "prompts": {"numeric_post": MINE, "again": again, "judge": MINE},
        "conditions": {"a": {}, "b": {"agent": "numeric"}, "c": {"interventions": [Rare()]}},
    }
    assert run(study, provider=Scripted(), only="a").complete


def test_a_column_may_be_a_generated_network_s_own_attribute():
    given = {"graph": "block-model", "column": "block", "scale": "0:4"}
    (scenario,) = agora.scenarios({}, **given).values()
    assert set(agora.start_of(scenario).opinions) == {-1, -0.5, 0, 0.5, 1}
