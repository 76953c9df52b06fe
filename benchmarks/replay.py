"""The speed of `agora replay`, start-up and verification included, and of `agora --help`."""

import common
from scripted import Scripted

import agora
from agora_plugins.providers.hosted import DeepSeek


def main():
    options = common.parser(__doc__).parse_args()
    print(f"agora --help: {min(common.timed('--help') for _ in range(5)):.2f} s (target 0.3)")
    # Recorded in this process, which is quicker than through HTTP and replays the same.
    DeepSeek.complete = lambda self, request: Scripted().complete(request)
    with common.serving() as folder:
        for seeds in (1, 10):
            out = folder / str(seeds)
            size = {"steps": 2000, "seeds": seeds, "graph": options.graph, "agents": options.agents}
            where = {"out": out, "cache": folder / "cache", "quiet": True, "report": False}
            calls = agora.run(
                "demo", provider="deepseek", max_cost=1e4, **size, **where
            ).manifest.replies
            seconds = min(common.timed("replay", out) for _ in range(3))
            print(
                f"{3 * seeds:2} runs, {calls:7,} replies: {seconds:5.2f} s, "
                f"{calls / seconds:6,.0f} a second "
                f"(15,000: {common.verdict(calls / seconds >= 15_000)})"
            )


if __name__ == "__main__":
    main()
