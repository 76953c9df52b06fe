"""One file that replays anywhere, and the opening of a run in any of its forms."""

import filecmp
import shutil
import weakref
from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from agora import registry
from agora.errors import FolderError, suggest
from agora.results.files import replacing
from agora.results.results import Results
from agora.sharing import archive
from agora.sharing.privacy import cleaned

SUFFIX = ".agora"


def pack(
    run: str | Path,
    file: str | Path,
    *,
    replace_ids: bool = False,
    attributes: Collection[str] | None = None,
    columns: Collection[str] | None = None,
) -> Path:
    """Write a finished run to one file, and return its path. A bare name gets `.agora`.

    `replace_ids` puts numbers in place of the agents' ids, and checks that the file replays.
    `attributes` is for a folder from Agora 0.1: the node attributes that your plugins read.
    `columns` is for a batch: those to include although its task does not read them.
    """
    path = Path(file).expanduser()
    if not path.suffix or path.is_dir():
        path = Path(f"{path.resolve() if path.name in ('', '..') else path}{SUFFIX}")
    try:
        results = opened(run)
        if not results.complete or len(results.seeds) < len(results.manifest.seeds):
            raise FolderError(f"{run} is unfinished. Run its command again to finish it.")
        with replacing(path) as draft, TemporaryDirectory(prefix="agora-") as scratch:
            files = cleaned(results, Path(scratch, "cleaned"), attributes, columns)
            if replace_ids:
                from agora.sharing.renumbering import renumbered

                files = renumbered(files, Path(scratch))
            archive.write(files, draft)
            if results.folder.manifest() != results.manifest:
                raise FolderError(f"Another process is running in {run}. Pack it once that ends.")
            if path.exists() and not filecmp.cmp(path, draft, shallow=False):
                raise FolderError(f"{path} exists already. Remove it, or choose another name.")
    except OSError as error:
        raise FolderError(f"{path} could not be written: {error.strerror or error}.") from error
    return path


class _Scratch:
    """A temporary folder that lasts as long as this object, and then goes without a warning."""

    def __init__(self) -> None:
        self.path = Path(mkdtemp(prefix="agora-"))
        self.remove = weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)


def opened(run: str | Path) -> Results:
    """A run folder, a packed file, or a shipped recording by name."""
    path = Path(run).expanduser()
    if (path / "manifest.json").exists():
        return Results(path)
    shipped = registry.files("recordings", SUFFIX)
    for file in (path, Path(f"{path}{SUFFIX}"), shipped.get(str(run))):
        if file is not None and file.is_file():
            return _unpacked(file)
    if path.is_dir():
        raise FolderError(f"{run} is not a run folder: it has no manifest.json.")
    beside = [
        *path.parent.glob(f"*{SUFFIX}"),
        *(p.parent for p in path.parent.glob("*/manifest.json")),
    ]
    known = {*shipped, *map(str, beside)}
    raise FolderError(
        f"There is no run folder, packed file or shipped recording named '{run}'. "
        f"{suggest(run, known) if known else ''}".strip()
    )


def _unpacked(file: Path) -> Results:
    scratch = _Scratch()
    try:
        archive.unpack(file, scratch.path)
        results = Results(scratch.path)
    except BaseException:
        scratch.remove()
        raise
    # A run that is handed out holds the folder, and may outlive these results.
    results.unpacked = vars(results.folder)["unpacked"] = scratch
    return results
