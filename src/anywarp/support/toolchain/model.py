"""What the driver needs to know about an installation of clang and lld."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Final

# We parse the IR that it prints, and name its passes and intrinsics.
LLVM_VERSION: Final = 22


@dataclass(frozen=True, slots=True)
class Toolchain:
    clang: str  # clang++, which takes C too after `-x c`
    lld: str
    llvm: str  # the shared library that clang runs on
    flags: list[str]  # for every call of clang: they choose the C and C++ libraries
    link_flags: list[str]  # for linking a program
    version: str
    include_dirs: list[str]  # where clang looks unasked
    library_dirs: list[str]
    stamps: list[str | None]  # of those three files, so that an upgrade changes every cache key

    @property
    def compiler(self) -> list[str]:
        return [self.clang, *self.flags]

    @property
    def linker(self) -> list[str]:
        return [*self.compiler, "-fuse-ld=lld", f"--ld-path={self.lld}"]
