"""Give several runs the same standard input.

Input is read only as fast as a run takes it, so a pipe that never ends, or a terminal at which
nobody types, holds nothing up.
"""

from __future__ import annotations

import os
import select
import stat
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Final

_CHUNK: Final = 1 << 16
_POLL_SECONDS: Final = 0.02


class Replay:
    def __init__(self, spool: Path) -> None:
        self._spool = spool
        self._has_ended = False
        self._start: int | None = None
        spool.touch()
        try:
            if stat.S_ISREG(os.fstat(0).st_mode):
                self._start = os.lseek(0, 0, os.SEEK_CUR)
        except OSError:  # it is closed
            self._has_ended = True

    @contextmanager
    def input(self) -> Iterator[int]:
        """A file descriptor that gives the input from its start."""
        if self._start is not None:
            os.lseek(0, self._start, os.SEEK_SET)
            yield 0
            return
        reader, writer = os.pipe()
        os.set_blocking(writer, False)
        done = threading.Event()
        feeder = threading.Thread(target=self._feed, args=(writer, done), daemon=True)
        feeder.start()
        try:
            yield reader
        finally:
            done.set()
            feeder.join()
            os.close(reader)

    def _feed(self, pipe: int, done: threading.Event) -> None:
        pending = b""
        with suppress(OSError), open(self._spool, "r+b", buffering=0) as spool:
            while not done.is_set():
                if pending := pending or spool.read(_CHUNK):
                    if select.select([], [pipe], [], _POLL_SECONDS)[1]:
                        pending = pending[os.write(pipe, pending) :]
                elif self._has_ended:
                    break
                elif select.select([0], [], [], _POLL_SECONDS)[0]:
                    pending = os.read(0, _CHUNK)
                    self._has_ended = not pending
                    spool.write(pending)
        os.close(pipe)
