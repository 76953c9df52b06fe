"""A local entailment model as a provider, so that its scores are cached and recorded."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from pydantic import Field

from agora import Batcher, ProviderError, Reply, Request

from ..providers import weights
from ..providers.in_process import HuggingFace

#: From texts and their claims to each text's support for its claim, from -1 to 1.
Supports = Callable[[Sequence[str], Sequence[str]], Sequence[float]]

#: A longer text loses its end.
MAX_TOKENS = 256

# Plugins keep no state, so the models of the study under way are kept here.
_loaded: dict["EntailmentModel", tuple[weights.Weights, Batcher[str, float]]] = {}


class EntailmentModel(HuggingFace):
    """An entailment model in process, for the scorer `entailment`. Needs the extra `local`."""

    model: str = Field(
        default="facebook/bart-large-mnli",
        description="A name on the hub, or a folder that starts with ./, / or ~.",
    )
    batch_size: int = Field(default=16, ge=1, le=1024, description="Most texts in one batch.")

    def identity(self) -> dict[str, Any]:
        return super().identity() | {"model": f"nli:{self.model}"}

    def load(self, found: weights.Weights) -> Supports:
        """The model, as the probability of entailment minus that of contradiction."""
        import torch
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        dtype = "float32" if self.precision == "auto" else self.precision
        try:
            tokenizer = transformers.AutoTokenizer.from_pretrained(
                found.folder, trust_remote_code=False
            )
            model = transformers.AutoModelForSequenceClassification.from_pretrained(
                found.folder, dtype=dtype, use_safetensors=True, trust_remote_code=False
            )
        except Exception as error:  # transformers, tokenizers and safetensors each have their own
            cause = " ".join(str(error).split())[:200]
            raise ProviderError(f"{self.model} does not load as a classifier. ({cause})") from None
        labels = {label.lower(): column for column, label in model.config.id2label.items()}
        if not {"entailment", "contradiction"} <= labels.keys():
            raise ProviderError(
                f"{self.model} has no labels 'entailment' and 'contradiction'. Name a model that "
                "was trained on MNLI, such as facebook/bart-large-mnli."
            )
        model.to(torch.accelerator.current_accelerator(check_available=True) or "cpu").eval()

        def supports(texts: Sequence[str], claims: Sequence[str]) -> list[float]:
            tokens = tokenizer(
                list(texts),
                list(claims),
                padding=True,
                truncation=True,
                max_length=min(MAX_TOKENS, tokenizer.model_max_length),
                split_special_tokens=True,  # a "</s>" in a post is text
                return_tensors="pt",
            )
            with torch.inference_mode():
                chances = model(**tokens.to(model.device)).logits.float().softmax(-1)
            support = chances[:, labels["entailment"]] - chances[:, labels["contradiction"]]
            return list(support.tolist())

        return supports

    async def complete(self, request: Request) -> Reply:
        """A prompt's first line is the claim, and the rest is the text."""
        if self not in _loaded:
            found = weights.find(self.model, self.revision)
            load = cache(lambda: self.load(found))  # on the batches' thread, as it takes seconds

            def work(prompts: list[str]) -> Sequence[float]:
                claims, _, texts = zip(*(one.partition("\n") for one in prompts), strict=True)
                return load()(texts, claims)

            _loaded[self] = found, Batcher(work, self.batch_size)
        found, batcher = _loaded[self]
        support = await batcher(request.messages[-1]["content"])
        return Reply(text=f"{support:.4f}", model=found.name, fingerprint=found.version)

    async def close(self) -> None:
        _loaded.pop(self, None)
