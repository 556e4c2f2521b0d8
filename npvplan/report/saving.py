"""Output is written whole or not at all."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

from npvplan.errors import UserError


def save(folder: Path, files: dict[str, bytes], spare: Iterable[Path] = ()) -> None:
    """Writes every file beside its place, then swaps them all in. On any failure, the earlier files are put back.

    `spare` names the user's own inputs, which are never overwritten.
    """
    spare = [path for path in spare if path.exists()]
    for path in (folder / name for name in files):
        if path.is_dir() or (path.exists() and any(map(path.samefile, spare))):
            raise UserError(f"{path} is {'a folder' if path.is_dir() else 'one of the inputs'}. Choose another --out.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".npvplan-", dir=folder) as drafts:
            _swap_in(folder, files, Path(drafts))
    except OSError as error:
        place = error.filename2 or error.filename or folder
        raise UserError(
            f"{place} cannot be written: {error.strerror or error}. Earlier output is as it was. "
            "Close the file if it is open, make room, or choose another --out."
        ) from None


def create(path: Path, content: bytes) -> None:
    """A new file, never in place of another."""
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


def _swap_in(folder: Path, files: dict[str, bytes], drafts: Path) -> None:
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
                earlier = drafts / f"old-{name}"
                os.replace(earlier, folder / name) if earlier.exists() else (folder / name).unlink()
        raise
