"""A scorer over a list of texts."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from agora.core.arrays import Floats
from agora.engine.detached import Detached
from agora.engine.eager import together
from agora.errors import UnreadableError
from agora.llm.asker import Asker
from agora.llm.options import Options
from agora.runner.aside import run_aside
from agora.runner.consent import ASK_ABOVE
from agora.runner.display import Display
from agora.runner.runs import Progress
from agora.study.scenario import Scenario

_AT_ONCE = 256


def score(texts: Sequence[str], scenario: Scenario, options: Options, display: Display) -> Floats:
    scores = dict.fromkeys((text for text in texts if text.strip()), np.nan)
    # Short texts together, so that a local model pads its batches little.
    queue = iter(sorted(scores, key=len))

    async def work(hooks: Detached, progress: Progress) -> None:
        for text in queue:
            with suppress(UnreadableError):
                scores[text] = await hooks.context("table", "scorer", "score").score(text)
            progress.steps_done += 1
            await asyncio.sleep(0)

    async def score_all(asker: Asker, progress: Progress) -> None:
        progress.steps, hooks = len(scores), Detached(scenario, asker)
        await together(work(hooks, progress) for _ in range(_AT_ONCE))

    run_aside("scoring", score_all, scenario, options, display, default_cap=ASK_ABOVE)
    return np.array([scores.get(text, np.nan) for text in texts])
