"""The environment that clang and lld run in."""

from __future__ import annotations

import os
from typing import Final

TOOLKIT_STAMP: Final = "anywarp.stamp"  # marks the root of our own toolkit folder

_SEARCH_PATHS: Final = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH")
_OTHERS: Final = ("LD_RUN_PATH", "COMPILER_PATH", "CCC_OVERRIDE_OPTIONS", "SOURCE_DATE_EPOCH")
#: LLVM makes many small objects. Growing the heap in large steps, on huge pages where the system
#: has them, and keeping more freed objects at hand saves a fifth of clang's time.
_MALLOC_TUNING: Final = (
    "glibc.malloc.hugetlb=1",
    f"glibc.malloc.top_pad={16 << 20}",
    f"glibc.malloc.mmap_threshold={32 << 20}",
    "glibc.malloc.tcache_count=2000",
)


def significant_variables() -> list[str | None]:
    """The values that can change what the tools make, for cache keys."""
    variables = tool_environment()
    return [variables.get(name) for name in (*_SEARCH_PATHS, *_OTHERS)]


def tool_environment() -> dict[str, str]:
    """Ours, less the toolkit that `module load cuda` or `anywarp env` puts on the search paths."""
    variables = dict(os.environ)
    for name in _SEARCH_PATHS:
        folders = variables.pop(name, "").split(os.pathsep)
        if kept := os.pathsep.join(f for f in folders if not _is_in_toolkit(f)):
            variables[name] = kept
    return {"GLIBC_TUNABLES": ":".join(_MALLOC_TUNING)} | variables


def holds_toolkit_headers(folder: str) -> bool:
    """A vendor's cannot be mixed with ours, and ours have their own place on the search path."""
    marks = ("crt/host_config.h", "hip/amd_detail/amd_hip_runtime.h", "anywarp/prelude.h")
    return any(os.path.isfile(os.path.join(folder, mark)) for mark in marks)


def _is_in_toolkit(folder: str) -> bool:
    return holds_toolkit_headers(folder) or os.path.isfile(f"{folder}/../{TOOLKIT_STAMP}")
