"""Add products one after another: by fused multiply-adds, or as integers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from anywarp.compiler.cpu.packed import fits, split_bytes, vector_dot
from anywarp.compiler.cpu.simd.matrices.operands import Addition, unpack, unpack_in_order
from anywarp.compiler.cpu.simd.matrices.routines import Words
from anywarp.compiler.cpu.simd.matrices.staging import Broadcasts
from anywarp.compiler.cpu.target import CpuTarget
from anywarp.compiler.ir.types import I32
from anywarp.compiler.ir.values import Int, Value
from anywarp.compiler.middle.matrix_forms import Element, MatrixProduct, Summation
from anywarp.compiler.middle.packed import as_fields, field

_TOP_BITS: Final = 0x80808080


class ChainedSums:
    def __init__(self, target: CpuTarget, form: MatrixProduct, right: Words) -> None:
        builder = self._builder = right.builder
        self._target, self._form = target, form
        self._takes_fields = form.summation in (Summation.WRAPPING, Summation.SATURATING)
        self._bits = 8 if fits(target.narrow.byte_dots, builder.wide(I32)) else 16
        # The instruction for bytes wants an operand of each sign. Flipping top bits gives that.
        sign, other = form.left.name[0], form.right.name[0]
        self._flips = self._takes_fields and self._bits == 8 and sign == other
        self._signs = "ss" if self._bits == 16 else "su" if sign == "s" else "us"
        self._right = Broadcasts(form, right, self._right_factors)

    def with_left(self, cells: Sequence[Sequence[Value]]) -> Addition:
        builder, form = self._builder, self._form
        left = [factor for cell in cells for factor in self._left_factors(cell)]
        nothing: Value = Int(builder.wide(I32), 0)
        surplus = nothing
        for factor in left if self._flips else ():
            surplus = self._step(surplus, factor, Int(factor.type, _TOP_BITS))
        saturates = form.summation is Summation.SATURATING

        def add(first: Value, sums: list[Value]) -> list[Value]:
            line, totals = self._right.line(first), [nothing] * len(sums) if saturates else sums
            if self._flips:
                totals = [builder.binary("sub", total, surplus) for total in totals]
            for k, factor in enumerate(left):
                pairs = zip(totals, self._right.factors(line, k), strict=True)
                totals = [self._step(total, factor, right) for total, right in pairs]
            if not saturates:
                return totals
            pairs = zip(sums, totals, strict=True)
            return [builder.intrinsic("sadd.sat", nothing.type, pair) for pair in pairs]

        return add

    def _left_factors(self, cell: Sequence[Value]) -> list[Value]:
        if self._takes_fields:
            return self._fields(cell, self._form.left)
        return unpack(self._builder, cell, self._form.left)

    def _right_factors(self, cell: Sequence[Value]) -> list[Value]:
        if not self._takes_fields:
            return unpack_in_order(self._builder, cell, self._form.right)
        factors = self._fields(cell, self._form.right)
        return [self._builder.binary("xor", v, _TOP_BITS) if self._flips else v for v in factors]

    def _fields(self, cell: Sequence[Value], element: Element) -> list[Value]:
        """Words that hold the cell's integers between them, in fields that a dot product takes."""
        builder, sign, words = self._builder, element.name[0], list(cell)
        if element in (Element.s4, Element.u4):
            nibbles = (field(builder, as_fields(builder, cell[0], 8), at, 4, sign) for at in (0, 4))
            words = [builder.cast("bitcast", part, cell[0].type) for part in nibbles]
        if self._bits == 8:
            return words
        return [part for word in words for part in split_bytes(builder, word, sign)]

    def _step(self, total: Value, left: Value, right: Value) -> Value:
        builder, summation = self._builder, self._form.summation
        if self._takes_fields:
            return vector_dot(builder, self._target, self._bits, self._signs, left, right, total)
        if summation is Summation.FUSED:
            return builder.intrinsic("fma", total.type, [left, right, total])
        bits = builder.binary("and" if summation is Summation.COUNT_AND else "xor", left, right)
        return builder.add(total, builder.intrinsic("ctpop", bits.type, [bits]))
