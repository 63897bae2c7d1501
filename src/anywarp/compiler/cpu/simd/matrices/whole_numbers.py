"""Tell at run time that a product of floats is one of small integers, so that nothing rounds.

Counting by matrix products makes those, and so do sums and scans by matrices of ones.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial, reduce
from typing import Final

from anywarp.compiler.cpu.simd.matrices.operands import unpack_in_order
from anywarp.compiler.cpu.simd.matrices.routines import Words, accumulate
from anywarp.compiler.cpu.simd.vectors import VectorBuilder
from anywarp.compiler.ir.types import I32, like
from anywarp.compiler.ir.values import FALSE, Int, Value
from anywarp.compiler.middle.matrix_forms import Element, MatrixProduct

#: The bits of a signed factor and of a sum. Sixteen products and the sum then fit in a float.
_FACTOR_BITS, _SUM_BITS = 10, 23
#: The float 2^23, from which on the last bit stands for one.
_WHOLE: Final = 0x4B000000


def are_small_integers(form: MatrixProduct, matrices: Sequence[Words]) -> Value:
    """Takes the operands and the sums. Other values nearly always show in the first vector."""
    builder = matrices[0].builder
    kinds = (form.left, _FACTOR_BITS), (form.right, _FACTOR_BITS), (form.sums, _SUM_BITS)

    def add_misfits(
        words: Words, kind: tuple[Element, int], number: Value, found: list[Value]
    ) -> list[Value]:
        word = words.moved(builder.mul(number, words.pitch))
        vectors = (word.load(0, n, builder.lanes) for n in range(0, form.lanes, builder.lanes))
        misfits = (_misfits(builder, vector, *kind) for vector in vectors)
        return [reduce(partial(builder.binary, "or"), misfits, found[0])]

    def all_of_them() -> list[Value]:
        found: Value = Int(builder.wide(I32), 0)
        for words, count, kind in zip(matrices, form.words, kinds, strict=True):
            (found,) = accumulate(builder, count, [found], partial(add_misfits, words, kind))
        return [builder.invert(builder.any(builder.compare("ne", found, 0)))]

    first = _misfits(builder, matrices[0].load(0, 0, builder.lanes), *kinds[0])
    shows = builder.any(builder.compare("ne", first, 0))
    return builder.usually(shows, lambda: [FALSE], all_of_them)[0]


def _misfits(builder: VectorBuilder, word: Value, element: Element, bits: int) -> Value:
    """A vector of zeros, unless an element is a fraction, is too large, or is a negative zero."""
    found: Value = Int(word.type, 0)
    for floats in unpack_in_order(builder, [word], element):
        words = like(floats.type, I32)
        offset = builder.cast("bitcast", Int(words, _WHOLE + (1 << bits - 1)), floats.type)
        moved = builder.binary("fadd", floats, offset)
        back = builder.binary("fsub", moved, offset)
        given, moved, back = (builder.cast("bitcast", v, words) for v in (floats, moved, back))
        beyond = builder.binary("xor", builder.binary("and", moved, -1 << bits), _WHOLE)
        wrong = builder.binary("or", beyond, builder.binary("xor", given, back))
        for start in range(0, words.size // 4, builder.lanes):
            part = builder.shuffle(wrong, range(start, start + builder.lanes))
            found = builder.binary("or", found, part)
    return found
