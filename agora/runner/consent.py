"""No large or unknown bill without a cap, or a yes."""

import sys
from collections.abc import Callable

from agora.errors import CostError
from agora.llm.options import Options
from agora.llm.tally import dollars
from agora.runner.estimate import Estimate

ASK_ABOVE = 5.0
_GIVE_PRICE = "Give it in dollars a million tokens: --set 'provider.cost={input: 1, output: 4}'."


def no_cap_holds(model: str) -> CostError:
    return CostError(f"The price of {model} is unknown, so no cap can hold. {_GIVE_PRICE}")


def seeds_at_once(
    estimate: Callable[[bool], Estimate], options: Options, spent: float, seeds: int
) -> int:
    """How many seeds may start together; the rest go one by one, so that whatever the cap cuts
    off, whole seeds are left. `estimate` takes whether to look for stored replies, which is slow.
    """
    found, cap = estimate(False), options.max_cost
    if cap is not None:
        if found.unpriced and (unpriced := estimate(True).unpriced):
            raise no_cap_holds(unpriced[0])
        return max(1, int(seeds * min(1, (cap - spent) / (found.cost.high or 1e-9))))
    if _needs_consent(found) and _needs_consent(found := estimate(True)):
        _ask(found)
    return seeds


def _needs_consent(found: Estimate) -> bool:
    return bool(found.unpriced) or found.cost.likely > ASK_ABOVE


def _ask(found: Estimate) -> None:
    calls = f"This study makes about {float(f'{found.calls.likely:.2g}'):,.0f} calls"
    if found.unpriced:
        cause = f"{calls}, and the price of {found.unpriced[0]} is unknown."
        cure = _GIVE_PRICE
    else:
        low, likely, high = map(dollars, found.cost)
        cause = f"{calls}, for about {likely} (between {low} and {high})."
        cure = "Allow that with --max-cost USD, or make it smaller (--seeds, --steps, --preset)."
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        raise CostError(f"{cause} {cure}")
    print(f"{cause} Go on? [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise CostError(f"Nothing was asked or spent. {cure}")
