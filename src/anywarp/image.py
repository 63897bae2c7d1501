"""What the driver asks of a back end, and what it gets back."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from anywarp.diagnostics import Diagnostic, Location

ExecutorChoice = Literal["auto", "simd", "threads"]


@dataclass(frozen=True, slots=True)
class ImageOptions:
    hardware_width: int
    warp_size: int  # the width that the program sees
    executor: ExecutorChoice = "auto"
    cuda_arch: int = 800
    optimize: bool = True  # False under -G
    fuse_multiply_add: bool = True  # False under --fmad=false
    processor: str | None = None  # an LLVM processor name; None is this machine's
    checks: bool = False  # build in the checks of `sanitize` and `diff`
    counters: bool = False  # optimise as for a GPU, and build in the hooks of `profile`
    obey_loop_hints: bool = False  # `#pragma unroll`


@dataclass(frozen=True, slots=True)
class KernelReport:
    """How a kernel will run. `reason` and `location` say why threads are needed, if they are."""

    symbol: str
    name: str
    executor: Literal["simd", "threads", "hardware"]
    lanes: int = 1
    reason: str | None = None
    location: Location | None = None
    parameters: tuple[tuple[int, int], ...] = ()  # the offset and size of each
    warp_size: int | None = None  # in a linked image, where it may not be the image's


@dataclass(frozen=True, slots=True)
class CompiledImage:
    code: bytes  # for the CPU, a position-independent ELF object that defines `anywarp_image`
    kernels: tuple[KernelReport, ...]
    warnings: tuple[Diagnostic, ...] = ()
