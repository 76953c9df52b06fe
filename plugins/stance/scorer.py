"""A trained regressor as a Scorer. Its scores are cached and recorded like any model's replies."""

from typing import Any

from pydantic import Field, ValidationInfo, field_validator

from agora import Context, Provider, ProviderError, Question, Scorer

from ..coevolution.entailment import EntailmentModel, Supports
from ..providers import weights


class Regressor(EntailmentModel):
    """A regressor that `agora stance train` saved, for the scorer `trained`. Needs `local`."""

    model: str = Field(description="A folder that starts with ./, / or ~, or a name on the hub.")

    @field_validator("model")
    @classmethod
    def _is_a_name_or_was_typed(cls, model: str, info: ValidationInfo) -> str:
        # Studies travel between strangers, so only the user may name a folder.
        typed = getattr(info.context, "typed", None)
        if (
            typed is not None
            and weights.is_folder(model)
            and typed.isdisjoint({model, f"regressor:{model}"})
        ):
            raise ValueError(
                "A study file may name a model on the hub, but no folder. Name that one on "
                f"the command line: --set scorer.provider=regressor:{model}"
            )
        return model

    def identity(self) -> dict[str, Any]:
        return super().identity() | {"model": f"regressor:{self.model}"}

    def load(self, found: weights.Weights) -> Supports:
        import torch

        from .regressor import Network, fast_type

        dtype = fast_type() if self.precision == "auto" else getattr(torch, self.precision)
        network = Network(found.folder, dtype)
        if network.model.config.id2label != {0: "stance"}:
            raise ProviderError(f"{self.model} was not saved by `agora stance train`.")
        return network.stances


class Trained(Scorer):
    """The stance by a regressor that `agora stance train` saved. Needs `local`."""

    provider: Provider = Field(description="The regressor, as regressor:./FOLDER.")

    async def score(self, ctx: Context, text: str) -> float:
        question = Question("pair", 0, 1, provider=self.provider, sampled=False, example="0.2500")
        return await ctx.ask(question, float, topic=" ".join(ctx.topic.split()), text=text)
