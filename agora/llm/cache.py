"""The private store of replies that studies share. Losing it costs money, never results."""

import hashlib
import logging
import os
import socket
import sqlite3
import time
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import diskcache
import orjson
import platformdirs
import psutil
from diskcache.core import DEFAULT_SETTINGS, METADATA, MODE_RAW

from agora.errors import FolderError
from agora.llm.recording import Answer, is_answer

_log = logging.getLogger("agora")
_NETWORK_FILE_SYSTEMS = ("nfs", "cifs", "smb", "lustre", "gpfs", "ceph", "beegfs", "afs", "fuse")
_FAULTS = (sqlite3.Error, diskcache.Timeout, OSError, ValueError, TypeError)
_NOT_DAMAGE = tuple(
    f"SQLITE_{name}" for name in ("BUSY", "LOCKED", "FULL", "IOERR", "CANTOPEN", "READONLY", "PERM")
)
#: Seconds to wait for another process's write.
_LOCK_WAIT = 10
#: Unreadable rows in a row after which a damaged database is taken to have ended.
_MOST_LOST = 20_000


class Entry(NamedTuple):
    row: int
    #: None where it is damaged.
    answer: Answer | None
    stored_at: float


def default_directory() -> Path:
    return Path(os.environ.get("AGORA_CACHE") or platformdirs.user_cache_path("agora") / "replies")


class _TextOnly(diskcache.Disk):  # type: ignore[misc]
    """Keeps values inside the database, and never unpickles or follows a row's file name."""

    def get(self, key: Any, raw: bool) -> Any:
        return key if raw else None

    def store(self, value: str, read: bool, key: Any = None) -> tuple[int, int, None, str]:
        return 0, MODE_RAW, None, value

    def fetch(self, mode: int, filename: str | None, value: Any, read: bool) -> str | None:
        return value if mode == MODE_RAW and isinstance(value, str) else None

    def remove(self, file_path: str) -> None:
        pass


def _on_network(directory: Path) -> bool:
    mounts = [m for m in psutil.disk_partitions(all=True) if directory.is_relative_to(m.mountpoint)]
    inner = max(mounts, key=lambda mount: len(mount.mountpoint), default=None)
    return inner is not None and inner.fstype.startswith(_NETWORK_FILE_SYSTEMS)


