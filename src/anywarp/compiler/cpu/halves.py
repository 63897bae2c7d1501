"""Compute a fused multiply-add of 16-bit floats as one of floats, rounded to odd.

The last rounding then undoes that one. LLVM would round twice, or go lane by lane.
"""

from __future__ import annotations

import re
from functools import partial

from anywarp.compiler.cpu.packed import by_registers, fits
from anywarp.compiler.cpu.target import DOWNWARDS, UPWARDS, CpuTarget
from anywarp.compiler.ir.builder import Builder, rewrite_calls
from anywarp.compiler.ir.types import F32, I1, I32, VectorType, like
from anywarp.compiler.ir.values import Instruction, Int, Module, Value, zero
from anywarp.compiler.middle.packed import PREFIX, call_packed

_ODD_FMA = "odd_fma"
_HALF_FMA = re.compile(r"llvm\.fma\.(v\d+)?f16")


def odd_fma(builder: Builder, *terms: Value) -> Value:
    """For floats of any size, on a processor that has directed rounding."""
    return call_packed(builder, _ODD_FMA, *terms)


def expand_half_fmas(module: Module, target: CpuTarget) -> None:
    """Runs after the vectorizer, on scalars and on vectors."""
    for name in [name for name in module.functions if _HALF_FMA.fullmatch(name)]:
        rewrite_calls(module, name, partial(_expand, target))
    rewrite_calls(module, f"{PREFIX}{_ODD_FMA}.", partial(_spell_odd_fma, target))


def _expand(target: CpuTarget, builder: Builder, inst: Instruction) -> Value | None:
    if target.narrow.half_fma and isinstance(inst.type, VectorType):
        return None
    terms = [builder.cast("fpext", value, F32) for value in inst.arguments]
    if fits(target.narrow.directed_fmas, inst.type):
        rounded = _odd_neighbour(builder, target, terms)
    else:
        rounded = _odd_by_residual(builder, *terms)
    return builder.cast("fptrunc", rounded, inst.type)


def _spell_odd_fma(target: CpuTarget, builder: Builder, inst: Instruction) -> Value:
    """Fewer lanes than a register has are repeated to fill it."""
    count, is_vector = inst.type.size // F32.size, isinstance(inst.type, VectorType)
    lanes = [lane % count for lane in range(max(count, *target.narrow.directed_fmas))]
    vectors = (term if is_vector else builder.splat(term, 1) for term in inst.arguments)
    result = _odd_neighbour(builder, target, [builder.shuffle(v, lanes) for v in vectors])
    return builder.shuffle(result, range(count)) if is_vector else builder.lane(result, Int(I32, 0))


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
