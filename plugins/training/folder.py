"""The folder of one training, which can be resumed and is never overwritten."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from agora import FolderError

CHECKPOINT = "checkpoint.safetensors"
RECORD = "training.json"


@contextmanager
def claimed(out: str | Path, record: Mapping[str, Any]) -> Iterator[Path]:
    """The folder, locked. It must be empty, or have been claimed with the same record."""
    folder, text = Path(out).expanduser(), json.dumps(record, indent=2) + "\n"
    file = folder / RECORD
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if not any(folder.iterdir()):
            file.write_text(text, encoding="utf-8")
        elif not file.exists() or file.read_text(encoding="utf-8") != text:
            raise FolderError(
                f"{folder} holds other files, or a training with other data or settings. Choose "
                "another folder with --out."
            )
        with FileLock(folder / ".lock", timeout=0):
            yield folder
    except Timeout:
        raise FolderError(f"Another process is training in {folder}. Wait for it.") from None
    except OSError as error:
        raise FolderError(
            f"{folder} cannot be written: {error.strerror or error}. Once that is mended, the same "
            "command goes on."
        ) from None


def publish(folder: Path, save: Callable[[Path], object], last: str) -> None:
    """Move in the files that `save` writes. Once `last` is there, they all are, and are whole."""
    draft = folder / ".draft"
    draft.mkdir(exist_ok=True)
    save(draft)
    for file in sorted(draft.iterdir(), key=lambda file: file.name == last):
        file.replace(folder / file.name)
    draft.rmdir()
    (folder / CHECKPOINT).unlink(missing_ok=True)
