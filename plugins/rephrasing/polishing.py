"""Rephrasing inside a network: polished posts, their undoing, and the sentiment of posts."""

from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from agora import (
    Agent,
    Context,
    Intervention,
    Metric,
    Post,
    Provider,
    Random,
    Scenario,
    StudyError,
    UnreadableError,
    View,
    World,
    own_provider,
)

from ..references import REPHRASING, VADER
from . import vader
from .generating.asking import Instruction

_RESTORE = Instruction(prompt="restore", tidy=False)
# A run is not refused for so few posts in another language, even if they are its only ones.
_FEW = 4


class Rephrase(Intervention, Instruction):
    """Has a model polish the posts of a share of users before anyone reads them."""

    cites = (REPHRASING,)

    precedence: ClassVar[int] = 10

    share: float = Field(
        default=0.5, ge=0, le=1, description="The share of the users in `who` that polish."
    )
    who: Literal["everyone", "ordinary", "manipulators"] = Field(
        default="everyone", description="Whose posts may be polished."
    )
    provider: Provider | None = Field(
        default=None, description="The model that polishes; the study's own by default."
    )

    def check(self, scenario: Scenario) -> None:
        self.check_template(scenario)

    def polishes(self, world: World, author: int, rng: Random) -> bool:
        """The seed ranks the users at random, and those at the top polish. So every condition has
        the same polishers, and a larger share includes the polishers of a smaller one.
        """
        among = world.everyone
        if self.who != "everyone":
            if world.roles[author] != {"ordinary": "user", "manipulators": "manipulator"}[self.who]:
                return False
            if self.who == "manipulators":
                among = np.flatnonzero(world.roles == "manipulator")
        places = rng.root.child("polishers").uniform(np.append(among, author))
        return bool(np.count_nonzero(places < places[-1]) < round(self.share * len(among)))

    async def rewrite(self, ctx: Context, post: Post) -> Post:
        if not (post.text and self.polishes(ctx.world, post.author, ctx.random())):
            return post
        try:
            return post.replace(text=await self.rephrase(ctx, post.text, provider=self.provider))
        except UnreadableError:
            return post  # its author sends the draft


class DeRephrase(Intervention):
    """Passes every post through a de-rephraser, as a platform that cannot tell who polishes."""

    cites = (REPHRASING,)
    methods_text = (
        "Every post passed through a de-rephraser before it was read. Where no provider is given "
        "for it, the study's own model played that part."
    )

    precedence: ClassVar[int] = 20

    provider: Provider | None = Field(
        default="de-rephraser",  # type: ignore[assignment]
        description="A trained de-rephraser; null asks the study's own model to play one.",
    )

    async def rewrite(self, ctx: Context, post: Post) -> Post:
        if not post.text:
            return post
        try:
            return post.replace(
                text=await _RESTORE.rephrase(ctx, post.text, provider=self.provider)
            )
        except UnreadableError:
            return post


class Sentiment(Metric):
    """The mean VADER scores of the posts so far, and how far rewriting moved the compound."""

    cites = (VADER,)

    reads_posts: ClassVar[bool] = True
    languages = ("en",)

    window: int | None = Field(
        default=None, ge=1, description="Count only the posts of this many latest steps."
    )

    def check(self, scenario: Scenario) -> None:
        settings = [value for one in scenario.interventions.values() for _, value in one]
        agents = [one for one in (scenario.agent, *settings) if isinstance(one, Agent)]
        playing = [
            one if scenario.provider or own_provider(one) else one.stand_in() for one in agents
        ]
        if all(type(one).post is Agent.post for one in playing):
            raise StudyError(
                "It scores the text of posts, and numeric agents write none. Name a model with "
                "--provider."
            )

    def measure(self, view: View, rng: Random) -> dict[str, float]:
        posts = view.posts
        compound = posts.scores(vader.compound)
        scores = {
            "sentiment": compound,
            "sentiment_shift": compound - posts.scores(vader.compound, drafts=True),
            "negativity": posts.scores(vader.negative),
            "positivity": posts.scores(vader.positive),
        }
        unscored = np.isnan(scores["sentiment_shift"])
        if unscored.sum() > max(_FEW, len(unscored) / 2):
            vader.require_english(posts.texts, "Leave out the metric `sentiment`.")
        # A blank or foreign post has no score, and a run without posts no sentiment.
        counted = ~unscored & (posts.steps > view.step - (self.window or view.step))
        return {
            name: values[counted].mean() if counted.any() else np.nan
            for name, values in scores.items()
        }
