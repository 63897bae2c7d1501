"""The processors that a CPU image can be built for, and the instructions that it then needs."""

from __future__ import annotations

from typing import Final

#: An image exports its processor's name and the `FEATURES` that it needs, as one string of words.
SYMBOL: Final = "anywarp_processor"

_V2: Final = ("cx16", "popcnt", "sahf", "sse3", "ssse3", "sse4.1", "sse4.2")
_V3: Final = (*_V2, "avx", "avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe")
_V4: Final = (*_V3, "avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl")

#: Lowest first.
BASELINES: Final = {"x86-64": (), "x86-64-v2": _V2, "x86-64-v3": _V3, "x86-64-v4": _V4}

#: What LLVM may use unasked, by its names. `native/runtime/cpu/instructions.cpp` can test for each.
FEATURES: Final = (
    *_V4,
    *("sse4a", "fma4", "xop", "tbm", "gfni", "avxvnni", "avxifma", "avxneconvert", "avxvnniint8"),
    *("avx512ifma", "avx512vbmi", "avx512vbmi2", "avx512vnni", "avx512bitalg", "avx512vpopcntdq"),
    *("avx512bf16", "avx512fp16", "avx10.2", "egpr"),
)
