"""What a build is asked to do, however the command line spelled it."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Final, Literal

import anywarp
from anywarp.devices import DEFAULT_DEVICE, Device, WarpSizeChoice
from anywarp.image import ExecutorChoice, ImageOptions

PACKAGE_DIR: Final = Path(anywarp.__file__).parent
INCLUDE_DIR: Final = PACKAGE_DIR / "include"

_DEFAULT_ARCH: Final = 800
_HIGHEST_ARCH: Final = 900

Language = Literal["cuda", "c++", "c"]


@dataclass(frozen=True, slots=True)
class Source:
    name: str  # as the user wrote it, which is how messages and __FILE__ give it
    language: Language


@dataclass(slots=True)
class CompileOptions:
    """All that decides an object file, apart from its source. Its `repr` is in the cache key."""

    device: Device = DEFAULT_DEVICE
    mode: WarpSizeChoice | None = None  # None unless the command line chose
    executor: ExecutorChoice = "auto"
    architectures: list[int] = field(default_factory=list)  # values of __CUDA_ARCH__
    standard: str = "gnu++17"
    include_dirs: list[tuple[str, str]] = field(default_factory=list)  # flag and folder
    common_flags: list[str] = field(default_factory=list)  # for clang, in both passes
    host_flags: list[str] = field(default_factory=list)
    c_flags: list[str] = field(default_factory=list)
    optimize_device: bool = True
    fuse_multiply_add: bool = True

    @property
    def warp_size(self) -> int:
        return self.device.warp_size(self.mode or "native")

    @property
    def cuda_arch(self) -> int:
        """Code for later GPUs needs instructions that we lack, so libraries must not pick it."""
        if not self.architectures:
            return _DEFAULT_ARCH
        known = (arch for arch in self.architectures if arch <= _HIGHEST_ARCH)
        return max(known, default=_HIGHEST_ARCH)

    def image_options(self) -> ImageOptions:
        return ImageOptions(
            hardware_width=self.device.width,
            warp_size=self.warp_size,
            executor=self.executor,
            cuda_arch=self.cuda_arch,
            optimize=self.optimize_device,
            fuse_multiply_add=self.fuse_multiply_add,
        )


@dataclass(slots=True)
class LinkOptions:
    library_dirs: list[str] = field(default_factory=list)
    libraries: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)  # for clang as the linker's driver


@dataclass(slots=True)
class BuildOptions:
    compile: CompileOptions = field(default_factory=CompileOptions)
    link: LinkOptions = field(default_factory=LinkOptions)
    language: Language | None = None  # from `-x`, in place of each source's suffix
