"""Convert to and from the floats that we do not compute in: f16, bf16, tf32 and the 8-bit pair."""

from __future__ import annotations

import math

from anywarp.compiler.ptx.terms import PtxValue
from anywarp.compiler.ptx.types import TYPES, PtxType


def widen(bits: PtxValue, type: PtxType) -> PtxValue:
    """The value of one element, as a float or a double."""
    if type.is_native_float:
        return bits.as_float()
    if type.name == "f16":
        return bits.as_float().to(32)
    if type.name == "tf32":
        return (bits & -(1 << 13)).as_float()
    word = bits.as_unsigned().to(32) << 32 - type.width
    if type.exponent_bits == 8:
        return word.as_float()
    magnitude = (word & 0x7FFFFFFF) >> 8 - type.exponent_bits
    rebased = magnitude + (127 - type.bias << 23)
    subnormal = (rebased + (1 << 23)).as_float() - 2.0 ** (1 - type.bias)
    value = rebased.as_float().unless(magnitude < 1 << 23, subnormal)
    special = magnitude > _largest(type) << 23 - type.fraction_bits
    value = value.unless(special, (magnitude | 0x7F800000).as_float())
    return (value.as_bits() | word & 0x80000000).as_float()


def narrow(value: PtxValue, type: PtxType, rounding: str = "rn", finite: bool = False) -> PtxValue:
    """The bits of a float or double, rounded once. With `finite`, an overflow saturates."""
    if (type.name, value.width, rounding, finite) == ("f16", 32, "rn", False):
        return value.to(16).as_bits().as_unsigned().unless(value.is_nan(), 0x7FFF)
    source = TYPES[f"f{value.width}"]
    bits = value.as_bits().as_signed()
    negative, magnitude = bits < 0, abs(value).as_bits().as_signed()
    field = (magnitude >> source.fraction_bits).max(1)
    significand = magnitude - (field - 1 << source.fraction_bits)
    exponent = field + (type.bias - source.bias)
    dropped = exponent.max(1) - exponent + (source.fraction_bits - type.fraction_bits)
    dropped = dropped.min(source.fraction_bits + 2)

    unit = bits.like(1) << dropped
    overflow = bits.like(_largest(type) + (not finite))
    if rounding == "rn":
        increment = (unit >> 1) - 1 + (significand >> dropped & 1)
    else:
        outwards = {"rz": negative.like(0), "rm": negative, "rp": ~negative}[rounding]
        increment = outwards.choose(unit - 1, 0)
        overflow = overflow.unless(~outwards & (abs(value) < math.inf), _largest(type))
    result = (exponent.max(1) - 1 << type.fraction_bits) + (significand + increment >> dropped)

    sign = 1 << type.exponent_bits + type.fraction_bits
    result = result.min(overflow) | negative.choose(bits.like(sign), 0)
    result = result.unless(value.is_nan(), sign - 1).as_unsigned().to(type.width)
    return result << type.width - sign.bit_length()


def flush(element: PtxValue, type: PtxType) -> PtxValue:
    """A subnormal becomes a zero of its sign. Takes and gives a float, or an element's bits."""
    bits, sign = element.as_bits(), 1 << type.width - 1
    tiny = (bits & sign - (1 << type.fraction_bits)).equals(0)
    flushed = bits.unless(tiny, bits & sign)
    return flushed.as_float() if element.is_float else flushed


def _largest(type: PtxType) -> int:
    """The bits of the largest finite number. e4m3 has no infinity, and a single NaN."""
    everything = 1 << type.exponent_bits + type.fraction_bits
    return everything - 2 if type.name == "e4m3" else everything - (1 << type.fraction_bits) - 1
