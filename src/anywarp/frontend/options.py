"""How a source is to be compiled, however the command line spelled it."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field, replace
from typing import Final, Literal

from anywarp.compiler.options import (
    ExecutorChoice,
    ImageOptions,
    ImageRequest,
    JitChoice,
    PtxasOptions,
)
from anywarp.support.paths import INCLUDE_DIR
from anywarp.support.toolchain import Toolchain, cccl
from anywarp.targets.devices import DEFAULT_DEVICE, Device, WarpSizeChoice

# These step in front of some of CCCL's headers, in our copy of it or in a project's own.
CCCL_ADAPTERS: Final = INCLUDE_DIR / "anywarp" / "cccl"
ANY_WIDTH_ADAPTERS: Final = INCLUDE_DIR / "anywarp" / "any_width"

_DEFAULT_ARCH: Final = 800
_HIGHEST_ARCH: Final = 900
_NVCC_WARP_SIZE: Final = 32

Language = Literal["cuda", "hip", "opencl", "c++", "c"]


def own_include_dirs() -> list[str]:
    return [str(INCLUDE_DIR), str(cccl.include_dir())]


def system_include_dirs(toolchain: Toolchain) -> list[str]:
    """The folders whose headers are not the user's."""
    return [*own_include_dirs(), *toolchain.include_dirs]


@dataclass(frozen=True, slots=True)
class Source:
    name: str  # as the user wrote it, which is how messages and __FILE__ give it
    language: Language

    @property
    def has_two_sides(self) -> bool:
        """Whether it holds host and device code, and so takes a pass for each."""
        return self.language in {"cuda", "hip"}


@dataclass(slots=True)
class CompileOptions:
    """All that decides an object file, apart from its source. Its `repr` is in the cache key."""

    targets: tuple[Device, ...] = (DEFAULT_DEVICE,)
    as_nvcc: bool = False  # define __NVCC__, and emulate 32 lanes unless `mode` is set
    mode: WarpSizeChoice | None = None  # None unless the command line chose
    executor: ExecutorChoice = "auto"
    architectures: list[int] = field(default_factory=list)  # values of __CUDA_ARCH__
    all_targets: tuple[Device, ...] = ()  # of the build, where `targets` is only one of them
    standard: str = "gnu++17"
    include_dirs: list[tuple[str, str]] = field(default_factory=list)  # flag and folder
    included_files: list[str] = field(default_factory=list)
    macros: list[str] = field(default_factory=list)  # -D and -U flags, in order
    common_flags: list[str] = field(default_factory=list)  # for clang, in both passes
    host_flags: list[str] = field(default_factory=list)
    c_flags: list[str] = field(default_factory=list)
    opencl_standard: str = "CL3.0"
    opencl_flags: list[str] = field(default_factory=list)
    openmp: bool = False
    optimize_device: bool = True
    fuse_multiply_add: bool = True
    fast_math: bool = False
    flush_subnormals: bool | None = None  # where None, `fast_math` decides
    precise_division: bool | None = None  # likewise
    ptxas: PtxasOptions = field(default_factory=PtxasOptions)
    assumes_lockstep: bool = False  # on AMD, no lane waits for its wave inside a call
    private_template_kernels: bool = True  # a file launches its own instance of a kernel template
    private_kernels: bool = True  # and a shared library its own kernel, whatever others define
    relocatable: bool = False  # leave device code to be linked with that of other files
    links_next: bool = False  # a device link is sure to follow, so it needs no images of its own
    as_host_source: bool = False  # make C++ that compiles to the object, and not the object
    checks: bool = False  # build in the checks of `sanitize` and `diff`
    counters: bool = False  # build in the hooks of `profile`
    jit: JitChoice = "never"
    exits_on_error: bool = False  # if a kernel does not compile at its launch
    print_after: tuple[str, ...] = ()  # the passes whose IR is wanted
    verify: bool = field(default_factory=lambda: bool(os.environ.get("ANYWARP_VERIFY")))
    processor: str | None = field(default_factory=lambda: os.environ.get("ANYWARP_PROCESSOR"))

    @property
    def warp_size(self) -> int:
        """The widest that any target shows the program, which is what its host code sees."""
        mode = self.mode or (_NVCC_WARP_SIZE if self.as_nvcc else "native")
        return max(target.warp_size(mode) for target in self.targets)

    @property
    def announces_calls(self) -> bool:
        """Whether host code tells a tool its lines, as it must if `sanitize` is to take it."""
        return self.checks or self.jit == "always"

    @property
    def wants_debug_info(self) -> bool:
        """Whether the last flag that sets the host's level of debug information asks for some."""
        flags = " ".join(self.host_flags)
        levels = re.findall(
            r"(?<!\S)-g(?:gdb|lldb|dwarf(?:-\d)?|line-tables-only)?(\d?)(?!\S)", flags
        )
        return bool(levels) and levels[-1] != "0"

    @property
    def has_gpu(self) -> bool:
        return any(target.kind != "cpu" for target in self.targets)

    @property
    def is_all_at_32(self) -> bool:
        """If not, every pass takes the CUB for any width: the host plans its launches for all."""
        every = self.all_targets or self.targets
        return all(replace(self, targets=(target,)).warp_size == 32 for target in every)

    @property
    def cuda_arch(self) -> int:
        """The highest `__CUDA_ARCH__` of any target."""
        return max(map(self._arch_of, self.targets))

    @property
    def cuda_arch_list(self) -> list[int]:
        """All passes must agree on this, since libraries put it into their names."""
        return sorted(set(map(self._arch_of, self.all_targets or self.targets)))

    def _arch_of(self, target: Device) -> int:
        """Code for later GPUs needs instructions that we lack, so libraries must not pick it."""
        asked = self.architectures or [10 * target.capability or _DEFAULT_ARCH]
        return max((arch for arch in asked if arch <= _HIGHEST_ARCH), default=_HIGHEST_ARCH)

    def for_target(self, target: Device) -> CompileOptions:
        """Checks run only on the CPU, so a GPU's image goes without them."""
        checks = self.checks and target.kind == "cpu"
        every = self.all_targets or self.targets
        return replace(self, targets=(target,), all_targets=every, checks=checks)

    @property
    def view(self) -> str:
        """Targets for which this is the same see the same source, and can share clang's pass."""
        target = self.targets[0]
        return f"{target.kind}{target.amd_name}-{self.warp_size}-{self.cuda_arch}"

    def image_options(self) -> ImageOptions:
        """For the back end, which takes one target at a time."""
        (target,) = self.targets
        return ImageOptions(
            hardware_width=target.width,
            warp_size=self.warp_size,
            executor=self.executor,
            cuda_arch=self.cuda_arch,
            optimize=self.optimize_device,
            fuse_multiply_add=self.fuse_multiply_add,
            processor=self.processor,
            checks=self.checks,
            counters=self.counters,
            obey_loop_hints=self.counters,
            ptxas=self.ptxas,
            print_after=self.print_after,
            verify=self.verify,
        )

    def image_request(self) -> ImageRequest:
        quiet = "-w" in self.common_flags
        options = self.image_options()
        return ImageRequest(self.targets[0], options, self.jit, self.exits_on_error, quiet)
