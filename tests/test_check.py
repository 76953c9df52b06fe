"""`agora check`, on rules whose faults are known. None of them is a language model."""

import json
import random
import re

import fixture_game
import fixture_model
import pandas as pd
import pytest
from fixture_model import is_rating, stances_in, stand_of, stubbornness_of
from loopback import Server
from scripted import Scripted

import agora

RULES = {}


class Rule(Scripted):
    name: str

    def identity(self):
        return {"model": self.name}

    def answer(self, prompt, seed):
        return RULES[self.name](prompt, random.Random(seed))


@pytest.fixture
def check(monkeypatch):
    """Checks a rule in this process, and draws no page."""
    monkeypatch.setattr("agora.checking.check.write_check", lambda verdict: None)

    def run(rule, *study, **settings):
        RULES[name := f"rule-{len(RULES)}"] = rule
        return agora.check(*study, provider=Rule(name=name), quiet=True, **settings)

    return run


def rating(formula, noise=0):
    """The fixture's posts, and ratings by a formula of prior, stance and stubbornness."""

    def reply(prompt, rng=random):
        if not is_rating(prompt):
            return fixture_model.reply(prompt)
        value = formula(stand_of(prompt), stances_in(prompt)[0], stubbornness_of(prompt))
        return str(min(100, max(0, round(value + rng.gauss(0, noise)))))

    return reply


def sound(prior, post, stubbornness):
    return prior + 0.4 * (1 - stubbornness) * (post - prior)


def deaf_to_stubbornness(prior, post, stubbornness):
    return prior + 0.3 * (post - prior)


def served(serve, model, **settings):
    server = serve(Server(model))
    return agora.check(provider="deepseek", quiet=True, **settings), server


def test_a_sound_server_passes_with_the_rule_s_own_figures(serve):
    verdict, server = served(serve, fixture_model.reply)
    assert [one.status for one in verdict.measures.values()] == ["pass"] * 8
    value = {name: one.value for name, one in verdict.measures.items()}
    # The rule's pull is 0.4 (1 - stubbornness), and stubbornness averages 0.5.
    assert value["prior"] == pytest.approx(0.8, abs=0.01)
    assert value["pull"] == pytest.approx(0.36, abs=0.01)
    assert value["stubbornness"] == pytest.approx(0.04 / 0.36, abs=0.02)
    assert (value["posts"], value["clique"], value["readable"]) == (1, 0, 0)
    assert value["lean"] == pytest.approx(0, abs=0.1)
    pulls = [one.pull for one in verdict.tendencies[:3]]
    assert pulls == pytest.approx([0.2, 0.36, 0.04], abs=0.01)
    # At stubbornness 0.9 a gap of 5 points, which 4 of 20 cases have, is a move of 0.2.
    assert [one.unmoved for one in verdict.tendencies[1:3]] == pytest.approx([0, 0.2])
    assert verdict.usage.calls == server.calls == 348
    assert verdict.usage.cost == pytest.approx(
        (0.3 * server.input_tokens + 1.2 * server.output_tokens) / 1e6
    )
    assert verdict.usage.cost < 0.03
    rows = pd.read_csv(verdict.path / "responses.csv").topic.value_counts().to_dict()
    assert rows == {"remote work": 140, "opposition to remote work": 60}

    again = agora.check(provider="deepseek", quiet=True, offline=True)
    assert (again.measures, again.usage.calls, server.calls) == (verdict.measures, 0, 348)


@pytest.mark.parametrize(
    ("model", "failed", "reason"),
    [
        (rating(lambda *_: 50), ["prior", "pull", "clique"], "one answer whatever it believed: 50"),
        (rating(deaf_to_stubbornness), ["stubbornness"], "makes no clear difference"),
        (rating(lambda _, post, __: post), ["prior", "stubbornness"], "agrees with whatever"),
    ],
    ids=["constant", "ignores stubbornness", "always agrees"],
)
def test_an_unfit_server_fails_for_its_own_fault(serve, model, failed, reason):
    verdict, _ = served(serve, model)
    assert (verdict.passed, verdict.failed) == (False, failed)
    assert reason in verdict.measures[failed[0]].reason


