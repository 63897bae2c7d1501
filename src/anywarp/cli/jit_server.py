"""`anywarp jit-server`, which a program's runtime starts to have its kernels compiled.

Standard output is a socket to the program. Standard input is a pipe that nobody writes to, and that
closes when the program ends.
"""

from __future__ import annotations

import fcntl
import io
import os
import select
import signal
import sys
from typing import BinaryIO, Final

from anywarp.support.terminal import printable

#: After this it gives its memory back. The runtime starts another when it needs one.
_IDLE_SECONDS: Final = 10


def main(_: list[str]) -> None:
    if os.fork():  # or the program's `wait` would see a child that it never made
        os._exit(0)
    os.closerange(3, os.sysconf("SC_OPEN_MAX"))
    _die_when_closed(0)
    connection = os.dup(1)
    os.dup2(2, 1)  # nothing else may write among the answers

    from anywarp.compiler.image.jit import answer
    from anywarp.support.cache import store

    store.trim()
    with open(connection, "rb") as requests, open(os.dup(connection), "wb") as answers:
        answers.write(b"ready 0\n")
        answers.flush()
        sys.stderr = _News(answers)
        while select.select([requests], [], [], _IDLE_SECONDS)[0] and (line := requests.readline()):
            answers.write(answer(line, requests))
            answers.flush()
    store.trim()


class _News(io.TextIOBase):
    """Sends text to the program's stderr. Holding that file open would delay a pipe's reader."""

    def __init__(self, answers: BinaryIO) -> None:
        self._answers = answers

    def write(self, text: str) -> int:
        data = os.fsencode(printable(text))
        self._answers.write(b"news %d\n%s" % (len(data), data))
        self._answers.flush()
        return len(text)


def _die_when_closed(pipe: int) -> None:
    """Have the kernel kill this process and its children, even in the middle of a call to LLVM."""
    os.setsid()
    fcntl.fcntl(pipe, fcntl.F_SETOWN, -os.getpid())
    fcntl.fcntl(pipe, fcntl.F_SETSIG, signal.SIGKILL)
    fcntl.fcntl(pipe, fcntl.F_SETFL, os.O_ASYNC)
    if select.select([pipe], [], [], 0)[0]:
        os._exit(0)
