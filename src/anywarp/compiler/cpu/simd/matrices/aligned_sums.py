"""Add products as a Hopper GPU's tensor cores do, to the bit.

Each term of a sum is cut to 25 bits below the largest exponent among them. The terms are then added
exactly, and the total is rounded once: towards zero to a float, or to the nearest half. What rounds
to zero has no sign.

A first pass finds those exponents, in 16-bit integers where the operands have 16 bits. The second
scales each product to an integer, with floats and words unless an exponent is extreme.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial, reduce
from typing import Final

from anywarp.compiler.cpu.simd.matrices.operands import reinterpret, unpack
from anywarp.compiler.cpu.simd.matrices.routines import Words
from anywarp.compiler.cpu.simd.matrices.staging import Broadcasts, Vectors
from anywarp.compiler.cpu.simd.vectors import VectorBuilder
from anywarp.compiler.ir.types import F32, F64, I32, I64, Type
from anywarp.compiler.ir.values import FALSE, Int, Value, poison, zero
from anywarp.compiler.middle.matrix_forms import (
    KEPT_BITS,
    Element,
    MatrixProduct,
    bits_of,
)
from anywarp.compiler.middle.packed import as_fields

#: Up to this exponent, either way, a sum's unit and its reciprocal are normal floats.
_MODERATE: Final = 100
#: The exponents of zero, which no sum with another brings near a real one, and of what is not
#: finite, which even zero's leaves extreme.
_OF_ZERO, _OF_INFINITY = -1000, 2000
#: The bits of the fraction, and the bias.
_FORMATS: Final = {Element.f16: (10, 15), Element.bf16: (7, 127), Element.tf32: (23, 127)}


class AlignedSums:
    def __init__(
        self, builder: VectorBuilder, form: MatrixProduct, right: Words, factors: Broadcasts
    ) -> None:
        self._builder, self._form, self._factors = builder, form, factors
        self._exponents = Broadcasts(form, right, lambda cell: [self._exponents_in(cell[0])])

    def add(self, cells: list[list[Value]], sums: Vectors) -> None:
        """`cells` are those of the left operand."""
        builder, form = self._builder, self._form
        tops, widest = self._find_tops([self._exponents_in(cell[0]) for cell in cells], sums)
        left = [factor for cell in cells for factor in unpack(builder, cell, form.left)]

        def moderate() -> list[Value]:
            with builder.count(Int(I64, 0), Int(I64, form.right_lines)) as j:
                total = self._sum_in_words(left, j, tops.read(j), sums.read(j))
                sums.write(j, self._unless_vanishing(total) if form.sums is Element.f16 else total)
            return []

        def extreme() -> list[Value]:
            kept = Vectors(builder, left)
            with builder.count(Int(I64, 0), Int(I64, form.right_lines)) as j:
                total = self._sum_in_doubles(kept, j, tops.read(j), sums.read(j))
                sums.write(j, self._unless_vanishing(total))
            return []

        is_moderate = builder.invert(builder.any(builder.compare("sgt", widest, _MODERATE)))
        builder.usually(is_moderate, moderate, extreme)

    def _exponents_in(self, word: Value) -> Value:
        """A word with the exponent of each element in its place."""
        builder, element = self._builder, self._form.left
        bits, (fraction, bias) = bits_of(element), _FORMATS[element]
        counted = 0x7FFFE000 if element is Element.tf32 else 0x7FFF
        size = builder.binary("and", as_fields(builder, word, bits), counted)
        field = builder.binary("lshr", size, fraction)
        exponent = builder.add(self._larger(field, Int(field.type, 1)), -bias)
        exponent = builder.select(builder.compare("ne", size, 0), exponent, _OF_ZERO)
        is_finite = builder.compare("slt", field, 2 * bias + 1)
        return builder.cast("bitcast", builder.select(is_finite, exponent, _OF_INFINITY), word.type)

    def _find_tops(self, left: Sequence[Value], sums: Vectors) -> tuple[Vectors, Value]:
        """The largest exponent in each sum, and in each lane how far any of those is from zero."""
        builder, form, bits = self._builder, self._form, bits_of(self._form.left)
        tops, before = Vectors(builder, [poison(left[0].type)] * form.right_lines), builder.block
        with builder.count(Int(I64, 0), Int(I64, form.right_lines)) as j:
            widest, line = builder.phi([(Int(left[0].type, 0), before)]), self._exponents.line(j)
            right = (self._exponents.factor(line, k) for k in range(len(left)))
            products = [
                builder.add(as_fields(builder, a, bits), as_fields(builder, b, bits))
                for a, b in zip(left, right, strict=True)
            ]
            top = builder.cast("bitcast", reduce(self._larger, products), left[0].type)
            if bits == 16:
                halves = (as_fields(builder, v, 16) for v in (top, builder.binary("shl", top, 16)))
                top = builder.cast("bitcast", self._larger(*halves), top.type)
                top = builder.binary("ashr", top, 16)
            top = self._larger(top, self._exponent_of_sum(sums.read(j)))
            if form.least_alignment < -_MODERATE:  # but a sum of zeros is not extreme
                top = builder.select(builder.compare("sgt", top, _OF_ZERO // 2), top, 0)
            top = self._larger(top, Int(top.type, form.least_alignment))
            tops.write(j, top)
            distance = builder.intrinsic("abs", top.type, [top, FALSE])
            widest.operands.append(self._larger(widest, distance))
            widest.blocks.append(builder.block)
        return tops, widest.operands[1]

    def _exponent_of_sum(self, value: Value) -> Value:
        builder = self._builder
        size = builder.binary("and", reinterpret(builder, value, I32), 0x7FFFFFFF)
        least = Int(size.type, -14 if self._form.sums is Element.f16 else -126)
        exponent = self._larger(builder.add(builder.binary("lshr", size, 23), -127), least)
        return builder.select(builder.compare("ne", size, 0), exponent, _OF_ZERO)

    def _sum_in_words(self, left: Sequence[Value], j: Value, top: Value, addend: Value) -> Value:
        """Sixteen products fit in a word, but with the addend the total may need another bit."""
        builder, line = self._builder, self._factors.line(j)
        times, plus, minus = (partial(builder.binary, op) for op in ("fmul", "fadd", "fsub"))
        scale, unit = self._scale_and_unit(top, F32)

        def cut(term: Value) -> Value:
            return builder.cast("fptosi", times(term, scale), I32)

        def part(total: Value, bits: int) -> Value:
            return builder.cast("sitofp", builder.binary("and", total, bits), F32)

        terms = (cut(times(a, self._factors.factor(line, k))) for k, a in enumerate(left))
        products = reduce(builder.add, terms)
        rest = builder.add(builder.binary("and", products, 0xFF), cut(addend))
        high, low = plus(part(products, ~0xFF), part(rest, ~0xFF)), part(rest, 0xFF)
        nearest = plus(high, low)
        return times(self._round(nearest, minus(low, minus(nearest, high))), unit)

    def _sum_in_doubles(self, left: Vectors, j: Value, top: Value, addend: Value) -> Value:
        builder, line = self._builder, self._factors.line(j)
        times, wide = partial(builder.binary, "fmul"), partial(builder.cast, "fpext", type=F64)
        top = builder.intrinsic("smin", top.type, [top, Int(top.type, 256)])
        scale, unit = self._scale_and_unit(builder.resize(top, I64, "sext"), F64)

        def add(total: Value, term: Value) -> Value:
            cut = builder.intrinsic("trunc", term.type, [times(term, scale)])
            return builder.binary("fadd", total, cut)

        first, before = add(zero(scale.type), wide(addend)), builder.block
        with builder.count(Int(I64, 0), Int(I64, self._form.depth)) as k:
            total = builder.phi([(first, before)])
            product = times(wide(left.read(k)), wide(self._factors.factor(line, k)))
            total.operands.append(add(total, product))
            total.blocks.append(builder.block)
        exact = times(total.operands[1], unit)
        nearest = builder.cast("fptrunc", exact, F32)
        excess = builder.binary("fsub", exact, wide(nearest))
        # An overflow stays infinite, unless only the rounding made it one.
        limit = reinterpret(builder, Int(builder.wide(I64), 1023 + 128 << 52), F64)
        fits = builder.compare("olt", builder.intrinsic("fabs", exact.type, [exact]), limit)
        rounded = builder.select(fits, self._round(nearest, excess, exact), nearest)
        quiet = reinterpret(builder, Int(builder.wide(I32), 0x7FFFFFFF), F32)
        return builder.select(builder.compare("uno", exact, exact), quiet, rounded)

    def _round(self, nearest: Value, excess: Value, exact: Value | None = None) -> Value:
        """Turn the float nearest to a sum into the next towards zero, or for halves the odd one.

        `excess` is the sum less `nearest`. If that may be zero, the sum's sign comes from `exact`.
        """
        builder, nothing = self._builder, zero(excess.type)
        outwards = builder.binary("fmul", excess, exact or nearest)
        step = builder.cast("sext", builder.compare("olt", outwards, nothing), I32)
        bits = builder.add(reinterpret(builder, nearest, I32), step)
        if self._form.sums is Element.f16:
            is_inexact = builder.compare("one", excess, nothing)
            bits = builder.binary("or", bits, builder.cast("zext", is_inexact, I32))
        return reinterpret(builder, bits, F32)

    def _unless_vanishing(self, total: Value) -> Value:
        builder, bits = self._builder, reinterpret(self._builder, total, I32)
        largest_lost = 127 - 25 << 23 if self._form.sums is Element.f16 else 0
        stays = builder.compare("sgt", builder.binary("and", bits, 0x7FFFFFFF), largest_lost)
        return reinterpret(builder, builder.select(stays, bits, 0), F32)

    def _scale_and_unit(self, top: Value, type: Type) -> tuple[Value, Value]:
        """The power of two that a sum's last bit stands for comes second, after its reciprocal."""
        builder, (fraction, bias) = self._builder, (23, 127) if type == F32 else (52, 1023)
        unit = builder.binary("shl", builder.add(top, bias - KEPT_BITS), fraction)
        scale = builder.binary("sub", Int(top.type, 2 * bias << fraction), unit)
        return reinterpret(builder, scale, type), reinterpret(builder, unit, type)

    def _larger(self, one: Value, other: Value) -> Value:
        return self._builder.intrinsic("smax", one.type, [one, other])
