"""A PushShift dump as a stream of comments. No more than a few blocks of it are held at once."""

import bz2
import gzip
import json
import lzma
import re
import zlib
from codecs import BOM_UTF8
from collections.abc import Callable, Collection, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import orjson
import zstandard

from agora import InputError

MAX_LINE = 16 << 20
# Larger blocks spill from the cache, and are paged in anew each time.
_BLOCK = 1 << 18
# zstd can grow 32,768 times, so it is fed in sips.
_SIP = 8 << 10
# The bit by which an ASCII letter's two cases differ.
_LOWER = 0x20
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


def _gathered(parts: Iterator[bytes]) -> Iterator[bytes]:
    held, size = [], 0
    try:
        for part in parts:
            held.append(part)
            if (size := size + len(part)) >= _BLOCK:
                yield b"".join(held)
                held, size = [], 0
    except Exception:
        yield b"".join(held)  # so that the error can say how far the file goes
        raise
    yield b"".join(held)


def _one_ahead(parts: Iterator[bytes]) -> Generator[bytes, None, None]:
    """Unpacks the next block on another core while this one is searched."""
    with ThreadPoolExecutor(1) as worker:
        coming = worker.submit(next, parts, None)
        while (part := coming.result()) is not None:
            coming = worker.submit(next, parts, None)
            yield part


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


class _Search:
    """Where a block may say "subreddit":"NAME". Array comparisons rule out nearly every place
    several times faster than the regular expression could.
    """

    def __init__(self, subreddits: Collection[str]) -> None:
        names = [name.encode() + b'"' for name in subreddits]
        self._exact = re.compile(rb'breddit"\s*:\s*"(?i:%s)' % b"|".join(map(re.escape, names)))
        self._initials = np.zeros((256, 256), bool)
        for name in names:
            self._initials[name[0] | _LOWER, name[1] | _LOWER] = True

    def __call__(self, block: bytes) -> list[int]:
        data = np.frombuffer(block, np.uint8)
        keys = np.flatnonzero((data[:-7] == ord("b")) & (data[7:] == ord('"')))
        at = partial(data.take, mode="clip")
        quote = keys + 9 + (at(keys + 9) == ord(" "))
        usual = (at(keys + 8) == ord(":")) & (at(quote) == ord('"'))
        likely = ~usual | self._initials[at(quote + 1) | _LOWER, at(quote + 2) | _LOWER]
        return [key for key in keys[likely].tolist() if self._exact.match(block, key)]


class Dump:
    def __init__(self, path: Path, subreddits: Collection[str]) -> None:
        self.path = path
        #: Lines so far, and how many of them were of other subreddits and so went unparsed.
        self.lines = self.passed = 0
        self._search = _Search(subreddits) if subreddits else None

    def candidates(self, reach: Callable[[int], None]) -> Iterator[tuple[int, bytes]]:
        """Each line that may be wanted, with its number. `reach` is told the bytes read."""
        for block in self._blocks(reach):
            data = np.frombuffer(block, np.uint8)
            ends = np.flatnonzero(data == ord("\n"))
            starts = np.append(0, ends[:-1] + 1)
            chosen = np.ones(len(ends), bool)
            if self._search:
                last = ends - 1 - (data[ends - 1] == ord("\r"))
                # What looks damaged is parsed too, and so is the first line, to know the file.
                chosen = (data[starts] != ord("{")) | (data[last] != ord("}"))
                chosen[0] |= not self.lines
                chosen[np.searchsorted(ends, self._search(block))] = True
            rows = np.flatnonzero(chosen)
            spans = zip(rows.tolist(), starts[rows].tolist(), ends[rows].tolist(), strict=True)
            for row, start, end in spans:
                if (line := block[start:end]).strip():
                    yield self.lines + row + 1, line
            self.lines += len(ends)
            self.passed += len(ends) - len(rows)

    def _blocks(self, reach: Callable[[int], None]) -> Iterator[bytes]:
        """Whole lines, a block at a time."""
        rest = b""
        try:
            with self.path.open("rb", _BLOCK) as file:
                parts = _gathered(_unpacked(file, self.path.suffix.lower()))
                with closing(_one_ahead(parts)) as stream:
                    for part in stream:
                        if not (self.lines or rest):
                            part = part.removeprefix(BOM_UTF8)
                        if end := part.rfind(b"\n") + 1:
                            yield b"".join([rest, memoryview(part)[:end]])
                            rest = b""
                        rest += part[end:]
                        if len(rest) > MAX_LINE:
                            raise InputError(
                                f"Line {self.lines + 1:,} of {self.path.name} is past the limit "
                                f"of {MAX_LINE >> 20} MiB. A dump has one comment on each line."
                            )
                        reach(file.tell() if file.seekable() else 0)
        except EOFError:
            raise self._broken("is cut off") from None
        except (OSError, zstandard.ZstdError, zlib.error, lzma.LZMAError) as error:
            raise self._broken(f"cannot be read ({error})") from None
        if rest.strip():
            if self.lines and parse(rest) is None:
                raise self._broken("is cut off")
            yield rest + b"\n"

    def _broken(self, how: str) -> InputError:
        return InputError(
            f"{self.path.name} {how} after {self.lines:,} whole lines, so nothing was written. "
            "Download it again."
        )
