"""Recognise what belongs to ROCm, to say when we lack it."""

from __future__ import annotations

import re
from typing import Final

# What a header or a name belongs to, by how it starts. The first match counts.
_OWNERS: Final = {
    **{
        f"(?i:{name})": name
        for name in (
            *("hipBLASLt", "hipFFT", "hipRAND", "hipSPARSE", "hipSOLVER", "hipRTC", "MIOpen"),
            *("rocFFT", "rocRAND", "rocSPARSE", "rocSOLVER", "rocPRIM", "rocWMMA", "RCCL"),
        )
    },
    r"hip/hiprtc": "hipRTC",
    r"(?i:hipblas|rocblas)": "a part of AMD's BLAS",
    r"hip(?:Module|Function_t|Ctx)": "HIP's module API",
    r"hip(?:[A-Z/]|cub/)|HIP_[A-Z]": "a part of HIP",
    r"__builtin_amdgcn_|__oc[km]l_": "a part of AMD's compiler",
}


def lacking(name: str, spelled: str) -> str | None:
    """What to say about a header or a name that was not found, if it looks like AMD's."""
    part = next((part for start, part in _OWNERS.items() if re.match(start, name)), None)
    return f"{spelled} belongs to {part}, which anywarp does not provide" if part else None
