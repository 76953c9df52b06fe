"""The `keep` hooks of a step, for both executors."""

from collections.abc import Sequence

import numpy as np

from agora.core.arrays import Bools, Floats, Ints
from agora.core.plan import Plan
from agora.engine.context import Executor, HookContext, waits
from agora.errors import PluginError
from agora.protocols import Delivered, Intervention


async def kept(
    executor: Executor,
    keepers: list[tuple[str, Intervention]],
    step: int,
    plan: Plan,
    authors: Ints,
    stances: Floats,
    texts: Sequence[str | None] | None,
) -> Bools:
    """The deliveries that every intervention lets through, given the step's posts."""
    readers, posts = plan.deliveries.readers, plan.deliveries.posts
    delivered = Delivered(authors[posts], stances[posts], texts and [texts[at] for at in posts])
    mask = np.ones(len(readers), dtype=np.bool_)
    for label, keeper in keepers:
        ctx = HookContext(executor, step, plan.name, label, "keep")
        found = keeper.keep(ctx, delivered, readers)
        verdicts = np.asarray(await found if waits(found) else found)
        if verdicts.shape != mask.shape or verdicts.dtype != mask.dtype:
            raise PluginError(f"'{label}' must return True or False for each delivery from keep.")
        mask &= verdicts
    return mask
