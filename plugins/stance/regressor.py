"""The network of equation 8: an encoder that reads a text beside a claim, under a tanh head."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from agora import InputError, ProviderError

from ..coevolution.classifier import Classifier
from ..training.hardware import device, mixed_precision
from .adapters import ADAPTERS, AdapterConfig
from .variations import Example


class Network(Classifier):
    def give_regression_head(self) -> None:
        """One output in place of the classes. An entailment model starts from what it knows."""
        config = self.model.config
        name, old = [
            (name, part)
            for name, part in self.model.named_modules()
            if isinstance(part, torch.nn.Linear) and part.out_features == config.num_labels
        ][-1]
        rows = self.labels
        if "stance" in rows:
            return
        head = torch.nn.Linear(old.in_features, 1, bias=False, device=device())
        if {"entailment", "contradiction"} <= rows.keys():
            support = old.weight[rows["entailment"]] - old.weight[rows["contradiction"]]
            head.weight.data = support.detach()[None] / 4
        # The paper's head has no bias. This one stays zero, and lets stock transformers load it.
        head.bias = torch.nn.Parameter(torch.zeros(1, device=device()), requires_grad=False)
        self.model.set_submodule(name, head)
        config.id2label, config.label2id = {0: "stance"}, {"stance": 0}
        config.problem_type = "regression"

    def _stacks(self) -> list[Any]:
        return [part for part in self.model.modules() if isinstance(part, torch.nn.ModuleList)]

    def freeze(self, share: float) -> None:
        """Fix the embeddings and the lowest share of the layers."""
        layers = [layer for stack in self._stacks() for layer in stack]
        if share > 0:
            free = {
                id(one)
                for layer in layers[round(share * len(layers)) :]
                for one in layer.parameters()
            }
            for name, weights in self.model.base_model.named_parameters():
                weights.requires_grad = id(weights) in free or "pooler" in name

    def give_adapters(self, rank: int, frozen: float) -> None:
        """LoRA on each linear layer above the frozen share. Only they and the head will learn."""
        from peft import LoraConfig, inject_adapter_in_model

        self.freeze(frozen)
        base = self.model.base_model
        free = [
            name
            for name, part in base.named_modules()
            if isinstance(part, torch.nn.Linear) and part.weight.requires_grad
        ]
        if not free:
            raise InputError("No layer is left for adapters. Lower --frozen, with a new --out.")
        inject_adapter_in_model(LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=free), base)
        for name, weights in self.model.named_parameters():
            if "pooler" in name and "lora_" not in name:
                weights.requires_grad = False
        self.model.eval()

    def _learnt(self) -> dict[str, Any]:
        return {name: one for name, one in self.model.named_parameters() if one.requires_grad}

    def save_adapters(self, file: Path) -> None:
        save_file({name: one.detach().half() for name, one in self._learnt().items()}, file)

    def load_adapters(self, folder: Path) -> None:
        """The adapters are merged into the layers, and so cost no time."""
        from peft.tuners.lora import LoraLayer

        config = AdapterConfig.read(folder)
        with torch.random.fork_rng():  # fresh weights are drawn, only to be replaced
            self.give_regression_head()
            self.give_adapters(config.rank, config.frozen)
        try:
            saved = load_file(folder / ADAPTERS)
            for name, weights in self._learnt().items():
                weights.data.copy_(saved[name])
        except (OSError, KeyError, RuntimeError, SafetensorError):
            raise ProviderError(f"{folder / ADAPTERS} cannot be read. Train again.") from None
        for name, part in list(self.model.named_modules()):
            if isinstance(part, LoraLayer):
                part.merge()
                self.model.set_submodule(name, part.get_base_layer())

    def support(self, logits: Any) -> Any:
        return logits[:, 0].tanh()

    def error(self, batch: Sequence[Example]) -> Any:
        texts, claims, stances = zip(*batch, strict=True)
        with mixed_precision():
            logits = self.logits(texts, claims)[:, 0]
        return loss(logits, torch.tensor(stances, device=device()))

    def save(self, folder: Path) -> None:
        self.tokenizer.save_pretrained(folder)
        self.model.save_pretrained(folder)


class Truncated(Network):
    """The lower layers of an encoder, under a head that reads the mean of the claim's tokens.

    An entailment model knows a text's side there several layers before its first token does. The
    layers above cost time, and transfer no better.
    """

    def __init__(self, folder: Path, layers: int) -> None:
        super().__init__(folder)
        stacks = self._stacks()
        if len(stacks) != 1 or len(stacks[0]) < layers:
            sizes = " and ".join(str(len(stack)) for stack in stacks)
            raise InputError(
                f"--layers {layers} needs an encoder with one stack of that many layers or more, "
                f"and this one has {sizes}. Change either, with a new --out."
            )
        del stacks[0][layers:]

    def give_regression_head(self) -> None:
        # From zero, so that a head which is still noise cannot pull the layers out of shape.
        head = torch.nn.Linear(self.model.config.hidden_size, 1, bias=False, device=device())
        torch.nn.init.zeros_(head.weight)
        self.model.classifier = head

    def logits(self, texts: Sequence[str], claims: Sequence[str]) -> Any:
        tokens = self.tokens(texts, claims)
        states = self.model.base_model(**tokens).last_hidden_state
        in_claim = [[part == 1 for part in tokens.sequence_ids(row)] for row in range(len(texts))]
        # With the separator that ends the claim.
        read = torch.tensor(in_claim, device=device()).cummax(1).values * tokens["attention_mask"]
        mean = (states * read[..., None]).sum(1) / read.sum(1, keepdim=True).clamp(min=1)
        return self.model.classifier(mean).float()


def network_of(encoder: Path, layers: int | None) -> Network:
    return Truncated(encoder, layers) if layers else Network(encoder)


def loss(logits: Any, stances: Any) -> Any:
    """Cross-entropy, as tanh x = 2 sigmoid(2x) - 1. Like squared error it is least at the mean
    label, but its gradient does not vanish where the model is confidently wrong.
    """
    return torch.nn.functional.binary_cross_entropy_with_logits(2 * logits, (stances + 1) / 2)
