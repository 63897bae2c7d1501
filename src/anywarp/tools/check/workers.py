"""Check units side by side, each in a process of its own.

Memory stays flat that way, and a crash of libclang loses one file and not the run.
"""

from __future__ import annotations

import multiprocessing
import signal
from collections.abc import Iterator, Sequence
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Final

from anywarp.tools.check.unit import CheckedUnit, Setting, UnitResult, check_unit, failure

_MOST_CPU_SECONDS: Final = 300


def check_units(
    units: Sequence[CheckedUnit], setting: Setting, jobs: int
) -> Iterator[tuple[CheckedUnit, UnitResult]]:
    """In the order in which they finish."""
    context = multiprocessing.get_context("fork")
    waiting = list(reversed(units))
    running: dict[Connection, tuple[CheckedUnit, BaseProcess]] = {}
    while waiting or running:
        while waiting and len(running) < jobs:
            unit = waiting.pop()
            ours, theirs = context.Pipe(duplex=False)
            worker = context.Process(target=_work, args=(unit, setting, theirs), daemon=True)
            worker.start()
            theirs.close()
            running[ours] = unit, worker
        ready = wait(list(running))
        for pipe in [pipe for pipe in running if pipe in ready]:
            unit, finished = running.pop(pipe)
            with pipe:
                try:
                    outcome = pipe.recv()
                except EOFError:
                    finished.join()
                    slow = finished.exitcode == -signal.SIGVTALRM
                    outcome = failure(unit, "it took too long" if slow else "clang crashed on it")
            finished.join()
            yield unit, outcome


def _work(unit: CheckedUnit, setting: Setting, pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.setitimer(signal.ITIMER_VIRTUAL, _MOST_CPU_SECONDS)  # its signal ends the process
    try:
        outcome = check_unit(unit, setting)
    except Exception as error:  # the other files are still worth checking
        outcome = failure(unit, f"a fault in anywarp ({type(error).__name__}: {error})")
    pipe.send(outcome)
