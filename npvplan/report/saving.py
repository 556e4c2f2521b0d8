"""Writes output files so that a failure leaves the earlier output as it was."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

from npvplan.errors import UserError


def save(folder: Path, files: dict[str, bytes], protected: Iterable[Path] = ()) -> None:
    """Writes `files`, given by name, into `folder`: either all of them or none.

    Each is written to a temporary folder and then moved into place. On any failure the earlier files are put back.
    `protected` lists the user's own inputs, which are never overwritten.
    """
    protected = [path for path in protected if path.exists()]
    for path in (folder / name for name in files):
        if path.is_dir() or (path.exists() and any(map(path.samefile, protected))):
            raise UserError(f"{path} is {'a folder' if path.is_dir() else 'one of the inputs'}. Choose another --out.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".npvplan-", dir=folder) as drafts:
            _replace_all(folder, files, Path(drafts))
    except OSError as error:
        target = error.filename2 or error.filename or folder
        raise UserError(
            f"{target} cannot be written: {error.strerror or error}. Earlier output is as it was. "
            "Close the file if it is open, make room, or choose another --out."
        ) from None


def create(path: Path, content: bytes) -> None:
    """Writes a new file, and raises a UserError if one already exists at `path`."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(exist_ok=False)
    except OSError as error:
        raise UserError(f"{path} cannot be made: {error.strerror}. Choose another --out.") from None
    try:
        save(path.parent, {path.name: content})
    except BaseException:
        path.unlink()
        raise


def _replace_all(folder: Path, files: dict[str, bytes], drafts: Path) -> None:
    """Writes the new files and backups of the old into `drafts`, then moves the new ones in or rolls back."""
    for name, content in files.items():
        (drafts / f"new-{name}").write_bytes(content)
        if (folder / name).exists():
            shutil.copy2(folder / name, drafts / f"old-{name}")
            shutil.copymode(folder / name, drafts / f"new-{name}")
    try:
        for name in files:
            os.replace(drafts / f"new-{name}", folder / name)
    except BaseException:
        for name in (name for name in files if not (drafts / f"new-{name}").exists()):
            with contextlib.suppress(OSError):
                backup = drafts / f"old-{name}"
                os.replace(backup, folder / name) if backup.exists() else (folder / name).unlink()
        raise
