"""What several studies can share: the cache, the pool of calls, the cap and the workers."""

import threading
from collections.abc import Awaitable, Callable, Coroutine, Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib import metadata
from typing import Any, Self, TypeVar

from agora.core.messages import Reply, Request
from agora.errors import StudyError
from agora.llm.batching import Batcher
from agora.llm.options import Options
from agora.llm.pool import Pool
from agora.protocols import Provider
from agora.runner import tasks
from agora.runner.event_loop import EventLoop
from agora.runner.executors import Cluster, Executor, Processes, spare_cores
from agora.runner.mapping import Mapper
from agora.runner.pickling import pickled
from agora.study.document import validate

T = TypeVar("T")

#: Options that judge one study, and so may differ within a session.
_OF_A_STUDY = {"max_unreadable"}
_REQUESTS_A_TASK, _TASKS_AT_ONCE = 32, 64

# Not a context variable, which a new thread would lose, and the cap with it.
_entered: list["Session"] = []


class Session:
    """Everything that runs inside `with agora.Session(max_cost=5):` shares that one cap, and one
    cache, rate limit and set of workers.

    It takes the call options of `agora.run`. The cap counts all that the session's folders have
    cost, in earlier processes too, so it still holds when a script is run again.
    """

    def __init__(self, **options: Any) -> None:
        self.options = _validated(options)
        self.pool = Pool(self.options, route=self._route)
        #: The workers that the user asked for.
        self.executor: Executor | None = None
        if self.options.cluster:
            self.executor = Cluster(self.options.cluster)
        elif self.options.workers and self.options.workers > 1:
            self.executor = Processes(self.options.workers)
        #: Notes on the inputs, which a loop of runs prints only once.
        self.notes_shown: set[str] = set()
        self._spare: Executor | None = None
        self._busy = threading.Lock()
        self._loop: EventLoop | None = None
        self._closed = False
        self._mapper: Mapper | None = None

    @classmethod
    @contextmanager
    def joined(cls, **options: Any) -> Iterator["Session"]:
        """The session that is open, or else a new one with these options for just this block."""
        if _entered:
            in_force(options)
            yield _entered[0]
        else:
            with cls(**options) as session:
                yield session

    def __enter__(self) -> Self:
        if _entered:
            raise StudyError("A session is open already, and a second would escape its cap.")
        if self._closed:
            raise StudyError("This session has ended. Open a new one.")
        _entered.append(self)
        return self

    def __exit__(self, *details: object) -> None:
        _entered.remove(self)
        self.close()

    @property
    def spent(self) -> float:
        """In US dollars, as the cap counts it."""
        return self.pool.budget.spent

    def map(
        self,
        function: Callable[[Any, Any], T],
        shared: Any,
        items: Sequence[Any],
        done: Callable[[int, T], None] = lambda number, result: None,
    ) -> list[T]:
        """`function(shared, item)` for each item, as tasks for the session's workers.

        The function must stand at the top of a module. A worker unpacks `shared` once. `done` gets
        each result as it arrives, with its item's position.
        """
        results: dict[int, T] = {}

        def arrived(number: int, result: T) -> None:
            results[number] = result
            done(number, result)

        if self._mapper is None:
            spare = (lambda: None) if self.options.workers == 1 else self.spare_workers
            versions = {name: metadata.version(name) for name in ("agora-lab", "numpy")}
            self._mapper = Mapper(self.executor, spare, versions)
        with self.held():
            self.run_to_end(self._mapper.map(function, shared, items, arrived))
        return [results[number] for number in range(len(items))]

    def run_to_end(
        self, work: Coroutine[Any, Any, T], tick: Callable[[], None] = lambda: None
    ) -> T:
        """Run a coroutine that uses the pool or the workers. `tick` refreshes a display."""

        async def guarded() -> T:
            try:
                return await work
            except BaseException:
                await self._close_workers()  # their tasks are no longer wanted
                raise

        self._loop = self._loop or EventLoop()
        return self._loop.run(guarded(), tick)

    def spare_workers(self) -> Executor | None:
        """A worker for each core but this process's own."""
        if self._spare is None and (cores := spare_cores()):
            self._spare = Processes(cores)
        return self._spare

    def _route(self, provider: Provider) -> Callable[[Request], Awaitable[Reply]]:
        """A model that runs in process does so on the workers that the user asked for."""
        if (executor := self.executor) is None or not provider.in_process:
            return provider.complete
        settings = pickled(provider, {"agora-lab": metadata.version("agora-lab")})

        async def complete(requests: list[Request]) -> list[Reply]:
            return await executor.run(tasks.complete_requests, settings, requests)

        return Batcher(complete, _REQUESTS_A_TASK, at_once=_TASKS_AT_ONCE)

    async def _close_workers(self) -> None:
        for executor in filter(None, (self.executor, self._spare)):
            await executor.close()

    def close(self) -> None:
        self._closed = True
        try:
            self.run_to_end(self.pool.close())
            self.run_to_end(self._close_workers())
        finally:
            if self._loop is not None:
                self._loop.close()

    @contextmanager
    def held(self) -> Iterator[Self]:
        if not self._busy.acquire(blocking=False):
            raise StudyError("A session runs one study at a time. Put the others in its grid.")
        try:
            yield self
        finally:
            self._busy.release()


def _validated(given: Mapping[str, Any]) -> Options:
    return validate(Options, {key: one for key, one in given.items() if one is not None}, "")


def in_force(given: Mapping[str, Any]) -> Options:
    """The options that a study runs with: those of the open session, if there is one."""
    options = _validated(given)
    if not _entered:
        return options
    shared = _entered[0].options
    for key in options.model_fields_set - _OF_A_STUDY:
        if getattr(options, key) != getattr(shared, key):
            raise StudyError(f"Inside a session, '{key}' is the session's. Give it to Session().")
    return shared.model_copy(update=options.model_dump(include=options.model_fields_set))


def capped(options: Options, default: float) -> Options:
    """With a cap of `default` dollars, unless the user has set one or opened a session."""
    if options.max_cost is not None or _entered:
        return options
    return options.model_copy(update={"max_cost": default})


@contextmanager
def session_for(options: Options) -> Iterator[Session]:
    """The open session, or else a new one for just this block."""
    session = _entered[0] if _entered else Session(**options.model_dump(exclude_unset=True))
    try:
        with session.held():
            yield session
    finally:
        if session not in _entered:
            session.close()
