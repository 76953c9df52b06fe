"""Runs a trained de-rephraser on batches of texts. torch is imported on the first."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from agora import Reply, Request

from ...providers import weights
from ...providers.generation import Draft, Generator, sample
from .asking import tidy
from .layout import Layout
from .trained import Card, Decoding


@dataclass
class Restoration(Draft):
    #: The most tokens that it may have. None are left for a text that overfills the context.
    limit: int = 0
    #: The text's tokens that have not been written yet.
    unused: Counter[int] = field(default_factory=Counter)
    copy_bonus: float = 0
    #: The model's log odds that the text was rephrased.
    odds: float = 0


def _is_copy(draft: Draft) -> bool:
    return bool(draft.tokens) and draft.text == tidy(draft.request.messages[-1]["content"])


class Restorer(Generator):
    """A request's one message is the text."""

    def __init__(
        self, folder: Path, card: Card, decoding: Decoding, precision: str, batch_size: int
    ) -> None:
        super().__init__(card.base(), precision, batch_size)
        self.decoding = decoding
        self._folder, self._rank = folder, card.rank
        self._name = f"{folder.name}@{weights.digest(str(folder))}"

    def restore(self, texts: Sequence[str]) -> list[Restoration]:
        """One batch, greedily and at once."""
        import torch

        if self.model is None:
            self.load_model()
        messages = (({"role": "user", "content": text},) for text in texts)
        drafts = [
            self.new_draft(Request(messages=m, temperature=0, max_tokens=4096)) for m in messages
        ]
        with torch.inference_mode():
            self.generate(list(drafts))
        return drafts

    def load_model(self) -> None:
        from . import lora

        super().load_model()
        model, self.model = self.model, None  # a failure must not leave the bare model in use
        self._layout = Layout(self.tokenizer, model.config)
        self.model = lora.applied(model, self._rank, self._folder)

    def new_draft(self, request: Request) -> Restoration:
        import torch

        layout, text = self._layout, tidy(request.messages[-1]["content"])
        prompt, own = layout.prompt(text), layout.tokens(text)
        # A reply of three times the text's length is a loop, and would hold up its batch.
        limit = min(request.max_tokens, layout.room - len(prompt), 3 * len(own) + 32)
        chance = torch.Generator(self.model.device).manual_seed(request.seed)
        bonus = self.decoding.copy_bonus
        return Restoration(
            request, prompt, "", chance, limit=limit, unused=Counter(own), copy_bonus=bonus
        )

    def generate(self, drafts: list[Any]) -> None:
        if fitting := [draft for draft in drafts if draft.limit > 0]:
            super().generate(fitting)
        # A rephrasing differs from its original, so a mere copy means that the bonus was too high.
        if copies := [draft for draft in drafts if draft.copy_bonus and _is_copy(draft)]:
            for draft in copies:
                draft.copy_bonus, draft.tokens, draft.text = 0, [], None
            super().generate(copies)

    def advance(self, draft: Any, logits: Any) -> bool:
        lead_in = self._layout.lead_in
        if not draft.tokens:
            draft.odds = float(self._layout.odds(logits))
            if draft.odds <= self.decoding.threshold:
                draft.text = draft.request.messages[-1]["content"]
                return False
        if len(draft.tokens) < len(lead_in):
            draft.tokens.append(lead_in[len(draft.tokens)])
        else:
            logits[list(+draft.unused)] += draft.copy_bonus
            if (token := sample(logits, draft)) == self._layout.end:
                draft.text = self.text_of(draft)
                return False
            draft.tokens.append(token)
            draft.unused[token] -= 1
        return bool(len(draft.tokens) < draft.limit)

    def text_of(self, draft: Draft) -> str:
        written = draft.tokens[len(self._layout.lead_in) :]
        plainly = {"skip_special_tokens": True, "clean_up_tokenization_spaces": False}
        return tidy(self.tokenizer.decode(written, **plainly))

    def reply_of(self, draft: Draft) -> Reply:
        return super().reply_of(draft).replace(model=self._name)
