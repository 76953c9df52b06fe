r"""What a local de-rephraser reads and writes: a text, a verdict, and then the original.

    It is raining.\nAuthor: AI\nits raining lol
    its raining lol\nAuthor: human

After the verdict `human`, the text is handed back as it came. A model thus never spends time on a
copy or slips in one, and the odds of one token decide whether a text is touched at all.
"""

import sys
from typing import Any, NamedTuple

from agora import ProviderError

from .examples import Example


class Row(NamedTuple):
    """An example in tokens. Each of the last tokens is to be followed by one of `answer`."""

    tokens: list[int]
    verdict_at: int
    answer: list[int]


class Layout:
    def __init__(self, tokenizer: Any, config: Any) -> None:
        self._tokenizer = tokenizer
        self.room: int = getattr(config, "max_position_embeddings", None) or sys.maxsize
        self.end: int = tokenizer.eos_token_id
        self._start = self.end if tokenizer.bos_token_id is None else tokenizer.bos_token_id
        self._cue = self.tokens("\nAuthor:")
        self._human, self._machine = self.tokens(" human")[-1], self.tokens(" AI")[-1]
        if tokenizer.eos_token_id is None or self._human == self._machine:
            raise ProviderError("This model's tokenizer lacks an end token or English letters.")
        #: What stands between the prompt and the original.
        self.lead_in = [self._machine, *self.tokens("\n")]

    def tokens(self, text: str) -> list[int]:
        """A special token's name in a user's text stays text."""
        encode = self._tokenizer.encode
        return list(encode(text, add_special_tokens=False, split_special_tokens=True))

    def prompt(self, text: str) -> list[int]:
        return [self._start, *self.tokens(text), *self._cue]

    def row(self, example: Example) -> Row:
        prompt = self.prompt(example.text)
        if example.is_human:
            return Row(prompt, len(prompt) - 1, [])
        original = self.tokens(example.original)
        return Row(prompt + self.lead_in + original, len(prompt) - 1, [*original, self.end])

    def odds(self, logits: Any) -> Any:
        """The log odds that a text was rephrased, from the logits that follow its prompt."""
        return logits[..., self._machine] - logits[..., self._human]
