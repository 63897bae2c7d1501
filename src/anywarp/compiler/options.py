"""What the driver asks of a back end, and what it gets back."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Final, Literal

from anywarp.support.diagnostics import Location
from anywarp.targets.devices import Device

#: Of all that objects hold for anywarp. `native/runtime/image_abi.h` has the same number.
FORMAT_VERSION: Final = 3

ExecutorChoice = Literal["auto", "simd", "threads"]
#: When kernels are compiled: at build time, at their first launch, or by the size of the file.
JitChoice = Literal["never", "always", "if large"]

#: The cache operators with which an access passes by a processor's own cache.
PAST_CACHE = ("cg", "cv", "wt")
_BY_REACH = ("", "lu", "cs", "ca", "wb", *PAST_CACHE)


@dataclass(frozen=True, slots=True)
class PtxasOptions:
    """What a build asks of NVIDIA's assembler."""

    load_cache: str = ""  # the cache operator of loads that name none, such as `cg`
    store_cache: str = ""
    max_registers: int = 0  # these three are for kernels that declare no bounds, and 0 is no limit
    max_threads: int = 0
    min_blocks: int = 0
    overrides: bool = False  # they are for the other kernels too
    optimization: int = 4

    @staticmethod
    def strictest(each: Sequence[PtxasOptions]) -> PtxasOptions:
        """Options under which the code of several files sees and fits all that it did alone."""
        bounded = any(options.max_threads for options in each)
        return PtxasOptions(
            max((options.load_cache for options in each), key=_BY_REACH.index),
            max((options.store_cache for options in each), key=_BY_REACH.index),
            min(filter(None, (options.max_registers for options in each)), default=0),
            max(options.max_threads or 1024 for options in each) if bounded else 0,
            max(options.min_blocks for options in each),
            all(options.overrides for options in each),
            min(options.optimization for options in each),
        )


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
    ptxas: PtxasOptions = field(default_factory=PtxasOptions)
    print_after: tuple[str, ...] = ()  # the passes whose IR is wanted
    verify: bool = False  # check the IR after every pass


@dataclass(frozen=True, slots=True)
class ImageRequest:
    """One image of a file."""

    device: Device
    options: ImageOptions
    jit: JitChoice = "never"
    exits_on_error: bool = False  # a kernel that does not compile at its launch ends the program
    quiet: bool = False  # under -w


@dataclass(frozen=True, slots=True)
class KernelReport:
    """How a kernel will run. `reason` and `location` say why threads are needed, if they are."""

    symbol: str
    name: str
    executor: Literal["simd", "threads", "hardware", "jit"]
    lanes: int = 1
    reason: str | None = None
    location: Location | None = None
    parameters: tuple[tuple[int, int], ...] = ()  # the offset and size of each
    warp_size: int | None = None  # in a linked image, where it may not be the image's

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> KernelReport:
        """The inverse of `dataclasses.asdict`."""
        location = fields["location"] and Location(**fields["location"])
        parameters = tuple(map(tuple, fields["parameters"]))
        return cls(**{**fields, "location": location, "parameters": parameters})


@dataclass(frozen=True, slots=True)
class CompiledImage:
    code: bytes  # for the CPU, a shared object that defines `anywarp_image`
    kernels: tuple[KernelReport, ...]
    messages: tuple[str, ...] = ()  # warnings, and the IR that `print_after` asks for
