"""Counts a run's calls by taking its steps with stored replies, and then with typical ones."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from agora.core.arrays import Floats
from agora.core.graph import Start
from agora.core.messages import Price
from agora.core.world import World
from agora.engine.detached import Unlogged
from agora.engine.execute import execute
from agora.engine.setup import set_up
from agora.engine.simulation import Simulation
from agora.engine.timeline import changes_at, interventions_with
from agora.llm.asker import Asker, Attempt, Unrecorded
from agora.llm.pool import Pool, Source
from agora.llm.recording import Answer, Record
from agora.protocols import FeedChannel, defines
from agora.study.scenario import Scenario
from agora.study.study import Run

_BYTES_A_TOKEN = 4
_FEWEST_STEPS = 3
# In this many steps, the users of a platform write enough to fill a feed.
_FILLING = 40
# Each of these has a low, a likely and a high value.
# What a model's tokenizer and wordiness do to the typical counts:
_INPUT, _OUTPUT = np.array([0.65, 1, 1.4]), np.array([0.3, 1, 2.2])
# How much of its room a model uses that cannot stop thinking:
_THINKING = np.array([0.02, 0.15, 1])
# Typical replies move nobody, so conditions share more in a dry run than they really will.
# This is how much of what it shared gets paid for after all:
_UNSHARED = np.array([0.25, 0.7, 1])
# On a platform, one other action changes every later feed:
_UNSHARED_FEEDS = np.array([0.7, 0.95, 1])
# Opinions decide how much a filter drops, and how many of its steps a run that can stop takes:
_FILTERED, _STOPPED = np.array([0.6, 1, 1.3]), np.array([0.25, 0.5, 1])


class Need(NamedTuple):
    """What a run will still pay for."""

    #: Rows of calls, input tokens, output tokens and dollars; columns low, likely and high.
    amounts: Floats
    #: The standard error of its calls, from taking only some of the steps.
    error: float
    #: Replies that the dry run found stored.
    stored: int
    #: How many replies have to wait for one another.
    depth: float
    #: The models of unknown price that it calls.
    unpriced: frozenset[str]
    #: The templates that it fills in.
    prompts: frozenset[str]


#: Makes a dry run, from the arguments of a `DryRun`.
NeedOf = Callable[..., Awaitable[Need]]


class DryRun(Asker):
    def __init__(
        self,
        run: Run,
        pool: Pool,
        stored: Callable[[Source, str], Answer | None],
        asked: set[str],
        allowance: int,
    ) -> None:
        """`asked` has the keys that earlier runs will pay for. The dry run ends once about
        `allowance` replies are made up, and the remaining steps are taken to be like those.
        """
        scenario = run.variant.scenario
        templates = scenario.new_templates()
        super().__init__(pool, scenario.provider, templates, Unrecorded())
        self._run, self._stored, self._asked, self._allowance = run, stored, asked, allowance
        self._found = 0
        channel = getattr(scenario, "channel", None)  # a batch has none
        self._lag = channel.lag if isinstance(channel, FeedChannel) else 0
        # A platform's first feeds are empty, and so say little of its later prompts.
        self._first_typical = self._lag + _FILLING * bool(self._lag) + 1
        self._first_missing: int | None = None
        self._unpriced: set[str] = set()
        # By step, the amounts that are this run's own, shared with an earlier run, and stored.
        self._steps: dict[int, Floats] = defaultdict(lambda: np.zeros((3, 4, 3)))
        # Every poll is counted, however few of the steps are taken.
        self._polls = np.zeros((4, 3))

    async def need(self, start: Start) -> Need:
        """A later period in which an intervention may ask a model gets a dry run of its own,
        since the first steps show nothing of its prompts or its price.
        """
        scenario, allowance = self._run.variant.scenario, self._allowance
        world = set_up(scenario, start, self._run.seed)[0]
        need = first = await self._need_in(scenario, world)
        if self._first_missing is None:  # it has reached its end on stored replies
            return need
        for settings, then in _late_periods(scenario, world, self._simulation.step):
            other = DryRun(self._run, self._pool, lambda source, key: None, set(), allowance)
            other.templates, other._unpriced = self.templates, self._unpriced
            own = await other._need_in(settings, then)
            extra = np.maximum(own.amounts - first.amounts * settings.steps / scenario.steps, 0)
            need = self._need(need.amounts + extra, need.error, need.stored, need.depth)
        return need

    async def _need_in(self, scenario: Scenario, world: World) -> Need:
        seed = self._run.seed
        unmeasured = scenario.model_copy(update={"metrics": {}, "snapshot_every": 10**9})
        self._simulation = Simulation(unmeasured, world, seed, self, Unlogged(), lambda step: None)
        await execute(self._simulation)
        if self._first_missing is None:
            return self._need(self._polls, 0, self._found, 0)

        walked, channel = self._simulation.step, scenario.channel
        own, shared, _ = sum(self._steps.values(), np.zeros((3, 4, 3)))
        unshared = _UNSHARED_FEEDS if self._lag else _UNSHARED
        amounts, error = own + shared * unshared * [0, 1, 1], 0.0
        steps = [
            step
            for step in range(max(self._first_missing, self._first_typical), walked + 1)
            if not any(step in event.steps for event in world.events)
        ]
        # On a platform, an event's post and a filter change what a call holds, and add none.
        if (calls := (own + shared)[0, 1]) and not self._lag:
            amounts += (own + shared) / calls * _event_readers(world, walked, scenario.steps)
        if steps and walked < scenario.steps:
            sample = np.array([self._steps[step] for step in steps])
            own, shared, stored = sample.mean(axis=0)
            length = scenario.steps * (_STOPPED if defines(channel, "stop") else 1)
            left = np.maximum(length - walked, 0) * np.ones(3)
            # Replies that are stored for the first steps only are another condition's.
            # One that has shared all so far goes on sharing until its first intervention starts.
            alike = 0 if own.any() else max(0, min(changes_at(scenario), default=0) - 1 - walked)
            amounts += own * left + (shared + stored) * unshared * np.maximum(left - alike, 0)
            error = left[1] * sample[:, :, 0, 1].sum(axis=1).std() / len(steps) ** 0.5
        if interventions_with(scenario, "keep") and not self._lag:
            amounts *= _FILTERED
        # Measured: under broadcast, the critical path has about three replies in ten steps.
        a_step = 0.3 if channel.uses_activeness else 2
        if not len(world.ties) and not self._simulation.stepwise:  # no step reads another
            a_step = 1 / channel.look_ahead
        if self._lag:  # a user's second call, or its second visit, holds up the others
            a_step = min(1, 2 / self._lag)
        depth = max((scenario.steps - self._first_missing) * a_step, 1)
        return self._need(amounts + self._polls, error, self._found, depth)

    def _need(self, amounts: Floats, error: float, stored: int, depth: float) -> Need:
        unpriced, prompts = frozenset(self._unpriced), frozenset(self.templates.used)
        return Need(amounts, error, stored, depth, unpriced, prompts)

    async def fetch(self, attempt: Attempt) -> Record:
        key, step = attempt.key, attempt.step
        answer, text = self._stored(attempt.source, key), self._typical(attempt)
        self._found += answer is not None
        if attempt.draw.hook == "answer":
            if answer is None and not attempt.number:
                share = _UNSHARED * bool(step) if key in self._asked else 1
                self._polls += self._amounts(attempt, text) * share
                self._asked.add(key)
            return self._as_record(key, answer, text)
        if answer is None and self._first_missing is None:
            self._first_missing = step
        if self._first_missing is not None and not attempt.number:
            self._unsampled.clear()  # typical texts are all alike, and real ones will not be
            who_pays = 2 if answer is not None else int(key in self._asked)
            self._steps[step][who_pays] += self._amounts(attempt, text)
            self._asked.add(key)
            self._allowance -= 1
            first = max(self._first_missing, self._first_typical - 1)
            if self._allowance < 0 and step >= first + _FEWEST_STEPS:
                self._simulation.last = step
        return self._as_record(key, answer, text)

    def _typical(self, attempt: Attempt) -> str:
        question = attempt.question
        text = question.example or "and so on " * (question.max_tokens // 5) or "0"
        marked = self.templates.asks_for_marks(question.template, attempt.sent)
        return f"<post>{text}</post>" if marked else text

    def _as_record(self, key: str, answer: Answer | None, text: str) -> Record:
        made_up: Any = {"text": text, "finish": "stop", "asked": "", "endpoint": "", "model": ""}
        return {**(answer or made_up), "key": key, "paid": False}  # type: ignore[typeddict-item]

    def _amounts(self, attempt: Attempt, reply: str) -> Floats:
        source, most = attempt.source, attempt.question.max_tokens
        if (price := source.provider.price()) is None:
            self._unpriced.add(source.model)
        sent, got = (len(text.encode()) // _BYTES_A_TOKEN for text in (attempt.sent, reply))
        return _amounts(sent + 6, got + 1, most, source.provider.thinking_tokens(), price)


def _late_periods(scenario: Scenario, world: World, after: int) -> Iterator[tuple[Scenario, World]]:
    """Each period, as a run, that has an intervention which reads text and starts after a step."""
    readers, always = scenario.text_readers, {"start": None, "until": None}
    outside = {name: posts for one in world.throughout for name, posts in one.outside.items()}
    firsts = [period.first for period in world.later]
    for first, end in pairwise([*firsts, scenario.steps + 1]):
        acting = {label: one for label, one in scenario.interventions.items() if one.acts_in(first)}
        late = (label for label, one in acting.items() if (one.start or 0) > after)
        if any(f"interventions.{label}" in readers for label in late):
            acting = {label: one.model_copy(update=always) for label, one in acting.items()}
            changes = {"steps": end - first, "interventions": acting, "polls": {}}
            yield (
                scenario.model_copy(update=changes),
                replace(world.at(first), outside=outside, events=()),
            )


def _event_readers(world: World, after: int, last: int) -> int:
    """How many readings the events of later steps bring."""
    return sum(
        len(one.audience(world.ties)) * (bisect(one.steps, last) - bisect(one.steps, after))
        for one in world.events
    )


@lru_cache(maxsize=4096)
def _amounts(sent: int, got: int, most: int, thinking: int, price: Price | None) -> Floats:
    tokens = sent * _INPUT, np.minimum(got * _OUTPUT, most) + thinking * _THINKING
    costs = [price.cost(*pair) if price else 0 for pair in zip(*tokens, strict=True)]
    if price:
        costs[0] *= price.off_peak
        costs[2] = price.highest_cost(tokens[0][2], tokens[1][2])
    return np.array([np.ones(3), *tokens, costs])
