"""Compute a fused multiply-add of halves in floats. LLVM would round twice, or go lane by lane."""

from __future__ import annotations

import re
from functools import partial

from anywarp.compiler.cpu.packed import by_registers, fits
from anywarp.compiler.cpu.target import DOWNWARDS, UPWARDS, CpuTarget
from anywarp.compiler.ir.builder import Builder, rewrite_calls
from anywarp.compiler.ir.types import F32, I1, I32, VectorType, like
from anywarp.compiler.ir.values import Instruction, Int, Module, Value, zero

_HALF_FMA = re.compile(r"llvm\.fma\.(v\d+)?f16")


def expand_half_fmas(module: Module, target: CpuTarget) -> None:
    """Runs after the vectorizer, on scalars and on vectors."""
    for name in [name for name in module.functions if _HALF_FMA.fullmatch(name)]:
        rewrite_calls(module, name, partial(_expand, target))


def _expand(target: CpuTarget, builder: Builder, inst: Instruction) -> Value | None:
    """The result is rounded to odd as a float, which the last rounding then undoes."""
    if target.narrow.half_fma and isinstance(inst.type, VectorType):
        return None
    terms = [builder.cast("fpext", value, F32) for value in inst.arguments]
    if fits(target.narrow.directed_fmas, inst.type):
        rounded = _odd_neighbour(builder, target, terms)
    else:
        rounded = _odd_by_residual(builder, *terms)
    return builder.cast("fptrunc", rounded, inst.type)


def _odd_neighbour(builder: Builder, target: CpuTarget, terms: list[Value]) -> Value:
    def rounded(direction: int) -> Value:
        return by_registers(
            builder, target.narrow.directed_fmas, terms[0].type, terms, Int(I32, direction)
        )

    below = rounded(DOWNWARDS)
    is_odd = builder.cast("trunc", _bits(builder, below), I1)
    return builder.select(is_odd, below, rounded(UPWARDS))


def _odd_by_residual(builder: Builder, left: Value, right: Value, addend: Value) -> Value:
    """A float holds the product exactly."""
    product = builder.binary("fmul", left, right)
    total = builder.binary("fadd", product, addend)
    residual = _residual(builder, product, addend, total)
    inexact = builder.compare("one", residual, zero(total.type))
    bits = _bits(builder, total)
    too_large = builder.binary("lshr", builder.binary("xor", bits, _bits(builder, residual)), 31)
    odd = builder.binary("or", builder.binary("sub", bits, too_large), 1)
    return builder.cast("bitcast", builder.select(inexact, odd, bits), total.type)


def _bits(builder: Builder, floats: Value) -> Value:
    return builder.cast("bitcast", floats, like(floats.type, I32))


def _residual(builder: Builder, one: Value, other: Value, total: Value) -> Value:
    """What rounding took from `one + other`, by Knuth's two-sum."""
    part_of_other = builder.binary("fsub", total, one)
    part_of_one = builder.binary("fsub", total, part_of_other)
    return builder.binary(
        "fadd",
        builder.binary("fsub", one, part_of_one),
        builder.binary("fsub", other, part_of_other),
    )
