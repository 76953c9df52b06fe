"""Agents that write posts, and rate their new opinion after reading one (section 3.3)."""

from collections.abc import Sequence
from functools import partial
from operator import not_
from typing import Any, TypedDict, cast

from pydantic import Field

from agora import Agent, Context, Poll, Post, Provider, Question, State, Updater, read_rating

from ..classical.agents import Numeric
from ..classical.updaters import Pull
from ..references import MANIPULATION
from .percent import from_percent, intensity, to_percent

# Only its length matters, for estimates.
_TYPICAL_POST = "and so on " * 19
#: What goes before each prompt of an agent that has a profile or a memory.
PREAMBLE = "profile", "history"


class Remembered(TypedDict):
    """A post in `State.memory["posts"]`, which has the oldest first."""

    own: bool
    stance: float
    text: str | None


def translated(ctx: Context, words: str) -> str:
    """One of the English names for an opinion, in the study's language."""
    return words if ctx.language == "en" else ctx.render("opinion_words", words=words)


def in_words(ctx: Context, opinion: float) -> dict[str, Any]:
    """An opinion as template variables."""
    percent = to_percent(opinion)
    words = translated(ctx, intensity(percent))
    return {"opinion": opinion, "percent": percent, "intensity": words}


def text_of(ctx: Context, post: Post) -> str:
    """A post's words. A numeric agent's post is put into words by a template."""
    return _words(ctx, post.text, post.stance)


def _words(ctx: Context, text: str | None, stance: float) -> str:
    return ctx.render("numeric_post", **in_words(ctx, stance)) if text is None else text


def _remembered(me: State) -> list[Remembered]:
    return cast(list[Remembered], me.memory.get("posts", []) if isinstance(me.memory, dict) else [])


def history_of(ctx: Context, me: State) -> list[dict[str, Any]]:
    """The template variable `history`: the posts that an agent remembers, in words."""
    if me.memory is None:
        return []
    return [
        {"own": one["own"], "text": _words(ctx, one["text"], one["stance"])}
        for one in _remembered(me)
    ]


async def answer_poll(
    ctx: Context, poll: Poll, template: str, provider: Provider | None, **variables: Any
) -> float:
    """The answer of the agent that `template` describes."""
    low, high = poll.low, poll.high
    question = Question(
        template,
        poll.temperature,
        poll.max_tokens,
        provider=provider,
        example=str((low + high) // 2),
        preamble=PREAMBLE,
    )
    read = partial(read_rating, scale=(low, high))
    return await ctx.ask(question, read, question=poll.question, low=low, high=high, **variables)


class Poster(Agent):
    """Has a model write each post from the agent's present opinion."""

    cites = (MANIPULATION,)

    temperature: float = Field(
        default=0.7, ge=0, le=2, description="The temperature at which posts are written."
    )
    max_tokens: int = Field(default=120, ge=1, description="The longest post.")
    memory: int = Field(
        default=0,
        ge=0,
        le=100,
        exclude_if=not_,
        description="How many posts it remembers. Its prompts show the last that it read or wrote.",
    )
    provider: Provider | None = Field(
        default=None,
        exclude_if=not_,
        description="The model that plays this agent. By default, the study's.",
    )

    async def post(self, ctx: Context, me: State) -> Post:
        stand = in_words(ctx, me.opinion)
        typical = f"{stand['percent']} {_TYPICAL_POST}"
        question = Question(
            "post",
            self.temperature,
            self.max_tokens,
            True,
            provider=self.provider,
            example=typical,
            preamble=PREAMBLE,
        )
        text = await ctx.ask(question, **stand, history=history_of(ctx, me))
        return Post(author=me.index, stance=me.opinion, text=text)

    @property
    def remembers(self) -> bool:
        return self.memory > 0

    def remember(self, me: State, written: Post | None, read: Sequence[Post]) -> State:
        new = [
            Remembered(own=one is written, stance=one.stance, text=one.text)
            for one in filter(None, (written, *read))
        ]
        others = me.memory if isinstance(me.memory, dict) else {}
        return me.replace(memory=others | {"posts": (_remembered(me) + new)[-self.memory :]})

    async def answer(self, ctx: Context, me: State, poll: Poll) -> float:
        variables = in_words(ctx, me.opinion) | {"history": history_of(ctx, me)}
        return await answer_poll(ctx, poll, "poll", self.provider, **variables)

    def stand_in(self) -> Agent:
        return Numeric()


class Rating(Updater):
    """Has a model read the posts and rate the agent's new opinion from 0 to 100."""

    cites = (MANIPULATION,)

    temperature: float = Field(
        default=0.2, ge=0, le=2, description="The temperature of each rating."
    )
    max_tokens: int = Field(default=16, ge=1, description="The longest reply.")
    provider: Provider | None = Field(
        default=None, exclude_if=not_, description="The model that rates. By default, the study's."
    )

    async def update(self, ctx: Context, me: State, inbox: Sequence[Post]) -> State:
        posts = [text_of(ctx, post) for post in inbox]
        stand = in_words(ctx, me.opinion)
        percent = await ctx.ask(
            Question(
                "rating",
                self.temperature,
                self.max_tokens,
                provider=self.provider,
                example=str(stand["percent"]),
                preamble=PREAMBLE,
            ),
            partial(read_rating, before=stand["percent"]),
            **stand,
            stubbornness=round(me.stubbornness, 2),
            history=history_of(ctx, me),
            posts=posts,
            post="\n\n".join(posts),
        )
        return me.replace(opinion=from_percent(percent))

    def stand_in(self) -> Updater:
        return Pull()
