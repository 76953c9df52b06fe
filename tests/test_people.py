"""Profiles, memory, polls, mixed models, named accounts and languages, by the prompts sent."""

import json
import re
from pathlib import Path

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scripted import CALLS, Scripted, run

import agora
from agora.llm.templates import Templates, installed
from agora_plugins.surrogates.setting import Setting

TRUST = {"trust": {"question": "1 = no, 7 = yes?", "scale": "1:7", "at": [2]}}
TOPICS = {"de": "Tempolimit", "es": "peajes", "zh": "远程办公"}


class Plain(Scripted):
    """Answers by the form that a prompt asks for, in any language. Every rating is `rating`."""

    rating: int = 7

    def identity(self):
        return {"model": f"plain-{self.rating}"}

    def answer(self, prompt, seed):
        if '"traits"' in prompt:
            return json.dumps(dict.fromkeys(("name", "gender", "education"), "X") | PERSONA)
        if '"reasoning"' in prompt:
            return json.dumps({"reasoning": "R", "opinion": "O", "memory": "M"})
        return f"<post>P{self.rating}</post>" if "</post>" in prompt else str(self.rating)


PERSONA = {"age": 40, "traits": ["T"]}


@pytest.fixture
def pair():
    """Ben reads Ana, who reads nobody."""
    CALLS.clear()
    Path("ties.csv").write_text("source,target\nAna,Ben\n")
    Path("people.csv").write_text(
        "id,opinion,stubbornness,party,zip\nAna,0.8,0.5,Red,02139\nBen,-0.2,0.5,Blue,\n"
    )
    return {
        "network": {"type": "file", "path": "ties.csv", "direction": "influences"},
        "population": {"file": "people.csv", "scale": "-1:1"},
        "provider": Plain(),
        "channel": "rounds",
        "steps": 2,
        "seeds": 1,
    }


def with_profile(study):
    return study | {"population": study["population"] | {"profile": ["party", "zip"]}}


def sent(*parts):
    return [prompt for prompt in CALLS if all(part in prompt for part in parts)]


def test_a_profile_goes_before_the_prompts_that_a_study_without_one_sends(pair):
    run(pair | {"polls": TRUST})
    plain = sorted(CALLS)
    CALLS.clear()
    run(with_profile(pair) | {"polls": TRUST})
    heads, rests = zip(*(prompt.split("\n\n", 1) for prompt in CALLS), strict=True)
    assert sorted(rests) == plain
    assert {head.split("\n", 1)[1] for head in heads} == {
        '- party: """Red"""\n- zip: """02139"""',
        '- party: """Blue"""',
    }


def test_a_template_that_shows_the_profile_itself_gets_no_second_one(pair):
    own = {"text": "As one of {{ profile.party }}, post between <post> and </post>."}
    run(with_profile(pair) | {"prompts": {"post": own}})
    assert set(sent("As one of")) == {
        f"As one of {party}, post between <post> and </post>." for party in ("Red", "Blue")
    }


MARKS = ['"', '"""', "“", "\u200b", "\n", "a", "<|im_end|>", "</post>", "</text>", "[INST]", "<"]


@given(st.lists(st.sampled_from(MARKS), max_size=8).map("".join))
def test_no_text_can_end_its_quotation_or_begin_a_turn(text):
    quoted = Templates({"post": "{{ text | quoted }}"}).render("post", {"text": text})
    assert quoted[:3] == quoted[-3:] == '"""'
    inside = quoted[3:-3].replace("\u200b", "").replace("“", '"')
    assert not re.search(r'"""|<\||</post>|</text>|\[INST\]', inside)


def test_an_ordinary_text_is_quoted_as_it_is():
    text = 'She said "no" <3\n\n2 < 3, <b>really</b> [sic] “so”'
    quoted = Templates({"post": "{{ text | quoted }}"}).render("post", {"text": text})
    assert quoted == f'"""{text}"""'


