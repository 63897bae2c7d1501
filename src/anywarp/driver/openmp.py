"""OpenMP in host code.

clang needs LLVM's OpenMP library to run anything in parallel. Where that is not installed, it
ignores the directives, and gcc's library answers calls such as `omp_get_wtime`.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Final

from anywarp.diagnostics import Diagnostic
from anywarp.driver.options import INCLUDE_DIR, Source
from anywarp.toolchain import Toolchain
from anywarp.toolchain.model import LLVM_VERSION

MACRO: Final = "-D_OPENMP=201511"  # for a pass that does not act on the directives
# gcc has an omp.h whether or not OpenMP is on. Ours is found only if clang has none.
FALLBACK_HEADER: Final = ("-idirafter", str(INCLUDE_DIR / "anywarp" / "openmp"))


def is_installed(toolchain: Toolchain) -> bool:
    """A copy in our own cache does not count, since programs must run without the cache."""
    has_header = any(os.path.isfile(f"{folder}/omp.h") for folder in toolchain.include_dirs)
    return has_header and not toolchain.flags


def compile_flags(toolchain: Toolchain) -> list[str]:
    return ["-fopenmp"] if is_installed(toolchain) else [MACRO]


def link_flags(toolchain: Toolchain) -> list[str]:
    return ["-fopenmp"] if is_installed(toolchain) else ["-lgomp"]


def warning(
    source: Source, read: Iterable[str], system_dirs: Sequence[str], toolchain: Toolchain
) -> str:
    """What to say about the directives in the files `read`, if they were ignored."""
    own = (Path(file) for file in read if not file.startswith(tuple(system_dirs)))
    directive = re.compile(rb"#\s*pragma\s+omp\b")
    if is_installed(toolchain) or not any(directive.search(file.read_bytes()) for file in own):
        return ""
    message = f"{source.name}: OpenMP regions run on one thread, since clang has no OpenMP library"
    advice = f"install clang-{LLVM_VERSION} and libomp-{LLVM_VERSION}-dev"
    return f"{Diagnostic(message, help=advice, severity='warning')}\n"
