"""How a text is put to a de-rephraser."""

import re

from agora import Provider, Question

#: The system message of a hosted model, the same in training and in use.
INSTRUCTION = "Recover what the person wrote before any model rephrased it."

_MARKED = re.compile(r"<text>\n(.*)\n</text>", re.DOTALL)


def question(text: str, provider: Provider | None = None) -> Question:
    """The limit is a token for each byte, which a copy in any script fits, up to what every hosted
    model allows. It comes in few sizes, since a local model batches requests of one size.
    """
    limit = min(max(512, 1 << len(text.encode()).bit_length()), 4096)
    return Question("restore", 0, limit, provider=provider, sampled=False, example=text, once=True)


def text_in(prompt: str) -> str:
    """The text that the template `restore` marks, or else the whole prompt."""
    start = prompt.find("<text>\n")
    marked = _MARKED.match(prompt, max(start, 0))
    return marked[1] if marked else prompt


def chat(text: str) -> tuple[dict[str, str], ...]:
    return {"role": "system", "content": INSTRUCTION}, {"role": "user", "content": tidy(text)}


def tidy(text: str) -> str:
    """Without white space at the ends of lines or twice in a row. Models write neither, so it
    would tell the two sides apart by an accident of how the corpus was stored.
    """
    return "\n".join(" ".join(line.split()) for line in text.strip().splitlines())
