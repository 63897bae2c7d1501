"""Translate the rules' advice and fixes from CUDA's names to OpenCL's."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Final

from anywarp.tools.check.rules.registry import Symptom

_SPELLINGS: Final[Mapping[str, str]] = {
    "warpSize": "get_max_sub_group_size()",
    "__syncthreads()": "barrier(CLK_LOCAL_MEM_FENCE)",
    "1ull": "1ul",
    ", on the host too": ", or require a size with `intel_reqd_sub_group_size`",
    ", or give the shuffle a `width` of 32": "",
    "give the shuffle a `width` of 32": "add the first lane of the work-item's own group of 32",
    "keep 64 bits, or shift down the half that this thread is in": (
        "read `.y` as well, or use the `sub_group_ballot_*` functions"
    ),
    "by 64, which is undefined": "by 64, which OpenCL takes for a shift by 0",
}
_MASK_ADVICE: Final = re.compile(r"declare it as `(?:auto|decltype).*")
# Edits that OpenCL C has no form for: a mask's type, and a shuffle's width.
_ONLY_IN_CUDA: Final = re.compile(r"auto|decltype.*|, 32")


def reword(symptom: Symptom) -> Symptom:
    fix = [
        (edit[0], _respell(edit[1])) if edit and not _ONLY_IN_CUDA.fullmatch(edit[1]) else None
        for edit in symptom.fix
    ]
    advice = _MASK_ADVICE.sub("keep the ballot's `uint4`", symptom.help)
    return replace(symptom, message=_respell(symptom.message), help=_respell(advice), fix=fix)


def _respell(text: str) -> str:
    """A name is replaced only where it is a whole word."""
    words = "|".join(map(re.escape, _SPELLINGS))
    return re.sub(rf"(?:\B(?=,)|\b)(?:{words})(?!\w)", lambda found: _SPELLINGS[found[0]], text)
