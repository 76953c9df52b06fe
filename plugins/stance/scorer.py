"""A trained regressor as a Scorer. Its scores are cached and recorded like any model's replies."""

from functools import partial
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationInfo, field_validator

from agora import Context, PluginError, Provider, ProviderError, Question, Scorer

from ..coevolution.entailment import EntailmentModel, Supports
from ..providers import weights
from ..training import shipped
from ..training.extras import require
from .adapters import ADAPTER_CONFIG, AdapterConfig


class Regressor(EntailmentModel):
    """A regressor that `agora stance train` saved, for the scorer `trained`. Needs `local`."""

    option = "--set scorer.provider=regressor:"

    model: str = Field(
        default="",
        description="A folder that starts with ./, / or ~, or a name on the hub. Unless set, the "
        "one that comes with Agora.",
    )

    @field_validator("model")
    @classmethod
    def check_model_name(cls, model: str, info: ValidationInfo) -> str:
        return model and super().check_model_name(model, info)

    @property
    def languages(self) -> tuple[str, ...] | None:  # type: ignore[override]
        return None if self.model else ("en",)

    @property
    def _adapters(self) -> Path | None:
        """The folder, if it holds adapters and no whole model."""
        folder = Path(self.model or shipped.STANCE).expanduser().resolve()
        on_hub = self.model and not weights.is_folder(self.model)
        return folder if not on_hub and (folder / ADAPTER_CONFIG).exists() else None

    def identity(self) -> dict[str, Any]:
        return super().identity() | {"model": f"regressor:{self.model}".rstrip(":")}

    def endpoint(self) -> str:
        return super().endpoint() if self.model else f"in process {self._digest()}"

    def _digest(self) -> str:
        return weights.digest(str(self._adapters))

    def ready(self) -> None:
        if not self._adapters:
            return super().ready()
        if self.revision:
            raise ProviderError("A scorer's adapters fix its encoder's commit. Unset `revision`.")
        try:
            require("lora")
        except PluginError as error:
            raise ProviderError(
                f"The stance scorer is a local model. {error}\nOr have a chat model rate the "
                "texts: --set scorer=judge in a study, and --scorer judge elsewhere."
            ) from None
        self.find()
        return None

    def find(self) -> weights.Weights:
        if not (folder := self._adapters):
            return super().find()
        base = AdapterConfig.read(folder).base()
        return weights.Weights(f"{folder.name}@{self._digest()}", base.folder, self._digest())

    def load(self, found: weights.Weights) -> Supports:
        import torch

        from ..training.hardware import fast_type, int8_is_fastest
        from .quantization import quantize
        from .regressor import Network, network_of

        dtype = fast_type() if self.precision == "auto" else getattr(torch, self.precision)
        if folder := self._adapters:
            layers = AdapterConfig.read(folder).layers
            network = network_of(found.folder, layers)
            network.load_adapters(folder)
            network.model.to(dtype)
            # Only a head that reads a mean of tokens has been shown to keep its figures in int8.
            if layers and self.precision == "auto" and int8_is_fastest():
                quantize(network.model.base_model)
        else:
            network = Network(found.folder, dtype)
            if network.labels != {"stance": 0}:
                raise ProviderError(f"{self.model} was not saved by `agora stance train`.")
        return partial(network.supports, batch_size=self.batch_size)


class Trained(Scorer):
    """The stance by Agora's own regressor, or one from `agora stance train`. Needs `local`."""

    provider: Provider = Field(
        default=Regressor(), description="Another regressor than Agora's, as regressor:./FOLDER."
    )

    async def score(self, ctx: Context, text: str) -> float:
        question = Question("pair", 0, 1, provider=self.provider, sampled=False, example="0.2500")
        return await ctx.ask(question, float, topic=" ".join(ctx.topic.split()), text=text)
