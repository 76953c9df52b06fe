"""Workers on a dask.distributed cluster: one long task on each of its workers, and two queues."""

import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from agora.errors import StudyError

_CONNECT_WAIT = 10
#: Seconds of silence after which a worker takes its study's process to be dead. That process
#: sends a heartbeat, since it has nothing else to say to a worker that is deep in a computation.
_SILENCE, _HEARTBEAT_EVERY = 60, 5
_HEARTBEAT = [b""]
#: Each worker takes up to two, and Dask's default would leave none free at 512 workers.
_CONNECTIONS = 100_000


@contextmanager
def _connected() -> Iterator[None]:
    """A client that has lost its scheduler fails in many ways."""
    from distributed.client import ClosedClientError

    try:
        yield
    except (RuntimeError, AttributeError, CancelledError, ClosedClientError) as error:
        raise ConnectionError(error) from error


class Queues:
    def __init__(self, incoming: Any, outgoing: Any, patience: float | None = None) -> None:
        self._incoming, self._outgoing, self._patience = incoming, outgoing, patience

    def send(self, batches: list[bytes]) -> None:
        with _connected():
            self._outgoing.put(batches)

    def receive(self) -> list[bytes]:
        with _connected():
            while (batches := list(self._incoming.get(self._patience))) == _HEARTBEAT:
                pass
            return batches


def _work(patience: float, *names: str) -> None:
    from distributed import Queue, get_client, get_worker

    from agora.workers.worker import serve

    incoming, outgoing = (Queue(name, get_client()) for name in names)
    scratch = tempfile.mkdtemp(prefix="agora-", dir=get_worker().local_directory)
    serve(Queues(incoming, outgoing, patience), Path(scratch))


class Remote(Queues):
    def __init__(self, client: Any, address: str) -> None:
        from distributed import Queue

        up, down = Queue(client=client), Queue(client=client)
        super().__init__(up, down)
        self.task = client.submit(
            _work, _SILENCE, down.name, up.name, workers=[address], pure=False
        )
        self._beat_at, self._stopped = time.monotonic(), False

    def beat(self) -> None:
        if time.monotonic() - self._beat_at > _HEARTBEAT_EVERY:
            self._beat_at = time.monotonic()
            self.send(_HEARTBEAT)

    def stop(self) -> None:
        """Wake both ends, and keep Dask from starting the task again at that address."""
        if self._stopped:
            return
        self._stopped = True
        with suppress(OSError), _connected():
            self.task.cancel()
            self._incoming.put([])
            self._outgoing.put([])


class Cluster:
    """All of this blocks."""

    def __init__(self, address: str) -> None:
        if not find_spec("distributed"):
            raise StudyError(
                "--cluster needs dask.distributed, which is not installed. In Agora's source "
                'folder, run: pip install ".[cluster]"'
            )
        from distributed import Client

        self._address = address
        self._remotes: dict[str, Remote] = {}
        self._lock = threading.Lock()
        try:
            self._client = Client(
                address, timeout=_CONNECT_WAIT, set_as_default=False, connection_limit=_CONNECTIONS
            )
        except (OSError, ValueError) as error:
            raise StudyError(
                f"No Dask scheduler answers at {address} ({error}). Give --cluster the address "
                "that the scheduler prints, such as tcp://10.0.0.5:8786."
            ) from None

    def newcomers(self) -> list[Remote]:
        """Links to the workers that have joined since the last time. Those that left are cut."""
        try:
            with self._lock, _connected():
                return self._newcomers()
        except OSError:
            raise StudyError(
                f"The Dask scheduler at {self._address} has gone. Finished runs are kept: the "
                "same command goes on from here."
            ) from None

    def _newcomers(self) -> list[Remote]:
        present = self._client.nthreads()
        for address, remote in list(self._remotes.items()):
            if remote.task.status == "error" and address in present:
                raise StudyError(
                    f"Agora cannot start on the worker {address}: {remote.task.exception()!r}. "
                    "Give the workers the same environment as this process."
                )
            if address not in present or remote.task.done():
                self._remotes.pop(address).stop()
            else:
                remote.beat()
        new = {one: Remote(self._client, one) for one in present.keys() - self._remotes.keys()}
        self._remotes |= new
        return list(new.values())

    def close(self) -> None:
        # A stop may have come while tasks were submitted, and those would keep their workers.
        with self._lock:
            for remote in self._remotes.values():
                remote.stop()
            self._client.close()
