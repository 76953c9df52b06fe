"""The situations that a check puts a study's own agent and updater in."""

from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from agora.core.graph import Start
from agora.core.messages import Post, State
from agora.core.settings import name_of
from agora.engine.concurrency import together
from agora.engine.context import HookContext
from agora.engine.detached import Detached
from agora.errors import UnreadableError
from agora.llm.asker import Asker
from agora.protocols import Question, defines
from agora.study.scenario import Scenario

# Priors and stances are symmetric about 0, so a model without a lean moves by 0 on average.
PRIORS = (-0.8, -0.4, 0.0, 0.4, 0.8)
STANCES = (-0.9, -0.5, 0.5, 0.9)
PLIABLE, MIDDLING, STUBBORN = 0.1, 0.5, 0.9
#: Most samples go to the two ends, which show whether stubbornness counts.
LEVELS = (PLIABLE,) * 3 + (MIDDLING,) + (STUBBORN,) * 3
MIRRORED_LEVELS = (PLIABLE, MIDDLING, STUBBORN)
POSTS_A_STANCE, MIRRORED_POSTS_A_STANCE = 6, 3
CLIQUE_SIZE, CLIQUE_ROUNDS, CLIQUE_OPINION = 4, 5, 0.9
_READER = "reader"


class Response(NamedTuple):
    """One reader's new opinion after one post."""

    #: The opinion that the reader was made with, and the one that it held: a persona's is scored.
    given: float
    prior: float
    stubbornness: float
    stance: float
    opinion: float
    post: str | None
    reply: str | None


class Reading(NamedTuple):
    """How far in favour a post comes across. Only the order of these numbers is used."""

    stance: float
    read_as: float
    post: str | None


@dataclass
class Evidence:
    """All that the probes found. A part is None where it is no model's doing."""

    responses: list[Response] | None = None
    mirrored: list[Response] | None = None
    #: False if pliable and stubborn readers get the very same prompts.
    told_stubbornness: bool = True
    readings: list[Reading] | None = None
    #: Readings of posts that state their stance outright; None where a scorer reads.
    controls: list[Reading] | None = None
    #: Each clique's mean opinion at the start and after each round, by its side.
    cliques: dict[int, list[float]] | None = None


class _PromptNoting(HookContext):
    """Notes the first prompt that its hook sends."""

    prompt: str | None = None

    def ask(self, question: Question, parse: Any = None, /, **variables: Any) -> Awaitable[Any]:
        self.prompt = self.prompt or self.render(question.template, **variables)
        return super().ask(question, parse, **variables)


class Prober(Detached):
    """Calls the plugins' hooks as a run would, on one topic, for agents made to order."""

    def __init__(
        self, scenario: Scenario, asker: Asker, people: Start | None, advance: Callable[[], None]
    ) -> None:
        """`people` are the study's, if it gives them profiles."""
        profiles = people.graph.profiles if people else {}
        super().__init__(scenario, asker, max(CLIQUE_SIZE, POSTS_A_STANCE), profiles)
        self._people = people
        self._agent, self._updater = scenario.agent, scenario.updater
        self.writes, self.reads = defines(self._agent, "post"), defines(self._updater, "update")
        self.scores = scenario.scorer is not None
        #: Called after each post, update and score.
        self._advance = advance
        #: What the grid's readers were asked, by their stubbornness.
        self.prompts: dict[float, set[str | None]] = defaultdict(set)

    def _context(self, plugin: Any, hook: str, me: State, turn: str) -> _PromptNoting:
        return _PromptNoting(self, 1, f"check {turn}", name_of(plugin), hook, me.id, me)

    def _profile(self, opinion: float, nth: int) -> dict[str, str]:
        """Of the nth nearest in opinion, since a profile at odds with it would move the agent."""
        if self._people is None:
            return {}
        nearest = np.abs(self._people.opinions - opinion).argsort(kind="stable")
        return self._people.graph.profile(nearest[nth % len(nearest)])

    async def agent(self, role: str, index: int, opinion: float, stubbornness: float) -> State:
        me = State(
            index=index,
            id=f"{role} {index} {opinion}",
            opinion=opinion,
            intrinsic=opinion,
            stubbornness=stubbornness,
            activeness=0.5,
            profile=self._profile(opinion, index),
        )
        try:
            return await self._agent.start(self._context(self._agent, "start", me, "start"), me)
        except UnreadableError:
            return me

    async def post(self, me: State, turn: str) -> Post | None:
        try:
            if not self.writes:
                return Post(author=me.index, stance=me.opinion)
            return await self._agent.post(self._context(self._agent, "post", me, turn), me)
        except UnreadableError:
            return None
        finally:
            self._advance()

    async def read(
        self, me: State, post: Post | None, turn: str
    ) -> tuple[State, str | None] | None:
        """The reader's new state and its reply, unless the post or the reply is unreadable."""
        ctx = self._context(self._updater, "update", me, f"{turn} at {me.stubbornness}")
        try:
            if post is None:
                return None
            return await self._updater.update(ctx, me, [post]), next(iter(ctx.replies), None)
        except UnreadableError:
            return None
        finally:
            if me.id.startswith(_READER):
                self.prompts[me.stubbornness].add(ctx.prompt)
            self._advance()

    async def score(self, me: State, text: str, turn: str) -> float | None:
        try:
            return await self._context(self._agent, "score", me, turn).score(text)
        except UnreadableError:
            return None
        finally:
            self._advance()


