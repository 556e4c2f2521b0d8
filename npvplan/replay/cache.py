"""Predictions on disk, by the key of their fit. Entries are plain arrays: loading one runs no code."""

import contextlib
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import platformdirs

DEFAULT_MEGABYTES = 2048


@dataclass(frozen=True)
class FitCache:
    folder: Path
    most_bytes: int = DEFAULT_MEGABYTES * 2**20

    @classmethod
    def of_user(cls) -> "FitCache":
        home = os.environ.get("NPVPLAN_CACHE_DIR") or platformdirs.user_cache_dir("npvplan", appauthor=False)
        megabytes = os.environ.get("NPVPLAN_CACHE_MB", "")
        return cls(Path(home) / "fits", int(megabytes if megabytes.isdecimal() else DEFAULT_MEGABYTES) * 2**20)

    def get(self, key: str) -> np.ndarray | None:
        path = self.folder / f"{key}.npz"
        try:
            with path.open("rb") as file, np.load(file, allow_pickle=False) as entry:
                if entry.zip.testzip() is not None:
                    return None
                found = entry[key]
            os.utime(path)
        except Exception:  # absent, or damaged in any way: it is fitted again
            return None
        return found

    def put(self, key: str, result: np.ndarray) -> None:
        """Whole or not at all. A cache that cannot be written slows the next run, and stops nothing."""
        with contextlib.suppress(OSError):
            self.folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.folder.mkdir(mode=0o700, exist_ok=True)
            handle, draft = tempfile.mkstemp(".part", dir=self.folder)
            try:
                with os.fdopen(handle, "wb") as file:
                    np.savez(file, **{key: result})  # type: ignore[arg-type]
                os.replace(draft, self.folder / f"{key}.npz")
            finally:
                Path(draft).unlink(missing_ok=True)

    def entries(self) -> list[tuple[Path, os.stat_result]]:
        """From the least recently used."""
        found = []
        for path in [*self.folder.glob("*.npz"), *self.folder.glob("*.part")]:
            with contextlib.suppress(OSError):
                found.append((path, path.stat()))
        return sorted(found, key=lambda entry: entry[1].st_mtime_ns)

    def size(self) -> int:
        return sum(stat.st_size for _, stat in self.entries())

    def trim(self, most_bytes: int | None = None) -> None:
        entries = self.entries()
        excess = sum(stat.st_size for _, stat in entries) - (self.most_bytes if most_bytes is None else most_bytes)
        for path, stat in entries:
            if excess <= 0 and most_bytes != 0:
                return
            with contextlib.suppress(OSError):
                path.unlink()
                excess -= stat.st_size
