"""Gradient descent that can be stopped at any moment and goes on to the same weights."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from time import monotonic

import torch
from safetensors.torch import load_file, save_file

from ..coevolution.classifier import device
from .recipe import Recipe
from .regressor import Network, fast_type, loss
from .wording import Example


class Descent:
    def __init__(self, encoder: Path, recipe: Recipe, checkpoint: Path) -> None:
        self._recipe, self._checkpoint = recipe, checkpoint
        with torch.random.fork_rng():
            torch.manual_seed(recipe.seed)
            self.network = Network(encoder)
            self.network.freeze(recipe.frozen)
            self.network.give_regression_head()
        named = self.network.model.named_parameters()
        self._weights = {name: weights for name, weights in named if weights.requires_grad}
        self._optimizer = torch.optim.AdamW(self._weights.values(), fused=True)
        self.step = 0
        if checkpoint.exists():
            self._restore()

    def run(self, batches: Sequence[Sequence[Example]], save_every: float) -> Iterator[float]:
        """The loss of each step that is left. Dropout stays off, so no step draws by chance."""
        saved = monotonic()
        for batch in batches[self.step :]:
            texts, claims, stances = zip(*batch, strict=True)
            with torch.autocast(device().type, torch.bfloat16, fast_type() == torch.bfloat16):
                logits = self.network.logits(texts, claims)[:, 0]
            error = loss(logits, torch.tensor(stances, device=device()))
            error.backward()
            torch.nn.utils.clip_grad_norm_(self._weights.values(), 1.0)
            self._optimizer.param_groups[0]["lr"] = self._recipe.rate(self.step, len(batches))
            self._optimizer.step()
            self._optimizer.zero_grad()
            self.step += 1
            if monotonic() - saved >= save_every:
                self._save()
                saved = monotonic()
            yield error.item()

    def _save(self) -> None:
        tensors = {"step": torch.tensor(self.step)}
        for name, weights in self._weights.items():
            state = self._optimizer.state[weights] | {"weights": weights.detach()}
            tensors |= {f"{name}/{key}": value for key, value in state.items()}
        draft = self._checkpoint.with_suffix(".tmp")
        save_file(tensors, draft)
        draft.replace(self._checkpoint)

    def _restore(self) -> None:
        tensors = load_file(self._checkpoint, device=str(device()))
        self.step = int(tensors.pop("step"))
        for path, value in tensors.items():
            name, _, key = path.rpartition("/")
            if key == "weights":
                self._weights[name].data.copy_(value)
            else:
                self._optimizer.state[self._weights[name]][key] = value.clone()
