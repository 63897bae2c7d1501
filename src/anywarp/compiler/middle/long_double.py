"""Compute with `long double` as with `double`, as a GPU does, and store it in the host's format.

clang refuses most uses of the type in device code, and lets loads, stores and conversions pass. Our
IR holds an x87 number as the integer of its bits, which each operation unpacks to a double and
packs again. LLVM would not take the IR back without that.
"""

from __future__ import annotations

from typing import Final

from anywarp.compiler.ir.builder import Builder
from anywarp.compiler.ir.types import F64, I32, I64, X87
from anywarp.compiler.ir.values import FALSE, Instruction, Int, Value

_ARITHMETIC: Final = {"fadd", "fsub", "fmul", "fdiv", "frem", "fneg", "fcmp"}
_READERS: Final = {*_ARITHMETIC, "fptrunc", "fptosi", "fptoui"}
_WRITERS: Final = {*_ARITHMETIC, "fpext", "sitofp", "uitofp"}
# An x87 number is a sign, 15 bits of exponent and 64 digits, the leading 1 among them.
_TOP_EXPONENT, _BIAS, _LEADING_ONE = 0x7FFF, 0x3FFF, 1 << 63
_DOUBLE_TOP_EXPONENT, _DOUBLE_BIAS, _DOUBLE_FRACTION_BITS = 0x7FF, 0x3FF, 52


def demote_long_double(builder: Builder, inst: Instruction) -> Value | None:
    reads = inst.op in _READERS and inst.operands[0].type == X87
    writes = inst.op in _WRITERS and inst.type == X87
    if not (reads or writes):
        return None
    demoted = inst.copy()
    if reads:
        demoted.operands = [_unpack(builder, operand) for operand in inst.operands]
    demoted.type = F64 if writes else inst.type
    is_copy = inst.op in ("fpext", "fptrunc") and demoted.operands[0].type == demoted.type
    result = demoted.operands[0] if is_copy else builder.emit(demoted)
    return _pack(builder, result) if writes else result


def _unpack(builder: Builder, value: Value) -> Value:
    """The nearest double."""
    top = builder.resize(builder.binary("lshr", value, 64), I32)
    exponent, digits = builder.binary("and", top, _TOP_EXPONENT), builder.resize(value, I64)
    factors = [builder.cast("uitofp", digits, F64), builder.add(exponent, -_BIAS - 63)]
    size = builder.intrinsic("ldexp", F64, factors, overloads=[F64, I32])
    is_nan = builder.both(
        builder.compare("eq", exponent, _TOP_EXPONENT), builder.compare("ne", digits, _LEADING_ONE)
    )
    bits = builder.select(is_nan, Int(I64, 0x7FF8 << 48), builder.cast("bitcast", size, I64))
    sign = builder.binary("shl", builder.resize(builder.binary("lshr", top, 15), I64), 63)
    return builder.cast("bitcast", builder.binary("or", bits, sign), F64)


def _pack(builder: Builder, value: Value) -> Value:
    """The same number in the wider format, where a subnormal double is a normal number."""
    bits = builder.cast("bitcast", value, I64)
    size = builder.binary("and", bits, _LEADING_ONE - 1)
    stored = builder.binary("lshr", size, _DOUBLE_FRACTION_BITS)
    is_subnormal = builder.compare("eq", stored, 0)
    zeros = builder.intrinsic("ctlz", I64, [builder.binary("or", size, 1), FALSE])
    shift = builder.select(is_subnormal, zeros, 63 - _DOUBLE_FRACTION_BITS)
    digits = builder.binary("or", builder.binary("shl", size, shift), _LEADING_ONE)

    below_normal = builder.binary("sub", Int(I64, 64 - _DOUBLE_FRACTION_BITS), zeros)
    exponent = builder.add(builder.select(is_subnormal, below_normal, stored), _BIAS - _DOUBLE_BIAS)
    is_finite = builder.compare("ne", stored, _DOUBLE_TOP_EXPONENT)
    exponent = builder.select(is_finite, exponent, _TOP_EXPONENT)

    top = builder.binary("shl", builder.resize(exponent, X87), 64)
    wide = builder.binary("or", top, builder.resize(digits, X87))
    wide = builder.select(builder.compare("ne", size, 0), wide, 0)
    sign = builder.resize(builder.binary("lshr", bits, 63), X87)
    return builder.binary("or", wide, builder.binary("shl", sign, X87.bits - 1))
