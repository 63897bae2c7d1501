"""Compute a fused multiply-add of halves in floats. LLVM would round twice, or go lane by lane."""

from __future__ import annotations

from anywarp.compiler.ir.builder import Builder
from anywarp.compiler.ir.types import F32, I32
from anywarp.compiler.ir.values import Instruction, Value, zero


def expand_half_fma(builder: Builder, inst: Instruction) -> Value | None:
    """The product is exact, and the sum is rounded to odd, which the last rounding then undoes."""
    if inst.callee != "llvm.fma.f16":
        return None
    left, right, addend = (builder.cast("fpext", value, F32) for value in inst.arguments)
    product = builder.binary("fmul", left, right)
    total = builder.binary("fadd", product, addend)
    residual = _residual(builder, product, addend, total)
    inexact = builder.compare("one", residual, zero(F32))
    bits, residual_bits = (builder.cast("bitcast", value, I32) for value in (total, residual))
    too_large = builder.binary("lshr", builder.binary("xor", bits, residual_bits), 31)
    odd = builder.binary("or", builder.binary("sub", bits, too_large), 1)
    rounded = builder.cast("bitcast", builder.select(inexact, odd, bits), F32)
    return builder.cast("fptrunc", rounded, inst.type)


def _residual(builder: Builder, one: Value, other: Value, total: Value) -> Value:
    """What rounding took from `one + other`, by Knuth's two-sum."""
    part_of_other = builder.binary("fsub", total, one)
    part_of_one = builder.binary("fsub", total, part_of_other)
    return builder.binary(
        "fadd",
        builder.binary("fsub", one, part_of_one),
        builder.binary("fsub", other, part_of_other),
    )
