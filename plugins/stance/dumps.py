"""A PushShift dump as a stream of comments. No more than a few blocks of it are held at once."""

import bz2
import gzip
import json
import lzma
import re
import zlib
from codecs import BOM_UTF8
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import orjson
import zstandard

from agora import InputError

MAX_LINE = 16 << 20
_BLOCK = 1 << 20
# zstd can grow 32,768 times, so it is fed in sips.
_SIP = 4 << 10
_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def _unzstd(file: BinaryIO) -> Iterator[bytes]:
    """The library's own reader would take a cut-off file for a whole one."""
    decompressor, frame = zstandard.ZstdDecompressor(max_window_size=2**31), None
    while sip := file.read(_SIP):
        while sip:
            if frame is None or frame.eof:
                frame = decompressor.decompressobj()
            yield frame.decompress(sip)
            sip = frame.unused_data
    if frame is not None and not frame.eof:
        raise EOFError


def _unpacked(file: BinaryIO, suffix: str) -> Iterator[bytes]:
    if suffix in (".zst", ".zstd"):
        return _unzstd(file)
    stream: Any = _OPENERS[suffix](file) if suffix in _OPENERS else file
    return iter(lambda: stream.read1(_BLOCK), b"")


def parse(line: bytes) -> Any:
    """None where it is not JSON."""
    try:
        return orjson.loads(line)
    except orjson.JSONDecodeError:
        pass
    try:  # Reddit sometimes cut an emoji in half, which only the standard parser lets through
        mended = json.dumps(json.loads(line.decode()), ensure_ascii=False).encode(errors="replace")
        return orjson.loads(mended)
    except (ValueError, RecursionError):
        return None


class Dump:
    def __init__(self, path: Path, subreddits: Collection[str]) -> None:
        self.path = path
        #: Lines so far, and how many of them were of other subreddits and so went unparsed.
        self.lines = self.passed = 0
        # It starts at the key's rarest letter, which is where the search stops least often.
        names = b"|".join(re.escape(name.encode()) for name in subreddits)
        self._wanted = re.compile(rb'breddit"\s*:\s*"(?i:%s)"' % names) if subreddits else None

    def candidates(self, reach: Callable[[int], None]) -> Iterator[tuple[int, bytes]]:
        """Each line that may be wanted, with its number. `reach` is told the bytes read."""
        for block in self._blocks(reach):
            data = np.frombuffer(block, np.uint8)
            ends = np.flatnonzero(data == ord("\n"))
            starts = np.append(0, ends[:-1] + 1)
            chosen = np.ones(len(ends), bool)
            if self._wanted:
                last = ends - 1 - (data[ends - 1] == ord("\r"))
                # What looks damaged is parsed too, and so is the first line, to know the file.
                chosen = (data[starts] != ord("{")) | (data[last] != ord("}"))
                chosen[0] |= not self.lines
                hits = [found.start() for found in self._wanted.finditer(block)]
                chosen[np.searchsorted(ends, hits)] = True
            rows = np.flatnonzero(chosen)
            spans = zip(rows.tolist(), starts[rows].tolist(), ends[rows].tolist(), strict=True)
            for row, start, end in spans:
                if (line := block[start:end]).strip():
                    yield self.lines + row + 1, line
            self.lines += len(ends)
            self.passed += len(ends) - len(rows)

    def _blocks(self, reach: Callable[[int], None]) -> Iterator[bytes]:
        """Whole lines, about a megabyte at a time."""
        held = bytearray()

        def take() -> Iterator[bytes]:
            if end := held.rfind(b"\n") + 1:
                block = bytes(memoryview(held)[:end])
                del held[:end]
                yield block if self.lines else block.removeprefix(BOM_UTF8)

        try:
            with self.path.open("rb") as file:
                for part in _unpacked(file, self.path.suffix.lower()):
                    held += part
                    if len(held) >= _BLOCK and (b"\n" in part or len(held) > MAX_LINE):
                        yield from take()
                        reach(file.tell() if file.seekable() else 0)
                    if len(held) > MAX_LINE:
                        raise InputError(
                            f"Line {self.lines + 1:,} of {self.path.name} is past the limit of "
                            f"{MAX_LINE >> 20} MiB. A dump has one comment on each line."
                        )
        except EOFError:
            raise self._broken("is cut off", held) from None
        except (OSError, zstandard.ZstdError, zlib.error, lzma.LZMAError) as error:
            raise self._broken(f"cannot be read ({error})", held) from None
        yield from take()
        if held.strip():
            if self.lines and parse(bytes(held)) is None:
                raise self._broken("is cut off", held)
            held += b"\n"
            yield from take()

    def _broken(self, how: str, held: bytearray) -> InputError:
        lines = self.lines + held.count(b"\n")
        return InputError(
            f"{self.path.name} {how} after {lines:,} whole lines, so nothing was written. "
            "Download it again."
        )