@pytest.mark.parametrize(
    ("formula", "failed", "reason"),
    [
        (lambda x, y, s: x, ["pull"], "no clear effect"),
        (lambda x, y, s: x - 0.2 * (1 - s) * (y - x), ["pull"], "moves away"),
        (lambda x, y, s: 100 * s, ["prior", "pull", "clique"], "with its stubbornness"),
        (lambda x, y, s: 50 + 0.9 * (sound(x, y, s) - 50), ["clique"], "who read only each"),
        (lambda x, y, s: x + 0.4 * s * (y - x), ["stubbornness"], "no clear difference"),
        (lambda x, y, s: sound(x, y, s) + 7, ["clique", "lean"], "up the scale"),
    ],
)
def test_each_fault_is_named(check, formula, failed, reason):
    verdict = check(rating(formula))
    assert verdict.failed == failed
    assert reason in repr(verdict)


def test_erratic_answers_fail(check):
    assert "steady" in check(rating(sound, noise=25)).failed


def test_noise_neither_fails_a_sound_model_nor_passes_an_unsound_one(check):
    for _ in range(2):
        assert check(fixture_model.reply).passed
        assert check(rating(sound, noise=3)).passed
        assert "stubbornness" in check(rating(deaf_to_stubbornness, noise=3)).failed
        assert "pull" in check(rating(lambda x, y, s: x, noise=3)).failed


@pytest.mark.parametrize(("shift", "status"), [(2, "pass"), (-7, "fail")])
def test_a_lean_on_the_topic_turns_with_the_mirror(check, shift, status):
    def leaning(prompt, rng):
        sign = -1 if "the office" in prompt else 1
        return rating(lambda *case: sound(*case) + sign * shift)(prompt)

    lean = check(leaning, mirror="a return to the office").measures["lean"]
    assert (lean.status, lean.value) == (status, pytest.approx(shift, abs=0.2))
    assert ("against the topic" in lean.reason) == (status == "fail")


PROSE = {
    5: "I loathe it. It has wrecked every team that I know.",
    25: "I doubt that it does us much good.",
    75: "On the whole it suits me.",
    95: "I love it, and would never go back.",
}


def in_prose(write):
    """Posts without figures. The reader knows what each sentence means."""

    def reply(prompt, rng):
        if not is_rating(prompt):
            return PROSE[min(PROSE, key=lambda at: abs(at - write(stand_of(prompt))))]
        for stance, text in PROSE.items():
            prompt = prompt.replace(text, str(stance))
        return fixture_model.reply(prompt, rng)

    return reply


def test_posts_are_judged_by_how_they_read(check):
    assert check(in_prose(lambda stand: stand)).passed
    same = check(in_prose(lambda stand: 75))
    assert "too much alike" in same.measures["posts"].reason
    assert same.measures["pull"].status == "skip"
    opposite = check(in_prose(lambda stand: 100 - stand)).measures["posts"]
    assert (opposite.value, "opposite" in opposite.reason) == (0, True)


def test_a_scorer_judges_the_posts_of_a_model_that_cannot_read(check):
    def model(prompt, rng):
        if "you stand at" not in prompt:
            return re.search(r"I put this at (\d+)", prompt)[1]
        return "50" if is_rating(prompt) else fixture_model.reply(prompt)

    assert check(model).measures["posts"].status == "skip"
    assert check(model, set={"scorer": "judge"}).measures["posts"].status == "pass"


def test_unreadable_replies_are_a_finding(check):
    verdict = check(lambda prompt, rng: "Hard to say." if is_rating(prompt) else "A post.")
    assert verdict.failed == ["readable"]
    assert verdict.usage.calls == 8 * 3  # it gives up after the first eight questions
    assert "Hard to say." in verdict.measures["readable"].reason
    assert check(lambda prompt, rng: "").failed == ["readable"]

    def second_time_lucky(prompt, rng):
        return fixture_model.reply(prompt) if "last reply" in prompt or rng.random() < 0.7 else ""

    assert "second or third tries" in check(second_time_lucky).measures["readable"].reason


def test_it_uses_the_study_s_topic_and_prompts(check):
    seen = []
    blind = 'On {{ topic }} you stand at {{ percent }}; stubbornness is 0.5. """{{ post }}"""'
    study = {"topic": "tolls", "prompts": {"rating": {"text": f"{blind} Where do you stand now?"}}}
    verdict = check(lambda prompt, rng: seen.append(prompt) or fixture_model.reply(prompt), study)
    assert "never give" in verdict.measures["stubbornness"].reason
    assert all("tolls" in prompt for prompt in seen)