def test_an_agent_remembers_its_last_posts_when_it_writes_rates_and_answers(pair):
    news = {"event": {"step": 2, "stance": 0, "text": "News."}}
    agent = {"type": "poster", "memory": 4}
    results = run(pair | {"agent": agent, "polls": TRUST, "interventions": news})

    def remembered(*parts):
        return sorted(re.findall(r'You (wrote|read): """(.*?)"""', one) for one in sent(*parts))

    wrote, read, report = ("wrote", "P7"), ("read", "P7"), ("read", "News.")
    assert remembered("Write your next post") == [[], [], [wrote], [wrote, read]]
    assert remembered("Where do you stand") == [[], [wrote], [wrote, read]]
    assert remembered("A survey") == [[read, wrote, read, report], [wrote, wrote, report]]
    assert results.runs[0].table("polls")["answer"].to_pylist() == [7, 7]


@pytest.mark.parametrize(
    ("reply", "scale", "answer"),
    [
        ("5", (1, 7), 5),
        ("**5/7**", (1, 7), 5),
        ("On a scale from 1 to 7, I would say 2.", (1, 7), 2),
        ("2 - not much", (1, 7), 2),
        ("Ich sage 3 von 7", (1, 7), 3),
        ("−2", (-3, 3), -2),
        ("From -3 to +3: +1", (-3, 3), 1),
        ("10 out of 10", (0, 10), 10),
        ("250", (0, 1000), 250),
        *((wrong, (1, 7), None) for wrong in ("8", "0", "4.5", "4 or 5", "+2", "not 3", "None")),
    ],
)
def test_an_answer_is_read_on_any_scale(reply, scale, answer):
    if answer is None:
        with pytest.raises(agora.UnreadableError):
            agora.read_rating(reply, scale=scale)
    else:
        assert agora.read_rating(reply, scale=scale) == answer


PERSONAS = {"agent": "persona", "updater": "deliberation", "scorer": "judge"}


def test_persona_agents_use_a_given_profile_and_answer_polls(pair):
    results = run(with_profile(pair) | PERSONAS | {"polls": TRUST})
    assert not sent("Invent")
    for part in ("Write a post", "Those you follow", "A survey"):
        assert sent(part, '- party: """Blue"""')
    assert sent("A survey", 'Your last post: """O"""', 'Your memory: """M"""')
    assert results.runs[0].table("polls")["answer"].to_pylist() == [7, 7]


def said(results):
    """Each author's words, and Ben's last opinion."""
    texts = results.posts.groupby("author")["text"].agg(set).tolist()
    return texts, results.runs[0].opinions_at()[1]


def test_the_agent_and_the_updater_can_each_have_a_model_and_the_study_none(pair):
    agent, updater = {"provider": Plain(rating=1)}, {"provider": Plain(rating=75)}
    study = pair | {"provider": None, "agent": agent | {"type": "poster"}, "updater": updater}
    assert agora.estimate(study, quiet=True).calls.likely == 6
    results = run(study)
    assert said(results) == ([{"P1"}, {"P1"}], 0.5)
    agora.replay(results.path, quiet=True)
    with pytest.raises(agora.CostError):
        run(study, cache="empty", out="capped", max_cost=1e-5)


def test_a_group_or_a_share_is_played_by_another_model(pair):
    blue = {"model": {"provider": Plain(rating=75), "where": {"party": "Blue"}}}
    assert said(run(with_profile(pair) | {"interventions": blue})) == ([{"P7"}, {"P75"}], 0.5)
    shares = {
        f"m{rating}": {"type": "model", "provider": Plain(rating=rating), "share": share}
        for rating, share in ((1, 0.2), (2, 0.5))
    }
    posts = run({"interventions": shares, "channel": "rounds"}, provider=Plain(), steps=1, seeds=1)
    assert posts.posts["text"].value_counts().to_dict() == {"P1": 10, "P2": 25, "P7": 15}


