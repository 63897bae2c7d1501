"""Integer arithmetic."""

from __future__ import annotations

from typing import Final

from anywarp.compiler.ptx.operands import Operands
from anywarp.compiler.ptx.registers import PtxError
from anywarp.compiler.ptx.table import form
from anywarp.compiler.ptx.terms import PtxValue, join
from anywarp.compiler.ptx.types import TYPES

INTEGERS: Final = "u16|u32|u64|s16|s32|s64"
_WORDS: Final = "u32|u64|s32|s64"


@form("add|sub", INTEGERS, "d a b")
def add(use: Operands) -> PtxValue:
    a, b = use.sources()
    return a + b if use.opcode == "add" else a - b


@form("add|sub", "sat s32", "d a b")
def add_saturating(use: Operands) -> PtxValue:
    a, b = use.sources()
    return a.call(f"s{use.opcode}.sat", b)


@form("add", "u16x2|s16x2", "d a b")
def add_halves(use: Operands) -> PtxValue:
    a, b = (source.split(16) for source in use.sources())
    return join([x + y for x, y in zip(a, b, strict=True)])


@form("mul", f"hi|lo {INTEGERS}", "d a b")
@form("mul", "wide u16|u32|s16|s32", "d a b")
@form("mul24", "hi|lo u32|s32", "d a b")
def multiply(use: Operands) -> PtxValue:
    a, b = use.read(1), use.read(2)
    if use.opcode.endswith("24"):
        product = (a << 8 >> 8).to(64) * (b << 8 >> 8).to(64)
        return (product >> (16 if use.has("hi") else 0)).to(32)
    if use.has("lo"):
        return a * b
    if a.width == 64:
        return _high_product(a, b)
    product = a.to(2 * a.width) * b.to(2 * a.width)
    return product if use.has("wide") else (product >> a.width).to(a.width)


@form("mad", f"hi|lo {INTEGERS}", "d a b c")
@form("mad", "wide u16|u32|s16|s32", "d a b c")
@form("mad24", "hi|lo u32|s32", "d a b c")
@form("mad|mad24", "hi sat s32", "d a b c")
def multiply_add(use: Operands) -> PtxValue:
    product = multiply(use)
    addend = use.read(3, TYPES[f"{use.type.name[0]}{product.width}"])
    return product.call("sadd.sat", addend) if use.has("sat") else product + addend


@form("add|sub", f"cc {_WORDS}", "d a b")
@form("addc|subc", f"cc? {_WORDS}", "d a b")
@form("mad", f"hi|lo cc {_WORDS}", "d a b c")
@form("madc", f"hi|lo cc? {_WORDS}", "d a b c")
def with_carry(use: Operands) -> PtxValue:
    """The carry flag lasts from one `asm` statement to the next, through inlined calls too."""
    frame, subtracts = use.frame, use.opcode.startswith("sub")
    a, b = (multiply(use), use.read(3)) if use.has("hi", "lo") else use.sources()
    # As in the hardware, a subtraction adds the complement, so a borrow is a missing carry.
    a, b = a.as_unsigned(), ~b if subtracts else b
    if not use.opcode.endswith("c"):
        carry = use.number(subtracts, 1)
    elif frame.carry_is_set:
        carry = frame.carry.read()
    else:
        raise PtxError(
            "no instruction before it in this function sets the carry flag",
            "put the whole chain in one `asm` statement",
        )
    partial = a + b
    total = partial + carry.to(a.width)
    if use.has("cc"):
        frame.carry.write((partial < a) | (total < partial))
        frame.carry_is_set = True
    return total


@form("div|rem", INTEGERS, "d a b")
def divide(use: Operands) -> PtxValue:
    a, b = use.sources()
    return b.nonzero().choose(a / b if use.opcode == "div" else a % b, -1)


@form("abs|neg", "s16|s32|s64", "d a")
def change_sign(use: Operands) -> PtxValue:
    return abs(use.read(1)) if use.opcode == "abs" else -use.read(1)


@form("min|max", f"{INTEGERS}|u16x2|s16x2", "d a b")
@form("min|max", "relu s32|s16x2", "d a b")
def extreme(use: Operands) -> PtxValue:
    a, b = (source.split(use.type.width) for source in use.sources())
    results = list(map(PtxValue.min if use.opcode == "min" else PtxValue.max, a, b))
    return join([result.max(0) if use.has("relu") else result for result in results])


@form("sad", INTEGERS, "d a b c")
def add_distance(use: Operands) -> PtxValue:
    a, b, c = use.sources()
    return c + (a.max(b) - a.min(b))


@form("dp4a", "u32|s32 u32|s32", "d a b c")
@form("dp2a", "lo|hi u32|s32 u32|s32", "d a b c")
def packed_dot(use: Operands) -> PtxValue:
    a, b, total = use.read(1, use.types[0]), use.read(2, use.types[1]), use.read(3)
    first, second = (type.name[0] for type in use.types)
    if use.opcode == "dp4a":
        return a.packed(f"dot8_{first}{second}", b, total)
    pair = b.split(8)[2:] if use.has("hi") else b.split(8)[:2]
    return a.packed(f"dot16_{first}s", join([byte.to(16) for byte in pair]), total)


def _high_product(a: PtxValue, b: PtxValue) -> PtxValue:
    """By halves, because vector units have no 128-bit product."""
    (a_low, a_high), (b_low, b_high) = (
        [half.to(64) for half in term.as_unsigned().split(32)] for term in (a, b)
    )
    first = a_high * b_low + (a_low * b_low >> 32)
    second = a_low * b_high + (first & 0xFFFFFFFF)
    high = a_high * b_high + (first >> 32) + (second >> 32)
    return (high - (a >> 63 & b) - (b >> 63 & a)).as_signed() if a.signed else high
