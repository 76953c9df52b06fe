"""Copies files between a run folder and a worker's scratch folder: they share no file system."""

from collections.abc import Iterable
from pathlib import Path

from agora.results.files import replacing
from agora.workers.peer import Peer

_CHUNK = 4_000_000


class FileServer:
    """Offers a folder's files to the other end."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def name(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def names(self, paths: Iterable[Path]) -> list[str]:
        return [self.name(path) for path in paths if path.exists()]

    async def read(self, name: str, offset: int) -> bytes:
        with (self.root / name).open("rb") as file:
            file.seek(offset)
            return file.read(_CHUNK)


async def copy(peer: Peer, name: str, path: Path, own: Path) -> None:
    """Fetch a file that the other end offers, whole or not at all.

    It arrives in the run's `own` folder, since another run may be writing the same communities.
    """
    with replacing(arrived := own / path.name) as draft, draft.open("wb") as file:
        while file.write(await peer.call("read", name, file.tell())) == _CHUNK:
            pass
    path.parent.mkdir(parents=True, exist_ok=True)
    arrived.replace(path)