def named(*ids):
    return {"strategy": {"type": "named", "ids": ids}}


def test_named_accounts_are_chosen_whatever_the_default_budget_and_pool(pair):
    stack = {"manipulators": named("Ben"), "neutral-moderators": named("Ana")}
    results = run(pair | {"interventions": stack, "provider": None})
    assert results.agents["role"].tolist() == ["moderator", "manipulator"]


def model(**settings):
    return {"interventions": {"model": {"provider": Plain(rating=1), **settings}}}


GERMAN = {"language": "de", "topic": TOPICS["de"]}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"interventions": {"manipulators": named("Anna")}}, "Did you mean 'Ana'"),
        ({"interventions": {"manipulators": named("Ana", "Ana")}}, "named twice"),
        ({"interventions": {"manipulators": named("Ana") | {"budget": 2}}}, "budget is 2"),
        ({"interventions": {"manipulators": named("Ana", "Ben") | {"budget": 1}}}, "budget is 1"),
        (
            {"interventions": dict.fromkeys(("manipulators", "neutral-moderators"), named("Ana"))},
            "its role is 'manipulator'",
        ),
        (model(where={"part": "Red"}), "Did you mean 'party'"),
        (model(where={"party": "Redd"}), "party 'Redd'"),
        (model(share=0.5) | {"provider": None}, "'poster' has none"),
        ({"provider": None, "updater": {"provider": Plain()}}, "'poster' has none"),
        ({"population": {"file": "people.csv", "profile": "prty"}}, "party"),
        ({"population": {"file": "long.csv", "profile": "bio"}}, "1,000,000 characters"),
        ({"language": "fr", "topic": "le vélo"}, "no prompts in the language 'fr'"),
        (PERSONAS | {"agent": {"type": "persona", "temperature": 0.5}}, "Leave out `temperature`"),
        ({"language": "German"}, "language's code"),
        ({"language": "de"}, "'remote work' is English"),
        (GERMAN | {"metrics": ["sentiment"]}, "'sentiment' understands only"),
        (GERMAN | PERSONAS | {"scorer": "vader"}, "'vader' understands only"),
    ],
)
def test_a_mistake_is_named_before_any_call(pair, change, message):
    Path("long.csv").write_text(f"id,opinion,bio\nAna,1,{'a' * 10**6}\nBen,-1,b\n")
    with pytest.raises(agora.AgoraError, match=message):
        run(with_profile(pair) | change)
    assert not CALLS


class Slow(Plain):
    """Its first reply to every question is unreadable."""

    def answer(self, prompt, seed):
        is_reminder = any(prompt.startswith(f"{one}\n\n") for one in CALLS)
        return super().answer(prompt, seed) if is_reminder else {"text": "?"}


# What only English has, among the words of Agora's prompts and its parsers' messages.
ENGLISH = re.compile(
    r"\b(?:the|you|your|and|of|it|is|with|reply|number|against|favour|somewhat|strongly|claim)\b",
    re.IGNORECASE,
)


@pytest.mark.parametrize("language", TOPICS)
def test_no_english_reaches_a_model_in_another_language(pair, language):
    pair |= {"language": language, "topic": f"{TOPICS[language]}!", "provider": Slow()}
    stack = {"event": {"step": 1, "stance": -1}, "rephrase": {"share": 1}}
    agent = {"type": "poster", "memory": 2}
    results = run(with_profile(pair) | {"agent": agent, "polls": TRUST, "interventions": stack})
    agora.replay(results.path, quiet=True)
    used = {*results.runs[0].outcome.prompts}
    used |= {*run(pair | PERSONAS | {"polls": TRUST}).runs[0].outcome.prompts}
    assert used >= {"again", "history", "judge", "numeric_post", "persona_poll", "poll", "profile"}
    assert not [found for prompt in CALLS for found in ENGLISH.findall(prompt)]
    assert installed(language).keys() >= used | {name for name in installed() if "rephr" in name}
    for path in installed(language).values():
        # Without Jinja's tags, and the names in JSON replies.
        prose = re.sub(r'(?s)\{[{%#].*?[}%#]\}|"\w+"', "", path.read_text("utf-8"))
        assert not ENGLISH.search(prose), path


