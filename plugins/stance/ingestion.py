"""From a dump to a table of the comments that the paper keeps."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from agora import InputError, write_table

from ..training.progress import progress
from .dumps import Dump, parse
from .pseudonyms import pseudonym, read_key, without_mentions
from .tables import check_out

# Reddit's `score` is called `votes`, since here a score is a stance.
_SCHEMA = pa.schema(
    [
        ("author", pa.large_string()),
        ("subreddit", pa.large_string()),
        ("created_utc", pa.int64()),
        ("votes", pa.int64()),
        ("text", pa.large_string()),
    ]
)
_GONE = {"[deleted]", "[removed]", "[ Removed by Reddit ]"}
# The dump's own escapes, and then what Reddit's editor puts in an empty paragraph.
_ENTITIES = {"&gt;": ">", "&lt;": "<", "&amp;": "&", "&#x200B;": "", "&nbsp;": " "}
_ROWS_AT_ONCE = 8192


@dataclass
class Counts:
    kept: int = 0
    #: Each comment counts under the first reason that applies.
    dropped: Counter[str] = field(default_factory=Counter)
    #: The subreddits that were asked for, and of which no comment was kept.
    absent: set[str] = field(default_factory=set)

    @property
    def read(self) -> int:
        return self.kept + self.dropped.total()


def _why_dropped(comment: dict[str, Any], subreddits: set[str], longer_than: int) -> str | None:
    if subreddits and comment["subreddit"].lower() not in subreddits:
        return "other subreddit"
    if comment["body"] in _GONE:
        return "deleted or removed"
    if not comment["parent_id"].startswith("t3_"):
        return "reply"
    return "too short" if len(comment["body"]) <= longer_than else None


def _whole(value: Any) -> int | None:
    number = None if value is None else int(float(value))
    if number and abs(number) >= 2**53:
        raise ValueError(value)
    return number


def _text(body: str) -> str:
    if "&" in body:
        for entity, meaning in _ENTITIES.items():
            body = body.replace(entity, meaning)
    # A CSV file that held a NUL would be taken for a binary file.
    return without_mentions(body).replace("\0", "")


def _row(comment: dict[str, Any], key: bytes) -> tuple[Any, ...]:
    author, subreddit = pseudonym(comment.get("author"), key), str(comment["subreddit"])
    if subreddit.startswith("u_"):  # a profile page, which bears its owner's name
        subreddit = f"u_{pseudonym(subreddit[2:], key)}"
    text = _text(comment["body"])
    return author, subreddit, _whole(comment.get("created_utc")), _whole(comment.get("score")), text


def _column(cells: Sequence[Any], kind: Any) -> Any:
    """From buffers, since Arrow would import pandas to read Python's lists."""
    present = np.packbits([cell is not None for cell in cells], bitorder="little")
    if kind == pa.int64():
        data: list[Any] = [np.array([cell or 0 for cell in cells], np.int64)]
    else:
        texts = [(cell or "").encode() for cell in cells]
        data = [np.cumsum([0, *map(len, texts)], dtype=np.int64), b"".join(texts)]
    return pa.Array.from_buffers(kind, len(cells), list(map(pa.py_buffer, [present, *data])))


def _table(rows: list[tuple[Any, ...]]) -> Any:
    columns = map(_column, zip(*rows, strict=True), _SCHEMA.types)
    return pa.Table.from_arrays(list(columns), schema=_SCHEMA)


def _names(typed: Sequence[str]) -> set[str]:
    """Subreddits, each as a name, as r/name or as a link."""
    words = re.findall(r"[^,;+\s]+", ",".join(typed).lower())
    names = {re.sub(r"^(.*/)?r/", "", word).strip("/") for word in words} - {""}
    if typed and not names:
        raise InputError("--subreddit is empty. Name one, or leave the option out to keep all.")
    return names


def ingest(
    dumps: str | Path | Sequence[str | Path],
    out: str | Path,
    *,
    subreddits: str | Sequence[str] = (),
    longer_than: int = 20,
    key: str | Path | None = None,
    skip_damaged: bool = False,
    quiet: bool = False,
) -> Counts:
    """Write the top-level, undeleted comments of PushShift dumps to a CSV or Parquet file."""
    paths = [
        Path(one).expanduser() for one in ([dumps] if isinstance(dumps, str | Path) else dumps)
    ]
    check_out(out, *paths)
    for path in paths:
        if not path.exists() or path.is_dir():
            raise InputError(f"There is no file {path}.")
    names = _names([subreddits] if isinstance(subreddits, str) else subreddits)
    secret, counts = read_key(key), Counts(absent=set(names))

    def rows(path: Path) -> Iterator[tuple[Any, ...]]:
        dump = Dump(path, names)
        with progress("Reading", path.stat().st_size, quiet) as reach:
            for number, line in dump.candidates(reach):
                comment = parse(line)
                try:
                    reason = _why_dropped(comment, names, longer_than)
                    row = () if reason else _row(comment, secret)
                except (AttributeError, KeyError, OverflowError, TypeError, ValueError):
                    if not skip_damaged:
                        raise _damaged(path, number, comment) from None
                    reason = "damaged"
                if reason:
                    counts.dropped[reason] += 1
                else:
                    counts.kept += 1
                    if counts.absent:
                        counts.absent.discard(comment["subreddit"].lower())
                    yield row
        counts.dropped += Counter({"other subreddit": dump.unparsed})

    def batches() -> Iterator[Any]:
        once = {path.resolve(): path for path in paths}
        stream = (row for path in once.values() for row in rows(path))
        while part := list(islice(stream, _ROWS_AT_ONCE)):
            yield _table(part)
        if not counts.kept:
            reasons = "".join(f"; {reason}: {n:,}" for reason, n in counts.dropped.most_common())
            raise InputError(
                f"No comment was kept (read: {counts.read:,}{reasons}), so nothing was written. "
                "Check the file and the subreddits' spelling."
            )

    write_table(out, batches())
    return counts


def _damaged(path: Path, line: int, parsed: Any) -> InputError:
    if isinstance(parsed, dict) and "title" in parsed:
        return InputError(f"{path.name} holds submissions. Comments are in the files named RC_.")
    cure = (
        "A dump has one JSON object on each line, in UTF-8, plain or as .zst, .gz, .bz2 or .xz."
        if line == 1
        else "Download it again, or pass over such lines with --skip-damaged."
    )
    return InputError(
        f"Line {line:,} of {path.name} is not a comment with a body, a parent_id and a "
        f"subreddit. {cure}"
    )
