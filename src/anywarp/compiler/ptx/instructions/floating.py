"""Floating-point arithmetic."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Final

from anywarp.compiler.ptx.formats import flush, narrow, widen
from anywarp.compiler.ptx.operands import Operands
from anywarp.compiler.ptx.table import form
from anywarp.compiler.ptx.terms import PtxValue, join
from anywarp.compiler.ptx.types import PtxType

HALVES: Final = "f16|f16x2"
BRAIN_HALVES: Final = "bf16|bf16x2"
ROUNDING: Final = "rn|rz|rm|rp"

#: The device library's names for the directed roundings.
DIRECTED: Final = {"rz": "math::rz", "rm": "math::rd", "rp": "math::ru"}
_APPROXIMATIONS: Final = {
    "ex2": "exp2f",
    "lg2": "__log2f",
    "sin": "__sinf",
    "cos": "__cosf",
    "tanh": "__tanhf",
}


@form("add|sub|mul", f"{ROUNDING}? ftz? sat? f32", "d a b")
@form("add|sub|mul", f"{ROUNDING}? f64", "d a b")
@form("add|sub|mul", f"rn? ftz? sat? {HALVES}", "d a b")
@form("add|sub|mul", f"rn? {BRAIN_HALVES}", "d a b")
def arithmetic(use: Operands) -> PtxValue:
    """With no rounding named, an `.f32` or `.f64` product may fuse with a sum."""
    may_fuse = use.frame.may_fuse and use.type.is_native_float and not use.has("rn")
    flags = ("contract",) if may_fuse else ()

    def compute(a: PtxValue, b: PtxValue) -> PtxValue:
        if not use.has(*DIRECTED):
            return a.binary(f"f{use.opcode}", b, flags)
        if use.opcode == "mul":
            return _directed(use, "product", a, b)
        return _directed(use, "sum", a, b if use.opcode == "add" else -b)

    return _elementwise(use, compute)


@form("fma|mad", f"{ROUNDING} ftz? sat? f32", "d a b c")
@form("fma|mad", f"{ROUNDING} f64", "d a b c")
@form("fma", f"rn ftz? sat|relu? {HALVES}", "d a b c")
@form("fma", f"rn relu? {BRAIN_HALVES}", "d a b c")
def fused(use: Operands) -> PtxValue:
    def compute(a: PtxValue, b: PtxValue, c: PtxValue) -> PtxValue:
        if use.type.is_native_float:
            return _directed(use, "fused", a, b, c) if use.has(*DIRECTED) else a.call("fma", b, c)
        if use.type.element.name == "f16" and not use.has("ftz", "relu"):
            return a.to(16).call("fma", b.to(16), c.to(16)).to(32)
        width = 32 if use.type.element.name == "f16" else 64  # enough for an exact product
        return _sum_to_odd(a.to(width) * b.to(width), c.to(width))

    return _elementwise(use, compute)


@form("div", f"{ROUNDING}|approx|full ftz? f32", "d a b")
@form("div", f"{ROUNDING} f64", "d a b")
@form("rcp", f"{ROUNDING}|approx ftz? f32", "d a")
@form("rcp", f"{ROUNDING} f64", "d a")
def divide(use: Operands) -> PtxValue:
    def compute(*operands: PtxValue) -> PtxValue:
        a, b = operands if use.opcode == "div" else (operands[0].like(1), operands[0])
        if use.opcode == "div" and use.has("approx"):
            return use.frame.routines.call("__fdividef", a, b)
        return _directed(use, "quotient", a, b) if use.has(*DIRECTED) else a / b

    return _elementwise(use, compute)


@form("sqrt", f"{ROUNDING}|approx ftz? f32", "d a")
@form("sqrt", f"{ROUNDING} f64", "d a")
def square_root(use: Operands) -> PtxValue:
    directed = use.has(*DIRECTED)
    return _elementwise(use, lambda a: _directed(use, "root", a) if directed else a.call("sqrt"))


@form("rsqrt", "approx ftz? f32", "d a")
@form("rsqrt", "approx f64", "d a")
def reciprocal_root(use: Operands) -> PtxValue:
    return _elementwise(use, lambda a: a.like(1) / a.call("sqrt"))


@form("rcp|rsqrt", "approx ftz f64", "d a")
def coarse_reciprocal(use: Operands) -> PtxValue:
    def upper_half(value: PtxValue) -> PtxValue:
        return flush((value.as_bits() & -(1 << 32)).as_float(), use.type)

    value = upper_half(use.read(1))
    return upper_half(value.like(1) / (value if use.opcode == "rcp" else value.call("sqrt")))


@form("ex2|lg2|sin|cos", "approx ftz? f32", "d a")
@form("ex2", f"approx {HALVES}", "d a")
@form("ex2", f"approx ftz {BRAIN_HALVES}", "d a")
@form("tanh", f"approx f32|{HALVES}|{BRAIN_HALVES}", "d a")
def approximate(use: Operands) -> PtxValue:
    """Every `.approx` and `.full` result is within PTX's bound. Its last bits are not a GPU's."""
    return _elementwise(use, lambda a: use.frame.routines.call(_APPROXIMATIONS[use.opcode], a))


@form("abs|neg", f"ftz? f32|{HALVES}", "d a")
@form("abs|neg", f"f64|{BRAIN_HALVES}", "d a")
def change_sign(use: Operands) -> PtxValue:
    return _elementwise(use, abs if use.opcode == "abs" else PtxValue.__neg__)


@form("copysign", "f32|f64", "d sign magnitude")
def copy_sign(use: Operands) -> PtxValue:
    return use.read(2).call("copysign", use.read(1))


@form("min|max", f"ftz? NaN? f32|{HALVES}", "d a b")
@form("min|max", f"ftz? NaN? xorsign abs f32|{HALVES}", "d a b")
@form("min|max", f"NaN? {BRAIN_HALVES}", "d a b")
@form("min|max", f"NaN? xorsign abs {BRAIN_HALVES}", "d a b")
@form("min|max", "f64", "d a b")
def extreme(use: Operands) -> PtxValue:
    intrinsic = use.opcode + ("imum" if use.has("NaN") else "imumnum")

    def compute(a: PtxValue, b: PtxValue) -> PtxValue:
        if not use.has("xorsign"):
            return a.call(intrinsic, b)
        sign = (a.as_bits() ^ b.as_bits()).as_float()
        return abs(a).call(intrinsic, abs(b)).call("copysign", sign)

    return _elementwise(use, compute)


def unpack(bits: PtxValue, type: PtxType, ftz: bool = False) -> list[PtxValue]:
    """The values of a register's elements, as floats or doubles."""
    elements = bits.split(type.width) if type.count > 1 else [bits]
    return [widen(flush(e, type) if ftz else e, type.element) for e in elements]


