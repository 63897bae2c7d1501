"""Keep in sight what the lowering is about to erase: shifts, alignments, reads of `warpSize`."""

from __future__ import annotations

from typing import Final

from anywarp.compiler.analysis.alias import is_private
from anywarp.compiler.ir.addresses import constant_offset, origins
from anywarp.compiler.ir.builder import DELETED, Builder
from anywarp.compiler.ir.locations import is_in_headers
from anywarp.compiler.ir.opcodes import SHIFTS
from anywarp.compiler.ir.operations import Operation
from anywarp.compiler.ir.origins import is_width_variable
from anywarp.compiler.ir.types import I8, I32, I64, IntType
from anywarp.compiler.ir.values import Instruction, Int, Value, Variable

#: Each stands for its first argument. A shift's second is the width of its operand.
SHIFT_AMOUNT: Final = Operation("anywarp.mark.shift", I64, (I64, I32), fixed=True)
WIDTH: Final = Operation("anywarp.mark.width", I32, (I32,), fixed=True)


def mark(builder: Builder, inst: Instruction) -> Value | None:
    if inst.op == "load" and inst.type == I32:
        base, _ = constant_offset(inst.address)
        if isinstance(base, Variable) and is_width_variable(base) and base.initializer:
            return WIDTH(builder, base.initializer)
    if inst.op in SHIFTS:
        _mark_shift(builder, inst)
    elif inst.op in ("load", "store"):
        _align_like_nvcc(builder, inst)
    elif inst.callee.startswith("llvm.memcpy."):
        return _copy_as_vector(builder, inst)
    return None


def _mark_shift(builder: Builder, inst: Instruction) -> None:
    if not isinstance(inst.type, IntType) or inst.type.bits > 64:
        return
    amount, bits = inst.operands[1], inst.type.bits
    in_range = isinstance(amount, Int) and amount.value < bits
    if not in_range and not is_in_headers(builder.module, inst.debug):
        marked = SHIFT_AMOUNT(builder, builder.resize(amount, I64), Int(I32, bits))
        inst.operands[1] = builder.resize(marked, inst.type)


def _align_like_nvcc(builder: Builder, inst: Instruction) -> None:
    """Raise an access's alignment to that of its type.

    clang knows that a cast of `variable + bytes` may be misaligned, and nvcc trusts the cast.
    """
    address, type = inst.address, (inst.operands[0] if inst.op == "store" else inst).type
    if not isinstance(address, Instruction) or address.op != "getelementptr" or type.fields:
        return
    is_computed = address.subject == I8 and not isinstance(address.operands[-1], Int)
    in_variable = all(isinstance(origin, Variable) for origin in origins(address))
    if is_computed and in_variable and not is_in_headers(builder.module, inst.debug):
        inst.align = max(inst.align, type.alignment)


def _copy_as_vector(builder: Builder, inst: Instruction) -> Value | None:
    """Replace the copy of a vector by one load and one store.

    A GPU moves a `float4` in one access. As a copy it would soon lose its alignment.
    """
    destination, source, length, _ = inst.arguments
    if length != Int(length.type, inst.align) or inst.align not in (8, 16):
        return None
    if is_private(destination) or is_private(source):
        return None
    builder.store(builder.load(IntType(8 * inst.align), source), destination)
    return DELETED
