"""The explorer in headless Chromium, against the run's own tables."""

import json
import shutil
from collections import Counter
from io import BytesIO
from itertools import count

import fixture_game
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from scripted import Scripted

import agora

pytestmark = pytest.mark.browser
expect.set_options(timeout=30_000)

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
        return said if said.isdigit() else f"{said} {MARKUP}"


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


class Reader:
    """An open report. Names are those of the explorer's elements."""

    def __init__(self, browser, path):
        self.page, self.faults = browser.new_page(viewport={"width": 1200, "height": 900}), []
        self.page.on("console", lambda message: self.faults.append(message.text))
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("request", lambda request: self.requested(request.url, path.as_uri()))
        self.page.goto(path.as_uri())
        self.settle()

    def requested(self, url, own):
        if url != own and not url.startswith("data:"):
            self.faults.append(url)

    def __getitem__(self, name):
        return self.page.locator(f"#explorer-{name}")

    def settle(self):
        expect(self["app"]).to_have_attribute("aria-busy", "false")
        self.page.evaluate(
            "async () => { for (const _ of 'abc') await new Promise(requestAnimationFrame) }"
        )

    def choose(self, name, label):
        self[name].select_option(label=label)
        self.settle()

    def scrub(self, position):
        self["step"].fill(str(position))
        self.settle()

    def pick(self, agent):
        self["agent"].fill(str(agent))
        self.settle()

    def number(self, name):
        return number(self[name].inner_text())

    def rows(self, name):
        """Every row of a table, unfolded, as its cells' texts."""
        return self[name].evaluate("""async (table) => {
            const more = table.parentElement.nextElementSibling.firstChild;
            while (!more.hidden) more.click();
            for (const fold of table.querySelectorAll("details")) fold.open = true;
            await new Promise((done) => setTimeout(done, 50));
            return [...table.tBodies[0].rows].map((row) => [...row.cells].map((c) => c.innerText));
        }""")

    def view(self, code, side=0):
        return self["app"].evaluate(
            f"app => {{ const view = app.explorer.networks[{side}]; return {code} }}"
        )

    def pixel(self, agent, side=0):
        self[f"network-{side}"].evaluate("one => one.scrollIntoView({block: 'center'})")
        return self.view(f"view.pixelOf({agent})", side)

    def colour(self, agent):
        """As it is on the screen, between an agent's hollow and its edge."""
        x, y = self.pixel(agent)
        clip = {"x": x + 4, "y": y, "width": 1, "height": 1}
        return Image.open(BytesIO(self.page.screenshot(clip=clip))).getpixel((0, 0))[:3]


def number(text):
    return float(text.split()[0].replace("−", "-").replace(",", ""))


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
        pulls += not pulls.any()
        for author, pull in zip(seen["author"], pulls, strict=True):
            moved[f"Agent {author}" if author >= 0 else f"Outside voice {-author}"] += (
                abs(move) * pull / pulls.sum()
            )
    rows = reader.rows("authors")
    shown = {row[0].partition(" △")[0]: number(row[2]) for row in rows}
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
    assert {int(row[0]): number(row[3]) for row in rows} == pytest.approx(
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
    shown = {int(row[0]): number(row[3]) for row in rows}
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