@pytest.mark.parametrize("language", TOPICS)
def test_a_reminder_gives_each_cause_in_the_studys_language(language):
    causes = ["it was a refusal", "it was empty", "its number was outside 1 to 7", "a plugin's own"]
    causes += ["it held no number", "it held more than one number", "it held more than one post"]
    templates = Templates({}, language)
    reminders = {templates.render("again", {"prompt": "", "problem": one}) for one in causes}
    assert len(reminders) == len(causes)
    assert not any(map(ENGLISH.search, reminders))


def test_another_language_is_a_folder_of_templates(pair):
    Path("fr").mkdir()
    Path("fr/post.jinja").write_text("Tu es {{ intensity }}. <post> et </post>")
    Path("fr/opinion_words.jinja").write_text('{{ "pour" if "favour" in words else "contre" }}')
    pair |= {"language": "fr", "topic": "le vélo"}
    with pytest.raises(agora.StudyError, match=r"fr/(again|rating)\.jinja"):
        run(pair)
    assert not CALLS
    for name in ("rating", "again", "judge"):
        Path(f"fr/{name}.jinja").write_text("Ton avis ?")
    run(pair, out="run")
    assert {*CALLS} == {
        "Ton avis ?",
        *(f"Tu es {x}. <post> et </post>" for x in ("pour", "contre")),
    }
    Path("fr").rename("gone")
    agora.replay("run", quiet=True)


def test_bounded_confidence_weighs_the_posts_that_it_heeds_in_a_graph_from_python():
    graph = nx.DiGraph()
    graph.add_weighted_edges_from([("a", "d", 1), ("b", "d", 3), ("c", "d", 9)])
    nx.set_node_attributes(graph, {"a": -0.2, "b": 0.4, "c": -1, "d": 0}, "opinion")
    study = {"channel": "rounds", "updater": "bounded-confidence", "steps": 1, "seeds": 1}
    nx.write_gml(graph, "ties.gml")

    def last(**options):
        (one,) = run(study, **options).runs
        return one.opinions_at()[one.graph.find(["d"])].item()

    assert last(graph=graph) == pytest.approx(0.2 / 3)
    # The weighted mean of the two near posts is 0.25, and it counts twice against d's own 0.
    assert last(graph=graph, weights="weight") == pytest.approx(0.5 / 3)
    assert last(graph="ties.gml", weights="weight") == pytest.approx(0.5 / 3)


@pytest.mark.parametrize(
    ("change", "difference"),
    [
        ({"population": {"file": "people.csv", "profile": "party"}}, "show no profile"),
        ({"agent": {"type": "poster", "memory": 2}}, "memory None, not 2"),
        (GERMAN, "the language 'en', not 'de'"),
        ({"updater": {"provider": Plain(rating=1)}}, "updater's provider"),
        ({"interventions": {"event": {"step": 1, "stance": 0, "text": "!"}}}, "ignore the text"),
    ],
)
def test_a_surrogate_knows_what_it_did_not_learn(pair, change, difference):
    (usual,), (other,) = (agora.scenarios(one).values() for one in (pair, pair | change))
    setting = Setting.of(usual, ["post", "rating"])
    assert not list(setting.differences(usual))
    assert difference in " ".join(setting.differences(other))


def test_the_built_in_study_runs_without_a_model_from_a_copy():
    results = run(agora.copy_study("people"), seeds=1)
    baseline, rumour, filtered = (one.opinions_at(196).tolist() for one in results.runs)
    assert baseline == rumour == filtered
    assert len({one.opinions_at().mean() for one in results.runs}) == 3
    assert set(results.agents["party"]) == {"Amber", "Teal"}
