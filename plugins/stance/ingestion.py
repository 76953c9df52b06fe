"""From a dump to a table of the comments that the paper keeps."""

import os
import re
import secrets
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from itertools import islice
from pathlib import Path
from typing import Any

import orjson
import platformdirs
import pyarrow as pa
import pyarrow.json

from agora import FolderError, InputError, write_table

from .dumps import Dump, parse
from .progress import progress
from .tables import check_out

# Reddit's `score` is called `votes`, since here a score is a stance.
_SCHEMA = pa.schema(
    [
        ("author", pa.string()),
        ("subreddit", pa.string()),
        ("created_utc", pa.int64()),
        ("votes", pa.int64()),
        ("text", pa.string()),
    ]
)
_GONE = {"[deleted]", "[removed]", "[ Removed by Reddit ]"}
_MENTION = re.compile(r"(?:(?<![\w/])|(?<=[^\w]/)|(?<=^/)|(?<=reddit\.com/))(u|user)/[\w\\-]{3,}")
_ROWS_AT_ONCE = 8192


@dataclass
class Counts:
    kept: int = 0
    #: Each comment counts under the first reason that applies.
    dropped: Counter[str] = field(default_factory=Counter)

    @property
    def read(self) -> int:
        return self.kept + self.dropped.total()


def _secret(path: str | Path | None) -> bytes:
    """Without a key, anyone could hash a name and look it up."""
    file = Path(path or platformdirs.user_config_path("agora") / "pseudonym.key").expanduser()
    try:
        if path is None and not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            with open(file, "a", opener=lambda name, flags: os.open(name, flags, 0o600)) as new:
                new.write(secrets.token_hex(32) + "\n")
        # Only the first line counts, so two first runs at once agree.
        key = file.read_bytes().strip().split(b"\n")[0].strip()
    except OSError as error:
        raise FolderError(f"No key can be had at {file}: {error.strerror}. Give --key.") from None
    if len(key) < 16:
        raise InputError(f"The key in {file} is too short. Write 16 or more random characters.")
    return blake2b(key).digest()


def pseudonym(author: str | None, key: bytes) -> str | None:
    """None for "[deleted]", who is many people. The letter keeps it from being a number."""
    if not author or author == "[deleted]":
        return None
    return "u" + blake2b(author.lower().encode(), key=key, digest_size=8).hexdigest()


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


def _row(comment: dict[str, Any], key: bytes) -> tuple[Any, ...]:
    text = comment["body"].replace("&gt;", ">").replace("&lt;", "<").replace("&amp;", "&")
    if "u/" in text or "user/" in text:
        text = _MENTION.sub(r"\1/someone", text)
    author, subreddit = pseudonym(comment.get("author"), key), str(comment["subreddit"])
    return author, subreddit, _whole(comment.get("created_utc")), _whole(comment.get("score")), text


def _table(rows: list[tuple[Any, ...]]) -> Any:
    """By way of JSON, since Arrow would import pandas to read Python's lists."""
    names = _SCHEMA.names
    data = b"\n".join([orjson.dumps(dict(zip(names, row, strict=True))) for row in rows])
    whole = pa.json.ReadOptions(use_threads=False, block_size=len(data) + 1)
    return pa.json.read_json(pa.py_buffer(data), whole, pa.json.ParseOptions(_SCHEMA))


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
    typed = subreddits if isinstance(subreddits, str) else ",".join(subreddits)
    names = {name.strip("/").removeprefix("r/") for name in re.findall(r"[^,\s]+", typed.lower())}
    names.discard("")
    secret, counts = _secret(key), Counts()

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
                    yield row
        counts.dropped += Counter({"other subreddit": dump.passed})

    def batches() -> Iterator[Any]:
        stream = (row for path in dict.fromkeys(paths) for row in rows(path))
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
