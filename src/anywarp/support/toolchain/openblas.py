"""OpenBLAS: the system's shared library, else conda-forge's.

That one is linked statically, since a program must run without the cache.
"""

from __future__ import annotations

from pathlib import Path
from typing import Final

from anywarp.support.toolchain.model import Toolchain
from anywarp.support.toolchain.packages import Package

# Fedora gives the first name to the library with threads, and the second to one without.
_SHARED: Final = ("libopenblasp.so.0", "libopenblas.so.0")
_STATIC: Final = "libopenblas.a"
_PACKAGE: Final = Package(
    "OpenBLAS",
    "openblas",
    "0.3",
    "lib",
    purpose="cuBLAS's arithmetic",
    advice="run `anywarp setup` when online, or install OpenBLAS (on Debian or Ubuntu: "
    "`apt install libopenblas0`)",
    build="pthreads*",
)


def find(toolchain: Toolchain) -> Path | None:
    shared = (Path(folder, name) for name in _SHARED for folder in toolchain.library_dirs)
    return next(filter(Path.is_file, [*shared, _PACKAGE.folder / _STATIC]), None)


def install(toolchain: Toolchain) -> Path:
    return find(toolchain) or _PACKAGE.install() / _STATIC
