"""Tunes the adapter of a local de-rephraser, and defines its loss."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from itertools import groupby
from typing import Any

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from torch.nn.utils.rnn import pad_sequence

from agora import InputError, OutputFolder

from ...providers.generation import load
from ...providers.weights import Weights
from ...training.folder import CHECKPOINT
from ...training.hardware import device, fast_type, mixed_precision
from ...training.trainer import Trainer
from . import lora
from .examples import Example
from .layout import Layout, Row
from .recipe import Recipe
from .trained import ADAPTER

# A step of more tokens is taken in parts, so that long texts need no more memory than tweets.
_TOKENS_AT_ONCE = 1024


def tune(
    base: Weights,
    recipe: Recipe,
    batches: Sequence[Sequence[Example]],
    folder: OutputFolder,
    save_every: float,
    quiet: bool,
) -> None:
    tokenizer, model = load(base, "auto")
    layout = Layout(tokenizer, model.config)
    rows = {one: layout.row(one) for batch in batches for one in batch}
    longest = max(rows, key=lambda one: len(rows[one].tokens))
    if (size := len(rows[longest].tokens)) > layout.room:
        raise InputError(
            f"The pair of {longest.original[:40]!r} has {size:,} tokens, and {base.name} reads "
            f"{layout.room:,}. Leave out the longest pairs, or choose another --model."
        )
    humans = sum(one.is_human for batch in batches for one in batch)
    model = lora.attach(model, recipe.rank, recipe.seed)
    if fast_type() == torch.bfloat16:
        _round_frozen_layers(model)
    loss = Loss(model, layout, sum(map(len, batches)) / humans - 1)
    steps = [[rows[one] for one in batch] for batch in batches]
    try:
        Trainer(model, folder.path / CHECKPOINT).fit(
            steps, loss, recipe.learning_rate, save_every, quiet
        )
    except torch.OutOfMemoryError:
        raise InputError(f"Memory ran out. Choose a smaller --model than {base.name}.") from None
    with folder.draft(last=ADAPTER) as draft:
        lora.save(model, recipe.model, draft)


def _round_frozen_layers(model: Any) -> None:
    """Convert them to bfloat16 once. Mixed precision would convert them in every step."""
    for name, layer in model.named_modules():
        if name.endswith(".base_layer"):
            layer.bfloat16()


class Loss:
    """The verdicts' mean loss plus that of the originals' tokens. Prompts carry none."""

    def __init__(self, model: Any, layout: Layout, identity_weight: float) -> None:
        """An identity pair counts `identity_weight` times, so that both verdicts weigh the same."""
        self._model, self._layout, self._identity_weight = model, layout, identity_weight

    def __call__(self, step: Sequence[Row]) -> Iterator[Any]:
        written = sum(len(row.answer) for row in step)
        for rows in _parts(step):
            rephrased = bool(rows[0].answer)
            # cross_entropy passes over -100, which marks the verdict's place.
            labels = torch.tensor([n for row in rows for n in (-100, *row.answer)], device=device())
            logits = self._logits(rows)
            odds = self._layout.odds(logits[labels < 0])
            truth = torch.full_like(odds, rephrased)
            verdicts = binary_cross_entropy_with_logits(odds, truth, reduction="sum") / len(step)
            if rephrased:
                yield verdicts + cross_entropy(logits, labels, reduction="sum") / written
            else:
                yield verdicts * self._identity_weight

    def _logits(self, rows: Sequence[Row]) -> Any:
        """Only where there is a loss: the vocabulary's layer is the dearest in time and memory."""
        tokens = pad_sequence([torch.tensor(row.tokens) for row in rows], batch_first=True)
        wanted = torch.zeros_like(tokens, dtype=torch.bool)
        for marks, row in zip(wanted, rows, strict=True):
            marks[row.verdict_at] = True
            marks[len(row.tokens) - len(row.answer) : len(row.tokens)] = True
        head = self._model.get_output_embeddings()
        hook = head.register_forward_pre_hook(lambda _, inputs: inputs[0][wanted][None])
        # Padding comes last, where no token of a causal model sees it, so it needs no mask.
        with hook, mixed_precision(), _attention(tokens.shape[1]):
            return self._model(input_ids=tokens.to(device()), use_cache=False).logits[0].float()


def _parts(step: Sequence[Row]) -> Iterator[Sequence[Row]]:
    """Identity pairs are half as long as the rest, and go apart so as not to be padded."""
    ordered = sorted(step, key=lambda row: bool(row.answer))
    for _, alike in groupby(ordered, lambda row: bool(row.answer)):
        rows = list(alike)
        size = max(1, _TOKENS_AT_ONCE // max(len(row.tokens) for row in rows))
        yield from (rows[first : first + size] for first in range(0, len(rows), size))


def _attention(length: int) -> Any:
    """On a CPU, the fused kernel's gradient takes a quarter of a step. The plain one is far
    quicker, but its memory grows with the square of the length.
    """
    short = device().type == "cpu" and length <= 256
    return sdpa_kernel(SDPBackend.MATH) if short else nullcontext()
