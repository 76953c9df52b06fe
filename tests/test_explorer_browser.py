"""The report and its explorer in headless Chromium, against the run's own tables."""

import json
import re
import shutil
from collections import Counter
from itertools import count
from pathlib import Path

import fixture_game
import fixture_model
import numpy as np
import pandas as pd
import pytest
from browsing import Reader, number
from playwright.sync_api import expect, sync_playwright
from scipy.stats import ttest_rel
from scripted import Scripted

import agora
from agora.inputs.formulas import guarded

pytestmark = pytest.mark.browser

_VIEWS = count()
MARKUP = '<script>document.title="taken"</script><img src="missing.png"> $$x$$ </script><!--'
ATTACK = {"interventions": {"manipulators": {"budget": 2, "strategy": "degree"}}}
SMALL = {"network": {"type": "watts-strogatz", "agents": 14}, "steps": 40, "seeds": 2}


class MarksUp(Scripted):
    def answer(self, prompt, seed):
        if fixture_game.kind_of(prompt) == "deliberation":
            return json.dumps(json.loads(fixture_game.reply(prompt)) | {"memory": MARKUP})
        if fixture_game.kind_of(prompt):
            return fixture_game.reply(prompt)
        said = super().answer(prompt, seed)
        return said if said.isdigit() else said.replace("</post>", f" {MARKUP}</post>")


class Shouts(agora.Intervention):
    async def rewrite(self, ctx, post):
        return post.replace(text=post.text.upper())


class Refuses(Scripted):
    def answer(self, prompt, seed):
        said = super().answer(prompt, seed)
        return said if said.isdigit() else {"text": "", "finish": "refusal"}


class Carousel(agora.Channel):
    """One author a step, and after each step everyone has another follower."""

    def turns(self, world, rng):
        return (agora.Turn(str(n), np.array([n % world.size])) for n in count())

    def rewire(self, view, rng):
        everyone, size = view.world.everyone, view.world.size
        return agora.Ties(size, everyone, (everyone + 1 + view.step % 5) % size)


def rounded(value):
    return pytest.approx(value, abs=0.000501)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "These tests need `chromium` on the PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def read(browser):
    """Runs a study and opens its report, which must log nothing and fetch nothing."""
    readers = []

    def opened(study, choice=None, **options):
        results = agora.run(study, out="out", quiet=True, report=False, **options)
        readers.append(Reader(browser, agora.report(results.path, **choice or {}).resolve()))
        return results, readers[-1]

    yield opened
    for reader in readers:
        assert reader.faults == [] and reader.page.title() != "taken"
        reader.page.close()


def run_of(results, condition, seed=0):
    return next(r for r in results.runs if (r.variant.condition, r.seed) == (condition, seed))


def frame(run, name):
    return run.table(name).to_pandas()


