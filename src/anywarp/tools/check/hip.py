"""What the checker does differently for HIP."""

from __future__ import annotations

from dataclasses import replace
from typing import Final

from anywarp.tools.check.rules.origins import MASK_TYPE
from anywarp.tools.check.rules.registry import Symptom

#: A port tells widths apart by its targets' macros, and is likeliest to know these two.
DEVICES: Final = {64: "cpu64:gfx90a", 32: "cpu32:gfx1030"}

_SPELLINGS: Final = {
    "-1": "~0ull",  # AMD's compiler refuses a mask that is not of 64 bits, whatever the width
    MASK_TYPE: "unsigned long long",
    "cudaDevAttrWarpSize": "hipDeviceAttributeWarpSize",
}


def reword(symptom: Symptom) -> Symptom:
    """Translate a symptom's advice and fix from CUDA's names to HIP's."""
    fix = [edit and (edit[0], _SPELLINGS.get(edit[1], edit[1])) for edit in symptom.fix]
    advice = symptom.help
    for cuda, hip in _SPELLINGS.items():
        advice = advice.replace(f"`{cuda}`", f"`{hip}`")
    return replace(symptom, help=advice, fix=fix)
