"""Intrinsics of our own on the bytes or halves of a word, and their meaning in plain arithmetic.

They stay whole through the optimiser and the vectorizer, so that a back end can give each to one
instruction. `include/anywarp/fields.h` declares them for the headers.

    dot8_su(a, b, c)          c plus the products of a's signed bytes and b's unsigned ones
    pick_bytes(low, high, s)  each byte of s numbers one of eight bytes, by its low three bits
    ssub_sat8(a, b)           LLVM's operation of that name on each field. A test gives a mask.
"""

from __future__ import annotations

import re
from typing import Final

from anywarp.compiler.ir.builder import Builder
from anywarp.compiler.ir.types import IntType, VectorType
from anywarp.compiler.ir.values import Instruction, Int, Value

PREFIX: Final = "llvm.anywarp.packed."
PICK_BYTES: Final = "pick_bytes"
_DOT: Final = re.compile(r"dot(8|16)_([su]{2})")
_FIELDWISE: Final = re.compile(r"(\D+)(8|16)")


def call_packed(builder: Builder, name: str, *words: Value) -> Value:
    return builder.intrinsic(f"{PREFIX.removeprefix('llvm.')}{name}", words[0].type, words)


def name_of(inst: Instruction) -> str:
    return inst.callee.removeprefix(PREFIX).partition(".")[0]


def dot_form(name: str) -> tuple[int, str] | None:
    """If this is a dot product, the bits of a field and the two operands' signs."""
    found = _DOT.fullmatch(name)
    return found and (int(found[1]), found[2])


def expand_packed(builder: Builder, inst: Instruction) -> Value:
    """Replace a call, on words or on vectors of them, with code for any processor."""
    name = name_of(inst)
    if form := dot_form(name):
        return plain_dot(builder, *form, *inst.arguments)
    if name == PICK_BYTES:
        return _pick_bytes(builder, *inst.arguments)
    found = _FIELDWISE.fullmatch(name)
    assert found
    operation, fields = found[1], [as_fields(builder, v, int(found[2])) for v in inst.arguments]
    if operation in ("add", "sub"):
        result = builder.binary(operation, *fields)
    elif operation in ("eq", "slt", "ult"):
        result = builder.cast("sext", builder.compare(operation, *fields), fields[0].type)
    else:
        result = builder.intrinsic(operation.replace("_", "."), fields[0].type, fields)
    return builder.cast("bitcast", result, inst.type)


def plain_dot(builder: Builder, bits: int, signs: str, a: Value, b: Value, total: Value) -> Value:
    for start in range(0, 32, bits):
        x, y = (field(builder, v, start, bits, sign) for v, sign in zip((a, b), signs, strict=True))
        total = builder.add(total, builder.mul(x, y))
    return total


def field(builder: Builder, word: Value, start: int, bits: int, sign: str) -> Value:
    """Some bits of a word, extended as `sign` says, which is `s` or `u`."""
    size = word.type.scalar.bits
    at_top = builder.binary("shl", word, size - bits - start)
    return builder.binary("ashr" if sign == "s" else "lshr", at_top, size - bits)


def as_fields(builder: Builder, value: Value, bits: int) -> Value:
    """The same bits as a vector of integers of another size."""
    return builder.cast("bitcast", value, VectorType(IntType(bits), 8 * value.type.size // bits))


def _pick_bytes(builder: Builder, low: Value, high: Value, selectors: Value) -> Value:
    result: Value = Int(low.type, 0)
    for start in range(0, 32, 8):
        selector = builder.binary("lshr", selectors, start)
        in_high = builder.compare("ne", builder.binary("and", selector, 4), 0)
        distance = builder.binary("shl", builder.binary("and", selector, 3), 3)
        moved = builder.binary("lshr", builder.select(in_high, high, low), distance)
        byte = builder.binary("shl", builder.binary("and", moved, 0xFF), start)
        result = builder.binary("or", byte, result)
    return result
