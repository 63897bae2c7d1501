"""Running clang and lld."""

from __future__ import annotations

import os
import subprocess
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from anywarp.diagnostics import AnywarpError
from anywarp.toolchain.environment import tool_environment

# Callers start a thread for whatever can overlap; this alone bounds the load and the memory.
_SLOTS: Final = threading.Semaphore(max(2, len(os.sched_getaffinity(0))))


@dataclass(frozen=True, slots=True)
class Outcome:
    ok: bool
    output: str


def run_tool(
    command: Sequence[str | Path],
    cwd: Path | None = None,
    variables: Mapping[str, str] | None = None,
    descriptors: Sequence[int] = (),
) -> Outcome:
    """Run `command` away from our stdin and stdout, which belong to the user's program."""
    with _SLOTS:
        try:
            done = subprocess.run(
                command,
                cwd=cwd,
                env={**tool_environment(), **(variables or {})},
                pass_fds=descriptors,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                check=False,
            )
        except OSError as error:
            raise AnywarpError(f"cannot run {command[0]}: {error.strerror}") from error
    output = os.fsdecode(done.stdout)
    if done.returncode < 0:
        output += f"anywarp: error: {command[0]} was stopped by signal {-done.returncode}\n"
    return Outcome(done.returncode == 0, output)
