"""A run's durable record of replies: gzipped JSON lines, flushed a reply at a time."""

import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO, NotRequired, TypedDict

import orjson

from agora.errors import FolderError

MAX_LINE = 16_000_000
_GZIP = 31  # zlib's code for the gzip container


class Answer(TypedDict):
    """A reply as both stores keep it."""

    text: str
    finish: str
    #: The model that was asked, where, and the one that answered.
    asked: str
    endpoint: str
    model: str
    fingerprint: str | None
    input_tokens: int
    output_tokens: int
    #: In US dollars, when it was first paid for; None at an unknown price.
    cost: float | None


class Record(Answer):
    key: str
    #: False if it came from the cache or from another run.
    paid: bool
    draw: NotRequired[list[object]]
    prompt: NotRequired[str]


def answer_of(record: Record) -> Answer:
    answer: Any = {key: record.get(key) for key in Answer.__annotations__}
    return answer  # type: ignore[no-any-return]


def is_answer(value: object) -> bool:
    try:
        texts = value["text"], value["finish"], value["asked"], value["model"], value["endpoint"]  # type: ignore[index]
        counts = value["input_tokens"], value["output_tokens"], value["cost"] or 0  # type: ignore[index]
        "".join(texts), sum(counts)
    except (KeyError, TypeError):
        return False
    return True


def segments(folder: Path) -> list[Path]:
    """A recording's files. Each process that adds to it starts a new one, so none is reopened."""
    return sorted(folder.glob("recording-*.jsonl.gz"))


def read(folder: Path) -> Iterator[Record]:
    """Stream every whole record. A torn end costs only the record that it tore."""
    for path in segments(folder):
        for line in _lines(path):
            try:
                record = orjson.loads(line)
            except orjson.JSONDecodeError:
                continue
            if is_answer(record) and isinstance(record.get("key"), str):
                yield record


def _lines(path: Path) -> Iterator[bytes]:
    inflater, rest = zlib.decompressobj(_GZIP), b""
    with path.open("rb") as file:
        while not inflater.eof and (block := file.read(4096)):
            before = inflater.copy()
            try:
                text, damaged = inflater.decompress(block), False
            except zlib.error:
                text, damaged = b"".join(_until_damage(before, block)), True
            *lines, rest = (rest + text).split(b"\n")
            yield from lines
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
        self._file.write(line + self._deflater.flush(zlib.Z_SYNC_FLUSH))
        self._file.flush()

    def close(self) -> None:
        file, deflater, self._file = self._file, self._deflater, None
        if file is not None and deflater is not None:
            with file:
                file.write(deflater.flush())
