"""Logic, shifts and bit fields."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import Final

from anywarp.compiler.middle.packed import PICK_BYTES
from anywarp.compiler.ptx.operands import Operands
from anywarp.compiler.ptx.table import form
from anywarp.compiler.ptx.terms import PtxValue
from anywarp.compiler.ptx.types import PRED, S32, U32

LOGIC: Final[dict[str, Callable[[PtxValue, PtxValue], PtxValue]]] = {
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
}

#: The selectors that each mode of `prmt` stands for, by the low two bits of `c`.
_PERMUTATIONS: Final = {
    "f4e": (0x3210, 0x4321, 0x5432, 0x6543),
    "b4e": (0x5670, 0x6701, 0x7012, 0x0123),
    "rc8": (0x0000, 0x1111, 0x2222, 0x3333),
    "ecl": (0x3210, 0x3211, 0x3222, 0x3333),
    "ecr": (0x0000, 0x1110, 0x2210, 0x3210),
    "rc16": (0x1010, 0x3232, 0x1010, 0x3232),
}


@form("and|or|xor", "pred|b16|b32|b64", "d a b")
def logic(use: Operands) -> PtxValue:
    return LOGIC[use.opcode](*use.sources())


@form("not", "pred|b16|b32|b64", "d a")
def complement(use: Operands) -> PtxValue:
    return ~use.read(1)


@form("cnot", "b16|b32|b64", "d a")
def logical_not(use: Operands) -> PtxValue:
    return use.read(1).equals(0)


@form("lop3", "b32", "d a b c table")
@form("lop3", "and|or b32", "d|p a b c table q")
def look_up(use: Operands) -> PtxValue | None:
    result = _truth_table(use.immediate(4) & 0xFF, [use.read(n) for n in (1, 2, 3)], use.number(0))
    if not (combine := use.choice(LOGIC)):
        return result
    use.write_pair(result, LOGIC[combine](result.nonzero(), use.read(5, PRED)))
    return None


@form("shl", "b16|b32|b64", "d a b")
@form("shr", "b16|b32|b64|u16|u32|u64|s16|s32|s64", "d a b")
def shift(use: Operands) -> PtxValue:
    value, amount = use.read(1), use.read(2, U32)
    return value << amount if use.opcode == "shl" else value >> amount


@form("shf", "l|r clamp|wrap b32", "d a b c")
def funnel_shift(use: Operands) -> PtxValue:
    low, high, amount = use.sources()
    result = high.call("fshl" if use.has("l") else "fshr", low, amount)
    return result.unless(amount > 31, low if use.has("l") else high) if use.has("clamp") else result


@form("popc", "b32|b64", "d a")
def count_ones(use: Operands) -> PtxValue:
    return use.read(1).call("ctpop").to(32)


@form("clz", "b32|b64", "d a")
def count_leading_zeros(use: Operands) -> PtxValue:
    return _leading_zeros(use.read(1))


@form("brev", "b32|b64", "d a")
def reverse(use: Operands) -> PtxValue:
    return use.read(1).call("bitreverse")


@form("bfind", "shiftamt? u32|u64|s32|s64", "d a")
def find_top_bit(use: Operands) -> PtxValue:
    value = use.read(1)
    value = value ^ value >> value.width - 1 if value.signed else value
    zeros = _leading_zeros(value)
    found = zeros if use.has("shiftamt") else zeros.like(value.width - 1) - zeros
    return value.nonzero().choose(found, -1)


@form("fns", "b32", "d mask base offset")
def find_nth_set(use: Operands) -> PtxValue:
    return use.frame.routines.call("__fns", use.read(1), use.read(2), use.read(3, S32))


@form("bfe", "u32|u64|s32|s64", "d a start length")
def extract_field(use: Operands) -> PtxValue:
    value, start, length = use.read(1), _field_operand(use, 2), _field_operand(use, 3)
    field = _low_bits(value >> start, length.min(value.width))
    return length.nonzero().choose(field, 0)


@form("bfi", "b32|b64", "d field base start length")
def insert_field(use: Operands) -> PtxValue:
    field, base, start = use.read(1), use.read(2), _field_operand(use, 3)
    mask = ~(base.like(-1) << _field_operand(use, 4)) << start
    return base & ~mask | field << start & mask


@form("szext", "clamp|wrap u32|s32", "d a length")
def extend_field(use: Operands) -> PtxValue:
    length = _bit_count(use, 2)
    return length.nonzero().choose(_low_bits(use.read(1), length), 0)


@form("bmsk", "clamp|wrap b32", "d start length")
def make_mask(use: Operands) -> PtxValue:
    return ~(use.number(-1) << _bit_count(use, 2)) << _bit_count(use, 1)


@form("prmt", f"b32 {'|'.join(_PERMUTATIONS)}?", "d a b c")
def permute_bytes(use: Operands) -> PtxValue:
    low, high, selectors = use.sources()
    if mode := use.choice(_PERMUTATIONS):
        rows = sum(row << 16 * n for n, row in enumerate(_PERMUTATIONS[mode]))
        selectors = (use.number(rows, 64) >> (selectors & 3) * 16).to(32)
    pairs = selectors & 0xFF | (selectors & 0xFF00) << 8
    choices = (pairs | pairs << 4) & 0x0F0F0F0F
    picked = low.packed(PICK_BYTES, high, choices)
    takes_sign = (choices >> 3 & 0x01010101) * 0xFF
    return picked & ~takes_sign | picked.packed("slt8", 0) & takes_sign


def _truth_table(table: int, inputs: Sequence[PtxValue], zero: PtxValue) -> PtxValue:
    """The function whose value for each setting of the inputs is a bit of `table`."""
    if not inputs:
        return zero.like(-table)
    half = 1 << len(inputs) - 1
    when_clear, when_set = table & (1 << half) - 1, table >> half
    result = _truth_table(when_clear, inputs[1:], zero)
    if when_clear == when_set:
        return result
    return result ^ inputs[0] & _truth_table(when_clear ^ when_set, inputs[1:], zero)


def _leading_zeros(value: PtxValue) -> PtxValue:
    return value.call("ctlz", value.constant(0, 1)).as_unsigned().to(32)


def _low_bits(value: PtxValue, length: PtxValue) -> PtxValue:
    spare = length.like(value.width) - length
    return value << spare >> spare


def _field_operand(use: Operands, position: int) -> PtxValue:
    """An H100 reads the low byte, as PTX says, only for 32-bit fields."""
    return use.read(position, U32) & (0xFF if use.type.bits == 32 else -1)


def _bit_count(use: Operands, position: int) -> PtxValue:
    count = use.read(position, U32)
    return count.min(32) if use.has("clamp") else count & 31
