"""A text encoder that reads a text beside a claim. Importing this loads torch."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
import transformers

from agora import ProviderError

from ..training.hardware import device

#: A longer text loses its end.
MAX_TOKENS = 256


def _near_positions_only(attention: Any, arguments: Any, named: dict[str, Any]) -> None:
    """DeBERTa projects all of its 512 relative positions in every layer, though a text of n tokens
    uses fewer than 2n. Leaving the others out changes no score, and nearly halves the default
    stance scorer's time on tweets.
    """
    table, tokens = named["rel_embeddings"], arguments[0].shape[1]
    middle = len(table) // 2
    attention.pos_ebd_size = span = min(middle, tokens)
    named["rel_embeddings"] = table[middle - span : middle + span]


def _of_like_length(lengths: Sequence[int], size: int) -> Iterator[list[int]]:
    """Batches of row numbers that need little padding, which costs as much as text."""
    batch: list[int] = []
    for row in sorted(range(len(lengths)), key=lengths.__getitem__):
        if len(batch) == size or (batch and lengths[row] > 1.2 * lengths[batch[0]]):
            yield batch
            batch = []
        batch.append(row)
    yield batch


class Classifier:
    def __init__(self, folder: Path, dtype: Any = torch.float32) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(
                folder, trust_remote_code=False
            )
            self.model = transformers.AutoModelForSequenceClassification.from_pretrained(
                folder, dtype=dtype, use_safetensors=True, trust_remote_code=False
            )
        except Exception as error:  # transformers, tokenizers and safetensors each have their own
            cause = " ".join(str(error).split())[:200]
            raise ProviderError(f"{folder} does not load as a text encoder. ({cause})") from None
        self.model.to(device()).eval()
        for part in self.model.modules():
            if hasattr(part, "pos_ebd_size"):
                part.register_forward_pre_hook(_near_positions_only, with_kwargs=True)

    @property
    def labels(self) -> dict[str, int]:
        """Each class's column among the logits."""
        return {label.lower(): column for column, label in self.model.config.id2label.items()}

    def tokens(self, texts: Sequence[str], claims: Sequence[str]) -> Any:
        limit = min(MAX_TOKENS, self.tokenizer.model_max_length)
        return self.tokenizer(
            [text[: 20 * limit] for text in texts],
            list(claims),
            padding=True,
            truncation=True,
            max_length=limit,
            split_special_tokens=True,  # a "</s>" in a post is text
            return_tensors="pt",
        ).to(device())

    def logits(self, texts: Sequence[str], claims: Sequence[str]) -> Any:
        return self.model(**self.tokens(texts, claims)).logits.float()

    def support(self, logits: Any) -> Any:
        """The probability of entailment minus that of contradiction."""
        chances, labels = logits.softmax(-1), self.labels
        return chances[:, labels["entailment"]] - chances[:, labels["contradiction"]]

    def supports(self, texts: Sequence[str], claims: Sequence[str], batch_size: int) -> list[float]:
        """Each text's support for its claim, from -1 to 1."""
        lengths = self.tokens(texts, claims)["attention_mask"].sum(1).tolist()
        found: dict[int, float] = {}
        with torch.inference_mode():
            for rows in _of_like_length(lengths, batch_size):
                logits = self.logits([texts[row] for row in rows], [claims[row] for row in rows])
                found |= zip(rows, self.support(logits).tolist(), strict=True)
        return [found[row] for row in range(len(texts))]
