"""Compile the runtime and the libraries that programs are linked with.

They ship as source, so one wheel serves every machine and matches that machine's C++ library.
"""

from __future__ import annotations

import sys
import zlib
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Final

from anywarp.support.cache import directories, store
from anywarp.support.parallel import gather
from anywarp.support.paths import INCLUDE_DIR, NATIVE_DIR
from anywarp.support.toolchain import Toolchain
from anywarp.support.toolchain.own_code import build_own

SYSTEM_LIBRARIES: Final = ("-lpthread", "-ldl", "-lm")

_SOURCE_DIR: Final = NATIVE_DIR / "runtime"
_FLAGS: Final = ("-std=c++17", "-O2", "-fPIC", "-I", str(INCLUDE_DIR))


def runtime_objects(toolchain: Toolchain) -> dict[str, bytes]:
    return library_objects("the runtime", sorted(_SOURCE_DIR.rglob("*.cpp")), toolchain)


def library_objects(title: str, sources: Sequence[Path], toolchain: Toolchain) -> dict[str, bytes]:
    """Each object of a library, by a name for it. An edit compiles only what it touches."""
    compiler = (toolchain.compiler, toolchain.stamps)  # a new CPATH is no reason to start again
    keys = {source: store.key("runtime", source, _flags(source), compiler) for source in sources}
    objects = {source: found.data for source in sources if (found := store.load(keys[source]))}
    if missing := [source for source in sources if source not in objects]:
        if sys.stderr.isatty():
            print(f"anywarp: compiling {title} (only this once)", file=sys.stderr)
        with directories.exclusive(sources[0].relative_to(NATIVE_DIR).parts[0]):
            built = gather(partial(_compile, source, keys[source], toolchain) for source in missing)
        objects.update(zip(missing, built, strict=True))
    return {_object_name(source): objects[source] for source in sources}


def _compile(source: Path, key: str, toolchain: Toolchain) -> bytes:
    command = [*toolchain.compiler, *_flags(source), "-c", str(source)]
    return build_own("runtime", command, key)


def _flags(source: Path) -> tuple[str, ...]:
    """Copies of the runtime share their state only if they agree on its layout."""
    if source.name != "sharing.cpp":
        return _FLAGS
    headers = [*sorted(_SOURCE_DIR.rglob("*.h")), INCLUDE_DIR / "driver_types.h"]
    layout = zlib.crc32(b"".join(header.read_bytes() for header in headers))
    return (*_FLAGS, f"-DANYWARP_LAYOUT={layout}")


def _object_name(source: Path) -> str:
    return "-".join(source.relative_to(NATIVE_DIR).with_suffix(".o").parts)
