"""The names by which device code calls `native/math/library.cpp`.

Each function takes and gives doubles, and has a form for one thread and one for a vector.
"""

from __future__ import annotations

from typing import Final

from anywarp.compiler.ir.operations import MATH_PREFIX
from anywarp.compiler.ir.values import Instruction, Module

_SYMBOL_PREFIX: Final = "anywarp_math_"
VECTOR_SUFFIX: Final = "_lanes"
#: The form for a vector computes whole groups of this many lanes.
GROUP: Final = 16


def is_library_call(inst: Instruction) -> bool:
    return inst.callee.startswith(MATH_PREFIX + _SYMBOL_PREFIX)


def needs_library(module: Module) -> bool:
    return any(name.startswith(MATH_PREFIX + _SYMBOL_PREFIX) for name in module.functions)
