"""How each function of a linked module was compiled.

The linker leaves this as an attribute, which inlining loses. A function without one was compiled
with the options of its image.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Final

from anywarp.compiler.ir.values import Function, Variable

_TEXT: Final = re.compile(r"anywarp\.origin\.(\d+)(\.unfused)?(\.fast)?")
_WIDTH_VARIABLE: Final = re.compile(r"warpSize(?:\.(\d+))?")


@dataclass(frozen=True, slots=True)
class Origin:
    warp_size: int
    fuse_multiply_add: bool
    fast_math: bool = False

    def __str__(self) -> str:
        suffixes = ".unfused" * (not self.fuse_multiply_add) + ".fast" * self.fast_math
        return f"anywarp.origin.{self.warp_size}{suffixes}"

    @property
    def attribute(self) -> str:
        return f'"{self}"'

    @property
    def width_variable(self) -> str:
        """What stands for `warpSize` in this code."""
        return f"warpSize.{self.warp_size}"


def origin_in(text: str) -> Origin | None:
    found = _TEXT.search(text)
    return Origin(int(found[1]), not found[2], bool(found[3])) if found else None


def origin_of(function: Function) -> Origin | None:
    return origin_in(" ".join(function.attributes))


def is_width_variable(variable: Variable) -> bool:
    return bool(_WIDTH_VARIABLE.fullmatch(variable.name))


def width_held(variable: Variable, default: int) -> int:
    return int(variable.name.partition(".")[2] or default)
