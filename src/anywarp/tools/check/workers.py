"""Check units side by side, each in a process of its own.

Memory stays flat that way, and a crash of libclang loses one file and not the run.
"""

from __future__ import annotations

import signal
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Final

from anywarp.support.job_slots import JobSlots
from anywarp.support.processes import ChildDiedError, fork_map
from anywarp.tools.check.unit import CheckedUnit, Setting, UnitResult, check_unit, failure

_MOST_CPU_SECONDS: Final = 300


def check_units(
    units: Sequence[CheckedUnit], setting: Setting, jobs: int
) -> Iterator[tuple[CheckedUnit, UnitResult]]:
    """In the order in which they finish. The other files are worth checking whatever one does."""
    for unit, result in fork_map(partial(_check, setting), units, JobSlots(jobs - 1), reuse=False):
        if isinstance(result, ChildDiedError):
            is_slow = result.status == -signal.SIGVTALRM
            yield unit, failure(unit, "it took too long" if is_slow else "clang crashed on it")
        elif isinstance(result, Exception):
            yield unit, failure(unit, f"a fault in anywarp ({result!r})")
        else:
            yield unit, result


def _check(setting: Setting, unit: CheckedUnit) -> UnitResult:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.setitimer(signal.ITIMER_VIRTUAL, _MOST_CPU_SECONDS)  # its signal ends the process
    return check_unit(unit, setting)
