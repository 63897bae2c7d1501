"""Compile a tool, such as the checker, which a run loads into each of its processes."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Final

from anywarp.support.cache import directories, store
from anywarp.support.paths import INCLUDE_DIR
from anywarp.support.toolchain import Toolchain
from anywarp.support.toolchain.own_code import build_own

_FLAGS: Final = (
    *("-std=c++17", "-O2", "-fPIC", "-shared", "-fvisibility=hidden", "-Qunused-arguments"),
    *("-I", str(INCLUDE_DIR)),
)


def tool_library(folder: Path, toolchain: Toolchain) -> bytes:
    """Compile the C++ in `folder` to a shared library, or take it from the cache."""
    sources = sorted(folder.glob("*.cpp"))
    key = store.key(folder.name, sources, _FLAGS, toolchain)
    if found := store.load(key):
        return found.data
    if sys.stderr.isatty():
        print(f"anywarp: compiling the {folder.name} (only this once)", file=sys.stderr)
    # As one unit, so that the hooks can have the rest inlined.
    includes = [word for source in sources[1:] for word in ("-include", str(source))]
    command = [*toolchain.linker, *toolchain.link_flags, *_FLAGS, *includes, str(sources[0])]
    with directories.exclusive(folder.name):
        return build_own(folder.name, command, key)
