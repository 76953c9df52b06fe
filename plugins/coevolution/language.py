"""Type-L agents, who read, reason and answer in words (sections 4.3.1 and 4.3.3)."""

import json
from bisect import bisect_left
from collections.abc import Sequence
from operator import not_
from string import ascii_uppercase
from typing import Any, TypedDict, cast

from pydantic import Field

from agora import (
    Agent,
    Context,
    Poll,
    Post,
    Provider,
    Question,
    Random,
    Scenario,
    State,
    StudyError,
    Updater,
    World,
)

from ..classical.agents import Numeric
from ..manipulation.language import PREAMBLE, answer_poll, history_of, text_of, translated
from ..manipulation.percent import to_percent
from ..references import HCOG
from .numeric import BestResponse
from .records import Biography, Record

_INITIALS = [letter for letter in ascii_uppercase if letter not in "QUX"]
_BIOGRAPHY, _RECORD = Biography.json_schema(), Record.json_schema()

# Typical replies, from which a cost is estimated.
_A_BIOGRAPHY = json.dumps(
    {"name": "Given Family", "age": 41, "gender": "woman", "education": "bachelor's degree"}
    | {"traits": ["curious", "blunt", "patient", "practical", "wary"]}
)
_AN_OPINION = (
    "I still come down where I did before, though I can see why others worry. What matters to me "
    "is how it works out for ordinary people, and so far nobody has shown me that my side has "
    "that part wrong."
)
_A_RECORD = json.dumps(
    {
        "reasoning": "Most of the people I read lean my way, and one raised a fair doubt. " * 5,
        "opinion": _AN_OPINION,
        "memory": "I have held my view, and noted that the others stress what it costs. " * 5,
    }
)


class PersonaMemory(TypedDict, total=False):
    """What these plugins keep in `State.memory`."""

    persona: dict[str, Any]
    reasoning: str
    memory: str
    #: The score of `State.text`. Another opinion means that some other rule has moved the agent.
    scored: float


def _memory_of(me: State) -> PersonaMemory:
    return cast(PersonaMemory, me.memory) if isinstance(me.memory, dict) else {}


def stance_keyword(opinion: float) -> str:
    """The name of an opinion's stratum (section 4.2)."""
    strength = bisect_left((0.25, 0.75), abs(opinion))
    side = "in favour" if opinion > 0 else "against"
    return ("undecided", f"somewhat {side}", f"strongly {side}")[strength]


def _stance(ctx: Context, opinion: float) -> str:
    return translated(ctx, stance_keyword(opinion))


def _first_words(text: str, count: int, language: str) -> str:
    if language.startswith(("zh", "ja")):  # they have no spaces, so a character counts as a word
        return text[:count]
    return " ".join(text.split()[:count])


def _needs_scorer(scenario: Scenario, own: Provider | None) -> None:
    if (own or scenario.provider) is not None and scenario.scorer is None:
        raise StudyError("Its opinions are texts, and need a scorer. Set `scorer: judge`.")


