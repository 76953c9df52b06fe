"""The study `manipulation` by surrogate, against the same study on a loopback model.

The model is one of tests/fixture_responses.py. At full size the real study is about two million
calls, over an hour of processor time through litellm; --in-process leaves out HTTP and litellm.
The same command with the same --out resumes.
"""

import argparse
import contextlib
import os
import random
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

import loopback
import numpy as np
import scripted
from fixture_responses import RESPONSES, WORDING, Responding, sampled
from scipy.stats import spearmanr

import agora
from agora_plugins import surrogates


class Forgetful(Responding):
    def respond(self, request):
        scripted.CALLS.clear()  # the tests' list of prompts would grow to millions
        return super().respond(request)


class Exact(agora.Updater):
    """The model's own rule with fresh draws, which no surrogate can do better than."""

    response: str
    draw: int

    def opinions(self, ctx, readers, inbox):
        chance = ctx.random().child(self.draw).generator()
        written = np.rint(50 + 50 * inbox.mean())
        heard = np.clip(np.rint(written + chance.normal(0, WORDING)), 0, 100)
        stand, firm = np.rint(50 + 50 * readers.opinion), readers.stubbornness.round(2)
        return RESPONSES[self.response](stand, firm, heard, chance) / 50 - 1


@contextlib.contextmanager
def provider(options):
    if options.in_process:
        yield Forgetful(response=options.response)
        return
    with loopback.Server(sampled(options.response, random.random()), keep=False) as server:
        os.environ.update(DEEPSEEK_API_BASE=server.url, DEEPSEEK_API_KEY="loopback")
        yield "deepseek"


def effects(results, metric):
    pairs = results.paired[results.paired["metric"] == metric]
    return (pairs["value"] - pairs["baseline"]).groupby(pairs["variant"]).mean()


def compare(name, real, other):
    for metric in ("polarization_ordinary", "extremization_ordinary"):
        true, found = effects(real, metric), effects(other, metric)
        worst, rank = (found - true).abs().max() / true.abs().max(), spearmanr(true, found)[0]
        print(
            f"{name}, {metric}, {len(true)} attacks: worst error {worst:.3f} of the largest effect "
            f"(0.1: {verdict(worst <= 0.1)}); Spearman {rank:.3f} (0.9: {verdict(rank >= 0.9)})"
        )


def verdict(met):
    return "met" if met else "MISSED"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("runs/surrogate-benchmark"))
    parser.add_argument("--response", choices=RESPONSES, default="yielding")
    parser.add_argument("--in-process", action="store_true")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--steps", type=int, default=2000)
    parser.add_argument("--budget", type=int, help="only the attacks with this many manipulators")
    parser.add_argument("--calls", type=int, help="the probe's size")
    parser.add_argument(
        "--exact", type=int, default=5, help="runs of the rule itself, to see how far chance goes"
    )
    options = parser.parse_args()
    out = options.out / options.response
    size = {"seeds": options.seeds, "steps": options.steps, "report": False}
    size["set"] = {"budget": options.budget} if options.budget else {}

    def paid(name):
        return {"cache": out / f"{name}-cache", "max_cost": 10_000}

    with provider(options) as model:
        design = {"provider": model, "calls": options.calls, "folder": out / "probe"}
        fitted = surrogates.fit("manipulation", out / "model.json", **design, **paid("probe"))
        real = agora.run("manipulation", provider=model, out=out / "real", **size, **paid("real"))
        found = surrogates.validate(out / "model.json", real.path, out=out / "surrogate")
        ratio = real.manifest.calls / fitted.calls
        print(
            f"{real.manifest.calls:,} calls against {fitted.calls:,}: {ratio:.0f} times fewer "
            f"(100: {verdict(ratio >= 100)})"
        )
        compare("The surrogate", real, found.mimic)
        print(found.summary.to_string(index=False))
    for draw in range(options.exact):
        rule, where = Exact(response=options.response, draw=draw), out / f"exact-{draw}"
        compare("The rule itself", real, agora.rerun(real.path, rule, out=where, report=False))


if __name__ == "__main__":
    main()
