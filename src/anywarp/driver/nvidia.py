"""Recognise what belongs to NVIDIA's toolkit: to keep it out, and to say when we lack it."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Final

from anywarp.toolchain.environment import holds_toolkit_headers

_LIBRARIES: Final = "cublas|cufft|curand|cusparse|cusolver|cudnn|cufile|cupti|nccl|npp|nvrtc|nvjpeg"

HEADER: Final = re.compile(
    rf"""(?: (?:cuda|{_LIBRARIES}|nvml|nvToolsExt|nvfunctional|cuComplex|cooperative_groups|mma)\w*
           | (?:sm|device|driver|vector|surface|texture|channel|math)_\w*
             (?:functions|intrinsics|types|descriptor|parameters|constants)
         ) \.h
       | (?:cuda|cub|thrust|nv|nvtx3|cooperative_groups|crt)/.*""",
    re.VERBOSE,
)
LIBRARY: Final = re.compile(rf"(?:{_LIBRARIES}|nvToolsExt|nvidia-ml)\w*")
API_NAME: Final = re.compile(
    rf"(?:cuda|cu|nvtx|{_LIBRARIES})[A-Z]\w+|CU(?:DA)?_[A-Z_]+|CU[a-z]\w+|nvcuda|cooperative_groups"
)
DEVICE_NAME: Final = re.compile(
    r"__(?!builtin)[a-z]\w*|atomic[A-Z]\w*|(?:tex|surf)(?:[123]D|Cubemap)\w*|half2?|nv_bfloat162?"
)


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
