"""Gzipped JSON lines that are only ever added to, and that a crash cannot spoil."""

import os
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

import orjson

from agora.errors import FolderError

MAX_LINE = 16_000_000
#: How much larger than its file a journal may be. Real ones are 10 to 100 times as large.
MAX_GROWTH = 400
_MAX_DAMAGED = 1_000
# Parsing is quicker for many lines together than between the steps of a run.
_AT_ONCE = 64
_GZIP = 31  # zlib's code for the gzip container


def segments(folder: Path, name: str) -> list[Path]:
    """A journal's files. Each process that adds to it starts a new one, so none is reopened."""
    numbered = re.compile(rf"{name}-\d{{6}}\.jsonl\.gz")
    return sorted(path for path in folder.glob(f"{name}-*") if numbered.fullmatch(path.name))


def read(folder: Path, name: str, is_whole: Callable[[Any], bool]) -> Iterator[Any]:
    """Stream every whole entry. A torn end costs only the entry that it tore."""
    for path in segments(folder, name):
        lines, damaged = _lines(path), 0
        while damaged <= _MAX_DAMAGED and (some := list(islice(lines, _AT_ONCE))):
            entries = list(filter(is_whole, map(_parsed, some)))
            damaged += len(some) - len(entries)
            yield from entries


def _parsed(line: bytes) -> Any:
    try:
        return orjson.loads(line)
    except orjson.JSONDecodeError:
        return None


def _lines(path: Path) -> Iterator[bytes]:
    inflater, rest, size = zlib.decompressobj(_GZIP), bytearray(), 0
    with path.open("rb") as file:
        while not inflater.eof and (block := file.read(4096)):
            before = inflater.copy()
            try:
                text, damaged = inflater.decompress(block), False
            except zlib.error:
                text, damaged = b"".join(_until_damage(before, block)), True
            if (size := size + len(text)) > MAX_LINE + MAX_GROWTH * file.tell():
                raise FolderError(f"{path} unpacks to over {MAX_GROWTH} times its size.")
            *lines, last = text.split(b"\n")
            if lines:
                lines[0], rest = bytes(rest) + lines[0], bytearray()
                yield from lines
            rest += last
            if len(rest) > MAX_LINE:
                raise FolderError(f"{path} has a record over the limit of {MAX_LINE:,} bytes.")
            if damaged:
                return


def _until_damage(inflater: "zlib._Decompress", block: bytes) -> Iterator[bytes]:
    try:
        for at in range(len(block)):
            yield inflater.decompress(block[at : at + 1])
    except zlib.error:
        return


class Writer:
    def __init__(self, folder: Path, name: str) -> None:
        self._folder, self._name = folder, name
        self._file: BinaryIO | None = None
        self._deflater: zlib._Compress | None = None

    def write(self, lines: bytes) -> None:
        """Once this returns, the lines outlive the process."""
        if self._file is None or self._deflater is None:
            self._folder.mkdir(parents=True, exist_ok=True)
            taken = [int(path.name[-15:-9]) for path in segments(self._folder, self._name)]
            name = f"{self._name}-{max(taken, default=0) + 1:06}.jsonl.gz"
            self._file = (self._folder / name).open("xb")
            self._deflater = zlib.compressobj(wbits=_GZIP)
        packed = self._deflater.compress(lines) + self._deflater.flush(zlib.Z_SYNC_FLUSH)
        try:
            self._file.write(packed)
            self._file.flush()
        except OSError:
            # Nothing after a gap could be read, so a later line starts another file.
            file, self._file = self._file, None
            with suppress(OSError):
                file.close()
            raise

    def close(self) -> None:
        file, deflater, self._file = self._file, self._deflater, None
        if file is not None and deflater is not None:
            with file:
                file.write(deflater.flush())
                file.flush()
                os.fsync(file.fileno())  # a run is marked whole only once its replies are on disk
