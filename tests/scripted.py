"""A provider that answers in this process, after any delay, for tests of the engine."""

import asyncio
import random

import fixture_model

import agora


class Scripted(agora.Provider):
    """Replies are a function of the prompt and the draw; `jitter` only shuffles their arrival."""

    jitter: int = 0
    sampled: bool = True

    def identity(self):
        return {"model": "scripted", "sampled": self.sampled}

    def price(self):
        return agora.Price(input=1, output=1)

    def answer(self, prompt, seed):
        return fixture_model.reply(prompt, random.Random(seed) if self.sampled else None)

    async def complete(self, request):
        prompt = request.messages[0]["content"]
        CALLS.append(prompt)
        for _ in range(random.Random(request.seed + self.jitter).randrange(self.jitter % 40 + 1)):
            await asyncio.sleep(0)
        said = self.answer(prompt, request.seed)
        fields = said if isinstance(said, dict) else {"text": said}
        return agora.Reply(model="scripted", input_tokens=100, output_tokens=10, **fields)


#: Every prompt that reached a scripted provider.
CALLS = []


def run(study, **options):
    """`agora.run`, silent and without the report, which engine tests do not read."""
    return agora.run(study, quiet=True, report=False, **options)
