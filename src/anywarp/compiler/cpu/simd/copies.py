"""Spell out short `memcpy` and `memset` calls as loads and stores, which can be widened."""

from __future__ import annotations

from anywarp.compiler.ir.builder import DELETED, Builder
from anywarp.compiler.ir.types import IntType
from anywarp.compiler.ir.values import Instruction, Int, Value

_LONGEST = 256


def expand_copy(builder: Builder, inst: Instruction) -> Value | None:
    if not inst.callee.startswith(("llvm.memcpy.", "llvm.memmove.", "llvm.memset.")):
        return None
    destination, source, length, _ = inst.arguments
    if not isinstance(length, Int) or length.value > _LONGEST:
        return None
    pieces: dict[int, Value] = {}
    offset = 0
    while offset < length.value:
        type = IntType(8 * next(size for size in (4, 2, 1) if offset + size <= length.value))
        if inst.callee.startswith("llvm.memset."):
            pieces[offset] = builder.mul(
                builder.resize(source, type), ((1 << type.bits) - 1) // 255
            )
        else:
            pieces[offset] = builder.load(type, builder.offset(source, offset), align=1)
        offset += type.size
    for offset, piece in pieces.items():
        builder.store(piece, builder.offset(destination, offset), align=1)
    return DELETED
