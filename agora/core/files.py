"""Settings that name a file: where it may lie, and where a run folder keeps its copy."""

import atexit
import hashlib
import re
import shutil
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from tempfile import mkdtemp
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import AfterValidator, ValidationInfo


@dataclass(frozen=True)
class Origin:
    """The validation context of a study file: its folder, and what the user typed beside it."""

    folder: Path
    typed: frozenset[str]
    #: A replay opens no model, so what a provider names need not be there, or be allowed.
    replaying: bool = False


if TYPE_CHECKING:
    _Path = Path
else:
    _Path = type(Path())  # before Python 3.12, Path itself cannot be subclassed


class FoundFile(_Path):
    """The value of an `InputFile`, as against a path that is only a name."""

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker may share no file system, so the content travels with the scenario.
        return _arrived, (str(self), digest_of(self), self.read_bytes())


def _arrived(name: str, digest: str, content: bytes) -> FoundFile:
    if not ((path := FoundFile(name)).is_file() and digest_of(path) == digest):
        path = FoundFile(scratch := mkdtemp(prefix="agora-"), path.name)
        atexit.register(shutil.rmtree, scratch, ignore_errors=True)
        path.write_bytes(content)
    return path


def digest_of(path: Path) -> str:
    """A file's content, as `sha256:HEX`."""
    about = path.stat()
    return _digest(str(path), about.st_ino, about.st_size, about.st_mtime_ns, about.st_ctime_ns)


@lru_cache(maxsize=256)
def _digest(path: str, *version: int) -> str:
    with Path(path).open("rb") as file:
        return f"sha256:{hashlib.file_digest(file, 'sha256').hexdigest()}"


def by_content(path: Path) -> str:
    """For `written`: an input file by its digest, and any other path as it is."""
    return digest_of(path) if isinstance(path, FoundFile) else str(path)


def kept_at(path: Path) -> Path:
    """Where a run folder keeps its copy of a file. The name stays, since readers go by suffix."""
    return Path("inputs", "files", digest_of(path).removeprefix("sha256:"), _safe(path.name))


def _safe(name: str) -> str:
    return re.sub(r"^\W|[^\w.=+-]", "_", name[-100:])


def _kept_in(folder: Path, wanted: Path) -> Path | None:
    """A run folder's copy of a file, which its manifest names by digest and its study by name."""
    digest = re.fullmatch(r"sha256:([0-9a-f]{64})", str(wanted))
    pattern = f"{digest[1]}/[!.]*" if digest else f"*/{_safe(wanted.name)}"
    copies = sorted(path for path in (folder / "inputs" / "files").glob(pattern) if path.is_file())
    if digest and not (copies and digest_of(copies[0]) == digest[0]):
        raise ValueError(f"The copy of this file in {folder}/inputs/files is gone or was changed.")
    if len({path.parent for path in copies}) > 1:
        raise ValueError(f"{folder}/inputs/files has several files {wanted.name}. Name one.")
    return copies[0] if copies else None


def _locate(path: Path, info: ValidationInfo) -> Path:
    origin = info.context
    if isinstance(origin, Origin) and path not in map(Path, origin.typed):
        found = origin.folder / path
        if not found.is_file():
            found = _kept_in(origin.folder, path) or found
        # Studies travel between strangers, so one may read nothing outside its own folder.
        if not (found := found.resolve()).is_relative_to(origin.folder.resolve()):
            raise ValueError(
                f"{path} lies outside the study's folder. Move it there, or name it on the "
                "command line with --graph, --agents or --set."
            )
    else:
        found = path.expanduser().absolute()
    if not found.is_file():
        raise ValueError(f"There is no file {found}.")
    return FoundFile(found)


#: A setting that names a file to read. Runs are told apart by its content, not by its path. The
#: run folder keeps a copy, unless it only serves to make the network or the population.
InputFile = Annotated[Path, AfterValidator(_locate)]
