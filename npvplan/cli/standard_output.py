"""Keeps standard output for the result alone, whatever libraries, users' estimators and worker processes print."""

import atexit
import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress

_OUTPUT, _ERROR = 1, 2  # file descriptors


@contextmanager
def diverted() -> Iterator[None]:
    """Sends to standard error all that is written to standard output inside the block, or as the process exits.

    The file descriptor itself is diverted, since C code writes to it directly and new processes inherit it.
    """
    _flush()
    kept = os.dup(_OUTPUT)
    try:
        _divert()
        with redirect_stdout(sys.stderr):
            yield
    finally:
        _flush()
        os.dup2(kept, _OUTPUT)
        os.close(kept)
        if sys.stdout is sys.__stdout__:
            atexit.register(_divert)  # the last to be registered runs first, so it precedes those of any library


def _divert() -> None:
    _flush()
    if sys.__stderr__ is not None:
        os.dup2(_ERROR, _OUTPUT)
    else:  # the process was started with standard error closed
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), _OUTPUT)


def _flush() -> None:
    """Empties Python's buffers and the C library's, so that their text goes where it was written to."""
    for stream in filter(None, (sys.stdout, sys.__stdout__)):
        with suppress(OSError, ValueError):
            stream.flush()
    with suppress(OSError):
        ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None).fflush(None)
