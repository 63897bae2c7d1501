"""Our own copy of the toolchain, for a machine that has none that will do."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Final

from anywarp.support.cache import directories
from anywarp.support.diagnostics import AnywarpError
from anywarp.support.toolchain import conda
from anywarp.support.toolchain.model import LLVM_VERSION, Toolchain
from anywarp.support.toolchain.probe import UnusableError, probe

_FOLDER: Final = f"llvm-{LLVM_VERSION}"
# clangxx brings the C and C++ libraries too.
_PACKAGES: Final = tuple(f"{name}={LLVM_VERSION}" for name in ("clangxx", "lld", "libclang"))

_BY_HAND: Final = (
    f"install clang {LLVM_VERSION}, lld {LLVM_VERSION} and g++ (on Debian or Ubuntu: "
    f"`apt install clang-{LLVM_VERSION} lld-{LLVM_VERSION} g++`)"
)


def managed_toolchain(objections: Sequence[str]) -> Toolchain:
    """`objections` say what is wrong with the system's, in case we cannot install one either."""
    prefix = _installed() or _install(objections)
    try:
        return _configure(prefix)
    except UnusableError as error:
        raise AnywarpError(
            f"the toolchain in the cache does not work: {error}",
            help=f"delete {prefix} to have it installed again, or {_BY_HAND}",
        ) from error


def _installed() -> Path | None:
    prefixes = (root / _FOLDER for root in directories.readable_roots())
    return next(filter(conda.is_installed, prefixes), None)


def _install(objections: Sequence[str]) -> Path:
    lack = f"anywarp needs clang and lld {LLVM_VERSION}"
    lack += f" ({'; '.join(objections)})" if objections else ""
    root = directories.writable_root()
    if root is None:
        raise AnywarpError(
            f"{lack}, and cannot write to {directories.user_root()} to install them",
            help=f"set ANYWARP_CACHE_DIR to a folder that can be written, or {_BY_HAND}",
        )
    prefix = root / _FOLDER
    with directories.exclusive(_FOLDER, lambda: _say("waiting for another process's install")):
        if not conda.is_installed(prefix):
            _say(f"installing clang {LLVM_VERSION} from conda-forge into {prefix} (only this once)")
            try:
                conda.install(_PACKAGES, prefix)
            except conda.InstallError as error:
                raise AnywarpError(
                    f"{lack}, and could not fetch them: {error}",
                    help=f"run `anywarp setup` when online, or {_BY_HAND}",
                ) from error
    return prefix


def _configure(prefix: Path) -> Toolchain:
    """Use the system's C and C++ libraries if it has them, since the user's other code does.

    conda's configuration files are left out: they tie programs to the prefix, which is in a cache
    that the user may delete. For the same reason its C++ library is linked statically.
    """
    clang, lld = str(prefix / "bin" / "clang++"), str(prefix / "bin" / "ld.lld")
    with suppress(UnusableError):
        target = f"--target={os.uname().machine}-linux-gnu"
        system = ["--no-default-config", target, "--sysroot=/", "--gcc-toolchain=/usr"]
        return probe(clang, lld, system)
    sysroot = next(prefix.glob("*-conda-linux-gnu/sysroot"), prefix)
    bundled = ["--no-default-config", f"--sysroot={sysroot}", f"--gcc-toolchain={prefix}"]
    return probe(clang, lld, bundled, ["-static-libstdc++", "-static-libgcc"])


def _say(news: str) -> None:
    print(f"anywarp: {news}", file=sys.stderr, flush=True)
