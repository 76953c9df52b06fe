"""A PushShift dump as a stream of comments. No more than two blocks of it are held at once."""

import json
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Collection, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from agora import Array, InputError, Ints

from .decompression import MAX_LINE, READ_ERRORS, LongLineError, blocks

# The bit by which an ASCII letter's two cases differ.
_LOWER = 0x20
# Comparisons of this many bytes stay in the processor's nearer caches.
_CHUNK = 1 << 18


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


def _marks(data: Array) -> Ints:
    """The places of newlines, and of each b that may be the one in "subreddit"."""
    found = []
    for start in range(0, len(data), _CHUNK):
        part, later = data[start : start + _CHUNK], data[start + 7 : start + 7 + _CHUNK]
        marked = part == ord("b")
        marked[: len(later)] &= later == ord('"')
        marked |= part == ord("\n")
        found.append(np.packbits(marked))
    # Marks are rare, so they are sought eight at a time.
    eights = np.concatenate(found)
    some = np.flatnonzero(eights != 0)
    bits = np.flatnonzero(np.unpackbits(eights[some]).view(bool))
    return np.asarray(8 * some[bits >> 3] + (bits & 7))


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

    def __call__(self, block: memoryview, keys: Ints) -> list[int]:
        at = partial(np.frombuffer(block, np.uint8).take, mode="clip")
        keys = keys[(at(keys + 1) == ord("r")) & (at(keys + 6) == ord("t"))]
        quote = keys + 9 + (at(keys + 9) == ord(" "))
        usual = (at(keys + 8) == ord(":")) & (at(quote) == ord('"'))
        likely = ~usual | self._initials[at(quote + 1) | _LOWER, at(quote + 2) | _LOWER]
        return [key for key in keys[likely].tolist() if self._exact.match(block, key)]


class Dump:
    def __init__(self, path: Path, subreddits: Collection[str]) -> None:
        self.path = path
        #: Lines so far, and how many of them were of other subreddits and so went unparsed.
        self.lines = self.unparsed = 0
        self._search = _Search(subreddits) if subreddits else None

    def candidates(self, reach: Callable[[int], None]) -> Iterator[tuple[int, bytes]]:
        """Each line that may be wanted, with its number. `reach` is told the bytes read."""
        for block in self._blocks(reach):
            data = np.frombuffer(block, np.uint8)
            marks = _marks(data)
            newline = data[marks] == ord("\n")
            ends = marks[newline]
            starts = np.append(0, ends[:-1] + 1)
            chosen = np.ones(len(ends), bool)
            if self._search:
                last = ends - 1 - (data[ends - 1] == ord("\r"))
                # What looks damaged is parsed too, and so is the first line, to know the file.
                chosen = (data[starts] != ord("{")) | (data[last] != ord("}"))
                chosen[0] |= not self.lines
                chosen[np.searchsorted(ends, self._search(block, marks[~newline]))] = True
            rows = np.flatnonzero(chosen)
            spans = zip(rows.tolist(), starts[rows].tolist(), ends[rows].tolist(), strict=True)
            for row, start, end in spans:
                if line := bytes(block[start:end]).removeprefix(BOM_UTF8).strip():
                    yield self.lines + row + 1, line
            self.lines += len(ends)
            self.unparsed += len(ends) - len(rows)

    def _blocks(self, reach: Callable[[int], None]) -> Iterator[memoryview]:
        try:
            with (
                self.path.open("rb") as file,
                closing(blocks(file, self.path.suffix.lower())) as stream,
            ):
                for block in stream:
                    if block[-1] != ord("\n"):
                        rest = bytes(block)
                        if self.lines and rest.strip() and parse(rest) is None:
                            raise EOFError
                        block = memoryview(rest + b"\n")
                    yield block
                    reach(file.tell() if file.seekable() else 0)
        except LongLineError:
            raise InputError(
                f"Line {self.lines + 1:,} of {self.path.name} is past the limit of "
                f"{MAX_LINE >> 20} MiB. A dump has one comment on each line."
            ) from None
        except EOFError:
            raise self._broken("is cut off") from None
        except READ_ERRORS as error:
            raise self._broken(f"cannot be read ({error})") from None

    def _broken(self, how: str) -> InputError:
        return InputError(
            f"{self.path.name} {how} after {self.lines:,} whole lines, so nothing was written. "
            "Download it again."
        )