def pack(values: Sequence[PtxValue], type: PtxType) -> PtxValue:
    return join([v if type.is_native_float else narrow(v, type.element) for v in values])


def clamp(use: Operands, value: PtxValue) -> PtxValue:
    """Apply `.sat`, which makes a NaN zero, or `.relu`, which keeps it."""
    if use.has("sat"):
        return (value > 0).choose(value.unless(value > 1, 1), 0)
    return value.unless(value <= 0, 0) if use.has("relu") else value


def _elementwise(use: Operands, compute: Callable[..., PtxValue]) -> PtxValue:
    type, ftz = use.type, use.has("ftz")

    def element(*operands: PtxValue) -> PtxValue:
        result = pack([clamp(use, compute(*operands))], type)
        if not ftz:
            return result
        if use.opcode not in ("mul", "fma", "mad"):
            return flush(result, type)
        # What only a subnormal's coarse rounding lifts to the least normal is flushed as well.
        a, b, *addend = operands
        doubled = pack([compute(a + a, b, *(c + c for c in addend))], type)
        tiny = abs(widen(doubled, type.element)) < 2.0 ** (2 - type.bias)
        return flush(result.as_bits().unless(tiny, result.as_bits() & 1 << type.width - 1), type)

    return join(list(map(element, *(unpack(source, type, ftz) for source in use.sources()))))


def _directed(use: Operands, routine: str, *operands: PtxValue) -> PtxValue:
    return use.frame.routines.call(f"math::{routine}<{DIRECTED[use.choice(DIRECTED)]}>", *operands)


def _sum_to_odd(a: PtxValue, b: PtxValue) -> PtxValue:
    """An inexact sum gets an odd last bit, so that rounding it again does no harm."""
    total = a + b
    part_of_b = total - a
    error = (a - (total - part_of_b)) + (b - part_of_b)
    bits = total.as_bits()
    truncated = bits - ((error < 0) ^ (total < 0)).to(bits.width)
    return total.unless(error.nonzero(), (truncated | 1).as_float())
