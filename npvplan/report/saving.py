"""Writes output files so that they are all old or all new, whatever fails or interrupts the writing."""

import os
import shutil
import signal
import threading
import uuid
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

from npvplan.errors import UserError

STOP_SIGNALS = tuple(getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name))
_WRITTEN: ContextVar[list[Path]] = ContextVar("written")


def save(folder: Path, files: dict[str, bytes], protected: Iterable[Path] = ()) -> None:
    """Writes `files`, given by name, into `folder`: either all of them or none.

    On any failure the earlier files are put back, and a signal to stop takes effect only once the work is done.
    `protected` lists the user's own inputs, which are never overwritten.
    """
    protected = [path for path in protected if path.exists()]
    try:
        for path in (folder / name for name in files):
            if path.is_dir() or (path.exists() and any(map(path.samefile, protected))):
                what = "a folder" if path.is_dir() else "one of the inputs"
                raise UserError(f"{path} is {what}. Choose another --out.")
        with _uninterrupted():
            folder.mkdir(parents=True, exist_ok=True)
            _replace_all([_Replacement.of(folder / name, content) for name, content in files.items()])
            _WRITTEN.get([]).extend(folder / name for name in files)
    except OSError as error:
        raise UserError(
            f"{error.filename2 or folder} cannot be written: {error.strerror or error}. Earlier output is as it was. "
            "Close the file if it is open, make room, or choose another --out."
        ) from None


def create(path: Path, content: bytes) -> None:
    """Writes a new file, and raises a UserError if one already exists at `path`."""
    create_all(path.parent, {path.name: content})


def create_all(folder: Path, files: dict[str, bytes]) -> None:
    """Writes new `files`, given by name, into `folder`: all of them or, if one exists already or fails, none."""
    with _uninterrupted(), ExitStack() as claimed:
        for path in (folder / name for name in files):
            try:
                folder.mkdir(parents=True, exist_ok=True)
                path.touch(exist_ok=False)
            except OSError as error:
                raise UserError(f"{path} cannot be made: {error.strerror}. Choose another --out.") from None
            claimed.callback(path.unlink)
        save(folder, files)
        claimed.pop_all()


@contextmanager
def recording() -> Iterator[list[Path]]:
    """Yields a list, to which each file is added as soon as it has been saved inside the block."""
    token = _WRITTEN.set([])
    try:
        yield _WRITTEN.get()
    finally:
        _WRITTEN.reset(token)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Holds back the signals to stop until the block ends. Only the main thread may set their handlers."""
    held: list[int] = []
    try:
        with ExitStack() as handlers:
            for number in STOP_SIGNALS if threading.current_thread() is threading.main_thread() else ():
                if (handler := signal.getsignal(number)) is not None:  # None is a handler that was not set from Python
                    handlers.callback(signal.signal, number, handler)
                    signal.signal(number, lambda received, _frame: held.append(received))
            yield
    finally:
        for received in held:
            signal.raise_signal(received)


@dataclass(frozen=True)
class _Replacement:
    """One file to write. Its draft lies beside it, since on Windows a moved file keeps its first folder's rights."""

    target: Path
    content: bytes
    draft: Path
    backup: Path

    @classmethod
    def of(cls, target: Path, content: bytes) -> "_Replacement":
        """Gives the draft and the backup hidden names that no other run uses."""
        stem = f".npvplan-{uuid.uuid4().hex[:12]}"
        return cls(target, content, *(target.with_name(f"{stem}-{age}{target.suffix}") for age in ("new", "old")))

    def prepare(self) -> None:
        """Writes the draft, and a backup of the earlier file if there is one."""
        self.draft.write_bytes(self.content)
        if self.target.exists():
            shutil.copy2(self.target, self.backup)
            shutil.copymode(self.target, self.draft)

    def undo(self) -> bool:
        """Puts the earlier file back if the draft has taken its place, and tells whether all is as it was."""
        try:
            if self.draft.exists():
                return True
            if self.backup.exists():
                os.replace(self.backup, self.target)
            else:
                self.target.unlink()
        except OSError:
            return False
        return True

    def clear_away(self) -> None:
        """Removes the draft and the backup."""
        for path in (self.draft, self.backup):
            with suppress(OSError):
                path.chmod(0o600)  # Windows does not remove a read-only file
            with suppress(OSError):
                path.unlink()


def _replace_all(replacements: list[_Replacement]) -> None:
    """Prepares every file, and then moves them all into place or rolls back."""
    with ExitStack() as drafts:
        for replacement in replacements:
            drafts.callback(replacement.clear_away)
            replacement.prepare()
        try:
            for replacement in replacements:
                os.replace(replacement.draft, replacement.target)
        except BaseException as error:
            if new := [str(replacement.target) for replacement in replacements if not replacement.undo()]:
                raise UserError(
                    f"The output is a mix of two runs, since the writing failed and could not be undone. New: "
                    f"{', '.join(new)}. Close any of the files that is open, and run again."
                ) from error
            raise
