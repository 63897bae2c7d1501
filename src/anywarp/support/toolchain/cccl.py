"""CUB, Thrust and libcu++, which are fetched unmodified when a file first includes one of them."""

from __future__ import annotations

import os
import re
import sys
from pathlib import Path
from typing import Final

from anywarp.support.cache import directories
from anywarp.support.diagnostics import AnywarpError

FOLDERS: Final = ("cub", "cuda", "nv", "thrust")

_VERSION: Final = "3.0"  # later ones need the headers of the driver API
_PREFIX: Final = f"cccl-{_VERSION}"
_MISSED: Final = re.compile(rf"error: '(?:{'|'.join(FOLDERS)})/[^']+' file not found")


def include_dir() -> Path:
    """Where the headers are, or will be once they have been fetched."""
    prefixes = [root / _PREFIX for root in directories.readable_roots()]
    return next((prefix for prefix in prefixes if prefix.is_dir()), prefixes[-1]) / "include"


def is_installed() -> bool:
    return include_dir().is_dir()


def is_missed(clang_output: str) -> bool:
    return bool(_MISSED.search(clang_output))


def install() -> Path:
    """The folder appears all at once, since other compilers may be searching it."""
    prefix = include_dir().parent
    with directories.exclusive(_PREFIX):
        if not is_installed():
            from anywarp.support.toolchain import conda

            news = f"fetching CCCL {_VERSION} from conda-forge into {prefix} (only this once)"
            print(f"anywarp: {news}", file=sys.stderr, flush=True)
            aside = prefix.with_name(f"{_PREFIX}.partial")
            try:
                conda.install([f"cccl={_VERSION}"], aside)
            except conda.InstallError as error:
                raise AnywarpError(
                    f"CUB, Thrust and libcu++ come from CCCL, which could not be fetched: {error}",
                    help=f"run `anywarp setup` when online, or give -I a copy of CCCL {_VERSION}",
                ) from error
            os.rename(aside, prefix)
    return include_dir()
