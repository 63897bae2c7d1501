"""Matrices.

A fragment is spread over 32 lanes in groups of four. Lane `4 * g + t` holds word `t` of row `g`
of an 8 by 4 tile of words, and a register for each further tile.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from typing import Final

from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.types import I64, IntType
from anywarp.compiler.ir.values import Int, Value
from anywarp.compiler.ptx.instructions.bits import LOGIC
from anywarp.compiler.ptx.instructions.floating import pack, unpack
from anywarp.compiler.ptx.instructions.integer import dot
from anywarp.compiler.ptx.instructions.shfl_vote_match import collective, synchronize
from anywarp.compiler.ptx.operands import Operands
from anywarp.compiler.ptx.registers import PtxError
from anywarp.compiler.ptx.special import lane
from anywarp.compiler.ptx.table import form
from anywarp.compiler.ptx.terms import PtxValue, join
from anywarp.compiler.ptx.types import TYPES, U32, PtxType

_WHOLE_WARP: Final = Int(I64, 2**32 - 1)
_COUNTS: Final = {"x1": 1, "x2": 2, "x4": 4}
_TRANSFER: Final = "sync aligned m8n8 x1|x2|x4 trans? shared|shared::cta? b16"
_MMA: Final = "sync aligned row col"


@form("ldmatrix", _TRANSFER, "d [a]")
def load_matrices(use: Operands) -> None:
    builder, count = use.builder, _COUNTS[use.choice(_COUNTS)]
    for target, places in zip(use.vector(0, count), _places(use, 1, count), strict=True):
        type = IntType(32 // len(places))
        use.write(target, join([PtxValue(builder, builder.load(type, place)) for place in places]))
    synchronize(use, _WHOLE_WARP)


@form("stmatrix", _TRANSFER, "[a] b")
def store_matrices(use: Operands) -> None:
    count = _COUNTS[use.choice(_COUNTS)]
    for source, places in zip(use.vector(1, count), _places(use, 0, count), strict=True):
        for part, place in zip(use.read(source, U32).split(32 // len(places)), places, strict=True):
            use.builder.store(part.value, place)
    synchronize(use, _WHOLE_WARP)


@form("movmatrix", "sync aligned m8n8 trans b16", "d a")
def transpose(use: Operands) -> PtxValue:
    (group, member), word = _position(use), use.read(1, U32)
    rows = [_fetch(use, word, (member * 2 + n) * 4 + (group >> 1)) for n in range(2)]
    return join([(row >> (group & 1) * 16).to(16) for row in rows])


@form("mma", f"{_MMA} m16n8k8|m16n8k16 f16|f32 f16 f16 f16|f32", "d a b c")
@form("mma", f"{_MMA} m16n8k8|m16n8k16 f32 bf16 bf16 f32", "d a b c")
@form("mma", f"{_MMA} m16n8k4|m16n8k8 f32 tf32 tf32 f32", "d a b c")
@form("mma", f"{_MMA} m16n8k32 f32 e4m3|e5m2 e4m3|e5m2 f32", "d a b c")
@form("mma", f"{_MMA} m8n8k4|m16n8k4|m16n8k8|m16n8k16 f64 f64 f64 f64", "d a b c")
@form("mma", f"{_MMA} m8n8k16|m16n8k16|m16n8k32 satfinite? s32 u8|s8 u8|s8 s32", "d a b c")
@form("mma", f"{_MMA} m8n8k32|m16n8k32|m16n8k64 satfinite? s32 u4|s4 u4|s4 s32", "d a b c")
@form("mma", f"{_MMA} m8n8k128|m16n8k128|m16n8k256 s32 b1 b1 s32 xor|and popc", "d a b c")
def multiply_accumulate(use: Operands) -> None:
    """Floats are summed by fused multiply-adds, so the last bits of an inexact sum may differ."""
    result_type, a_type, b_type, addend_type = use.types
    if use.modifiers.index("col") < use.modifiers.index("row"):
        raise PtxError("only the layout `.row.col` is supported")
    shape = next(filter(None, (re.fullmatch(r"m(\d+)n8k(\d+)", text) for text in use.modifiers)))
    halves, tiles = int(shape[1]) // 8, int(shape[2]) * a_type.bits // max(128, 4 * a_type.bits)
    group, member = _position(use)
    a = [_items(word, a_type) for word in _words(use, 1, halves * tiles, a_type)]
    b = [_items(word, b_type) for word in _words(use, 2, tiles, b_type)]
    rows = [_line(use, a[half::halves], group) for half in range(halves)]
    columns = [_line(use, b, member * 2 + n) for n in range(2)]

    addends = _words(use, 3, halves * (1 if addend_type.bits == 16 else 2), addend_type)
    totals = (total for word in addends for total in _items(word, addend_type))
    results = [_dot(use, row, column, next(totals)) for row in rows for column in columns]
    if result_type.bits == 16:
        results = [pack(results[n : n + 2], result_type) for n in range(0, len(results), 2)]
    for target, result in zip(use.vector(0, len(results)), results, strict=True):
        use.write(target, result)


def _position(use: Operands) -> tuple[PtxValue, PtxValue]:
    if use.frame.warp_size != 32:
        raise PtxError(
            f"a fragment is spread over 32 lanes, and the warp size is {use.frame.warp_size}",
            "build with `--warp-size 32` or `-DSCALE_WARP_SIZE=32`",
        )
    own = lane(use.frame)
    return own >> 2, own & 3


def _fetch(use: Operands, value: PtxValue, source: PtxValue) -> PtxValue:
    permute = partial(collective, use, ops.PERMUTE, ops.FRAGMENT_KIND, _WHOLE_WARP)
    bits = join([permute(word, source) for word in value.as_bits().split(32)])
    return bits.as_float() if value.is_float else bits.as_signed(value.signed)


def _places(use: Operands, operand: int, count: int) -> list[list[Value]]:
    """Where this lane's word of each matrix lies: in one piece, or in two if transposed."""
    group, member = _position(use)
    own = PtxValue(use.builder, use.builder.cast("ptrtoint", use.pointer(operand), I64))
    own_row = use.shared_offset(own).to(32)
    cells = [(group, member * 4)]
    if use.has("trans"):
        cells = [(member * 2 + n, group * 2) for n in range(2)]
    return [
        [use.shared_pointer(_fetch(use, own_row, row + 8 * matrix) + byte) for row, byte in cells]
        for matrix in range(count)
    ]