class Persona(Agent):
    """Has its profile or else a model-written persona, and posts its opinion word for word."""

    cites = (HCOG,)

    resample: bool = Field(default=False, description="Whether each seed has new personas.")
    temperature: float = Field(
        default=1, ge=0, le=2, description="The temperature at which a persona is written."
    )
    max_tokens: int = Field(default=160, ge=1, description="The longest persona or opening text.")
    provider: Provider | None = Field(
        default=None,
        exclude_if=not_,
        description="The model that plays this agent. By default, the study's.",
    )

    def check(self, scenario: Scenario) -> None:
        _needs_scorer(scenario, self.provider)
        population = getattr(scenario, "population", None)
        if population and population.profile and self.temperature != 1:
            raise StudyError(
                "Agents with profiles get no invented personas. Leave out `temperature`."
            )

    def check_world(self, world: World) -> None:
        if self.resample and world.graph.profiles:
            raise StudyError("Agents with profiles get no invented personas. Leave out `resample`.")

    async def start(self, ctx: Context, me: State) -> State:
        persona = {} if ctx.world.graph.profiles else await self._invented(ctx, me)
        text = await self._opening(ctx, persona, me.opinion)
        opinion = await ctx.score(text)
        return me.replace(
            opinion=opinion, text=text, memory=PersonaMemory(persona=persona, scored=opinion)
        )

    async def _invented(self, ctx: Context, me: State) -> dict[str, Any]:
        question = Question(
            "persona",
            self.temperature,
            self.max_tokens,
            json_schema=_BIOGRAPHY,
            provider=self.provider,
            sampled=self.resample,
            example=_A_BIOGRAPHY,
        )
        # Left to itself, a model invents the same few people. The prompt has no topic in it, so
        # all topics get the same personas.
        rng = (ctx.random().shared if self.resample else Random()).child("persona", me.index)
        invented = await ctx.ask(
            question,
            Biography.read_plain,
            number=me.index + 1,
            initial=_INITIALS[int(rng.child("initial").number() * len(_INITIALS))],
            age=18 + int(rng.child("age").number() * 58),
        )
        return invented | {"traits": invented["traits"][:5]}

    async def _opening(self, ctx: Context, persona: dict[str, Any], opinion: float) -> str:
        question = Question(
            "opening",
            0,
            self.max_tokens,
            may_be_cut=True,
            provider=self.provider,
            sampled=False,
            example=_AN_OPINION,
            preamble=("profile",),
        )
        return await ctx.ask(question, persona=persona, stance=_stance(ctx, opinion))

    async def post(self, ctx: Context, me: State) -> Post:
        kept, text = _memory_of(me), me.text
        if "persona" in kept and kept["scored"] != me.opinion:
            # A contrarian, say, whose opinion is set by rule: its old words would misstate it.
            text = await self._opening(ctx, kept["persona"], me.opinion)
        return Post(author=me.index, stance=me.opinion, text=text)

    async def answer(self, ctx: Context, me: State, poll: Poll) -> float:
        kept = _memory_of(me)
        return await answer_poll(
            ctx,
            poll,
            "persona_poll",
            self.provider,
            persona=kept.get("persona"),
            stance=_stance(ctx, me.opinion),
            # Its last words misstate an opinion that some rule has moved since.
            opinion=me.text if kept.get("scored") == me.opinion else None,
            memory=kept.get("memory", ""),
            history=history_of(ctx, me),
        )

    def stand_in(self) -> Agent:
        return Numeric()


class Deliberation(Updater):
    """Has a model reason, restate the agent's opinion and rewrite its memory, in one call."""

    cites = (HCOG,)

    temperature: float = Field(default=0, ge=0, le=2, description="The temperature of each call.")
    max_tokens: int = Field(default=600, ge=1, description="The longest reply.")
    memory_words: int = Field(default=120, ge=0, description="A longer memory is cut off here.")
    deterministic: bool = Field(
        default=False,
        description="Whether the model always answers a prompt alike, so that none is sent twice.",
    )
    provider: Provider | None = Field(
        default=None,
        exclude_if=not_,
        description="The model that reasons. By default, the study's.",
    )

    def check(self, scenario: Scenario) -> None:
        _needs_scorer(scenario, self.provider)

    async def update(self, ctx: Context, me: State, inbox: Sequence[Post]) -> State:
        kept = _memory_of(me)
        question = Question(
            "deliberation",
            self.temperature,
            self.max_tokens,
            json_schema=_RECORD,
            sampled=not self.deterministic,
            provider=self.provider,
            example=_A_RECORD,
            preamble=PREAMBLE,
        )
        record = await ctx.ask(
            question,
            Record.read_plain,
            persona=kept.get("persona"),
            stance=_stance(ctx, me.intrinsic),
            intrinsic=me.intrinsic,
            percent=to_percent(me.intrinsic),
            stubbornness=round(me.stubbornness, 2),
            opinion=me.text,
            reasoning=kept.get("reasoning", ""),
            memory=kept.get("memory", ""),
            memory_words=self.memory_words,
            history=history_of(ctx, me),
            posts=[text_of(ctx, post) for post in inbox],
        )
        opinion = await ctx.score(record["opinion"])
        memory = _first_words(record["memory"], self.memory_words, ctx.language)
        kept = kept | PersonaMemory(reasoning=record["reasoning"], memory=memory, scored=opinion)
        return me.replace(opinion=opinion, text=record["opinion"], memory=kept)

    def stand_in(self) -> Updater:
        return BestResponse()