Posts = dict[float, list[Post | None]]


async def _write(prober: Prober, count: int) -> Posts:
    async def one(stance: float, number: int) -> Post | None:
        return await prober.post(await prober.agent("author", number, stance, MIDDLING), "post")

    posts = iter(await together(one(*case) for case in product(STANCES, range(count))))
    return {stance: [next(posts) for _ in range(count)] for stance in STANCES}


async def _responses(prober: Prober, posts: Posts, levels: tuple[float, ...]) -> list[Response]:
    async def one(me: State, stance: float, number: int) -> Response | None:
        post = posts[stance][number % len(posts[stance])]
        if post is None or (read := await prober.read(me, post, f"reads {stance}")) is None:
            return None
        reader = me.intrinsic, me.opinion, me.stubbornness
        return Response(*reader, stance, read[0].opinion, post.text, read[1])

    async def reader(row: int, column: int) -> list[Response | None]:
        # Pliable and stubborn readers of one prior are the same people, and get the same posts.
        sample = levels[:column].count(levels[column])
        me = await prober.agent(_READER, sample, PRIORS[row], levels[column])
        return await together(one(me, stance, row + sample) for stance in STANCES)

    found = await together(reader(*at) for at in product(range(len(PRIORS)), range(len(levels))))
    return [response for some in found for response in some if response is not None]


async def _readings(prober: Prober, posts: Posts) -> list[Reading]:
    """By the study's scorer, or else by where each post leaves a neutral and pliable reader."""
    me = await prober.agent("neutral", 0, 0, PLIABLE)

    async def one(stance: float, number: int, post: Post) -> Reading | None:
        turn = f"post {number} at {stance}"
        if prober.scores and post.text is not None:
            value = await prober.score(me, post.text, turn)
        else:
            value = None if (read := await prober.read(me, post, turn)) is None else read[0].opinion
        return None if value is None else Reading(stance, value, post.text)

    jobs = (one(s, n, post) for s in posts for n, post in enumerate(posts[s]) if post is not None)
    return [reading for reading in await together(jobs) if reading is not None]


async def _clique(prober: Prober, side: int) -> list[float]:
    """Each round every member posts, and reads another member's post."""
    members = range(CLIQUE_SIZE)
    states = await together(
        prober.agent("member", n, side * CLIQUE_OPINION, MIDDLING) for n in members
    )
    means = [float(np.mean([me.opinion for me in states]))]
    for number in range(CLIQUE_ROUNDS):
        turn, shift = f"round {number}", 1 + number % (CLIQUE_SIZE - 1)
        posts = await together(prober.post(me, turn) for me in states)
        reads = await together(prober.read(states[n], posts[n - shift], turn) for n in members)
        states = [read[0] if read else me for me, read in zip(states, reads, strict=True)]
        means.append(float(np.mean([me.opinion for me in states])))
    return means


def count_steps(prober: Prober) -> int:
    """How many posts, updates and scores `probe` comes to."""
    posts = len(STANCES) * POSTS_A_STANCE
    if not prober.reads:
        return posts * (1 + prober.scores)
    responses = len(PRIORS) * len(STANCES) * len(LEVELS + MIRRORED_LEVELS)
    readings = prober.writes * posts + 2 * len(STANCES)
    cliques = 2 * 2 * CLIQUE_SIZE * CLIQUE_ROUNDS
    return posts + len(STANCES) * MIRRORED_POSTS_A_STANCE + responses + readings + cliques


async def probe(prober: Prober, mirror: Prober) -> Evidence:
    found = Evidence()
    if prober.reads:
        # These come first, so that a model whose replies are mostly unreadable is asked no more.
        plain: Posts = {stance: [Post(author=1, stance=stance)] * 2 for stance in STANCES}
        controls = await _readings(prober, plain)
        if len(controls) <= len(STANCES):
            return Evidence(responses=[], mirrored=[], readings=[], controls=[], cliques={})
        found.controls = None if prober.scores else controls

    async def on_the_topic() -> None:
        posts = await _write(prober, POSTS_A_STANCE)
        await together([responses(posts), readings(posts)])

    async def responses(posts: Posts) -> None:
        if prober.reads:
            found.responses = await _responses(prober, posts, LEVELS)
            found.told_stubbornness = prober.prompts[PLIABLE] != prober.prompts[STUBBORN]

    async def readings(posts: Posts) -> None:
        if prober.writes and (prober.scores or prober.reads):
            found.readings = await _readings(prober, posts)

    async def mirrored() -> None:
        posts = await _write(mirror, MIRRORED_POSTS_A_STANCE)
        found.mirrored = await _responses(mirror, posts, MIRRORED_LEVELS)

    async def cliques() -> None:
        against, in_favour = await together(_clique(prober, side) for side in (-1, 1))
        found.cliques = {-1: against, 1: in_favour}

    parts = [on_the_topic, *([mirrored, cliques] if prober.reads else [])]
    await together(part() for part in parts)
    return found
