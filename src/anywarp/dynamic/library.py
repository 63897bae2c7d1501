"""Compile a tool, such as the checker, which a run loads into each of its processes."""

from __future__ import annotations

import sys
import tempfile
import time
from pathlib import Path
from typing import Final

from anywarp.cache import directories, store
from anywarp.driver.dependencies import compile_inputs, read_dependency_file
from anywarp.driver.messages import ToolError
from anywarp.driver.options import INCLUDE_DIR, PACKAGE_DIR
from anywarp.toolchain import Toolchain
from anywarp.toolchain.process import run_tool

_FLAGS: Final = (
    *("-std=c++17", "-O2", "-fPIC", "-shared", "-fvisibility=hidden", "-Qunused-arguments"),
    *("-I", str(INCLUDE_DIR)),
)


def tool_library(folder: Path, toolchain: Toolchain) -> bytes:
    """`folder` holds the tool's sources, and has its name."""
    sources = sorted(folder.glob("*.cpp"))
    key = store.key(folder.name, sources, _FLAGS, toolchain)
    if found := store.load(key):
        return found.data
    if sys.stderr.isatty():
        print(f"anywarp: compiling the {folder.name} (only this once)", file=sys.stderr)
    with directories.exclusive(folder.name):
        found = store.load(key)  # another process may have made it while we waited
        return found.data if found else _compile(sources, key, toolchain)


def _compile(sources: list[Path], key: str, toolchain: Toolchain) -> bytes:
    """As one unit, so that the hooks can have the rest inlined."""
    started, name = time.time_ns(), sources[0].parent.name
    with tempfile.TemporaryDirectory(prefix="anywarp-") as scratch:
        output, dependencies = Path(scratch, "tool.so"), Path(scratch, "tool.d")
        includes = [word for source in sources[1:] for word in ("-include", str(source))]
        listing = ["-MD", "-MT", name, "-MF", str(dependencies)]
        command = [*toolchain.linker, *toolchain.link_flags, *_FLAGS, *listing, *includes]
        outcome = run_tool([*command, sources[0], "-o", output])
        if not outcome.ok:
            raise ToolError(outcome.output + f"anywarp: error: cannot compile anywarp's {name}")
        code, read = output.read_bytes(), read_dependency_file(dependencies)
    used = compile_inputs(read, [], [str(PACKAGE_DIR), *toolchain.include_dirs], started)
    store.save(key, store.Product(code), used)
    return code