def test_a_language_run_is_scrubbed_clicked_and_read(read):
    attack = {"interventions": ATTACK["interventions"] | {"feed": {}, "neutral-content": {}}}
    study = SMALL | {"conditions": {"baseline": None, MARKUP: attack}}
    results, reader = read(study, provider=MarksUp(), interventions=[Shouts()])
    reader.choose("seed", "1")
    run, baseline = run_of(results, MARKUP, 1), run_of(results, "baseline", 1)
    assert [reader[f"title-{n}"].text_content() for n in (0, 1)] == [MARKUP, "baseline"]
    updates, posts = frame(run, "updates"), frame(run, "posts").set_index("post")
    agent = int(updates["agent"].mode()[0])

    reader.scrub(17)
    reader.page.mouse.click(*reader.pixel(agent, side=1))
    reader.settle()
    assert reader["heading"].inner_text() == f"What moved agent {agent}"
    assert reader["now"].inner_text() == "step 17 of 40"
    for side, one in enumerate((run, baseline)):
        assert reader.number(f"opinion-{side}") == rounded(one.opinions_at(17)[agent])
        polarization = np.var(one.opinions_at(17))
        assert reader.number(f"metric-{side}") == pytest.approx(polarization, rel=1e-3)

    reader.choose("order", "all its updates, step by step")
    own = updates[updates["agent"] == agent]
    assert own["posts"].map(len).max() > 1
    for row, update in zip(reader.rows("moves"), own.itertuples(), strict=True):
        assert list(map(number, row[:3])) == rounded([update.step, update.prior, update.opinion])
        assert row[5].strip() == update.reply
        for post in posts.loc[update.posts].itertuples():
            assert post.text in row[4]
            if post.author >= 0:
                assert MARKUP in post.original and post.original in row[4]
    assert reader["app"].locator("script, img").count() == 0

    roles, moved = frame(run, "agents")["role"], Counter()
    for update in updates[updates["agent"].map(roles) == "user"].itertuples():
        move, seen = update.opinion - update.prior, posts.loc[update.posts]
        pulls = (np.sign(move) * (seen["stance"] - update.prior)).clip(lower=0)
        if not pulls.any() or round(50 * (update.prior + 1)) == int(update.reply):
            continue
        for author, pull in zip(seen["author"], pulls, strict=True):
            moved[f"Agent {author}" if author >= 0 else f"Outside voice {-author}"] += (
                abs(move) * pull / pulls.sum()
            )
    rows = reader.rows("authors")
    shown = {row[0].partition(" △")[0]: number(row[3]) for row in rows}
    assert shown == pytest.approx(dict(+moved), abs=0.012)
    assert list(shown.values()) == sorted(shown.values(), reverse=True)


def test_a_numeric_run_by_keyboard_alone(read):
    defence = {"extends": "attack", "interventions": ["neutral-moderators"]}
    conditions = {"baseline": None, "attack": ATTACK, "defence": defence}
    results, reader = read(SMALL | {"seeds": 1, "conditions": conditions})
    keys, run = reader.page.keyboard, run_of(results, "defence")
    agents = frame(run, "agents")

    def press(*names):
        for name in names:
            keys.press(name)
        reader.settle()

    reader["variant"].focus()
    press("ArrowDown")
    assert reader["title-0"].inner_text() == "defence"
    assert reader["roles"].inner_text().replace(" ", "") == "○user□moderator△manipulator"
    drawn = dict(reader.view("view.order.map((agent, n) => [agent, view.agents.data.marker[n]])"))
    shapes = {"user": "circle", "manipulator": "triangle", "moderator": "square"}
    assert drawn == agents["role"].map(shapes).to_dict()

    press(*["Tab"] * 5, "Home", "ArrowRight", "ArrowRight")
    assert reader["now"].inner_text() == "step 2 of 40"
    before = int(reader["agent"].input_value())
    left = reader.pixel(before)[0] > reader["network-0"].bounding_box()["x"] + 270
    press("Tab", "ArrowLeft" if left else "ArrowRight")
    agent = int(reader["agent"].input_value())
    assert agent != before and (reader.pixel(agent)[0] < reader.pixel(before)[0]) == left
    assert reader.number("opinion-0") == rounded(run.opinions_at(2)[agent])

    # With a snapshot at every step, each move has one post behind it.
    opinions = frame(run, "opinions").pivot(index="step", columns="agent", values="opinion")
    moves, authors = (
        opinions.diff()[agents["agent"][agents["role"] == "user"]],
        frame(run, "posts").set_index("step")["author"],
    )
    rows, totals = reader.rows("posts"), moves.abs().sum(axis=1)
    assert {int(row[0]): number(row[4]) for row in rows} == pytest.approx(
        totals[totals > 0.001].to_dict(), abs=0.01
    )
    assert all(row[1].split()[1] == str(authors[int(row[0])]) for row in rows)
    assert "estimate" in reader["ranking-note"].inner_text()
    reader["posts"].locator("button").first.focus()
    press("Enter")
    assert reader["now"].inner_text() == f"step {totals.idxmax()} of 40"

    reader.pick(int(agents["role"].eq("moderator").idxmax()))
    reader.scrub(0)
    start = opinions.loc[0, agents["role"] == "user"]
    (red, _, blue), (red_too, _, blue_too) = map(reader.colour, (start.idxmin(), start.idxmax()))
    assert red > blue + 30 and blue_too > red_too + 30
    assert reader.view("view.hollows.data.x.length") == (opinions.loc[0] < -0.0005).sum()

    reader.scrub(38)
    reader["play"].press("Enter")
    expect(reader["now"]).to_have_text("step 40 of 40")
    expect(reader["play"]).to_have_text("Play")
    reader["agent"].fill("nobody")
    press("Enter")
    assert "no agent “nobody”" in reader["agent-error"].inner_text()


