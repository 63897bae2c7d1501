"""Give dot products and byte permutes on vectors to the processor's instructions for them.

Scalars keep their plain arithmetic, so the threads executor can judge these.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from anywarp.compiler.cpu.target import CpuTarget
from anywarp.compiler.ir.builder import Builder
from anywarp.compiler.ir.types import I8, Type, VectorType
from anywarp.compiler.ir.values import Instruction, Int, Value, int_vector
from anywarp.compiler.middle import packed
from anywarp.compiler.middle.packed import as_fields


def spell_packed(target: CpuTarget, builder: Builder, inst: Instruction) -> Value:
    name = packed.name_of(inst)
    if form := packed.dot_form(name):
        return vector_dot(builder, target, *form, *inst.arguments)
    if name == packed.PICK_BYTES and fits(target.narrow.byte_shuffles, inst.type):
        return _pick_bytes(builder, target, *inst.arguments)
    return packed.expand_packed(builder, inst)


def vector_dot(
    builder: Builder, target: CpuTarget, bits: int, signs: str, a: Value, b: Value, total: Value
) -> Value:
    """Add to each word of `total` the products of the fields of `a` and `b`."""
    byte_dots, pair_dots = target.narrow.byte_dots, target.narrow.pair_dots
    if not fits(pair_dots, a.type):
        return packed.plain_dot(builder, bits, signs, a, b, total)
    if bits == 8 and not fits(byte_dots, a.type):
        halves = (split_bytes(builder, v, sign) for v, sign in zip((a, b), signs, strict=True))
        for x, y in zip(*halves, strict=True):
            total = vector_dot(builder, target, 16, "ss", x, y, total)
        return total
    native = "us" if bits == 8 else "ss"
    if signs == native:
        fields = [as_fields(builder, word, bits) for word in (a, b)]
        if bits == 8:
            return by_registers(builder, byte_dots, total.type, [total, *fields])
        return builder.add(total, by_registers(builder, pair_dots, total.type, fields))
    if signs[1] != native[1] and signs[0] == native[1]:
        return vector_dot(builder, target, bits, signs[::-1], b, a, total)
    # Flipping a field's top bit changes its sign, and adds what that bit alone then stands for.
    which, zero = int(signs[0] == native[0]), Int(total.type, 0)
    tops, signs = Int(a.type, 0x80808080 if bits == 8 else 0x80008000), _flipped(signs, which)
    flipped, excess = [a, b], [a, b]
    flipped[which], excess[which] = builder.binary("xor", flipped[which], tops), tops
    surplus = vector_dot(builder, target, bits, signs, excess[0], excess[1], zero)
    total = builder.binary("sub", total, surplus)
    return vector_dot(builder, target, bits, signs, flipped[0], flipped[1], total)


def split_bytes(builder: Builder, words: Value, sign: str) -> list[Value]:
    """Words of the even bytes and of the odd ones, each extended to 16 bits."""
    halves = as_fields(builder, words, 16)
    parts = (packed.field(builder, halves, start, 8, sign) for start in (0, 8))
    return [builder.cast("bitcast", part, words.type) for part in parts]


def fits(intrinsics: Mapping[int, str], type: Type) -> bool:
    """Whether a vector fills whole registers of one of the intrinsics."""
    return isinstance(type, VectorType) and any(lanes <= type.count for lanes in intrinsics)


def by_registers(
    builder: Builder,
    intrinsics: Mapping[int, str],
    result: Type,
    vectors: Sequence[Value],
    *constants: Value,
) -> Value:
    """Call the widest intrinsic that fits on each piece of the vectors, and join the results."""
    words = max(words for words in intrinsics if 4 * words <= result.size)

    def pieces(vector: Value) -> list[Value]:
        count = 4 * words // vector.type.scalar.size
        starts = range(0, vector.type.size // vector.type.scalar.size, count)
        return [builder.shuffle(vector, range(start, start + count)) for start in starts]

    part = VectorType(result.scalar, 4 * words // result.scalar.size)
    calls = [
        builder.intrinsic(intrinsics[words], part, [*given, *constants], overloads=[])
        for given in zip(*map(pieces, vectors), strict=True)
    ]
    return builder.concatenate(calls)


def _flipped(signs: str, which: int) -> str:
    return signs[:which] + {"s": "u", "u": "s"}[signs[which]] + signs[which + 1 :]


def _pick_bytes(
    builder: Builder, target: CpuTarget, low: Value, high: Value, selectors: Value
) -> Value:
    """The instruction picks among the 16 bytes of four neighbouring lanes."""
    choices = as_fields(builder, selectors, 8)
    own_word = int_vector(I8, (byte & 12 for byte in range(choices.type.size)))
    places = builder.binary("or", builder.binary("and", choices, 3), own_word)
    from_low, from_high = (
        by_registers(builder, target.narrow.byte_shuffles, choices.type, [table, places])
        for table in (as_fields(builder, low, 8), as_fields(builder, high, 8))
    )
    in_high = builder.compare("ne", builder.binary("and", choices, 4), 0)
    picked = builder.select(in_high, from_high, from_low)
    return builder.cast("bitcast", picked, low.type)
