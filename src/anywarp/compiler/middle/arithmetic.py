"""Give arithmetic that LLVM leaves undefined the results that a GPU gives it.

Runs before the optimiser, which would delete such code.
"""

from __future__ import annotations

import struct

from anywarp.compiler.ir.builder import Builder
from anywarp.compiler.ir.opcodes import DIVISIONS, SHIFTS
from anywarp.compiler.ir.types import F32, F64, I32, I64, IntType, Type
from anywarp.compiler.ir.values import Instruction, Int, Literal, Value


def define_arithmetic(builder: Builder, inst: Instruction) -> Value | None:
    # clang has already folded such arithmetic on constants to poison.
    for position, operand in enumerate(inst.operands):
        if isinstance(operand.type, IntType) and operand == Literal(operand.type, "poison"):
            inst.operands[position] = Int(operand.type, 0)
    if inst.op in SHIFTS:
        return _clamp_shift(builder, inst)
    if inst.op in DIVISIONS:
        return _guard_division(builder, inst)
    if inst.op in ("fptosi", "fptoui") and isinstance(inst.type, IntType):
        return _saturate(builder, inst)
    return None


def _clamp_shift(builder: Builder, inst: Instruction) -> Value | None:
    value, amount = inst.operands
    bits = inst.type.scalar.bits
    if isinstance(amount, Int) and amount.value < bits:
        return None
    in_range = builder.compare("ult", amount, bits)
    if inst.op == "ashr":
        return builder.binary("ashr", value, builder.select(in_range, amount, bits - 1))
    return builder.select(in_range, builder.binary(inst.op, value, amount), 0)


def _guard_division(builder: Builder, inst: Instruction) -> Value | None:
    """Division by zero gives all ones, and the quotient that overflows wraps."""
    dividend, divisor = inst.operands
    if isinstance(divisor, Int) and divisor.signed not in (0, -1):
        return None
    signed = inst.op[0] == "s"
    harmless = builder.compare("ugt", builder.add(divisor, int(signed)), int(signed))
    result = builder.binary(inst.op, dividend, builder.select(harmless, divisor, 1))
    special: Value = Int(inst.type, -1)
    if inst.type == I64:  # the hardware divides in 32 bits when both operands fit
        special = builder.select(builder.compare("ugt", dividend, 2**32 - 1), special, 2**32 - 1)
    if signed:
        nothing = Int(inst.type, 0)
        by_minus_one = builder.binary("sub", nothing, dividend) if inst.op == "sdiv" else nothing
        special = builder.select(builder.compare("ne", divisor, 0), by_minus_one, special)
    return builder.select(harmless, result, special)


def _saturate(builder: Builder, inst: Instruction) -> Value:
    """A float out of range becomes the nearest integer. A narrow type is cut from an `int`."""
    value = inst.operands[0]
    value = builder.cast("fpext", value, F32) if value.type.bits < 32 else value
    type = inst.type if inst.type.bits > 32 else I32
    top = 1 << (type.bits - 1)
    low, high = (-top, top) if inst.op == "fptosi" else (0, 2 * top)
    result = builder.cast(inst.op, value, type)
    result = builder.select(builder.compare("ogt", value, _float(value.type, low)), result, low)
    too_large = builder.compare("oge", value, _float(value.type, high))
    result = builder.select(too_large, Int(type, high - 1), result)
    not_a_number = top if value.type == F64 or type.bits > 32 else 0
    result = builder.select(builder.compare("ord", value, value), result, not_a_number)
    return builder.resize(result, inst.type)


def _float(type: Type, number: int) -> Literal:
    exact = float("inf") if type == F32 and number >= 1 << 128 else number
    return Literal(type, "0x" + struct.pack(">d", exact).hex().upper())
