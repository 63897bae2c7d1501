"""What the driver needs to know about an installation of clang and lld."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Final

# llvmlite has to read the IR that clang prints, so the two move together.
LLVM_VERSION: Final = 22


@dataclass(frozen=True, slots=True)
class Toolchain:
    clang: str  # clang++, which takes C too after `-x c`
    lld: str
    flags: list[str]  # for every call of clang: they choose the C and C++ libraries
    link_flags: list[str]  # for linking a program
    version: str
    include_dirs: list[str]  # where clang looks unasked
    library_dirs: list[str]
    stamps: list[str | None]  # of the two programs, so that an upgrade changes every cache key

    @property
    def compiler(self) -> list[str]:
        return [self.clang, *self.flags]

    @property
    def linker(self) -> list[str]:
        return [*self.compiler, "-fuse-ld=lld", f"--ld-path={self.lld}"]
