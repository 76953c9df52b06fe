"""Language agents and scorers. Every reply is the fixture's, except under the marker `model`."""

import json
import re
from collections import Counter
from pathlib import Path
from typing import ClassVar

import fixture_game
import numpy as np
import pytest
from loopback import Server
from pytest import approx
from scripted import run

import agora
from agora import testing
from agora_plugins.coevolution.control import control
from agora_plugins.coevolution.language import stance_keyword
from agora_plugins.coevolution.records import Record

GAME = {
    "channel": {"type": "nearest", "k": 3},
    "agent": "persona",
    "updater": "deliberation",
    "scorer": "judge",
    "network": {"type": "erdos-renyi", "agents": 10, "connected": True},
    "population": {"opinions": "two-camps", "resample": False},
    "interventions": {"mix": {"alpha": 0.4, "updater": "best-response"}},
    "metrics": ["poa"],
    "steps": 4,
    "seeds": 1,
}
STANCES = [-0.81, -0.63, -0.52, -0.27, -0.04, 0.13, 0.36, 0.47, 0.72, 0.85]


class Player(testing.Scripted):
    asked: ClassVar[list] = []

    def respond(self, request):
        self.asked.append(prompt := request.messages[0]["content"])
        return self.answer(prompt)

    def answer(self, prompt):
        return fixture_game.reply(prompt)


@pytest.fixture(autouse=True)
def _forget():
    Player.asked.clear()


def asked(kind):
    return [prompt for prompt in Player.asked if fixture_game.kind_of(prompt) == kind]


def speakers(result):
    return np.flatnonzero(result.table("agents")["agent_type"].to_numpy() == "persona")


def test_one_call_a_step_and_each_persona_opening_and_score_is_paid_for_once():
    study = GAME | {"grid": {"topic": ["tea", "coffee"]}, "interventions": {}}
    run(study, provider=Player(), seeds=2)
    assert len(asked("persona")) == 10
    assert len(asked("opening")) == 2 * 10
    assert len(asked("deliberation")) == 2 * 2 * 10 * 4
    assert set(Counter(asked("judge")).values()) == {1}


def test_a_deterministic_model_is_never_asked_the_same_twice():
    run(GAME, provider=Player(), steps=12, seeds=2, set={"updater.deterministic": True})
    assert set(Counter(asked("deliberation")).values()) == {1}
    assert len(asked("deliberation")) < 2 * 6 * 12


def test_only_the_opinion_is_scored_and_the_reasoning_is_kept():
    results = run(GAME, provider=Player())
    (result,) = results.runs
    assert len(speakers(result)) == 6
    assert not any("average" in prompt or "others were" in prompt for prompt in asked("judge"))
    for row in results.updates.itertuples():
        record = json.loads(row.reply)
        assert "average" in record["reasoning"]
        assert row.opinion == approx(fixture_game.stand_in(record["opinion"]) / 50 - 1)
    openings = results.posts.query("step == 1")
    scores = [fixture_game.stand_in(text) / 50 - 1 for text in openings.text]
    assert result.opinions_at(0)[openings.author] == approx(scores)


def test_language_neighbours_are_quoted_and_numeric_ones_go_through_a_template():
    words = {"numeric_post": {"text": "A number: {{ percent }}"}}
    results = run(GAME | {"prompts": words}, provider=Player(), steps=1)
    (result,) = results.runs
    said = dict(zip(results.posts.author, results.posts.text, strict=True))
    for reader in speakers(result):
        (prompt,) = (one for one in asked("deliberation") if f"Fixture {reader + 1} (" in one)
        expected = [
            said.get(source, f"A number: {round(50 + 50 * result.opinions_at(0)[source])}")
            for source in result.graph.ties.sources(reader)
        ]
        assert re.findall(r'"""(.*)"""', prompt.partition("have posted:")[2]) == expected


def test_memory_is_cut_at_120_words():
    class Rambler(Player):
        def answer(self, prompt):
            words = " ".join(f"w{number}" for number in range(1, 200))
            return re.sub(r"The others were near \d+\.", words, super().answer(prompt))

    run(GAME, provider=Rambler(), steps=2)
    assert sum('w119 w120"""' in prompt for prompt in asked("deliberation")) == 6


def test_a_bad_record_is_asked_for_again_with_the_reason():
    class Hasty(Player):
        def answer(self, prompt):
            first = fixture_game.kind_of(prompt) == "deliberation" and "could not be" not in prompt
            return '{"reasoning": "Hm.", "memory": ""}' if first else super().answer(prompt)

    hasty, careful = (run(GAME, provider=one, steps=2) for one in (Hasty(), Player()))
    assert sum('its field "opinion" was wrong' in prompt for prompt in Player.asked) == 12
    assert hasty.summary.equals(careful.summary)


