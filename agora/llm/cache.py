"""The private store of replies that studies share. Losing it costs money, never results."""

import hashlib
import logging
import os
import socket
import sqlite3
import time
import zlib
from collections.abc import Iterator
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import Any

import diskcache
import orjson
import platformdirs
import psutil
from diskcache.core import DEFAULT_SETTINGS, METADATA, MODE_RAW

from agora.errors import FolderError
from agora.llm.recording import Answer, is_answer

_log = logging.getLogger("agora")
_NETWORK_FILE_SYSTEMS = ("nfs", "cifs", "smb", "lustre", "gpfs", "ceph", "beegfs", "afs", "fuse")
_FAULTS = (sqlite3.Error, diskcache.Timeout, OSError)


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

    @cached_property
    def directory(self) -> Path:
        # SQLite corrupts when two hosts share a file, so each host gets its own.
        return self._root / socket.gethostname() if _on_network(self._root) else self._root

    @cached_property
    def _store(self) -> Any:
        settings = DEFAULT_SETTINGS | {"eviction_policy": "none"}
        if self.directory != self._root:  # shared memory is not safe on a network either
            settings |= {"sqlite_journal_mode": "truncate", "sqlite_mmap_size": 0}
        database = self.directory / "cache.db"
        try:
            self.directory.mkdir(parents=True, exist_ok=True, mode=0o700)
            try:
                self._refuse_foreign(database)
                return diskcache.Cache(str(self.directory), disk=_TextOnly, **settings)
            except sqlite3.DatabaseError as error:
                if isinstance(error, sqlite3.OperationalError):
                    raise
                for path in self.directory.glob("cache.db*"):
                    path.rename(path.with_name(f"damaged-{time.time_ns()}-{path.name}"))
                _log.warning("The cache was damaged; `agora cache import` refills it from runs.")
                return diskcache.Cache(str(self.directory), disk=_TextOnly, **settings)
        except _FAULTS as error:
            raise FolderError(
                f"The cache {self.directory} cannot be opened: {error}. Choose another --cache."
            ) from error

    def _refuse_foreign(self, database: Path) -> None:
        """diskcache applies a database's stored settings to itself, whatever they are."""
        if not database.exists():
            return
        with closing(sqlite3.connect(database, timeout=60)) as connection:
            made = connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'Settings'")
            rows = connection.execute("SELECT key FROM Settings") if made.fetchone() else []
            strange = {key for (key,) in rows} - DEFAULT_SETTINGS.keys() - METADATA.keys()
        if strange or (hasattr(os, "getuid") and database.stat().st_uid != os.getuid()):
            raise FolderError(
                f"The cache {self.directory} is not your own. Choose another with --cache, and "
                "share replies as a recording: `agora cache import`."
            )

    @staticmethod
    def _key(endpoint: str, key: str) -> str:
        return hashlib.sha256(f"{endpoint}\n{key}".encode()).hexdigest()[:32]

    @staticmethod
    def _decode(stored: object) -> Answer | None:
        if not isinstance(stored, str) or stored[:8] != f"{zlib.crc32(stored[8:].encode()):08x}":
            return None
        answer: Answer = orjson.loads(stored[8:])
        return answer if is_answer(answer) else None

    def get(self, endpoint: str, key: str) -> Answer | None:
        store = self._store
        try:
            return self._decode(store.get(self._key(endpoint, key), retry=True))
        except _FAULTS as error:
            self._warn(error)
            return None

    def add(self, key: str, answer: Answer) -> Answer:
        """Store an answer, unless another process was first; return the one that stands."""
        store, name, text = self._store, self._key(answer["endpoint"], key), orjson.dumps(answer)
        value = f"{zlib.crc32(text):08x}{text.decode()}"
        try:
            if not store.add(name, value, retry=True):
                if (winner := self.get(answer["endpoint"], key)) is not None:
                    return winner
                store.set(name, value, retry=True)  # over a damaged entry
        except _FAULTS as error:
            self._warn(error)
        return answer

    def entries(self) -> Iterator[tuple[str, Answer | None]]:
        """Every stored name, with its answer or None where that is damaged."""
        for name in self._store:
            yield name, self._decode(self._store.get(name, retry=True))

    def remove(self, name: str) -> None:
        self._store.delete(name, retry=True)

    def _warn(self, error: Exception) -> None:
        if not self._warned:
            _log.warning("Part of the cache is unusable (%s); the study goes on without it.", error)
        self._warned = True

    def close(self) -> None:
        if "_store" in vars(self):
            self._store.close()
