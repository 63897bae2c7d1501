"""Permission to run more than one job at a time. Every process may run one without asking."""

from __future__ import annotations

import fcntl
import os
import re
import stat
from contextlib import suppress

from anywarp.support.cache import directories


class JobSlots:
    """`count` further jobs, which nobody else competes for."""

    def __init__(self, count: int = 0) -> None:
        self._count = count
        self._tokens: list[int] = []

    @property
    def held(self) -> int:
        return len(self._tokens)

    def acquire(self) -> bool:
        """Take a slot if one is free now."""
        if (token := self._take() if self.held < self._count else None) is not None:
            self._tokens.append(token)
        return token is not None

    def keep(self, count: int) -> None:
        """Give back all slots but `count`."""
        while self.held > count:
            self._give_back(self._tokens.pop())

    def _take(self) -> int | None:
        return 0

    def _give_back(self, token: int) -> None:
        pass


class _Jobserver(JobSlots):
    """make's pipe, which holds one byte for each free slot. A token is that byte."""

    def __init__(self, count: int, path: str) -> None:
        super().__init__(count)
        self._path, self._pipe = path, -1

    def _take(self) -> int | None:
        with suppress(OSError):
            if self._pipe < 0:  # opened anew, so that others' reads still block
                self._pipe = os.open(self._path, os.O_RDWR | os.O_NONBLOCK)
            return os.read(self._pipe, 1)[0]
        return None

    def _give_back(self, token: int) -> None:
        os.write(self._pipe, bytes([token]))


class _SharedSlots(JobSlots):
    """Lock files in the cache, so that many compilers do not each take every core."""

    def _take(self) -> int | None:
        if not (root := directories.writable_root()):
            return None
        for number in range(self._count):
            lock = os.open(root / f"job-{number}.lock", os.O_WRONLY | os.O_CREAT, 0o600)
            with suppress(OSError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return lock
            os.close(lock)
        return None

    def _give_back(self, token: int) -> None:
        fcntl.flock(token, fcntl.LOCK_UN)  # workers have copies of the descriptor
        os.close(token)


def find_job_slots() -> JobSlots:
    """The slots of make's jobserver if it runs us, else one for each further core.

    The result can be passed to a child process. Under a jobserver that make has not let us
    inherit, there are none: make is then already running as many jobs as it was asked to.
    """
    cores = len(os.sched_getaffinity(0))
    named = re.findall(r"--jobserver-(?:auth|fds)=(\S+)", os.environ.get("MAKEFLAGS", ""))
    if not named:
        return _SharedSlots(cores - 1)
    if named[-1].startswith("fifo:"):
        paths = [named[-1].removeprefix("fifo:")]
    else:
        paths = [f"/proc/{os.getpid()}/fd/{number}" for number in named[-1].split(",")]
    with suppress(OSError, ValueError):
        is_inherited = len(paths) == 1 or os.get_inheritable(int(named[-1].partition(",")[0]))
        first, last = os.stat(paths[0]), os.stat(paths[-1])
        if is_inherited and stat.S_ISFIFO(first.st_mode) and os.path.samestat(first, last):
            return _Jobserver(cores - 1, paths[0])
    return JobSlots()