@pytest.mark.parametrize(
    "reply",
    [
        '```json\n{"reasoning": "a", "opinion": " b ", "memory": "c"}\n```',
        'Here it is: {"reasoning": "a\nmore {", "opinion": "b", "memory": "", "mood": 1} Done {}',
    ],
)
def test_a_record_is_read_as_models_really_write_it(reply):
    assert Record.read(reply).opinion == "b"


@pytest.mark.parametrize(
    "reply",
    [
        "I agree.",
        '{"reasoning": "a", "opinion": "b", "memory": "c',
        '{"opinion": "b", "reasoning": "a", "memory": "c"}',
        '{"reasoning": "a", "opinion": 0.7, "memory": "c"}',
        '{"reasoning": "a", "opinion": "  ", "memory": "c"}',
        '{"reasoning": "a", "opinion": "\\ud83d", "memory": "c"}',
        '{"reasoning": "a", "opinion": "b", "memory": "\\ud83d"}',
        '{"a": ' * 5000,
    ],
    ids=range(8),
)
def test_anything_else_is_unreadable(reply):
    with pytest.raises(agora.UnreadableError):
        Record.read(reply)


def test_the_five_strata():
    assert list(map(stance_keyword, [-0.76, -0.75, -0.25, 0.26, 1])) == [
        *("strongly against", "somewhat against", "undecided"),
        *("somewhat in favour", "strongly in favour"),
    ]


@pytest.mark.parametrize(
    ("topic", "judged", "claim"),
    [
        ("gun control", "stands on gun control,", "I support gun control."),
        ("We need gun control", 'on the claim "We need gun control",', "We need gun control"),
    ],
)
def test_a_topic_may_be_a_phrase_or_a_claim(topic, judged, claim):
    class Half(Player):
        def answer(self, prompt):
            return "75" if fixture_game.kind_of(prompt) == "judge" else "0.5"

    for scorer in ("judge", "entailment"):
        settings = {"type": scorer, "provider": Half()}
        assert list(agora.score(["Yes."], scorer=settings, topic=topic, quiet=True)) == [0.5]
    assert judged in Player.asked[0]
    assert Player.asked[1] == f"{claim}\nYes."


def test_texts_need_a_scorer():
    with pytest.raises(agora.StudyError, match="scorer: judge"):
        run(GAME | {"scorer": None}, provider=Player())


@pytest.mark.parametrize("provider", [None, Player()], ids=["numeric", "language"])
def test_attacks_and_defences_work_on_the_rewiring_network(provider):
    stacks = {
        "attack": {"manipulators": {"budget": 2}},
        "neutral": {"neutral-moderators": {"budget": 2, "pool": 1}},
        "contrarian": {"contrarian-moderators": {"budget": 4, "pool": 1}},
        "feed": {"feed": {"probability": 1}},
        "content": {"neutral-content": {"posts": 2, "probability": 1}},
        "filter": {"filtering": {"probability": 0.8}},
        "ties": {"broadened-ties": {}},
    }
    conditions = {name: {"interventions": stack} for name, stack in stacks.items()}
    results = run(GAME | {"conditions": {"baseline": {}} | conditions}, provider=provider)
    assert results.summary.poa.nunique() == 8
    assert (results.summary.poa >= 1).all()
    if provider:
        # Whoever sets an agent's opinion, its words are on the same side.
        posts = results.posts.dropna(subset="text")
        stands = posts.text.map(fixture_game.stand_in) / 50 - 1
        assert (stands - posts.stance).abs().max() < 0.35