def _words(use: Operands, operand: int, count: int, type: PtxType) -> list[PtxValue]:
    word = TYPES[f"b{max(type.bits, 32)}"]
    return [use.read(element, word) for element in use.vector(operand, count)]


def _items(word: PtxValue, type: PtxType) -> list[PtxValue]:
    """Floats are widened before they travel, which does it once. Integers travel packed."""
    if type.is_float:
        return [unpack(part, type)[0] for part in word.split(type.bits)]
    return [word.as_signed(type.signed)]


def _line(use: Operands, tiles: Sequence[list[PtxValue]], group: PtxValue) -> list[PtxValue]:
    """A whole row of A or column of B, from the four lanes of a group."""
    sources = [group * 4 + member for member in range(4)]
    return [_fetch(use, item, source) for tile in tiles for source in sources for item in tile]


def _dot(use: Operands, row: list[PtxValue], column: list[PtxValue], total: PtxValue) -> PtxValue:
    width = use.types[1].bits
    total = total.to(64) if use.has("satfinite") else total
    for a, b in zip(row, column, strict=True):
        if a.is_float:
            total = a.call("fma", b, total)
        elif width == 1:
            total += LOGIC[use.choice(LOGIC)](a, b).call("ctpop")
        else:
            total = dot(a.split(width), b.split(width), total)
    return total.saturate(32, True).to(32) if use.has("satfinite") else total
