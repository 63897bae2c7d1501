"""Mark what the lowering is about to erase: the source's shifts, and its reads of `warpSize`."""

from __future__ import annotations

from typing import Final

from anywarp.ir.addresses import constant_offset
from anywarp.ir.builder import Builder
from anywarp.ir.locations import is_in_headers
from anywarp.ir.opcodes import SHIFTS
from anywarp.ir.types import I32, I64, IntType
from anywarp.ir.values import Instruction, Int, Value, Variable
from anywarp.lower.operations import Operation

#: Each stands for its first argument. A shift's second is the width of its operand.
SHIFT_AMOUNT: Final = Operation("anywarp.mark.shift", I64, (I64, I32), fixed=True)
WIDTH: Final = Operation("anywarp.mark.width", I32, (I32,), fixed=True)


def mark(builder: Builder, inst: Instruction) -> Value | None:
    if inst.op == "load" and inst.type == I32:
        base, _ = constant_offset(inst.address)
        if isinstance(base, Variable) and base.name == "warpSize" and base.initializer:
            return WIDTH(builder, base.initializer)
    if inst.op in SHIFTS and isinstance(inst.type, IntType) and inst.type.bits <= 64:
        amount, bits = inst.operands[1], inst.type.bits
        in_range = isinstance(amount, Int) and amount.value < bits
        if not in_range and not is_in_headers(builder.module, inst.debug):
            marked = SHIFT_AMOUNT(builder, builder.resize(amount, I64), Int(I32, bits))
            inst.operands[1] = builder.resize(marked, inst.type)
    return None
