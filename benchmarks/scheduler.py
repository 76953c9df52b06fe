"""One run against the best that a stepwise simulator can do, and against its critical path.

A stepwise simulator waits two reply times a step: for the post, then for its readers. The
critical path is the longest chain of replies that each need the one before.
"""

from collections import defaultdict

import common

import agora

LATENCY = 0.25
DEFENCES = (
    *("neutral moderators", "contrarian moderators", "neutral content", "feed"),
    *("broadened ties", "filtering", "activeness boost"),
)


def critical_path(run):
    """In replies, worked out from the run's own tables."""
    updates = defaultdict(list)
    for update in run.table("updates").to_pylist():
        updates[update["step"]].append(update)
    agent, post = defaultdict(int), {}
    for written in run.table("posts").to_pylist():
        post[written["post"]] = agent[written["author"]] + 1
        for update in updates[written["step"]]:
            needs = [agent[update["agent"]], *(post[number] for number in update["posts"])]
            agent[update["agent"]] = max(needs) + 1
    return max([*agent.values(), *post.values()])


def main():
    parser = common.parser(__doc__)
    parser.add_argument("--steps", type=int, default=2000)
    parser.add_argument("--defences", action="store_true", help="time each mitigation instead")
    parser.add_argument("--only", action="append", help="time just this condition")
    options = parser.parse_args()
    conditions = (
        [f"attack + {name}" for name in DEFENCES] if options.defences else ["baseline", "attack"]
    )
    floor = options.steps * 2 * LATENCY
    print(f"{options.steps} steps, {LATENCY} s a reply: a stepwise simulator needs {floor:.0f} s")
    with common.serving("--latency", LATENCY) as folder:
        for condition in options.only or conditions:
            size = "--steps", options.steps, "--seeds", 1, "--only", condition
            seconds = common.live(
                "robustness",
                folder / condition,
                *size,
                "--topic",
                "remote work",
                *common.network(options),
            )
            results = agora.load(folder / condition)
            line = f"{condition:31} {results.manifest.calls:6} calls {seconds:6.1f} s"
            line += f" {floor / seconds:4.1f}x stepwise"
            if condition in ("baseline", "attack"):
                ratio = seconds / (critical_path(results.runs[0]) * LATENCY)
                line += (
                    f" (6: {common.verdict(floor / seconds >= 6)}), {ratio:.2f}x its critical path"
                )
                print(f"{line} (1.25: {common.verdict(ratio <= 1.25)})", flush=True)
            else:
                print(f"{line} (4: {common.verdict(floor / seconds >= 4)})", flush=True)


if __name__ == "__main__":
    main()
