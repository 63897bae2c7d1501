"""The vendors' math libraries, as bitcode. Each is fetched when a GPU image first needs it."""

from __future__ import annotations

import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from anywarp.cache import directories
from anywarp.diagnostics import AnywarpError


@dataclass(frozen=True, slots=True)
class _Library:
    title: str
    package: str
    version: str
    folder: str  # of the package, which is all that we keep


_LIBRARIES: Final = {
    "nvidia": _Library(
        "NVIDIA's libdevice, under NVIDIA's licence,", "cuda-nvvm-tools", "13.0", "nvvm/libdevice"
    ),
    "amd": _Library("ROCm's device libraries", "rocm-device-libs", "6.4", "lib/amdgcn/bitcode"),
}


def install(kind: str) -> Path:
    """The folder of bitcode for a kind of device. It appears all at once."""
    library = _LIBRARIES[kind]
    name = f"{library.package}-{library.version}"
    places = [root / name for root in directories.readable_roots()]
    folder = next((place for place in places if place.is_dir()), places[-1])
    if not folder.is_dir():
        with directories.exclusive(name):
            if not folder.is_dir():
                _fetch(library, folder)
    return folder


def _fetch(library: _Library, folder: Path) -> None:
    from anywarp.toolchain import conda

    news = f"fetching {library.title} from conda-forge into {folder} (only this once)"
    print(f"anywarp: {news}", file=sys.stderr, flush=True)
    aside = folder.with_name(f"{folder.name}.partial")
    try:
        conda.install([f"{library.package}={library.version}"], aside, only=library.package)
    except conda.InstallError as error:
        raise AnywarpError(
            f"the GPU's math library comes from {library.package}, which could not be fetched: "
            f"{error}",
            help="run `anywarp setup` with the GPU's name when online",
        ) from error
    os.rename(aside / library.folder, folder)
    shutil.rmtree(aside, ignore_errors=True)
