"""Divide vectors of integers. Vector units cannot, but a double holds such a quotient exactly."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from anywarp.compiler.cpu.simd.vectors import VectorBuilder
from anywarp.compiler.ir.types import F64, I64
from anywarp.compiler.ir.values import Int, Value

_FRACTION_BITS: Final = 52
_TWO_TO_THE_52: Final = 0x433 << _FRACTION_BITS


def divide(
    builder: VectorBuilder,
    op: str,
    operands: tuple[Value, Value],
    mask: Value,
    serially: Callable[[], Value],
) -> Value:
    """`serially` divides lane by lane, for the numbers that are too long for a double."""
    dividend, divisor = operands
    bits = dividend.type.scalar.bits
    is_constant = isinstance(divisor, Int) and divisor.signed not in (0, -1)
    # LLVM shifts or multiplies instead, but it multiplies 64-bit lanes one by one.
    if isinstance(divisor, Int) and is_constant and (bits <= 32 or divisor.value.bit_count() == 1):
        return builder.binary(op, dividend, divisor)
    divisor = divisor if is_constant else builder.select(mask, divisor, 1)
    if bits <= 32:
        return _short(builder, op, dividend, divisor)
    if bits != I64.bits:
        return serially()
    dividend = builder.select(mask, dividend, 0)
    high = builder.binary("lshr", builder.binary("or", dividend, divisor), _FRACTION_BITS)
    fits = builder.all(builder.freeze(builder.compare("eq", high, 0)))
    return builder.usually(
        fits, lambda: [_long(builder, op, dividend, divisor)], lambda: [serially()]
    )[0]


def _short(builder: VectorBuilder, op: str, dividend: Value, divisor: Value) -> Value:
    there, back = ("sitofp", "fptosi") if op[0] == "s" else ("uitofp", "fptoui")
    ratio = builder.binary("fdiv", *(builder.cast(there, v, F64) for v in (dividend, divisor)))
    quotient = builder.cast(back, ratio, dividend.type)
    if op.endswith("div"):
        return quotient
    return builder.binary("sub", dividend, builder.mul(quotient, divisor))


def _long(builder: VectorBuilder, op: str, dividend: Value, divisor: Value) -> Value:
    """For numbers below 2^52. With that added, a double has such a number as its fraction."""
    integers, doubles = dividend.type, builder.wide(F64)
    offset = builder.cast("bitcast", Int(integers, _TWO_TO_THE_52), doubles)

    def as_double(value: Value) -> Value:
        raised = builder.cast("bitcast", builder.binary("or", value, _TWO_TO_THE_52), doubles)
        return builder.binary("fsub", raised, offset)

    left, right = as_double(dividend), as_double(divisor)
    result: Value = builder.intrinsic("trunc", doubles, [builder.binary("fdiv", left, right)])
    if op.endswith("rem"):
        result = builder.binary("fsub", left, builder.binary("fmul", result, right))
    raised = builder.cast("bitcast", builder.binary("fadd", result, offset), integers)
    return builder.binary("xor", raised, _TWO_TO_THE_52)
