"""A trained regressor as a Scorer. Its scores are cached and recorded like any model's replies."""

from typing import Any

from pydantic import Field

from agora import Context, Provider, ProviderError, Question, Scorer

from ..coevolution.entailment import EntailmentModel, Supports
from ..providers import weights


class Regressor(EntailmentModel):
    """A regressor that `agora stance train` saved, for the scorer `trained`. Needs `local`."""

    option = "--set scorer.provider=regressor:"

    model: str = Field(description="A folder that starts with ./, / or ~, or a name on the hub.")

    def identity(self) -> dict[str, Any]:
        return super().identity() | {"model": f"regressor:{self.model}"}

    def load(self, found: weights.Weights) -> Supports:
        import torch

        from ..training.hardware import fast_type
        from .regressor import Network

        dtype = fast_type() if self.precision == "auto" else getattr(torch, self.precision)
        network = Network(found.folder, dtype)
        if network.labels != {"stance": 0}:
            raise ProviderError(f"{self.model} was not saved by `agora stance train`.")
        return network.stances


class Trained(Scorer):
    """The stance by a regressor that `agora stance train` saved. Needs `local`."""

    provider: Provider = Field(description="The regressor, as regressor:./FOLDER.")

    async def score(self, ctx: Context, text: str) -> float:
        question = Question("pair", 0, 1, provider=self.provider, sampled=False, example="0.2500")
        return await ctx.ask(question, float, topic=" ".join(ctx.topic.split()), text=text)
