"""Numeric agents, and populations that mix them with language agents."""

from typing import ClassVar

from pydantic import Field

from agora import Agent, Context, Floats, Group, Intervention, Random, Updater, World

from .updaters import FriedkinJohnsen


class Numeric(Agent):
    """Posts its opinion as a number."""

    def stances(self, ctx: Context, authors: Group) -> Floats:
        return authors.opinion


class Mix(Intervention):
    """Gives a random share of the population another agent and updater: numeric, by default."""

    # Before any role is given, so that a manipulator can be of either type.
    precedence: ClassVar[int] = -20

    alpha: float = Field(default=0.5, ge=0, le=1, description="The share of agents that change.")
    agent: Agent = Field(default=Numeric(), description="How they post.")
    updater: Updater = Field(default=FriedkinJohnsen(), description="How they update.")

    def setup(self, world: World, rng: Random) -> World:
        # One order for every share, so the agents of a smaller share are among a larger one's.
        unchanged = world.everyone[world.kind == 0]
        chosen = rng.shuffled(unchanged)[: round(self.alpha * world.size)]
        return world.assign(chosen, agent=self.agent, updater=self.updater)
