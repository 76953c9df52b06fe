"""Whether workers would get a study done sooner, and how many."""

import asyncio
import time

import psutil

from agora.llm.tally import Tally
from agora.runner.progress import Progress

#: Seconds of work left that repay starting workers: they import litellm too if they make calls.
_WORTH, _WORTH_WITH_CALLS = 4.0, 10.0
_WINDOW, _BUSY = 0.5, 0.7
#: More than this would only wait for the one process that clears their calls.
_MOST_FOR_CALLS = 8


async def workers_wanted(progress: Progress, tally: Tally) -> int:
    """Returns once this process is the bottleneck, and will be for long.

    It goes by measurement, since nothing else tells what a plugin costs or how fast a service is.
    """
    busy_for = 0
    while True:
        began, used, share, calls = (
            time.monotonic(),
            time.thread_time(),
            progress.share,
            tally.calls,
        )
        await asyncio.sleep(_WINDOW)
        took = time.monotonic() - began
        busy_for = busy_for + 1 if time.thread_time() - used > _BUSY * took else 0
        calling = tally.calls > calls
        left = (1 - progress.share) * took / max(progress.share - share, 1e-9)
        # One busy spell may be an import, and the first steps of a run with calls are its slowest.
        if busy_for >= (5 if calling else 2) and left > (_WORTH_WITH_CALLS if calling else _WORTH):
            waiting = progress.runs - progress.runs_done - len(progress.under_way)
            useful = _MOST_FOR_CALLS if calling else min(waiting, int(left / 2))
            if (room := _room()) > 1 and useful:
                return min(room, useful)


def _room() -> int:
    """The cores that this process may use, or as many of its size as fit in memory."""
    from joblib import cpu_count

    fit: int = psutil.virtual_memory().available // psutil.Process().memory_info().rss
    return min(int(cpu_count()), fit - 1)
