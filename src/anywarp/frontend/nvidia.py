"""Recognise what belongs to NVIDIA's toolkit: to keep it out, and to say when we lack it."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Final

from anywarp.support.toolchain.environment import holds_toolkit_headers

_PRODUCTS: Final = (
    *("cuBLAS", "cuFFT", "cuRAND", "cuSPARSE", "cuSOLVER", "cuDNN", "cuFile", "cuTENSOR"),
    *("CUPTI", "NCCL", "NPP", "NVRTC", "nvJPEG", "nvJitLink", "NVML"),
)
_LIBRARIES: Final = "|".join(_PRODUCTS).lower()
# What a header, a library or a name belongs to, by how it starts. The first match counts.
_OWNERS: Final = {
    r"cublas\.h": "cuBLAS's legacy interface",
    r"(?i:cublas)": "a part of cuBLAS",
    **{f"(?i:{name})": name for name in _PRODUCTS},
    r"nvidia-ml": "NVML",
    r"cuda_gl_interop|cudaGL|cudaGraphics|cuGL|cuGraphics": "OpenGL interop",
    r"cuda_device_runtime_api|cuda(?:Launch|GetParameterBuffer)Device|cudaGetParameterBuffer"
    r"|cudaStream(?:TailLaunch|FireAndForget)": "dynamic parallelism",
    r"cu[A-Z]|CU[a-z_]|CUDA_ERROR_|cudaTypedefs": "the CUDA driver API beyond its queries",
}

HEADER: Final = re.compile(
    rf"""(?: (?:cuda|{_LIBRARIES}|nvToolsExt|nvfunctional|cuComplex|cooperative_groups|mma)\w*
           | (?:sm|device|driver|vector|surface|texture|channel|math)_\w*
             (?:functions|intrinsics|types|descriptor|parameters|constants)
         ) \.h
       | (?:cuda|cub|thrust|nv|nvtx3|cooperative_groups|crt)/.*""",
    re.VERBOSE,
)
_API_NAME: Final = re.compile(
    rf"(?:cuda|cu|nvtx|{_LIBRARIES})[A-Z]\w+|(?:CU|CUDA|{_LIBRARIES.upper()})_[A-Z_]+|CU[a-z]\w+"
)
DEVICE_NAME: Final = re.compile(
    r"__(?!builtin)[a-z]\w*|atomic[A-Z]\w*|(?:tex|surf)(?:[123]D|Cubemap)\w*|half2?|nv_bfloat162?"
)


def owner(name: str) -> str | None:
    """The part of NVIDIA's toolkit that `name` belongs to, if anywarp lacks that part."""
    return next((part for start, part in _OWNERS.items() if re.match(start, name)), None)


def is_library(name: str) -> bool:
    return bool(re.match(f"(?i:{_LIBRARIES}|nvidia-ml)", name))


def lacking_header(name: str) -> str | None:
    """What to say about a header that was not found, if it is NVIDIA's."""
    if not HEADER.fullmatch(name):
        return None
    if part := owner(name):
        return f"<{name}> belongs to {part}, which anywarp does not provide"
    return f"anywarp does not provide the CUDA header <{name}>"


def lacking_name(name: str) -> str | None:
    """What to say about a name that is not declared or defined, if it looks like NVIDIA's."""
    if not _API_NAME.fullmatch(name):
        return None
    if part := owner(name):
        return f"`{name}` belongs to {part}, which anywarp does not provide"
    return f"`{name}` is not in the part of the CUDA API that anywarp supports"


def hide_headers(system_dirs: Sequence[str], folder: Path) -> list[str]:
    """Flags that keep out a toolkit which, as Debian's does, lives among the system's headers.

    Those folders cannot be left off the search path, so each header is masked from `folder`.
    """
    toolkits = filter(holds_toolkit_headers, system_dirs)
    names = [name for found in toolkits for name in os.listdir(found) if HEADER.fullmatch(name)]
    for name in names:
        folder.mkdir(exist_ok=True)
        (folder / name).write_text(f"#error '{name}' file not found\n")
    return ["-isystem", str(folder)] if names else []
