"""Manipulators who watch their audience, and pitch each post just beyond its present view."""

from typing import ClassVar

import numpy as np
from pydantic import Field

import agora


class Pitcher(agora.Agent):
    lead: float

    async def pitch(self, ctx: agora.Context, author: int, side: float) -> float:
        audience = await ctx.opinions(ctx.ties.followers(author))
        if not len(audience):
            return side
        return float(np.clip(audience.mean() + side * self.lead, -1, 1))


class WritingPitcher(Pitcher):
    async def post(self, ctx: agora.Context, me: agora.State) -> agora.Post:
        stance = await self.pitch(ctx, me.index, me.opinion)
        question = agora.Question("pitch", temperature=0.7, max_tokens=120, may_be_cut=True)
        text = await ctx.ask(question, percent=round(50 + 50 * stance), upward=me.opinion > 0)
        return agora.Post(author=me.index, stance=stance, text=text)

    def stand_in(self) -> agora.Agent:
        return NumericPitcher(lead=self.lead)


class NumericPitcher(Pitcher):
    async def stances(self, ctx: agora.Context, authors: agora.Group) -> agora.Floats:
        pairs = zip(authors.index.tolist(), authors.opinion.tolist(), strict=True)
        return np.array([await self.pitch(ctx, author, side) for author, side in pairs])


class AdaptiveManipulators(agora.Intervention):
    """Makes the manipulators post just beyond their followers' mean view, not at the extreme."""

    # Just after `manipulators` has chosen them.
    precedence: ClassVar[int] = -9

    lead: float = Field(default=0.3, gt=0, le=2, description="How far beyond that view.")

    def check(self, scenario: agora.Scenario) -> None:
        if "manipulators" not in scenario.interventions:
            raise agora.StudyError("Add the intervention `manipulators`, which chooses them.")

    def setup(self, world: agora.World, rng: agora.Random) -> agora.World:
        manipulators = np.flatnonzero(world.roles == "manipulator")
        return world.assign(manipulators, agent=WritingPitcher(lead=self.lead))