def test_a_rewiring_run_of_language_and_numeric_agents(read):
    study = SMALL | {"steps": 4, "seeds": 1, "channel": {"type": "nearest", "k": 3}}
    study |= {"agent": "persona", "updater": "deliberation", "scorer": "judge"}
    study["interventions"] = {"mix": {"updater": "best-response"}}
    results, reader = read(study, provider=MarksUp())
    [run] = results.runs
    assert run.ties_at(0) != run.ties_at(1) != run.ties_at(4)
    for step in (0, 1, 4):
        reader.scrub(step)
        places = list(map(tuple, np.transpose(reader.view("view.places")).tolist()))
        x0, y0, x1, y1 = reader.view("['x0', 'y0', 'x1', 'y1'].map((end) => view.ties.data[end])")
        ends = zip(zip(x0, y0, strict=True), zip(x1, y1, strict=True), strict=True)
        ties = run.ties_at(step)
        assert {frozenset(map(places.index, pair)) for pair in ends} == set(
            map(frozenset, zip(ties.authors, ties.readers, strict=True))
        )

    # Both kinds of reader are shown their sources, though no table has a numeric post.
    agents = frame(run, "agents")
    reader.choose("order", "all its updates, step by step")
    for updater in ("best-response", "deliberation"):
        agent = int(agents["updater"].eq(updater).idxmax())
        reader.pick(agent)
        rows = reader.rows("moves")
        assert rows
        for row in rows:
            step = int(row[0])
            cards = [line.split() for line in row[4].splitlines() if line.startswith("Agent")]
            sources, said = run.ties_at(step - 1).sources(agent), run.opinions_at(step - 1)
            assert {int(card[1]): number(card[4]) for card in cards} == rounded(
                dict(zip(sources.tolist(), said[sources], strict=True))
            )
            assert number(row[2]) == rounded(run.opinions_at(step)[agent])
    assert f"memory: {MARKUP}" in row[5] and "reasoning: The" in row[5]


def test_a_strangers_channel_gets_credit_by_the_ties_of_each_step(read):
    results, reader = read(SMALL | {"seeds": 1, "channel": Carousel()})
    opinions = results.opinions.pivot(index="step", columns="agent", values="opinion")
    moved = opinions.diff().abs().sum(axis=1)
    rows = reader.rows("posts")
    shown = {int(row[0]): number(row[4]) for row in rows}
    assert len(shown) > 30 and shown == pytest.approx(moved[list(shown)].to_dict(), abs=0.01)
    assert all(int(row[1].split()[1]) == (int(row[0]) - 1) % 14 for row in rows)


def test_an_opinion_of_an_earlier_step_does_not_pass_for_a_stance(read):
    study = SMALL | {"steps": 4, "seeds": 1, "channel": "rounds", "snapshot_every": 4}
    results, reader = read(study | {"interventions": ["mix"]}, provider=Scripted())
    [run] = results.runs
    reader.pick(int(results.updates["agent"][0]))
    reader.choose("order", "all its updates, step by step")
    lines = reader.rows("moves")[2][4].splitlines()
    cards = [line.split() for line in lines if "numeric" in line]
    assert cards and all(card[3:8:2] == ["opinion", "at", "0"] for card in cards)
    assert all(number(card[4]) == rounded(run.opinions_at(0)[int(card[1])]) for card in cards)
    assert "credit for all rounds" in reader["ranking-note"].inner_text()


