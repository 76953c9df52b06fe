"""Each built-in study's estimate beside what it then costs.

Replies come from the tests' fixtures, in this process, at a token for four characters. So this
tests the counting of calls and tokens; it says nothing of a real model's wordiness.
"""

import os
import random
import tempfile

import common
import fixture_game
from loopback import completion

import agora
from agora_plugins.providers.chat import Chat


async def complete(self, request):
    prompt = request.messages[0]["content"]
    text = fixture_game.reply(prompt, random.Random(request.seed))
    usage = completion(text, prompt=prompt)["usage"]
    tokens = {"input_tokens": usage["prompt_tokens"], "output_tokens": usage["completion_tokens"]}
    return agora.Reply(text=text, model="fixture", **tokens)


def main():
    Chat.complete = complete
    os.environ.update(DEEPSEEK_API_KEY="unused", OPENAI_API_KEY="unused")
    for name, study in agora.studies().items():
        with tempfile.TemporaryDirectory() as folder:
            options = {
                "provider": None if "provider" in study.grid else "deepseek",
                "preset": "small" if "small" in study.presets else None,
                "out": f"{folder}/run",
                "cache": f"{folder}/cache",
                "quiet": True,
            }
            low, likely, high = agora.estimate(name, **options).cost
            true = agora.run(name, max_cost=1e4, report=False, **options).manifest.cost
        print(
            f"{name:24} estimated ${likely:.2f} ({low:.2f} to {high:.2f}), "
            f"cost ${true:.2f}: {common.verdict(low <= true <= high)}",
            flush=True,
        )


if __name__ == "__main__":
    main()