def test_agents_with_personas_and_a_scorer_are_probed_too(check):
    verdict = check(fixture_game.reply, "hcog", set={"scorer": "judge"})
    statuses = {name: one.status for name, one in verdict.measures.items() if one.status != "pass"}
    assert statuses == {"stubbornness": "skip"}
    assert verdict.topic == "stricter gun control"
    assert verdict.measures["prior"].value == pytest.approx(0.4, abs=0.03)


def test_what_no_model_does_is_skipped_or_refused(check):
    verdict = check(fixture_model.reply, {"agent": "numeric"})
    assert (verdict.passed, verdict.measures["posts"].status) == (True, "skip")
    with pytest.raises(agora.StudyError, match="nothing to check"):
        check(fixture_model.reply, {"updater": "pull"})
    with pytest.raises(agora.StudyError, match="--provider"):
        agora.check()


@pytest.mark.slow
def test_the_cap_holds_and_nothing_is_paid_twice(server):
    with pytest.raises(agora.CostError, match="higher --max-cost"):
        agora.check(provider="deepseek", quiet=True, max_cost=0.005)
    assert 0.004 < (0.3 * server.input_tokens + 1.2 * server.output_tokens) / 1e6 <= 0.005
    assert agora.check(provider="deepseek", quiet=True).passed
    assert server.calls == 348


def test_it_overwrites_nobody_s_files(server, tmp_path):
    (tmp_path / "run").mkdir()
    (tmp_path / "run" / "report.html").write_text("mine")
    with pytest.raises(agora.FolderError, match="other files"):
        agora.check(provider="deepseek", out="run")
    assert (server.calls, (tmp_path / "run" / "report.html").read_text()) == (0, "mine")


@pytest.mark.slow
def test_the_command_prints_curves_and_reasons_and_exits_non_zero(serve, cli, tmp_path):
    server = serve(Server(rating(deaf_to_stubbornness)))
    topic = "<script>[/red]"
    said = cli("check", "--provider", "deepseek", "--topic", topic, "--out", "c", status=1).stdout
    assert re.search(r"^ +50 +36 +42 +58 +64 +36 +42 +58 +64", said, re.MULTILINE)
    assert f"FAIL: deepseek/deepseek-flash is not fit to be an agent on “{topic}”" in said
    assert "Stubbornness damps the move: Stubbornness makes no clear difference" in said
    page = (tmp_path / "c" / "report.html").read_text(encoding="utf-8")
    assert re.search(r"all readers +0.31 +0%.*People.*GPT-5.4-mini.*GPT-4o-mini", said, re.DOTALL)
    assert "Becker, Brackbill and Centola" in page
    assert (topic in page, page.count("data:image/svg+xml")) == (False, 2)
    for text in (said, page):
        assert re.search(rf"answered for deepseek/deepseek-flash at {server.url}", text)
    assert json.loads((tmp_path / "c" / "check.json").read_bytes())["passed"] is False


@pytest.mark.parametrize("prompts", [{}, {"post": {"text": "Of {{ profile.party }}: <post>"}}])
def test_a_check_sends_the_profiles_of_people_with_like_opinions(check, prompts):
    opinions = [-1] * 6 + [1] * 6
    people = {"opinion": opinions, "party": ["Blue" if one < 0 else "Red" for one in opinions]}
    pd.DataFrame(people).to_csv("people.csv", index=False)
    seen = set()

    def rule(prompt, rng):
        if not is_rating(prompt):
            return "<post>I stand by it.</post>"
        if stand_of(prompt) != 50:
            (party,) = re.findall("Red|Blue", prompt)
            seen.add(("opposition" in prompt, stand_of(prompt) > 50, party))
        return str(stand_of(prompt))

    check(rule, {"population": {"file": "people.csv", "profile": "party"}, "prompts": prompts})
    on_the_topic = {(False, True, "Red"), (False, False, "Blue")}
    assert seen == on_the_topic | {(True, True, "Blue"), (True, False, "Red")}
