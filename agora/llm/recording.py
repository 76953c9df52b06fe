"""A run's durable record of replies: gzipped JSON lines, flushed a reply at a time."""

import os
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from operator import itemgetter
from pathlib import Path
from typing import Any, BinaryIO, NotRequired, TypedDict

import orjson

from agora.errors import FolderError

MAX_LINE = 16_000_000
#: How much larger than its file a recording may be. Real ones are 10 to 100 times as large.
MAX_GROWTH = 400
_MAX_DAMAGED = 1_000
_NAME = re.compile(r"recording-(\d{6})\.jsonl\.gz")
_GZIP = 31  # zlib's code for the gzip container


class Answer(TypedDict):
    """A reply as both stores keep it."""

    #: What the model said.
    text: str
    #: Why it ended: stop, length or refusal.
    finish: str
    #: The model that was asked for.
    asked: str
    #: Where, without credentials or query.
    endpoint: str
    #: The model that answered.
    model: str
    #: The service's mark of its build, if it gives one.
    fingerprint: str | None
    #: As the service counted them.
    input_tokens: int
    #: The same, reasoning included.
    output_tokens: int
    #: In US dollars, when it was first paid for; None at an unknown price.
    cost: float | None


class Record(Answer):
    #: A hash of the model, its settings, the prompt and the draw.
    key: str
    #: False if it came from the cache or from another run.
    paid: bool
    #: Who asked, and when.
    draw: NotRequired[list[object]]
    #: The filled template.
    prompt: NotRequired[str]


def answer_of(record: Record) -> Answer:
    answer: Any = {key: record.get(key) for key in Answer.__annotations__}
    return answer  # type: ignore[no-any-return]


_TEXTS = itemgetter("text", "finish", "asked", "model", "endpoint")
_OTHERS = itemgetter("input_tokens", "output_tokens", "cost", "fingerprint")


def is_answer(value: Any) -> bool:
    try:
        "".join(_TEXTS(value))
        input_tokens, output_tokens, cost, fingerprint = _OTHERS(value)
        return (
            type(input_tokens) is type(output_tokens) is int
            and (cost is None or 0 <= cost < 1e9)
            and (fingerprint is None or type(fingerprint) is str)
        )
    except (KeyError, TypeError):
        return False


def segments(folder: Path) -> list[Path]:
    """A recording's files. Each process that adds to it starts a new one, so none is reopened."""
    return sorted(path for path in folder.glob("recording-*") if _NAME.fullmatch(path.name))


def read(folder: Path) -> Iterator[Record]:
    """Stream every whole record. A torn end costs only the record that it tore."""
    for path in segments(folder):
        damaged = 0
        for line in _lines(path):
            try:
                record = orjson.loads(line)
            except orjson.JSONDecodeError:
                record = None
            if is_answer(record) and isinstance(record.get("key"), str):
                yield record
            elif (damaged := damaged + 1) > _MAX_DAMAGED:
                break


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


class Recording:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._stored = read(folder)
        self._unused: dict[str, Record] = {}
        self._file: BinaryIO | None = None
        self._deflater: zlib._Compress | None = None

    def take(self, key: str) -> Record | None:
        """The stored record for `key`, once. Records lie in nearly the order of their use, so
        only a window of them is ever in memory.
        """
        if (record := self._unused.pop(key, None)) is not None:
            return record
        for record in self._stored:
            if record["key"] == key:
                return record
            record.pop("prompt", None)
            self._unused.setdefault(record["key"], record)
        return None

    def add(self, record: Record) -> None:
        if self._file is None or self._deflater is None:
            self._folder.mkdir(parents=True, exist_ok=True)
            number = max((int(p.name[10:16]) for p in segments(self._folder)), default=0) + 1
            self._file = (self._folder / f"recording-{number:06}.jsonl.gz").open("xb")
            self._deflater = zlib.compressobj(wbits=_GZIP)
        line = self._deflater.compress(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))
        try:
            self._file.write(line + self._deflater.flush(zlib.Z_SYNC_FLUSH))
            self._file.flush()
        except OSError:
            # Nothing after a gap could be read, so a later reply starts another file.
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