def test_a_post_that_was_never_sent_gets_no_credit(read):
    study = SMALL | {"seeds": 1, "snapshot_every": 40, "interventions": ["mix"]}
    results, reader = read(study, provider=Refuses(), max_unreadable=1)
    [run] = results.runs
    posts = frame(run, "posts")
    unsent = posts[posts["post"].isin(frame(run, "voids")["post"])]
    credited = {int(row[0]) for row in reader.rows("posts")}
    assert credited and credited.isdisjoint(unsent["step"])
    reader.pick(unsent["author"].iloc[0])
    assert "Never sent" in reader["own-posts"].text_content()


def test_a_large_network_is_summarised_and_says_so(read):
    network = {"type": "watts-strogatz", "agents": 3000}
    study = {"network": network, "steps": 500, "seeds": 1, "snapshot_every": 1}
    results, reader = read(study | {"conditions": {"baseline": None, "attack": ATTACK}})
    run = run_of(results, "attack")
    notes = reader["notes"].inner_text()
    assert "3,000 agents is too large to draw" in notes and "201 of the 501 stored steps" in notes
    moved = run.opinions_at() - run.opinions_at(0)
    agent = int(np.abs(moved).argmax())
    assert reader["agent"].input_value() == str(agent)
    assert reader.number("opinion-0") == rounded(run.opinions_at()[agent])
    rows = reader.rows("moves")
    assert sum(number(row[3]) for row in rows) == pytest.approx(moved[agent], abs=0.0011)
    assert {int(row[4].split()[1]) for row in rows} <= set(run.graph.ties.sources(agent))
    shares = reader["app"].evaluate("app => app.explorer.histogram.bars.data.top")
    assert shares == pytest.approx(np.histogram(run.opinions_at(), 25, (-1, 1))[0] / 3000)


def test_a_run_beyond_the_budget_keeps_its_largest_moves(read):
    study = SMALL | {"steps": 300, "seeds": 1, "snapshot_every": 50}
    results, reader = read(study, {"explorer_mb": 0.012}, provider=MarksUp())
    updates = results.updates.eval("size = abs(opinion - prior)")
    assert f"of its {len(updates):,} updates, the largest moves" in reader["notes"].inner_text()
    largest = updates.loc[updates["size"].idxmax()]
    reader.pick(largest["agent"])
    rows = reader.rows("moves")
    assert abs(number(rows[0][3])) == pytest.approx(largest["size"], abs=0.0011)
    assert len(rows) < (updates["agent"] == largest["agent"]).sum()


@pytest.fixture(scope="module")
def timed(browser, tmp_path_factory):
    """One study with groups, a timeline and two defences, and one page for all tests of it."""
    folder = tmp_path_factory.mktemp("timed")
    people = {"id": [57, *range(100, 117)], "party": ["Red", "Blue", ""] * 6}
    people["opinion"] = np.linspace(-0.5, 0.5, 18).round(3)
    pd.DataFrame(people).to_csv(folder / "people.csv", index=False)
    population = {"file": str(folder / "people.csv"), "scale": "-1:1", "profile": ["party"]}
    attack = {"budget": 2, "strategy": "degree", "start": 3, "until": 8}
    news = {"type": "event", "step": 5, "stance": -1, "text": MARKUP}
    conditions = {
        "baseline": None,
        "attack": {"interventions": {"manipulators": attack, "news": news}},
        "=feed_1": {"extends": "attack", "interventions": ["feed"]},
        "calm": {"extends": "attack", "interventions": ["neutral-content"]},
    }
    study = {"population": population, "channel": "rounds", "steps": 10, "seeds": 5}
    study |= {"conditions": conditions, "analysis": {"by": ["party"]}}
    results = agora.run(study, out=folder / "out", cache=folder / "cache", quiet=True)
    reader = Reader(browser, results.path / "report.html")
    yield results, reader
    reader.page.close()


