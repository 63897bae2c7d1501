"""Compile anywarp's own C++, and keep the result until a file that it read changes."""

from __future__ import annotations

import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from anywarp.support.cache import inputs, store
from anywarp.support.toolchain.depfiles import read_dependency_file
from anywarp.support.toolchain.process import ToolError, run_tool


def build_own(name: str, command: Sequence[str], key: str) -> bytes:
    """What `command` makes of our own C++, kept under `key`. The caller holds a lock for it."""
    if found := store.load(key):  # another process made it while we waited for the lock
        return found.data
    started = time.time_ns()
    with tempfile.TemporaryDirectory(prefix="anywarp-") as scratch:
        output, dependencies = Path(scratch, "output"), Path(scratch, "output.d")
        outcome = run_tool([*command, "-MD", "-MT", name, "-MF", dependencies, "-o", output])
        if not outcome.ok:
            raise ToolError(outcome.output + f"anywarp: error: cannot compile anywarp's {name}")
        code, read = output.read_bytes(), read_dependency_file(dependencies)
    store.save(key, store.Product(code), inputs.record(read, [], started))
    return code
