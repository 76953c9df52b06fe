"""A compressed or plain file as blocks of whole lines, in two buffers that are used in turn."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from mmap import mmap
from typing import Any, BinaryIO

import zstandard

MAX_LINE = 16 << 20
#: What a damaged file raises. A cut-off one raises EOFError.
READ_ERRORS = OSError, zstandard.ZstdError, zlib.error, lzma.LZMAError
# Large enough that the threads seldom wait for each other, and small enough for the cache.
_BLOCK = 4 << 20
# It repeats, so that its compressed bytes differ from the text itself.
_SENTINEL = b"whole" * 20


class LongLineError(Exception):
    pass


class _Zstd:
    """The library's reader takes a cut-off file for a whole one. So one more frame is fed to it
    after the file, which decompresses only if the file's last frame has ended.
    """

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._ended = file, False
        decompressor: Any = zstandard.ZstdDecompressor(max_window_size=2**31)
        self._reader = decompressor.stream_reader(self, _BLOCK, read_across_frames=True)

    def read(self, size: int) -> bytes:
        """What the library's reader is fed."""
        if (compressed := self._file.read(size)) or self._ended:
            return compressed
        self._ended = True
        return zstandard.compress(_SENTINEL)

    def readinto1(self, room: memoryview) -> int:
        size = 0
        try:
            size = self._reader.readinto1(room)
        except zstandard.ZstdError:
            if not self._ended:
                raise
        if self._ended and room[:size] != _SENTINEL:
            raise EOFError
        return 0 if self._ended else size


_OPENERS: dict[str, Any] = {
    ".zst": _Zstd,
    ".zstd": _Zstd,
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}


def _whole_lines(stream: Any) -> Iterator[memoryview]:
    buffer, spare = (mmap(-1, MAX_LINE + 2 * _BLOCK) for _ in range(2))
    size = end = 0
    try:
        while more := stream.readinto1(memoryview(buffer)[size : size + _BLOCK]):
            end = buffer.rfind(b"\n", size, size + more) + 1 or end
            size += more
            if size - end > MAX_LINE:
                raise LongLineError
            if end and 2 * size >= _BLOCK:
                yield memoryview(buffer)[:end]
                spare[: size - end] = buffer[end:size]
                buffer, spare, size, end = spare, buffer, size - end, 0
    except Exception:
        yield memoryview(buffer)[:end]  # so that the error can say how far the file goes
        raise
    yield memoryview(buffer)[:end]
    yield memoryview(buffer[end:size])


def blocks(file: BinaryIO, suffix: str) -> Generator[memoryview, None, None]:
    """Each block ends in a newline, except what follows the file's last newline. A block is valid
    only until the next is asked for, since another thread fills the two buffers in turn.
    """
    parts = _whole_lines(_OPENERS[suffix](file) if suffix in _OPENERS else file)
    with ThreadPoolExecutor(1) as worker:
        coming = worker.submit(next, parts, None)
        while (part := coming.result()) is not None:
            coming = worker.submit(next, parts, None)
            if part:
                yield part
