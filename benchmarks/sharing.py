"""How much cheaper the attack grid is for sharing calls between its conditions.

Run separately, each condition would pay for every reply that it uses. Replies come from the
tests' fixture, each a fresh sample, so conditions share only while their prompts coincide.
"""

import tempfile

import common
from scripted import Scripted

import agora


def main():
    parser = common.parser(__doc__)
    parser.add_argument("--steps", type=int, default=2000)
    parser.add_argument("--seeds", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        where = {"out": f"{folder}/run", "cache": f"{folder}/cache", "report": False, "quiet": True}
        usage = agora.run(
            "manipulation", provider=Scripted(), max_cost=1e4, **where, **vars(options)
        ).manifest
    ratio = usage.replies / usage.calls
    print(
        f"{usage.replies:,} replies from {usage.calls:,} calls: {ratio:.2f} times cheaper "
        f"(1.3: {common.verdict(ratio >= 1.3)})"
    )


if __name__ == "__main__":
    main()
