"""Change a user's file in place, so that it keeps its hard links, owner, ACL and attributes."""

from __future__ import annotations

import errno
import os
import signal
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Final

from anywarp.support.diagnostics import AnywarpError

_INTERRUPTS: Final = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT}


def rewrite_file(path: str, old: bytes, new: bytes) -> None:
    """Overwrite a file, keeping a backup of `old` beside it until `new` is on the disk."""
    try:
        if not os.stat(path).st_mode & 0o222:  # root could write it, and should not
            raise PermissionError(errno.EACCES, "it is read-only")
        with _uninterrupted(), open(path, "r+b", buffering=0) as file:
            backup = _back_up(path, old)
            try:
                _fill(file.fileno(), new)
            except OSError:
                _restore(file.fileno(), old, backup)
                raise
            os.unlink(backup)
    except OSError as error:
        raise AnywarpError(f"cannot write '{path}': {error.strerror}") from error


def _back_up(path: str, data: bytes) -> str:
    folder, name = os.path.split(path)
    descriptor, backup = tempfile.mkstemp(".orig", f"{name[:50]}.", folder)
    try:
        _fill(descriptor, data)
    except OSError:
        os.unlink(backup)
        raise
    finally:
        os.close(descriptor)
    return backup


def _restore(descriptor: int, data: bytes, backup: str) -> None:
    try:
        _fill(descriptor, data)
    except OSError as error:
        raise OSError(error.errno, f"{error.strerror}; its old text is in '{backup}'") from error
    with suppress(OSError):
        os.unlink(backup)


def _fill(descriptor: int, data: bytes) -> None:
    written = 0
    while written < len(data):
        written += os.pwrite(descriptor, data[written:], written)
    os.ftruncate(descriptor, len(data))
    os.fsync(descriptor)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    before = signal.pthread_sigmask(signal.SIG_BLOCK, _INTERRUPTS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
