"""Moves and conversions."""

from __future__ import annotations

import math
from typing import Final

from anywarp.compiler.ptx.formats import flush, narrow
from anywarp.compiler.ptx.instructions.floating import DIRECTED, ROUNDING, clamp, unpack
from anywarp.compiler.ptx.operands import Operands
from anywarp.compiler.ptx.table import form
from anywarp.compiler.ptx.terms import PtxValue, join
from anywarp.compiler.ptx.types import S32, TYPES, U32

_INTEGERS: Final = "u8|u16|u32|u64|s8|s16|s32|s64"
_FLOATS: Final = "f16|bf16|f32|f64"
_MOVED: Final = "b16|b32|b64|u16|u32|u64|s16|s32|s64|f32|f64"
_TO_WHOLE: Final = {"rni": "roundeven", "rzi": "trunc", "rmi": "floor", "rpi": "ceil"}
_WHOLE_ROUNDING: Final = "|".join(_TO_WHOLE)


@form("mov", f"pred|b128|{_MOVED}", "d a")
def move(use: Operands) -> PtxValue:
    """Either side may be a vector in braces, to pack or unpack."""
    return use.whole(1) if use.is_lane_mask(1) else use.read(1)


@form("mov", f"v2|v4 {_MOVED}", "d a")
def move_vector(use: Operands) -> None:
    values = [use.read(source) for source in use.vector(1, use.vector_length)]
    for target, value in zip(use.vector(0, use.vector_length), values, strict=True):
        use.write(target, value)


@form("cvt", f"sat? {_INTEGERS} {_INTEGERS}", "d a")
def between_integers(use: Operands) -> PtxValue:
    target, source = use.types
    value = use.read(1, source)
    value = value.saturate(target.bits, target.signed) if use.has("sat") else value
    return value.to(target.bits).as_signed(target.signed)


@form("cvt", f"{_WHOLE_ROUNDING} ftz? sat? {_INTEGERS} {_FLOATS}", "d a")
def float_to_integer(use: Operands) -> PtxValue:
    target, source = use.types
    value = _float_source(use).call(_TO_WHOLE[use.choice(_TO_WHOLE)])
    result = value.to_integer(max(target.bits, 32), target.signed)
    result = result.saturate(target.bits, target.signed).to(target.bits)
    return result.unless(value.is_nan(), 1 << target.bits - 1) if source.bits == 64 else result


@form("cvt", f"{ROUNDING} ftz? sat? {_FLOATS} {_INTEGERS}", "d a")
def integer_to_float(use: Operands) -> PtxValue:
    target, source = use.types
    value = use.read(1, source).to(max(source.bits, 32))
    if not target.is_native_float:
        if source.bits == 64:  # gather the bits that a double would round away into one
            gathered = (value | (value & 0x7FF) + 0x7FF) & -0x800
            value = value.unless(abs(value.to_float(64)) >= 2.0**53, gathered)
        return _rounded(use, value.to_float(64))
    result = value.to_float(target.bits)
    if mode := DIRECTED.get(use.choice(DIRECTED)):
        routine = f"math::from_integer<{mode}, {result.value.type}>"
        result = use.frame.routines.call(routine, value, like=result)
    return clamp(use, result)


@form("cvt", f"{ROUNDING}|{_WHOLE_ROUNDING}? ftz? sat? {_FLOATS} {_FLOATS}", "d a")
def between_floats(use: Operands) -> PtxValue:
    value = _float_source(use)
    result = _rounded(use, value.call(_TO_WHOLE[how]) if (how := use.choice(_TO_WHOLE)) else value)
    if value.width == 64 and result.width == 16 and not use.has("sat"):  # a NaN keeps its sign
        return result | (value.as_bits() >> 48).to(16) & 0x8000
    return result


@form("cvt", "rn|rz relu? satfinite? f16|bf16 f32", "d a")
@form("cvt", "rn|rz relu? satfinite? f16x2|bf16x2 f32", "d a b")
@form("cvt", "rn|rz relu? satfinite? tf32 f32", "d a")
@form("cvt", "rn relu? satfinite e4m3x2|e5m2x2 f32", "d a b")
@form("cvt", "rn relu? satfinite e4m3x2|e5m2x2 f16x2", "d a")
@form("cvt", "rn relu? f16x2 e4m3x2|e5m2x2", "d a")
def to_small_floats(use: Operands) -> PtxValue:
    source = use.types[1]
    values = [value for bits in reversed(use.sources(source)) for value in unpack(bits, source)]
    return join([_rounded(use, value) for value in values])


@form("cvt", "rna satfinite? tf32 f32", "d a")
def to_tf32_ties_away(use: Operands) -> PtxValue:
    bits = use.read(1, U32)
    rounded = bits.unless(abs(bits.as_float()) < math.inf, bits + 0x1000) & -0x2000
    if use.has("satfinite"):
        return (abs(rounded.as_float()) < math.inf).choose(rounded, rounded - 0x2000)
    return rounded


@form("cvt", "pack sat u16|s16 s32", "d a b")
@form("cvt", "pack sat u2|s2|u4|s4|u8|s8 s32 b32", "d a b c")
def pack_integers(use: Operands) -> PtxValue:
    width, signed = use.type.bits, use.type.signed
    high, low = (use.read(n, S32).saturate(width, signed) & (1 << width) - 1 for n in (1, 2))
    packed = (high << width | low).as_unsigned()
    return packed if width == 16 else packed | use.read(3, U32) << 2 * width


def _float_source(use: Operands) -> PtxValue:
    target, source = use.types
    ftz = use.has("ftz") and source.name == "f32" and target.name != "f16"
    return unpack(use.read(1, source), source, ftz)[0]


def _rounded(use: Operands, value: PtxValue) -> PtxValue:
    """`value` as one element of the instruction's result."""
    target, value = use.type.element, clamp(use, value)
    if not target.is_native_float:
        return narrow(value, target, use.choice(DIRECTED) or "rn", use.has("satfinite"))
    result = value.to(target.bits)
    if value.width > result.width and (mode := DIRECTED.get(use.choice(DIRECTED))):
        result = use.frame.routines.call(f"math::narrow<{mode}>", value, like=result)
    return flush(result, target) if use.has("ftz") and target is TYPES["f32"] else result
