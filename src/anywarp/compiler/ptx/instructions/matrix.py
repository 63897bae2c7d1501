"""Matrices.

A fragment is spread over 32 lanes in groups of four. Lane `4 * g + t` holds word `t` of row `g`
of an 8 by 4 tile of words, and a register for each further tile.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Final

from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.types import I32, I64
from anywarp.compiler.ir.values import Int, Value
from anywarp.compiler.middle.matrix_forms import (
    Element,
    FragmentAccess,
    MatrixProduct,
    Spread,
    Summation,
)
from anywarp.compiler.ptx.instructions.floating import pack, unpack
from anywarp.compiler.ptx.instructions.shfl_vote_match import collective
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
_INTEGER_SUMS: Final = {
    "satfinite": Summation.SATURATING,
    "and": Summation.COUNT_AND,
    "xor": Summation.COUNT_XOR,
}


@form("ldmatrix", _TRANSFER, "d [a]")
def load_matrices(use: Operands) -> None:
    count = _COUNTS[use.choice(_COUNTS)]
    for target, word in zip(use.vector(0, count), _transfer(use, 1, count, []), strict=True):
        use.write(target, word)


@form("stmatrix", _TRANSFER, "[a] b")
def store_matrices(use: Operands) -> None:
    count = _COUNTS[use.choice(_COUNTS)]
    _transfer(use, 0, count, _words(use, 1, count, U32))


@form("movmatrix", "sync aligned m8n8 trans b16", "d a")
def transpose(use: Operands) -> PtxValue:
    _require_32_lanes(use)
    own, word = lane(use.frame), use.read(1, U32)
    sources = (((own & 3) * 2 + n) * 4 + (own >> 3) for n in range(2))
    rows = [collective(use, ops.PERMUTE, ops.FRAGMENT_KIND, _WHOLE_WARP, word, s) for s in sources]
    return join([(row >> (own & 4) * 4).to(16) for row in rows])


@form("mma", f"{_MMA} m16n8k8|m16n8k16 f16|f32 f16 f16 f16|f32", "d a b c")
@form("mma", f"{_MMA} m16n8k8|m16n8k16 f32 bf16 bf16 f32", "d a b c")
@form("mma", f"{_MMA} m16n8k4|m16n8k8 f32 tf32 tf32 f32", "d a b c")
@form("mma", f"{_MMA} m16n8k32 f32 e4m3|e5m2 e4m3|e5m2 f32", "d a b c")
@form("mma", f"{_MMA} m8n8k4|m16n8k4|m16n8k8|m16n8k16 f64 f64 f64 f64", "d a b c")
@form("mma", f"{_MMA} m8n8k16|m16n8k16|m16n8k32 satfinite? s32 u8|s8 u8|s8 s32", "d a b c")
@form("mma", f"{_MMA} m8n8k32|m16n8k32|m16n8k64 satfinite? s32 u4|s4 u4|s4 s32", "d a b c")
@form("mma", f"{_MMA} m8n8k128|m16n8k128|m16n8k256 s32 b1 b1 s32 xor|and popc", "d a b c")
def multiply_accumulate(use: Operands) -> None:
    """Floats are summed as on a Hopper GPU, or by fused multiply-adds under `--use_fast_math`."""
    _require_32_lanes(use)
    result_type, a_type, b_type, addend_type = use.types
    if use.modifiers.index("col") < use.modifiers.index("row"):
        raise PtxError("only the layout `.row.col` is supported")
    shape = next(filter(None, (re.fullmatch(r"m(\d+)n8k(\d+)", text) for text in use.modifiers)))
    rows, depth = int(shape[1]), int(shape[2])
    a = _words(use, 1, rows * depth * a_type.bits // 1024, a_type)
    b = _words(use, 2, 8 * depth * b_type.bits // 1024, b_type)
    sums = _words(use, 3, rows * 8 * addend_type.bits // 1024, addend_type)
    if a_type.is_float and a_type.bits == 8:
        sums = _add_product_of_bytes(use, a, b, sums)
    else:
        # Where the sums change type, the product is one of floats.
        sum_type = max(addend_type, result_type, key=lambda type: type.bits)
        product = _form(use, (a_type, b_type, sum_type), rows, depth)
        sums = _multiply(use, product, [*a, *b, *_convert(sums, addend_type, sum_type)])
        sums = _convert(sums, sum_type, result_type)
    if result_type.bits == 64:
        sums = [join(sums[n : n + 2]) for n in range(0, len(sums), 2)]
    for target, result in zip(use.vector(0, len(sums)), sums, strict=True):
        use.write(target, result)


def _add_product_of_bytes(
    use: Operands, a: list[PtxValue], b: list[PtxValue], sums: list[PtxValue]
) -> list[PtxValue]:
    """Hopper multiplies 8-bit floats as halves in two steps from zero, and then adds the sums."""
    half, totals = TYPES["f16"], [use.number(0)] * len(sums)
    pairs = [
        [pack(unpack(pair, TYPES[f"{type.name}x2"]), half) for pair in word.split(16)]
        for words, type in ((a, use.types[1]), (b, use.types[2]))
        for word in words
    ]
    product = _form(use, (half, half, TYPES["f32"]), 16, 16)
    for step in range(2):
        totals = _multiply(use, product, [*(pair[step] for pair in pairs), *totals])
    return [old.as_float() + new.as_float() for old, new in zip(sums, totals, strict=True)]


def _form(use: Operands, types: Sequence[PtxType], rows: int, depth: int) -> MatrixProduct:
    left, right, sums = (Element[type.name] for type in types)
    if sums is Element.s32:
        summation = _INTEGER_SUMS.get(use.choice(_INTEGER_SUMS), Summation.WRAPPING)
    else:
        fuses = sums is Element.f64 or use.frame.fast_math
        summation = Summation.FUSED if fuses else Summation.ALIGNED
    return MatrixProduct(left, right, sums, rows, 8, depth, Spread.NVIDIA, summation)


def _multiply(use: Operands, product: MatrixProduct, words: list[PtxValue]) -> list[PtxValue]:
    return _call(use, ops.MULTIPLY, product.kind, [word.value for word in words], product.words[2])


def _convert(words: list[PtxValue], source: PtxType, target: PtxType) -> list[PtxValue]:
    """Between words of two halves and words of one float."""
    if source is target:
        return words
    if source.bits == 16:
        return [value.as_bits() for word in words for value in unpack(word, TYPES["f16x2"])]
    floats = [word.as_float() for word in words]
    return [pack(floats[n : n + 2], target) for n in range(0, len(floats), 2)]


def _transfer(use: Operands, address: int, count: int, stored: list[PtxValue]) -> list[PtxValue]:
    _require_32_lanes(use)
    transposed = use.has("trans")
    lines, depth = (8, 8 * count) if transposed else (8 * count, 8)
    access = FragmentAccess(16, 2, lines, depth, transposed, strided=False, stores=bool(stored))
    own = PtxValue(use.builder, use.builder.cast("ptrtoint", use.pointer(address), I64))
    words = [use.shared_offset(own).to(32), *stored]
    operands = [ops.SHARED_WINDOW(use.builder), *(word.value for word in words)]
    return _call(use, ops.FRAGMENT, access.kind, operands, 0 if stored else count)


def _call(
    use: Operands, primitive: ops.Operation, kind: int, operands: list[Value], results: int
) -> list[PtxValue]:
    unused = [Int(I32, 0)] * (len(primitive.parameters) - 2 - len(operands))
    terms = (PtxValue(use.builder, operand) for operand in (*operands, *unused))
    words = collective(use, primitive, kind, _WHOLE_WARP, *terms).value
    return [PtxValue(use.builder, use.builder.field(words, n)) for n in range(results)]


def _require_32_lanes(use: Operands) -> None:
    if use.frame.warp_size != 32:
        raise PtxError(
            f"a fragment is spread over 32 lanes, and the warp size is {use.frame.warp_size}",
            "build with `--warp-size 32` or `-DSCALE_WARP_SIZE=32`",
        )


def _words(use: Operands, operand: int, count: int, type: PtxType) -> list[PtxValue]:
    """`count` words from the registers of a vector, of which a double's has two."""
    register = TYPES[f"b{max(type.bits, 32)}"]
    elements = use.vector(operand, count * 32 // register.bits)
    return [word for element in elements for word in use.read(element, register).split(32)]
