"""The vendors' math libraries, as bitcode. Each is fetched when a GPU image first needs it."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Final

from anywarp.support.toolchain.packages import Package

_library: Final = partial(
    Package,
    purpose="the GPU's math library",
    advice="run `anywarp setup` with the GPU's name when online",
)
_LIBRARIES: Final = {
    "nvidia": _library(
        "NVIDIA's libdevice, under NVIDIA's licence,", "cuda-nvvm-tools", "13.0", "nvvm/libdevice"
    ),
    "amd": _library("ROCm's device libraries", "rocm-device-libs", "6.4", "lib/amdgcn/bitcode"),
}


def install(kind: str) -> Path:
    """The folder of bitcode for a kind of device."""
    return _LIBRARIES[kind].install()
