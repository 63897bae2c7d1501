"""Write a user's file so that an interruption leaves either the old one or the new."""

from __future__ import annotations

import errno
import os
import shutil
from contextlib import suppress

from anywarp.support.diagnostics import AnywarpError


def replace_file(path: str, data: bytes) -> None:
    """Keeps the file's permissions, and writes through a symbolic link."""
    target = os.path.realpath(path)
    temporary = os.path.join(os.path.dirname(target), f".anywarp-{os.urandom(6).hex()}")
    try:
        exists = os.path.exists(target)
        if exists and not (os.path.isfile(target) and os.stat(target).st_mode & 0o222):
            raise PermissionError(errno.EACCES, "it is read-only or not a regular file")
        with open(temporary, "xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if exists:
            shutil.copymode(target, temporary)
            with suppress(PermissionError):
                os.chown(temporary, os.stat(target).st_uid, os.stat(target).st_gid)
        os.replace(temporary, target)
    except OSError as error:
        raise AnywarpError(f"cannot write '{path}': {error.strerror}") from error
    finally:
        with suppress(OSError):
            os.unlink(temporary)