@pytest.fixture
def shared(timed):
    """The page at its first view."""
    results, reader = timed
    attack = run_of(results, "attack")
    view = f"variant={attack.variant.id}&seed=0&colour=opinion&metric=polarization&step=10"
    reader.page.evaluate(
        "view => { location.hash = view }", f"explorer?{view}&order=size&{next(_VIEWS)}"
    )
    reader.page.wait_for_timeout(30)
    reader.settle()
    yield results, reader, attack
    assert reader.faults == [] and reader.page.title() != "taken"


def test_the_findings_come_first_and_agree_with_the_comparisons(shared):
    results, reader, _ = shared
    assert reader.page.locator("h2").first.inner_text() == "Findings"
    ran, *_ = texts = reader.page.locator("#findings li").all_inner_texts()
    assert "4 conditions on 5 seeds, with 18 agents" in ran and "No language model" in ran
    table = pd.read_csv(results.path / "comparisons.csv")
    table["condition"] = table["condition"].str.lstrip("'")
    for metric in ("polarization", "extremization"):
        [text] = [one for one in texts if one.startswith(f"Against the baseline, {metric}")]
        rows = table.query(f"metric == '{metric}_ordinary' and against == 'baseline'")
        for row in rows.itertuples():
            before, size = re.search(rf"(.*)'{row.condition}' \((\S+)", text).groups()
            words = re.findall("raised|lowered|no clear|within", before)[-1]
            verdicts = {"raised": "higher", "lowered": "lower", "no clear": "unclear"}
            assert verdicts.get(words, "equivalent") == row.verdict.split(",")[0]
            assert number(size) == pytest.approx(row.difference, rel=0.01, abs=0.001)

    [text] = [one for one in texts if "defences" in one]
    defences = table.query("metric == 'polarization_ordinary' and against == 'parent'")
    best, second = defences.sort_values("difference")["condition"]
    assert f"'{best}' does best" in text and f"the next, '{second}'" in text
    paired = results.paired.query("metric == 'polarization_ordinary'").dropna(subset="parent")
    p = ttest_rel(*paired.eval("value - parent").to_numpy().reshape(-1, 2).T).pvalue
    assert ("clearly better" in text) == (p < 0.05) and agora.wording.test("p", p) in text


def test_tables_lists_and_a_figure_are_saved_from_the_page(shared):
    results, reader, run = shared

    def saved(name, role="link"):
        with reader.page.expect_download() as download:
            reader.page.get_by_role(role, name=name).first.click()
        return Path(download.value.path())

    title = "polarization, against the baseline"
    table = pd.read_csv(saved(f"Save as CSV: {title}"))
    stored = pd.read_csv(results.path / "comparisons.csv")
    stored = stored.query("metric == 'polarization' and against == 'baseline'")
    shown = table[["variant", "difference", "difference low", "q"]].to_numpy().tolist()
    assert shown == stored[["condition", "difference", "low", "q"]].to_numpy().tolist()
    lines = saved(f"Save as LaTeX: {title}").read_text(encoding="utf-8").splitlines()
    assert lines[0] == r"\begin{tabular}{lrrrrlrrrr}" and lines[5].startswith(r"=feed\_1 & ")
    assert all(line.isascii() and line.count("&") == 9 for line in lines[4:7])
    figure = (results.path / "figures" / "effects.svg").read_bytes()
    assert saved("Save as SVG: figures/effects.svg").read_bytes() == figure
    assert "Steps," in saved("Save as CSV: What was run").read_text(encoding="utf-8")

    file = saved("Save as CSV: Who moved most", "button")
    movers = pd.read_csv(file, dtype={"agent": str})
    agents = frame(run, "agents").assign(start=run.opinions_at(0), end=run.opinions_at())
    users = agents.query("role == 'user'").assign(id=agents["id"].map(guarded)).set_index("id")
    assert len(movers) == len(users) > 10
    expected = users.loc[movers["agent"], ["start", "end"]].to_numpy().tolist()
    assert movers[["start", "end"]].to_numpy().tolist() == expected
    file = saved("Save as LaTeX: Authors who moved opinion most", "button")
    lines = file.read_text(encoding="utf-8").splitlines()
    assert lines[0] == r"\begin{tabular}{lrrrr}" and len(lines) == len(reader.rows("authors")) + 6


