"""Recognise what belongs to NVIDIA's toolkit: to keep it out, and to say when we lack it."""

from __future__ import annotations

import os
import re
from typing import Final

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


def holds_toolkit_headers(folder: str) -> bool:
    """NVIDIA's headers fix the mask width at 32, and cannot be mixed with ours."""
    return os.path.isfile(os.path.join(folder, "crt", "host_config.h"))
