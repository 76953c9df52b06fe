"""One run's questions. Live, cached and replayed replies all take this one path."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256
from typing import Any, NamedTuple, Protocol

import orjson

from agora.core.messages import Request
from agora.errors import MissingReplyError, PluginError, RefusalError, StudyError, UnreadableError
from agora.llm import readings
from agora.llm.format1 import Format1
from agora.llm.losses import Losses, LossMonitor, Subject, cell_of
from agora.llm.paraphrases import REVERSED_SCALE, on_reversed_scale
from agora.llm.pool import Pool, Source
from agora.llm.readings import Entry, Parse, Reading, Words
from agora.llm.recording import Answer, Record
from agora.llm.tally import Meter
from agora.llm.templates import Templates
from agora.protocols import Provider, Question

KEY_VERSION = 1
ATTEMPTS = 3


class Draw(NamedTuple):
    """What makes a sample its own, however many others have the same prompt."""

    seed: int
    agent: str
    plugin: str
    hook: str
    step: str
    nth: int


@dataclass(slots=True)
class Attempt:
    """One attempt at a question."""

    source: Source
    question: Question
    prompt: str
    draw: Draw
    step: int
    key: str
    #: The prompt, with a reminder after the first attempt.
    sent: str
    #: How many attempts came before it.
    number: int = 0

    @property
    def is_last(self) -> bool:
        return self.question.once or self.number + 1 == ATTEMPTS


def key_of(source: Source, question: Question, prompt: str, draw: list[object]) -> str:
    settings = [question.temperature + 0.0, question.max_tokens, question.json_schema]
    call = orjson.dumps([KEY_VERSION, prompt, settings, draw], option=orjson.OPT_SORT_KEYS)
    return sha256(source.identity + call).hexdigest()[:32]


class Recorder(Protocol):
    format1: Format1 | None

    def take(self, key: str) -> Record | None: ...
    def add(self, record: Record) -> None: ...
    def take_reading(self, key: str, check: int) -> Entry | None: ...
    def add_reading(self, entry: Entry) -> None: ...


class Unrecorded:
    format1: Format1 | None = None

    def take(self, key: str) -> Record | None: ...
    def add(self, record: Record) -> None: ...
    def take_reading(self, key: str, check: int) -> Entry | None: ...
    def add_reading(self, entry: Entry) -> None: ...


class Asker:
    def __init__(
        self,
        pool: Pool,
        provider: Provider | None,
        templates: Templates,
        recording: Recorder,
        label: str = "",
        rank: int = 0,
        elsewhere: Callable[[str], Answer | None] = lambda key: None,
        monitor: LossMonitor | None = None,
    ) -> None:
        """`elsewhere` looks in what other conditions of this seed recorded earlier.
        Runs of lower `rank` are served first. The runs of a study share one `monitor`.
        """
        self.templates = templates
        self.meter = Meter()
        self._losses = Losses()
        self._monitor = monitor or LossMonitor(pool.options.max_unreadable)
        self._pool = pool
        self._source = None if provider is None else pool.source(provider)
        self._recording = recording
        self._label = label
        self._rank = rank
        self._elsewhere = elsewhere
        #: Only the words of these replies, since there may be one for each text that is scored.
        self._unsampled: dict[str, Words] = {}

    @property
    def examples(self) -> list[str]:
        return self._losses.examples

    def outcome(self) -> dict[str, Any]:
        """Its fields of the run's `Outcome`."""
        return {
            "format_version": readings.FORMAT_VERSION,
            "usage": self.meter.usage,
            "models": self.meter.served,
            "dates": self.meter.dates,
            "examples": self.examples,
            "questions": self._losses.counts,
            "prompts": dict(sorted(self.templates.used.items())),
        }

    def key(self, source: Source, question: Question, prompt: str, draw: list[object]) -> str:
        return key_of(source, question, prompt, draw)

    async def ask(
        self,
        question: Question,
        parse: Parse,
        variables: dict[str, Any],
        draw: Draw,
        step: int,
        replies: list[str],
        subject: Subject | None = None,
    ) -> Any:
        source = self._source if question.provider is None else self._pool.source(question.provider)
        if source is None:
            raise StudyError(f"The plugin '{draw.plugin}' needs a model. Name one with --provider.")
        templates, template = self.templates, question.template
        prompt = templates.prompt(template, question.preamble, variables)
        marked = templates.asks_for_marks(template, prompt)
        if REVERSED_SCALE in templates.used[template]:
            parse = on_reversed_scale(parse, template, draw.plugin)
        self.meter.questions += 1
        key = self.key(source, question, prompt, [*draw, 0] if question.sampled else [0])
        attempt = Attempt(source, question, prompt, draw, step, key, prompt)
        while True:
            if (words := self._unsampled.get(key)) is None:
                if (stored := self._recording.take(key)) is not None:
                    self._pool.tally.hits += 1
                record = stored or await self.fetch(attempt)
                words = Words(record["text"], record["finish"])
                first = question.sampled or self._unsampled.setdefault(key, words) is words
                if first and self.meter.count(record):
                    self._pool.check_served(record["asked"], record["model"])
                    self._pool.check_weights(source, record.get("fingerprint"))
            now = readings.read(words, question, parse, draw.hook, marked)
            text, value, problem = self._as_recorded(attempt, words, now, parse)
            if problem is None or attempt.is_last:
                break
            self.meter.asked_again += 1
            sent = templates.render("again", {"prompt": prompt, "problem": str(problem)})
            key = self._next_key(attempt)
            attempt = replace(attempt, key=key, sent=sent, number=attempt.number + 1)
        replies.append(text)
        cell = cell_of(template, subject)
        self._losses.asked[cell] += 1
        self._monitor.asked[cell] += 1
        if problem is None:
            return value
        if not (question.once and isinstance(problem, RefusalError)):  # that is a finding
            example = f"{text[:120]!r} for the prompt '{template}': {problem}"
            self.meter.unreadable += 1
            self._losses.lose(cell, key, example)
            self._monitor.lose(cell, key, example)
        raise problem

    def _next_key(self, attempt: Attempt) -> str:
        # It has the template of the reminder but not the reminder itself, so that recordings
        # outlive any rewording of a parser's messages.
        reminder = self.templates.used.get("again") or self.templates.source("again")
        name = [*(attempt.draw if attempt.question.sampled else ()), attempt.number + 1, reminder]
        return self.key(attempt.source, attempt.question, attempt.prompt, name)

    def _as_recorded(self, attempt: Attempt, words: Words, now: Reading, parse: Parse) -> Reading:
        """How the run read this reply before, or else as it is read `now`, which is recorded."""
        key, draw = attempt.key, attempt.draw
        check = readings.check_of(words, None if attempt.question.sampled else [*draw])
        today = readings.entry_of(now, words, key, check)
        if (entry := self._recording.take_reading(key, check)) is None:
            entry = today
            if (old := self._recording.format1) is not None:
                who = draw.agent, draw.plugin, draw.hook, attempt.step
                next_key = None if attempt.is_last else partial(self._next_key, attempt)
                then = old.reading(now, words, attempt.question, parse, who, next_key)
                entry = readings.entry_of(then, words, key, check)
            self._recording.add_reading(entry)
        if entry == today:
            return now
        self.meter.read_otherwise += readings.differ(entry, today)
        try:
            return readings.reading_of(entry, words, parse)
        except UnreadableError as error:
            raise PluginError(
                f"'{draw.plugin}' can no longer read {words.text[:120]!r} ({error}), which it read "
                f"when {self._label} was recorded. Its parser's value is not plain JSON, and so "
                "was not stored. Install the version of the plugin that made the recording."
            ) from None

    async def fetch(self, attempt: Attempt) -> Record:
        """A reply that the recording lacks, recorded before it is returned."""
        source, question, key, draw = attempt.source, attempt.question, attempt.key, attempt.draw
        kept: list[Record] = []

        def keep(answer: Answer, paid: bool = True) -> None:
            name = [*draw, attempt.number]
            kept.append({**answer, "key": key, "paid": paid, "draw": name, "prompt": attempt.sent})
            self._recording.add(kept[0])

        answer = self._elsewhere(key) or self._pool.cached(source, key)
        if answer is None:
            request = Request(
                messages=({"role": "user", "content": attempt.sent},),
                temperature=question.temperature,
                max_tokens=question.max_tokens,
                json_schema=question.json_schema,
                seed=int(key[:7], 16),
            )
            try:
                priority, kind = (self._rank, attempt.step), question.template
                answer = await self._pool.fetch(source, key, request, priority, keep, kind)
            except MissingReplyError:
                raise MissingReplyError(
                    f"No reply is stored for {self._label}, step {attempt.step} ({draw.step}), "
                    f"agent '{draw.agent}': the prompt '{question.template}' from {draw.plugin}."
                    f"{draw.hook} to {source.model}, attempt {attempt.number + 1}. Offline, no "
                    "model can be asked; `agora run` without --offline would ask for it."
                ) from None
        if not kept:
            self._pool.tally.hits += 1
            keep(answer, paid=False)
        return kept[0]
