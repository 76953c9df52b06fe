"""A local entailment model as a provider, so that its scores are cached and recorded."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any, ClassVar

from pydantic import Field

from agora import Batcher, ProviderError, Reply, Request

from ..providers import weights
from ..providers.in_process import HuggingFace

#: From texts and their claims to each text's support for its claim, from -1 to 1.
Supports = Callable[[Sequence[str], Sequence[str]], Sequence[float]]

_SORTED_TOGETHER = 16
# Plugins keep no state, so the models of the study under way are kept here.
_loaded: dict["EntailmentModel", tuple[weights.Weights, Batcher[str, float]]] = {}


class EntailmentModel(HuggingFace):
    """An entailment model in process, for the scorer `entailment`. Needs the extra `local`."""

    option: ClassVar[str] = "--set scorer.provider=nli:"

    model: str = Field(
        default="MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
        description="A name on the hub, or a folder that starts with ./, / or ~.",
    )
    batch_size: int = Field(default=16, ge=1, le=1024, description="Most texts in one batch.")

    def identity(self) -> dict[str, Any]:
        return super().identity() | {"model": f"nli:{self.model}"}

    def find(self) -> weights.Weights:
        return weights.find(self.model, self.revision)

    def load(self, found: weights.Weights) -> Supports:
        from .classifier import Classifier

        # In 16 bits, a text's score depends on its batch in the second digit.
        model = Classifier(found.folder, "float32" if self.precision == "auto" else self.precision)
        if not {"entailment", "contradiction"} <= model.labels.keys():
            raise ProviderError(
                f"{self.model} has no labels 'entailment' and 'contradiction'. Name a model that "
                "was trained on MNLI, such as MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli."
            )
        return partial(model.supports, batch_size=self.batch_size)

    async def complete(self, request: Request) -> Reply:
        """A prompt's first line is the claim, and the rest is the text."""
        if self not in _loaded:
            found = self.find()
            load = cache(lambda: self.load(found))  # on the batches' thread, as it takes seconds

            def work(prompts: list[str]) -> Sequence[float]:
                claims, _, texts = zip(*(one.partition("\n") for one in prompts), strict=True)
                return load()(texts, claims)

            _loaded[self] = found, Batcher(work, _SORTED_TOGETHER * self.batch_size)
        found, batcher = _loaded[self]
        support = await batcher(request.messages[-1]["content"])
        return Reply(text=f"{support:.4f}", model=found.name, fingerprint=found.version)

    async def close(self) -> None:
        _loaded.pop(self, None)