def test_who_moved_most_is_ranked_and_shaded_by_the_change(shared):
    results, reader, run = shared
    agents = frame(run, "agents").assign(start=run.opinions_at(0), end=run.opinions_at())
    agents["beside"] = run_of(results, "baseline").opinions_at() - agents["start"]
    users = agents.query("role == 'user'").eval("change = end - start")
    users = users.sort_values("change", key=abs, ascending=False)
    rows = reader.rows("movers")
    assert [row[0].split()[1] for row in rows] == users["id"].tolist()
    expected = users[["start", "end", "change", "beside"]].to_numpy()
    assert np.vectorize(number)(np.array(rows)[:, 1:]) == pytest.approx(expected, abs=0.0011)
    reader["movers"].locator("button").first.click()
    reader.settle()
    assert "moved most of all" in reader["about"].inner_text()

    reader.choose("colour", "change since step 0")
    fills = dict(
        reader.view("view.order.map((agent, n) => [agent, view.agents.data.fill_color[n]])")
    )
    assert len({fills[agent] for agent in users["agent"][:5]}) > 2
    reader.page.mouse.move(*reader.pixel(users["agent"].iloc[0]))
    hover = reader["network-0"].get_attribute("title").partition("change ")[2]
    assert number(hover) == pytest.approx(users["change"].iloc[0], abs=0.0011)

    reader.choose("colour", "party")
    fills = dict(
        reader.view("view.order.map((agent, n) => [agent, view.agents.data.fill_color[n]])")
    )
    pairs = {(run.graph.profiles["party"][agent], fill) for agent, fill in fills.items()}
    assert len(pairs) == len(set(fills.values())) == 3
    assert reader["colours"].inner_text() == "BlueRed(empty)"


def test_a_moment_pauses_marks_and_shows_its_post_and_the_address_keeps_the_view(shared):
    _, reader, run = shared
    reader.choose("variant", "calm")
    reader.choose("other", "attack")
    reader.choose("variant", "=feed_1")
    assert reader["title-1"].inner_text() == "attack"
    reader.choose("seed", "2")
    reader.choose("metric", "extremization")
    reader.pick(103)
    reader["agent"].clear()
    reader["agent"].press_sequentially("579")
    reader["agent"].press("Enter")
    assert "no agent “579”" in reader["agent-error"].inner_text()
    reader["play"].click()
    reader["moments"].get_by_text("step 5: news").click()

    for reloaded in (False, True):
        reader.settle()
        names = "now", "play", "heading", "title-0", "title-1"
        assert [reader[name].inner_text() for name in names] == [
            *("step 5 of 10", "Play", "What moved agent 103", "=feed_1", "attack")
        ]
        assert [reader[name].input_value() for name in ("seed", "metric")] == ["2", "extremization"]
        assert MARKUP in reader["moment"].inner_text()
        assert len(reader.view("view.marked")) == run.graph.size
        expect(reader["moment"]).to_be_in_viewport()
        if not reloaded:
            reader.page.wait_for_url(re.compile("step=5.*post="))
            reader.page.reload()