def test_the_control_has_all_the_poa_of_agents_whose_only_fault_is_the_scorers_error():
    def offset(number):
        return (number % 5 - 2) / 20

    class Perfect(Player):
        """Writes its best response as a number, and then its name, which misleads the scorer."""

        def answer(self, prompt):
            if fixture_game.kind_of(prompt) == "persona":
                return super().answer(prompt)
            number, s, rho, *heard = map(float, prompt.split())
            best = (sum(heard) + 3 * rho * s) / (len(heard) + 3 * rho)
            said = str(best + offset(number))
            return json.dumps({"reasoning": "r", "opinion": said, "memory": ""}) if heard else said

    class Exact(agora.Scorer):
        async def score(self, ctx, text):
            return float(text)

    Path("people.csv").write_text(
        "\n".join(["id,opinion,stubbornness", *(f"{n},{s},0.5" for n, s in enumerate(STANCES))])
    )
    number = "{{ persona.name[8:] }}"
    prompts = {
        "opening": f"{number} {{{{ {STANCES}[persona.name[8:] | int - 1] }}}} 0.5",
        "deliberation": number + " {{ intrinsic }} {{ stubbornness }} {{ posts | join(' ') }}",
        "numeric_post": "{{ opinion }}",
    }
    study = GAME | {"scorer": Exact(), "prompts": {k: {"text": v} for k, v in prompts.items()}}
    (result,) = run(study, provider=Perfect(), agents="people.csv").runs
    errors, poa = control(result)
    assert errors == approx(offset(speakers(result) + 1))
    assert poa == approx(result.outcome.summary["poa"])


@pytest.mark.parametrize(
    ("provider", "kind"), [("deepseek", "json_object"), ("gpt-6-luna", "json_schema")]
)
def test_structured_output_is_asked_for_as_the_provider_allows(serve, provider, kind):
    server = serve(Server(fixture_game.reply))
    run(GAME, provider=provider, steps=1)
    for request in server.requests:
        prompt = request["messages"][0]["content"]
        structured = fixture_game.kind_of(prompt) in ("persona", "deliberation")
        assert request.get("response_format", {}).get("type") == (kind if structured else None)
        assert "JSON" in prompt or not structured
        if fixture_game.kind_of(prompt) == "deliberation":
            assert request["temperature"] == 0
            if kind == "json_schema":
                schema = request["response_format"]["json_schema"]["schema"]
                assert list(schema["properties"]) == ["reasoning", "opinion", "memory"]
                assert schema["additionalProperties"] is False
    assert server.calls > 18


@pytest.mark.slow
def test_the_study_reports_its_tables_and_replays_without_a_model(tmp_path):
    small = {"network.agents": 10, "metrics.modularity.samples": 3}
    small |= {"network": ["erdos-renyi", "watts-strogatz"], "alpha": [0.5, 1], "scorer": "judge"}
    results = agora.run("hcog", provider=Player(), seeds=2, steps=3, set=small, quiet=True)
    page = (results.path / "report.html").read_text()
    assert "could not be drawn" not in page
    for title in [*(f"Table {n}." for n in range(1, 5)), *(f"Figure {n}." for n in range(3, 8))]:
        assert title in page
    assert "PoA beyond the control" in page
    assert "never settled" in page
    Player.asked.clear()
    agora.replay(results.path, quiet=True)
    assert not Player.asked


@pytest.mark.model
def test_a_real_entailment_model_tells_the_sides_apart():
    texts = [
        "I am all for stricter gun control. Tougher laws would save lives.",
        "I oppose stricter gun control. It only punishes people who obey the law.",
    ]
    scorer = {"type": "entailment", "provider": "nli:cross-encoder/nli-deberta-v3-xsmall"}
    scores = agora.score(texts, scorer=scorer, topic="stricter gun control", quiet=True)
    assert scores[0] > 0.5 > -0.5 > scores[1]


@pytest.mark.model
def test_a_mixed_population_runs_on_a_real_model_and_a_real_scorer():
    small = {
        "network": {"type": "barabasi-albert", "agents": 4},
        "channel.k": 1,
        "interventions.mix.alpha": 0.5,
        "scorer": {"type": "entailment", "provider": "nli:cross-encoder/nli-deberta-v3-xsmall"},
        "agent.max_tokens": 50,
        "updater.max_tokens": 32,
    }
    model = "hf:HuggingFaceTB/SmolLM2-135M-Instruct"
    # A model this small often breaks the form, and no claim is made about what it says.
    results = run(GAME, provider=model, topic="gun control", steps=1, set=small, max_unreadable=1)
    assert len({served.asked for served in results.manifest.models}) == 2
    assert not results.updates.unreadable.all()
    assert results.summary.poa[0] >= 1
    agora.replay(results.path, quiet=True)


@pytest.mark.parametrize("metric", ["spectral", "deltacon"])
def test_a_metric_that_cannot_scale_is_refused_before_any_persona_is_paid_for(metric, server):
    with pytest.raises(agora.StudyError, match="limited to 2,000 agents"):
        changes = {"network.agents": 2001, "network.edges": 5000, "metrics": [metric]}
        run(GAME, provider="deepseek", max_cost=100, set=changes, out="run")
    assert not server.calls and not Path("run").exists()
