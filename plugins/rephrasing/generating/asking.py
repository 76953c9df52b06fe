"""How a text is put to a model for rephrasing, and how its reply is read."""

import re
from functools import partial

from pydantic import Field

from agora import (
    Context,
    Provider,
    Question,
    RefusalError,
    Scenario,
    Settings,
    StudyError,
    UnreadableError,
)

from ..refusals import is_refusal
from ..restoring.asking import question as restoration

#: The paper's four kinds of instruction, and their templates.
PROMPTS = {
    name: f"rephrase_{name.replace('-', '_')}"
    for name in ("plain", "keep-sentiment", "grammar", "review")
}
#: Hosted models turn a call away if it allows a longer reply than they can write.
MOST_TOKENS = 8192

_NEW = r"(?:paraphras|rephras|reword|rewrit|revised|corrected|polished|new wording|other words)"
# What a model says around its answer. It is friendly, and would count as positive sentiment.
_FRAMES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"\A(?:sure|certainly|of course|absolutely|okay)\b[^\n]{0,20}?(?=here(?: is|['’]?s)\b"
        rf"[^\n:]{{0,60}}?(?:{_NEW}|version)[^\n:]{{0,80}}:)",
        rf"\Ahere(?: is|['’]?s)\b[^\n:]{{0,60}}?(?:{_NEW}|version)[^\n:]{{0,80}}:",
        rf"\A\**{_NEW}\w*(?: (?:tweet|text|review|version|post))?\**:\**",
        r"\n(?:let me know if you|feel free to (?:ask|let me)|i hope (?:this|that) helps)"
        r"[^\n]{0,150}\Z",
        r"\(\d+ characters\)\Z",
        r"</?text>",
    )
]
_QUOTED = re.compile(r"[\"“]([^\"“”]*)[\"”]")


def reply_limit(text: str) -> int:
    """Two to four times an English text's tokens, which leaves room for other scripts too. It is
    a power of two, since a local model batches only the requests that have the same limit.
    """
    return min(MOST_TOKENS, max(256, 1 << (len(text.encode()) // 2 + 64).bit_length()))


def read_rephrasing(original: str, reply: str, *, tidy: bool = True) -> str:
    """The reply without the model's own remarks. Whatever the original has too is no remark."""
    if is_refusal(original, reply):
        raise RefusalError("it was a refusal")
    if tidy:
        for frame in _FRAMES:
            if not frame.search(original):
                reply = frame.sub("", reply).strip()
        if (quoted := _QUOTED.fullmatch(reply)) and not _QUOTED.fullmatch(original):
            reply = quoted[1].strip()
    if not reply:
        raise UnreadableError("it was empty")
    return reply


class Instruction(Settings):
    """The settings that rephrasing a corpus and polishing a post have in common."""

    prompt: str = Field(
        default="plain",
        description="plain, keep-sentiment, grammar, review, or the name of another template.",
    )
    temperature: float = Field(
        default=1, ge=0, le=2, description="The temperature of each rephrasing."
    )
    max_tokens: int | None = Field(
        default=None, ge=1, description="The longest reply; by default it fits each text."
    )
    tidy: bool = Field(
        default=True, description="Whether to drop a model's preface and its quotation marks."
    )

    @property
    def template(self) -> str:
        return PROMPTS.get(self.prompt, self.prompt)

    def check_template(self, scenario: Scenario) -> None:
        given = scenario.templates.get(self.template)
        if given is not None and not re.search(r"\{\{[^}]*\btext\b", given):
            raise StudyError("The prompt never shows the text. Put {{ text }} where it belongs.")

    async def rephrase(
        self, ctx: Context, text: str, *, provider: Provider | None = None, once: bool = False
    ) -> str:
        question = Question(
            self.template,
            self.temperature,
            self.max_tokens or reply_limit(text),
            provider=provider,
            sampled=self.temperature > 0,
            example=text,
        )
        if self.prompt == "restore":  # a de-rephraser is always asked in one way
            question = restoration(text, provider)
        read = partial(read_rephrasing, text, tidy=self.tidy)
        question = question._replace(once=once, own_refusals=True)
        return await ctx.ask(question, read, text=text, marked=provider is None and not once)
