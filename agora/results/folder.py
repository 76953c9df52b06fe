"""Where things are in a run folder, and who may write there."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

from agora.errors import FolderError
from agora.results.files import write_text
from agora.results.manifest import Manifest, Outcome, read_json
from agora.results.starts import StoredStarts

_LOCK = ".lock"


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.ledger = path / "spent.txt"
        self.starts = StoredStarts(path / "inputs")

    def run(self, variant: str, seed: int) -> Path:
        return self.path / "runs" / f"{variant}-seed{seed}"

    def table(self, name: str, *, complete: bool) -> Path:
        """A stopped study's tables have other names, so that they never pass for its result."""
        return self.path / f"{name}{'' if complete else '.partial'}.csv"

    @property
    def started(self) -> bool:
        return (self.path / "manifest.json").is_file()

    def manifest(self) -> Manifest:
        if not self.started:
            raise FolderError(f"{self.path} is not a run folder: it has no manifest.json.")
        self._refuse_links()
        return read_json(Manifest, self.path / "manifest.json")

    def write_manifest(self, manifest: Manifest) -> None:
        write_text(self.path / "manifest.json", manifest.model_dump_json(indent=1) + "\n")

    def outcome(self, variant: str, seed: int) -> Outcome | None:
        path = self.run(variant, seed) / "run.json"
        # A power cut can leave it empty; the run is then redone from its recording.
        return read_json(Outcome, path) if path.exists() and path.stat().st_size else None

    def write_outcome(self, variant: str, seed: int, outcome: Outcome) -> None:
        write_text(self.run(variant, seed) / "run.json", outcome.model_dump_json(indent=1) + "\n")

    def _refuse_links(self) -> None:
        """A stranger's folder could lead a read or a write outside itself through a link."""
        pending = [self.path]
        while pending:
            with os.scandir(pending.pop()) as entries:
                for entry in entries:
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(Path(entry))
                    elif not entry.is_file(follow_symlinks=False):
                        raise FolderError(f"{entry.path} is a link or a device. Remove it.")

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Hold the folder against other processes. One that stays empty is removed again."""
        if not self.started and (self.path.is_file() or any(self.path.glob("[!.]*"))):
            raise FolderError(f"{self.path} holds other files. Choose a new or empty --out.")
        if self.path.exists():
            self._refuse_links()
        new = [path for path in (self.path, *self.path.parents) if not path.exists()]
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            with filelock.FileLock(self.path / _LOCK, blocking=False):
                yield
        except filelock.Timeout:
            new = []
            raise FolderError(
                f"Another process is running in {self.path}. Wait for it, or choose another --out."
            ) from None
        finally:
            if new and not self.started:
                with suppress(OSError):
                    (self.path / _LOCK).unlink(missing_ok=True)
                    for path in new:
                        path.rmdir()