def test_roles_hold_for_their_steps_and_rounds_keep_their_authors_after_an_event(shared):
    results, reader, run = shared
    for step, marked in ((2, 0), (3, 2), (8, 2), (9, 0)):
        reader.scrub(step)
        assert reader.view("view.agents.data.marker").count("triangle") == marked
    manipulator = frame(run, "agents").query("role != 'user'")["id"].iloc[0]
    reader.pick(manipulator)
    assert "manipulator from step 3 until step 8" in reader["about"].inner_text()
    assert any("became a manipulator in step 3" in row[4] for row in reader.rows("moves"))

    rows = reader.rows("posts")
    [event] = [row for row in rows if "event, sent to everyone" in row[1]]
    assert (event[0], event[2]) == ("5", "16")
    users = set(np.flatnonzero(frame(run, "agents")["role"] == "user"))
    for step, card, readers, *_ in (row for row in rows if row is not event):
        [author] = run.graph.find([card.split()[1]])
        assert int(readers) == len(users & set(run.graph.ties.followers(author)))
        assert (
            number(card.partition("opinion ")[2]) == rounded(run.opinions_at(int(step) - 1)[author])
            or "△" in card
        )
    reader["posts"].get_by_role("button", name="Go to step").last.click()
    reader.settle()
    assert reader.view("view.marked") == [*run.graph.ties.followers(author), author]

    reader.scrub(10)
    reader.choose("metric", "polarization_ordinary")
    same = run_of(results, "baseline").opinions_at()[list(users)].var()
    assert reader.number("metric-1") == pytest.approx(same, rel=1e-3)


FOCUSED = """() => {
    const [one, slider] = [document.activeElement, document.querySelector(".time")];
    const [box, bar] = [one, slider].map((each) => each.getBoundingClientRect());
    const hidden = !slider.contains(one) && box.top < bar.bottom - 1 && box.bottom > bar.top + 1;
    const label = one.ariaLabel || one.getAttribute("aria-labelledby") || one.labels?.length;
    const named = Boolean(label || (one.matches("button, summary") && one.innerText));
    return { id: one.id, hidden, named };
}"""


def test_every_tab_stop_has_a_name_and_is_in_sight_and_so_is_an_agents_story(shared):
    _, reader, _ = shared
    expect(reader["moves"].locator("tbody tr").first).to_be_in_viewport()
    reader["authors"].locator("button").last.focus()
    stops = []
    while not stops or stops[-1]["id"] != "explorer-variant":
        reader.page.keyboard.press("Shift+Tab")
        stops.append(reader.page.evaluate(FOCUSED))
    assert len(stops) > 20 and all(one["named"] and not one["hidden"] for one in stops)


class Contrary(Scripted):
    """Every third reader repeats its number, and the others rise whatever they read."""

    def answer(self, prompt, seed):
        if not fixture_model.is_rating(prompt):
            return super().answer(prompt, seed)
        return str(min(100, fixture_model.stand_of(prompt) + 4 * bool(seed % 3)))


def test_credit_counts_all_readers_and_neither_rounding_nor_a_move_away(read):
    results, reader = read(SMALL | {"seeds": 1, "steps": 12}, provider=Contrary())
    updates = results.updates.eval("move = opinion - prior")
    updates["step_of_post"] = updates["posts"].str[0].map(results.posts.set_index("post")["step"])
    updates["swayed"] = (updates["move"] > 0.011) & (updates["stance"] > updates["prior"])
    assert updates["move"].abs().between(1e-6, 0.01).any()
    expected = updates.groupby("step_of_post")["swayed"].agg(["size", "sum"]).query("sum > 0")
    assert (expected["size"] > expected["sum"]).any() and len(expected) < 12
    shown = {int(row[0]): [int(row[2]), int(row[3])] for row in reader.rows("posts")}
    assert shown == dict(zip(expected.index, expected.to_numpy().tolist(), strict=True))
    assert "went away from what was read" in reader["ranking-note"].inner_text()
