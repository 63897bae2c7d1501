"""A folder laid out like NVIDIA's toolkit and AMD's, for the build tools that go looking for one.

Build folders remember its path, so each installation of anywarp has one that stays put, and whose
files are replaced when anywarp changes.
"""

from __future__ import annotations

import os
import shlex
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Final

from anywarp.driver.toolkit import rocm
from anywarp.frontend import openmp
from anywarp.frontend.options import CompileOptions
from anywarp.support.cache import directories, store
from anywarp.support.diagnostics import AnywarpError
from anywarp.support.paths import INCLUDE_DIR, PACKAGE_DIR
from anywarp.support.toolchain import Toolchain, cccl, openblas
from anywarp.support.toolchain.environment import TOOLKIT_STAMP
from anywarp.support.toolchain.fingerprint import own_version

CUDA_VERSION: Final = "13.0.0"
# What a link needs after the user's own files, in the order that nvcc gives it.
LIBRARIES: Final = ("-lcudadevrt", "-lcudart_static", "-lrt", "-lpthread", "-ldl")

# A script, since a program that needed a shared library in the cache would die with the cache.
_SHARED_RUNTIME: Final = b"""\
/* anywarp's runtime is always linked statically. The copies in a process share one state. */
INPUT(libcudart_static.a AS_NEEDED(-lstdc++ -lm -lpthread -ldl%s))
"""
_NO_LIBRARY: Final = b"/* Builds ask for this library whether or not they use it. */\n"


def prepare(toolchain: Toolchain) -> Path:
    """The toolkit's folder, made or brought up to date."""
    stamp = _wanted_stamp(toolchain)
    for folder in _places():
        if _stamp(folder) == stamp:
            return folder
    if not (root := directories.writable_root()):
        raise AnywarpError(
            f"cannot write the toolkit's folder into {directories.user_root()}",
            help="set ANYWARP_CACHE_DIR to a folder that can be written",
        )
    folder = root / _name()
    with directories.exclusive("toolkit"):
        if _stamp(folder) != stamp:
            for name, content in _contents(toolchain):
                _put(folder / name, content)
            _put(folder / TOOLKIT_STAMP, _wanted_stamp(toolchain))  # OpenBLAS may be new
    return folder


def refresh(toolchain: Toolchain) -> None:
    """An object that we make now must not meet an older runtime when g++ links it."""
    if any(map(_stamp, _places())):
        prepare(toolchain)


def _name() -> str:
    return f"toolkit-{store.key(sys.prefix, PACKAGE_DIR)[:8]}"


def _places() -> list[Path]:
    return [root / _name() for root in directories.readable_roots()]


def _wanted_stamp(toolchain: Toolchain) -> bytes:
    fetched = cccl.include_dir(), openblas.find(toolchain)
    return store.key(own_version(), toolchain, fetched).encode()


def _stamp(folder: Path) -> bytes | None:
    try:
        return (folder / TOOLKIT_STAMP).read_bytes()
    except OSError:
        return None


def _contents(toolchain: Toolchain) -> Iterator[tuple[str, bytes | Path]]:
    """Each file with its bytes, and each link with its target."""
    from anywarp.driver.toolkit import cublas
    from anywarp.driver.toolkit.runtime import runtime_objects
    from anywarp.objects import archive

    for name, entry in {"bin/nvcc": "nvcc", "bin/hipcc": "hipcc", rocm.CLANG: "amdclang"}.items():
        start = f"from anywarp.cli.compiler import {entry}; {entry}()"
        command = shlex.join([sys.executable, "-P", "-c", start])
        yield name, os.fsencode(f'#!/bin/sh\nexec {command} "$@"\n')
    yield from rocm.contents()
    # Makefiles ask this for the GPU's compute capability. Ours is whatever a build names.
    capability = CompileOptions().cuda_arch // 10
    yield "bin/__nvcc_device_query", f"#!/bin/sh\nprintf {capability}\n".encode()
    headers = {name: cccl.include_dir() / name for name in cccl.FOLDERS}
    headers |= {path.name: path for path in INCLUDE_DIR.iterdir()}
    yield from ((f"include/{name}", path) for name, path in headers.items())
    runtime = list(runtime_objects(toolchain).items())
    yield "lib64/libcudart_static.a", archive.make_archive(runtime, toolchain)
    script = _SHARED_RUNTIME % (b" -latomic" if openmp.has_atomics_library(toolchain) else b"")
    yield "lib64/libcudart.so", script
    yield "lib64/libcudadevrt.a", archive.EMPTY
    yield "lib64/libcuda.so", script
    yield "lib64/libnvToolsExt.so", _NO_LIBRARY
    yield "lib64/stubs/libcuda.so", Path("../libcuda.so")
    yield from cublas.toolkit_files(toolchain)
    yield "lib", Path("lib64")
    yield "nvvm/libdevice/README", b"CMake knows a toolkit by this folder.\n"
    yield "version.txt", f"CUDA Version {CUDA_VERSION}\n".encode()


def _put(path: Path, content: bytes | Path) -> None:
    """Replace it in one step, and only if it differs: other builds are reading and timing it."""
    with suppress(OSError):
        if content == (path.readlink() if isinstance(content, Path) else path.read_bytes()):
            return
    path.parent.mkdir(parents=True, exist_ok=True)
    aside = path.with_name(f".{path.name}.{os.getpid()}")
    if isinstance(content, Path):
        aside.symlink_to(content)
    else:
        aside.write_bytes(content)
        aside.chmod(0o755 if content.startswith(b"#!") else 0o644)
    aside.replace(path)
