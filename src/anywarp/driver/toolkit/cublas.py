"""Our cuBLAS, cuBLASLt and hipBLAS, which are one static library on top of OpenBLAS."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Final

from anywarp.driver.toolkit.runtime import library_objects
from anywarp.objects import archive
from anywarp.objects.elf import ElfFile
from anywarp.support.diagnostics import AnywarpError
from anywarp.support.paths import NATIVE_DIR
from anywarp.support.toolchain import Toolchain, openblas

_NAMES: Final = ("cublas", "cublasLt", "hipblas", "rocblas")
_STATIC_NAMES: Final = ("cublas_static", "cublasLt_static")
_COMPANION: Final = "culibos"  # which NVIDIA's static libraries need
#: Flags that a link drops: it takes the library if, and only if, its files call for it.
FLAGS: Final = frozenset(f"-l{name}" for name in (*_NAMES, *_STATIC_NAMES, _COMPANION))

_FUNCTION: Final = re.compile(r"(?:cu|hip)blas[A-Z]")
_MENTION: Final = re.compile(rb"(?:cu|hip)blas[A-Z]")
_ARCHIVE: Final = "libanywarp_cublas.a"


def is_called(files: Iterable[ElfFile]) -> bool:
    symbols = (s for file in files if _MENTION.search(file.data) for s in file.symbols())
    return any(not is_own and _FUNCTION.match(name) for name, is_own in symbols)


def objects(toolchain: Toolchain) -> dict[str, bytes]:
    return library_objects(
        "cuBLAS", [NATIVE_DIR / "libraries" / "cublas" / "library.cpp"], toolchain
    )


def toolkit_files(toolchain: Toolchain) -> Iterator[tuple[str, bytes]]:
    """Each name is a linker script, so that no program depends on the toolkit's folder."""
    try:
        script = f'GROUP({_ARCHIVE} libcudart.so AS_NEEDED("{openblas.install(toolchain)}"))\n'
    except AnywarpError as error:  # most builds can do without
        print(replace(error.diagnostic, severity="warning"), file=sys.stderr)
        script = "/* OpenBLAS is missing. Run `anywarp setup`, then `anywarp env` again. */\n"
    yield f"lib64/{_ARCHIVE}", archive.make_archive(list(objects(toolchain).items()), toolchain)
    yield f"lib64/lib{_COMPANION}.a", archive.EMPTY
    yield from ((f"lib64/lib{name}.so", os.fsencode(script)) for name in _NAMES)
    yield from ((f"lib64/lib{name}.a", os.fsencode(script)) for name in _STATIC_NAMES)
