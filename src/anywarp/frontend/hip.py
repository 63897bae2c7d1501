"""What sets HIP apart for the compiler. It is CUDA to clang, under other macros and headers."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Final

from anywarp.frontend.source_rewriting import Overlay
from anywarp.support.cpp_lexer import comments_and_literals, replace_spans
from anywarp.targets.devices import Device

VERSION: Final = "7.0.0"  # as in hip/hip_version.h
RUNTIME_HEADER: Final = "hip/hip_runtime.h"

#: How a source knows HIP's compiler from CUDA's.
IDENTITY: Final = ("-D__HIP__", "-D__HIPCC__", "-D__HIP_PLATFORM_AMD__", "-U__CUDACC__")
FLAGS: Final = (
    *IDENTITY,
    *("-U__CUDA_ARCH__", "-U__NVPTX__", "-U__PTX__"),
    "-Wno-macro-redefined",  # ports define CUDA's names as HIP's, and here both exist
    *("-include", RUNTIME_HEADER),
)
#: Before HIP 7, `warpSize` was a constant expression.
CONSTANT_WARP_SIZE: Final = "-D__ANYWARP_CONSTANT_WARP_SIZE__"

# What a device that names no AMD target shows, by width: LLVM's names for a whole family.
_FAMILIES: Final = {64: "gfx9-generic", 32: "gfx10-3-generic"}
_REGISTER: Final = re.compile(r'"([=+&]*)[vsa]"(?=\s*\()')


def device_macros(target: Device, warp_size: int) -> Iterator[str]:
    """The `-D` flags that tell HIP's device pass its target."""
    yield from ("-D__HIP_DEVICE_COMPILE__", "-D__AMDGCN__", "-D__AMDGPU__")
    if name := target.amd_name or _FAMILIES.get(warp_size):
        generation = name.partition("-")[0] if "-" in name else name[:-2]
        yield f"-D__{name.replace('-', '_')}__"
        yield f"-D__{generation.upper()}__"
        yield f'-D__amdgcn_processor__="{name}"'
        yield f'-D__amdgcn_target_id__="{name}"'


def respell_constraints(files: Iterable[str], overlay: Overlay) -> bool:
    """Apply `plain_constraints` to what clang sees of `files`, and say if that changed any."""
    changed = [file for file in files if plain_constraints(text := overlay.read(file)) != text]
    for file in changed:
        overlay.cover(file)
        overlay.replace(file, plain_constraints(overlay.read(file)))
    return bool(changed)


def plain_constraints(text: str) -> str:
    """`text` with `"r"` for AMD's register constraints `"v"`, `"s"` and `"a"`."""
    if not _REGISTER.search(text):
        return text
    found = (_REGISTER.match(text, token.start) for token in comments_and_literals(text))
    return replace_spans(text, ((*each.span(), f'"{each[1]}r"') for each in found if each))
