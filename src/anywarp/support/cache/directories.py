"""Where the cache lives, and how processes take turns in it."""

from __future__ import annotations

import fcntl
import os
import stat
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path


def user_root() -> Path:
    if chosen := os.environ.get("ANYWARP_CACHE_DIR"):
        return Path(chosen).absolute()
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "anywarp")


def readable_roots() -> list[Path]:
    """The user's cache, which may be a read-only one in an image, and any stand-in for it."""
    root = user_root()
    return [root] if _make_writable(root) else [root, *filter(None, [_stand_in()])]


def writable_root() -> Path | None:
    root = user_root()
    return root if _make_writable(root) else _stand_in()


@contextmanager
def exclusive(name: str, on_wait: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Hold the lock `name`. The kernel frees it if we are killed, so it never goes stale."""
    with ExitStack() as stack:
        if root := writable_root():
            with suppress(OSError):  # some network file systems have no locks
                lock = stack.enter_context(open(root / f"{name}.lock", "wb"))
                try:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    on_wait()
                    fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _make_writable(directory: Path) -> bool:
    with suppress(OSError):
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    return os.path.isdir(directory) and os.access(directory, os.W_OK | os.X_OK)


def _stand_in() -> Path | None:
    """A temporary folder. We run what it holds, so nobody else may be able to write there."""
    directory = Path(os.environ.get("TMPDIR") or "/tmp", f"anywarp-cache-{os.getuid()}")
    if not _make_writable(directory):
        return None
    status = directory.lstat()
    private = status.st_uid == os.getuid() and not status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)
    return directory if private else None
