"""The cache of fits: each fit's predictions on disk, under the key of its content.

The storage is a diskcache database whose values are the bytes of `.npy` files. Reading one runs no code.
"""

import io
import os
import sqlite3
import sys
import threading
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import diskcache
import numpy as np
import platformdirs

DEFAULT_MEGABYTES = 2048
_DATABASE = "cache.db"  # diskcache's name for it
_OLD_FILES = ("*.npz", "*.part")  # release 0.1 kept a file for each fit, under keys that no longer occur
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


@dataclass(frozen=True)
class FitCache:
    """The folder that holds the cache, and the size to which it is trimmed after a run."""

    folder: Path
    most_bytes: int = DEFAULT_MEGABYTES * 2**20

    @classmethod
    def of_user(cls) -> "FitCache":
        """Returns the user's own cache, which `NPVPLAN_CACHE_DIR` moves and `NPVPLAN_CACHE_MB` caps."""
        home = os.environ.get("NPVPLAN_CACHE_DIR") or platformdirs.user_cache_dir("npvplan", appauthor=False)
        megabytes = os.environ.get("NPVPLAN_CACHE_MB", "")
        folder = Path(os.path.expandvars(home), "fits")  # diskcache would expand variables in any case
        return cls(folder, int(megabytes if megabytes.isdecimal() else DEFAULT_MEGABYTES) * 2**20)

    def usage(self) -> tuple[int, int]:
        """Returns the number of entries, and the bytes that they take on disk."""
        count = size = 0
        if os.path.exists(self.folder / _DATABASE):
            with closing(CacheConnection(self)) as connection:
                count, size = connection.usage()
        for path in _files(self.folder, *_OLD_FILES):
            with suppress(OSError):
                count, size = count + 1, size + path.stat().st_size
        return count, size

    def clear(self) -> None:
        """Removes every entry."""
        _remove(self.folder, f"{_DATABASE}*", *_OLD_FILES)


class CacheConnection:
    """One run's access to the cache. The database is opened on first use, and any thread may use it.

    No method raises an error: a cache that cannot be read or written only slows the next run.
    """

    def __init__(self, cache: FitCache) -> None:
        self._cache = cache
        self._database: diskcache.Cache | None = None
        self._usable = True
        self._lock = threading.Lock()
        self._thread = threading.current_thread()

    def get(self, key: str) -> np.ndarray | None:
        """Returns the array under this key, or None if it is absent or damaged."""
        with self._guarded():
            content, checksum = self._opened().get(key, tag=True)
            if content is not None and checksum == _checksum(key, content):
                return np.load(io.BytesIO(content), allow_pickle=False)
        return None

    def put(self, key: str, result: np.ndarray) -> None:
        """Saves the array under this key, whole or not at all."""
        with self._guarded():
            file = io.BytesIO()
            np.save(file, result, allow_pickle=False)
            content = file.getvalue()
            self._opened().set(key, content, tag=_checksum(key, content))

    def trim(self) -> None:
        """Evicts the least recently used entries until the cache is within its cap."""
        _remove(self._cache.folder, *_OLD_FILES)
        with self._guarded():
            self._opened().cull()

    def usage(self) -> tuple[int, int]:
        """Returns the number of entries in the database, and its size in bytes."""
        with self._guarded():
            return len(self._opened()), self._opened().volume()
        return 0, 0

    def close(self) -> None:
        """Closes the calling thread's connection to the database."""
        if self._database is not None:
            with suppress(sqlite3.Error):
                self._database.close()

    def _opened(self) -> diskcache.Cache:
        if not self._usable:
            raise OSError("the cache has already failed in this run")
        if self._database is None:
            folder = self._cache.folder.absolute()
            folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            folder.mkdir(mode=0o700, exist_ok=True)
            with suppress(FileExistsError):
                (folder / _DATABASE).touch(mode=0o600, exist_ok=False)  # SQLite gives its other files the same mode
            self._database = diskcache.Cache(
                folder,
                timeout=10,
                disk=_BytesOnly,
                eviction_policy="least-recently-used",
                size_limit=self._cache.most_bytes,
                cull_limit=0,  # evict only in `trim`
                disk_min_file_size=sys.maxsize,  # keep every value inside the database
                sqlite_mmap_size=0,  # with a mapped file, a disk error would crash the process
            )
        return self._database

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        """Swallows any error. A damaged database is started afresh, and an unusable one is left alone."""
        with self._lock:
            try:
                yield
            except Exception as error:
                self.close()
                self._database = None
                if _is_damage(error):
                    self._cache.clear()
                else:
                    self._usable = False
            if threading.current_thread() is not self._thread:
                self.close()  # diskcache connects once in each thread, and only that thread can disconnect


class _BytesOnly(diskcache.Disk):
    """Stops diskcache from unpickling a value, or from reading or removing a file, whatever its database says."""

    def fetch(self, mode: int, filename: str | None, value: Any, read: bool) -> bytes | None:
        """Returns the value if the row itself holds it as bytes."""
        return value if isinstance(value, bytes) else None

    def remove(self, file_path: str) -> None:
        """Does nothing, because no entry of ours has a file."""


def _checksum(key: str, content: bytes) -> int:
    """SQLite does not check its values. The key is included so that one fit cannot pass for another."""
    return zlib.crc32(content, zlib.crc32(key.encode()))


def _is_damage(error: Exception) -> bool:
    """Tells bad content from a cache that is locked, full, or not ours to use."""
    if isinstance(error, sqlite3.Error):
        return getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF in _DAMAGE  # the low byte is the kind
    return not isinstance(error, OSError | diskcache.Timeout)


def _files(folder: Path, *patterns: str) -> list[Path]:
    with suppress(OSError):
        return [path for pattern in patterns for path in folder.glob(pattern)]
    return []


def _remove(folder: Path, *patterns: str) -> None:
    for path in _files(folder, *patterns):
        with suppress(OSError):
            path.unlink()
