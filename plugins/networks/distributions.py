"""Distributions of opinion, stubbornness and activeness."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from agora import Distribution, Floats, Graph, Random


class Beta(Distribution):
    """Beta(a, b) on 0..1; long-tailed where a is below 1."""

    a: float = Field(0.4, gt=0, description="The first shape parameter.")
    b: float = Field(3.0, gt=0, description="The second shape parameter.")

    def draw(self, graph: Graph, rng: Random) -> Floats:
        return rng.generator().beta(self.a, self.b, graph.size)


class Communities(Distribution):
    """Each Louvain community has a mean around 0, and its members scatter around that."""

    between: float = Field(0.6, ge=0, description="The sd of the communities' means (sigma 1).")
    within: float = Field(0.35, ge=0, description="The sd within a community (sigma 2).")

    def draw(self, graph: Graph, rng: Random) -> Floats:
        generator = rng.generator()
        means = generator.normal(0, self.between, int(graph.communities.max()) + 1)
        return means[graph.communities] + generator.normal(0, self.within, graph.size)


class Constant(Distribution):
    """The same value for everyone."""

    value: float = Field(description="That value.")

    def draw(self, graph: Graph, rng: Random) -> Floats:
        return np.full(graph.size, self.value)


class Normal(Distribution):
    """A normal distribution."""

    mean: float = Field(0.0, description="Its mean, before clipping.")
    sd: float = Field(0.2, ge=0, description="Its standard deviation, before clipping.")

    def draw(self, graph: Graph, rng: Random) -> Floats:
        return rng.generator().normal(self.mean, self.sd, graph.size)


class Uniform(Distribution):
    """Every value between two bounds is as likely as any other."""

    low: float = Field(-1.0, description="The lower bound.")
    high: float = Field(1.0, description="The upper bound.")

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.low > self.high:
            raise ValueError(f"low ({self.low:g}) is above high ({self.high:g}). Swap them.")
        return self

    def draw(self, graph: Graph, rng: Random) -> Floats:
        return rng.generator().uniform(self.low, self.high, graph.size)
