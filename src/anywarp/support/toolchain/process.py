"""Running clang and lld."""

from __future__ import annotations

import os
import re
import subprocess
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from anywarp.support.diagnostics import AnywarpError
from anywarp.support.toolchain.environment import tool_environment

# Callers start a thread for whatever can overlap; this alone bounds the load and the memory.
_SLOTS: Final = threading.Semaphore(max(2, len(os.sched_getaffinity(0))))
#: The first line of a message, with its file, its severity and its text.
HEADLINE: Final = re.compile(
    r"^(?:(.+?):\d+:\d+|[\w+.-]+): (?:fatal )?(error|warning): (.*)", re.MULTILINE
)


class ToolError(AnywarpError):
    """A failure that clang or lld has already put into words."""

    def __init__(self, output: str) -> None:
        headlines = (found[3] for found in HEADLINE.finditer(output) if found[2] == "error")
        super().__init__(next(headlines, "the build failed"))
        self.output = output

    def __str__(self) -> str:
        return self.output.rstrip() or super().__str__()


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
