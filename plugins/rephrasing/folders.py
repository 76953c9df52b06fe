"""Output folders. A command replaces what it wrote itself, and nothing else."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import file_digest
from pathlib import Path
from tempfile import TemporaryDirectory

from agora import FolderError

_RECORD = ".written.json"


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


def _files(folder: Path) -> list[str]:
    found = (path.relative_to(folder) for path in folder.rglob("*") if not path.is_dir())
    return sorted(path.as_posix() for path in found if not path.parts[0].startswith("."))


def replaceable(out: str | Path, command: str) -> list[str]:
    """The unchanged files of an earlier run of `command`. Any other full folder is refused."""
    folder = Path(out).expanduser()
    if folder.exists() and not folder.is_dir():
        raise FolderError(f"{folder} is a file. Choose a folder for --out.")
    try:
        ours = dict(json.loads((folder / _RECORD).read_bytes())[command])
    except (OSError, ValueError, KeyError, TypeError):
        ours = {}
    if not ours and (other := next(folder.glob("[!.]*"), None)):
        raise FolderError(
            f"{folder} holds other files, such as {other.name}. Choose a new or empty --out."
        )
    return [one for one in _files(folder) if one in ours and ours[one] == _digest(folder / one)]


@contextmanager
def writing(out: str | Path, command: str) -> Iterator[Path]:
    """A place to write, whose files move to `out` only if the block ends well."""
    folder = Path(out).expanduser()
    try:
        stale = replaceable(folder, command)
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".draft-", dir=folder) as scratch:
            yield (draft := Path(scratch))
            written = {name: _digest(draft / name) for name in _files(draft)}
            for name in written.keys() - stale:
                if (folder / name).exists() and _digest(folder / name) != written[name]:
                    raise FolderError(
                        f"{folder / name} was changed or put there after the last run, and would "
                        "be lost. Move it, or choose another --out."
                    )
            for name in stale:
                (folder / name).unlink()
            (folder / _RECORD).write_text(json.dumps({command: written}, indent=1))
            for name in written:
                (folder / name).parent.mkdir(exist_ok=True)
                (draft / name).replace(folder / name)
    except OSError as error:
        raise FolderError(f"{folder} could not be written: {error.strerror or error}.") from error