class Cache:
    def __init__(self, directory: Path | None = None) -> None:
        self._root = (directory or default_directory()).expanduser().resolve()
        self._warned = False
        self._locked_until = 0.0

    @cached_property
    def directory(self) -> Path:
        # SQLite corrupts when two hosts share a file, so each host gets its own.
        return self._root / socket.gethostname() if _on_network(self._root) else self._root

    @property
    def _database(self) -> Path:
        return self.directory / "cache.db"

    @cached_property
    def _store(self) -> Any:
        try:
            self.directory.mkdir(parents=True, exist_ok=True, mode=0o700)
            try:
                return self._open()
            except (sqlite3.DatabaseError, ValueError) as error:
                if getattr(error, "sqlite_errorname", "").startswith(_NOT_DAMAGE):
                    raise
                self._set_aside()
                _log.warning("The cache was damaged; `agora cache import` refills it from runs.")
                return self._open()
        except _FAULTS as error:
            raise FolderError(
                f"The cache {self.directory} cannot be opened: {error}. Choose another --cache."
            ) from error

    def _open(self) -> Any:
        settings = DEFAULT_SETTINGS | {"eviction_policy": "none", "cull_limit": 0}
        # A damaged file that is mapped into memory would crash the process when read.
        settings["sqlite_mmap_size"] = 0
        if self.directory != self._root:  # shared memory is not safe on a network
            settings["sqlite_journal_mode"] = "truncate"
        if self._database.exists():
            self._check_settings()
        return diskcache.Cache(str(self.directory), _LOCK_WAIT, _TextOnly, **settings)

    def _check_settings(self) -> None:
        """diskcache applies a database's stored settings to itself, whatever they are."""
        if hasattr(os, "getuid") and self._database.stat().st_uid != os.getuid():
            raise FolderError(
                f"The cache {self.directory} is not your own. Choose another with --cache, and "
                "share replies as a recording: `agora cache import`."
            )
        with self._connection() as connection:
            made = connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'Settings'")
            rows = connection.execute("SELECT key FROM Settings") if made.fetchone() else []
            if {key for (key,) in rows} - DEFAULT_SETTINGS.keys() - METADATA.keys():
                raise ValueError("it has settings that Agora did not make")

    def _connection(self) -> closing[sqlite3.Connection]:
        return closing(sqlite3.connect(self._database, timeout=_LOCK_WAIT))

    def _set_aside(self) -> None:
        stamp = time.time_ns()
        for path in list(self.directory.glob("cache.db*")):
            with suppress(FileNotFoundError):  # another process was first
                path.rename(path.with_name(f"damaged-{stamp}-{path.name}"))

    @staticmethod
    def _key(endpoint: str, key: str) -> str:
        return hashlib.sha256(f"{endpoint}\n{key}".encode()).hexdigest()[:32]

    @staticmethod
    def _encode(name: str, answer: Answer) -> str:
        """The checksum covers the name too, so that damage cannot swap two replies."""
        text = orjson.dumps(answer).decode()
        return f"{zlib.crc32((name + text).encode()):08x}{text}"

    @staticmethod
    def _decode(name: str, stored: object) -> Answer | None:
        if not isinstance(stored, str):
            return None
        if stored[:8] != f"{zlib.crc32(f'{name}{stored[8:]}'.encode()):08x}":
            return None
        with suppress(orjson.JSONDecodeError):
            answer: Answer = orjson.loads(stored[8:])
            if is_answer(answer):
                return answer
        return None

    def get(self, endpoint: str, key: str) -> Answer | None:
        store, name = self._store, self._key(endpoint, key)
        try:
            return self._decode(name, store.get(name))
        except _FAULTS as error:
            self._warn(error)
            return None

    def add(self, key: str, answer: Answer) -> Answer:
        """Store an answer, unless another process was first; return the one that stands."""
        if time.monotonic() < self._locked_until:
            return answer
        try:
            return self._add(key, answer) or answer
        except _FAULTS as error:
            if isinstance(error, diskcache.Timeout):  # a suspended process holds it, perhaps
                self._locked_until = time.monotonic() + 10 * _LOCK_WAIT
            self._warn(error)
            return answer

    def _add(self, key: str, answer: Answer) -> Answer | None:
        """The earlier answer, if there is one."""
        name = self._key(answer["endpoint"], key)
        if self._store.add(name, value := self._encode(name, answer)):
            return None
        if (earlier := self.get(answer["endpoint"], key)) is None:
            self._store.set(name, value)  # over a damaged entry
        return earlier

    def fill(self, answers: Iterator[tuple[str, Answer]]) -> int:
        """Add answers by key, and return how many were new."""
        new = 0
        with self._explaining():
            while batch := list(islice(answers, 1_000)):
                with self._store.transact():
                    new += sum(self._add(key, answer) is None for key, answer in batch)
        return new

    def entries(self) -> Iterator[Entry]:
        for row, name, stored_at, value in self._rows():
            yield Entry(row, self._decode(name, value), stored_at)

    def _rows(self) -> Iterator[tuple[int, str, float, str | None]]:
        """All rows. diskcache has no way to list their ages, or to go on past a damaged page."""
        if not self._database.exists():
            return
        columns = "rowid, key, CAST(store_time AS REAL), value"
        with self._explaining(), self._store, self._connection() as connection:
            connection.text_factory = lambda text: text.decode(errors="replace")
            row = lost = 0
            while lost < _MOST_LOST:
                try:
                    query = f"SELECT {columns} FROM Cache WHERE rowid > ? ORDER BY rowid LIMIT ?"
                    found = connection.execute(query, (row, 1 if lost else 1_000)).fetchall()
                except sqlite3.DatabaseError as error:
                    if error.sqlite_errorname.startswith(_NOT_DAMAGE):
                        raise
                    if lost:
                        yield (row := row + 1), "", 0.0, None
                    lost += 1
                    continue
                if not found:
                    return
                yield from found
                row, lost = max(row + 1, found[-1][0]), 0

    def remove(self, rows: list[int]) -> None:
        """Delete entries, and give their space back."""
        if not rows:
            return
        with self._explaining(), self._store, self._connection() as connection:
            with connection:
                connection.executemany("DELETE FROM Cache WHERE rowid = ?", zip(rows))
            connection.executescript("PRAGMA wal_checkpoint(TRUNCATE)")  # diskcache auto-vacuums

    def mend(self) -> None:
        """Make a damaged database anew from its sound entries, and delete those set aside."""
        if not self._database.exists():
            return
        with self._explaining():
            try:
                with self._store, self._connection() as connection:
                    sound = connection.execute("PRAGMA integrity_check(1)").fetchone() == ("ok",)
            except (sqlite3.DatabaseError, ValueError):
                sound = False
            if not sound:
                kept = [row[1:] for row in self._rows() if self._decode(row[1], row[3])]
                self._set_aside()
                del self._store
                insert = "INSERT OR IGNORE INTO Cache (key, store_time, value, raw, mode) VALUES"
                with self._store, self._connection() as connection, connection:
                    connection.executemany(f"{insert} (?, ?, ?, 1, {MODE_RAW})", kept)
            for path in self.directory.glob("damaged-*-cache.db*"):
                path.unlink()

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except _FAULTS as error:
            raise FolderError(
                f"The cache {self.directory} is in use, full or damaged ({error!r}). Try again, "
                "or mend it with `agora cache prune --damaged`."
            ) from error

    def _warn(self, error: Exception) -> None:
        if not self._warned:
            _log.warning("Part of the cache is unusable (%r); the study goes on without it.", error)
        self._warned = True

    def close(self) -> None:
        if "_store" in vars(self):
            self._store.close()
