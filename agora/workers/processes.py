"""Workers as child processes on this machine. Run as a module, it is such a child."""

import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import IO

import psutil

#: Seconds for a child to close its providers.
_GRACE = 0.5


class Pipes:
    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming, self._outgoing = incoming, outgoing

    def send(self, batches: list[bytes]) -> None:
        pickle.dump(batches, self._outgoing)
        self._outgoing.flush()

    def receive(self) -> list[bytes]:
        try:
            batches: list[bytes] = pickle.load(self._incoming)
        except (pickle.UnpicklingError, ValueError) as error:  # cut off, or closed, midway
            raise EOFError from error
        return batches


class Child(Pipes):
    """Unlike `multiprocessing`, this never runs the user's script a second time."""

    def __init__(self) -> None:
        self._scratch = tempfile.mkdtemp(prefix="agora-")
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, self._scratch, str(os.getpid())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            # Ctrl-C is for the parent, which first waits for the replies that are on their way.
            start_new_session=True,
        )
        assert self._process.stdout and self._process.stdin
        super().__init__(self._process.stdout, self._process.stdin)

    def stop(self) -> None:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_GRACE)
        with suppress(OSError), self._process:
            self._process.kill()
        shutil.rmtree(self._scratch, ignore_errors=True)


def _end_with(parent: int, scratch: str) -> None:
    """A closed pipe goes unnoticed for as long as a hook computes, which may be hours."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_GRACE)
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(1)


if __name__ == "__main__":
    link = Pipes(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    os.dup2(2, 1)  # what a plugin prints must stay out of the link
    # SLURM and systemd signal every process of a job, and the parent still needs its replies.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: None)
    threading.Thread(target=_end_with, args=(int(sys.argv[2]), sys.argv[1]), daemon=True).start()

    from agora.workers.worker import serve

    serve(link, Path(sys.argv[1]))
    os._exit(0)  # a thread may still be waiting on the pipe
