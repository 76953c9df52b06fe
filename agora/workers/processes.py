"""Workers as child processes on this machine. Run as a module, it is such a child."""

import os
import pickle
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import IO

#: Seconds for a child to close its providers.
_GRACE = 0.5


class Pipes:
    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming, self._outgoing = incoming, outgoing

    def send(self, parcels: list[bytes]) -> None:
        pickle.dump(parcels, self._outgoing)
        self._outgoing.flush()

    def receive(self) -> list[bytes]:
        try:
            parcels: list[bytes] = pickle.load(self._incoming)
        except (pickle.UnpicklingError, ValueError) as error:  # cut off, or closed, midway
            raise EOFError from error
        return parcels


class Child(Pipes):
    """Unlike `multiprocessing`, this never runs the user's script a second time."""

    def __init__(self) -> None:
        self._scratch = tempfile.mkdtemp(prefix="agora-")
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, self._scratch],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            # Ctrl-C is for the parent, which first waits for the replies that are on their way.
            start_new_session=True,
        )
        assert self._process.stdout and self._process.stdin
        super().__init__(self._process.stdout, self._process.stdin)

    def dismiss(self) -> None:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_GRACE)
        with suppress(OSError), self._process:
            self._process.kill()
        shutil.rmtree(self._scratch, ignore_errors=True)


if __name__ == "__main__":
    link = Pipes(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    os.dup2(2, 1)  # what a plugin prints must stay out of the link

    from agora.workers.worker import serve

    serve(link, Path(sys.argv[1]))
    os._exit(0)  # a thread may still be waiting on the pipe
