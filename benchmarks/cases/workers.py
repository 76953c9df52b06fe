"""Calls and runs on one process, on workers and on a cluster."""

import asyncio
import os
import random

from benchmarks import case, timed

PROMPT = "On a scale from 0 to 100, you stand at 70 on remote work. Write a short post on it. " * 6


def plain_loop(calls):
    os.environ |= {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "LITELLM_MODE": "PRODUCTION"}
    import litellm

    async def ask(queue):
        for number in queue:
            messages = [{"role": "user", "content": f"{PROMPT}{number}"}]
            await litellm.acompletion("deepseek/deepseek-chat", messages, max_tokens=16)

    async def main():
        queue = iter(range(calls))
        await asyncio.gather(*(ask(queue) for _ in range(64)))

    with timed():
        asyncio.run(main())


def live(steps, **where):
    import agora

    name = f"live-{where['workers']}"
    settings = {"steps": steps, "seeds": 8, "only": ["baseline"], "max_cost": 100} | where
    found = agora.run(
        provider="deepseek", out=name, cache=f"{name}-cache", report=False, **settings
    )
    return found.manifest.calls


@case
def live_calls(b):
    """Calls a second to a server that answers at once. Only Agora's time includes its start-up."""
    with b.serving("--sampled"):
        calls = b.size(3_000, 20)
        plain = calls / b.python(plain_loop, calls).seconds
        b.figure("A plain litellm loop", plain, "/s")
        rates = {}
        for workers in b.sizes(1, 2, None, toy=1):
            ours = b.python(live, b.size(600, 2), workers=workers, quiet=True)
            rates[workers] = ours.value / ours.seconds
            name = f"{ours.value:,} calls, `--workers {workers or 'default'}`"
            b.figure(name, rates[workers], "/s", ours)
    b.figure("One process against the plain loop", rates[1] / plain, at_least=1)
    if not b.quick:
        b.figure("Two workers against the plain loop", rates[2] / plain, at_least=1.7)
        b.figure("Two workers against one process", rates[2] / rates[1], at_least=1.7)


@case
def workers(b):
    """A numeric study with the default workers, against one process."""
    for preset in b.sizes(("--preset", "small"), (), toy=("--preset", "small", "--steps", 2)):
        one = b.cli("run", "manipulation", *preset, "--out", f"one{len(preset)}", "--workers", 1)
        default = b.cli("run", "manipulation", *preset, "--out", f"default{len(preset)}")
        work = f"`agora run manipulation {' '.join(map(str, preset))}`".replace(" `", "`")
        b.row(work, default, "`--workers 1`", one)


def fixture():
    import fixture_model

    from agora.testing import Scripted

    class Fixture(Scripted):
        def respond(self, request):
            return fixture_model.reply(request.messages[0]["content"], random.Random(request.seed))

    return Fixture


def scripted(steps, out):
    import agora

    settings = {"steps": steps, "seeds": 10, "only": ["baseline"], "quiet": True}
    with timed():
        return agora.run(
            provider=fixture()(), out=out, cache=f"{out}-cache", **settings
        ).manifest.calls


def replayed(out):
    import agora

    agora.register(fixture())
    agora.replay(out, quiet=True)


@case(long=True)
def million_calls(b):
    """A study of a million calls, and one of a tenth, answered in process, then replayed."""
    for steps in b.sizes(1_900, 19_000, toy=5):
        ours = b.python(scripted, steps, out := f"run-{steps}")
        b.row(f"{ours.value:,} calls, with the report", ours, megabytes=1_000)
        again = b.python(replayed, out)
        b.row("Their replay", again, megabytes=1_000)
        b.figure("Replies replayed", ours.value / again.seconds, "/s", at_least=20_000)
