"""Add products as a Hopper GPU's tensor cores do, to the bit.

Each term of a sum is cut to 25 bits below the largest exponent among them. The terms are then added
exactly, and the total is rounded once: towards zero to a float, or to the nearest half. What rounds
to zero has no sign.

A first pass finds those exponents, in 16-bit integers where the operands have 16 bits. The second
scales each product to an integer, in floats and words. Where an exponent or a total is extreme, it
is done again in doubles.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial, reduce
from typing import Final

from anywarp.compiler.cpu.packed import by_registers, fits
from anywarp.compiler.cpu.simd.matrices.operands import (
    TOGETHER,
    Addition,
    reinterpret,
    unpack,
    unpack_in_order,
)
from anywarp.compiler.cpu.simd.matrices.routines import Words, accumulate
from anywarp.compiler.cpu.simd.matrices.staging import Broadcasts, Vectors
from anywarp.compiler.cpu.target import TOWARDS_ZERO, CpuTarget
from anywarp.compiler.ir.types import F32, F64, I32, I64, IntType, Type, VectorType
from anywarp.compiler.ir.values import FALSE, Int, Value, zero
from anywarp.compiler.middle.matrix_forms import KEPT_BITS, Element, MatrixProduct, bits_of
from anywarp.compiler.middle.packed import as_fields

#: Up to this exponent, either way, a sum's unit and its reciprocal are normal floats.
_MODERATE: Final = 100
#: Sixteen products fit in a word, and an addend is below 2^26. So a smaller total has not wrapped.
_MAY_WRAP: Final = 2**31 - 2**26
#: The exponents of zero, which no sum with another brings near a real one, and of what is not
#: finite, which even zero's leaves extreme.
_OF_ZERO, _OF_INFINITY = -1000, 2000
#: The bits of the fraction, and the bias.
_FORMATS: Final = {Element.f16: (10, 15), Element.bf16: (7, 127), Element.tf32: (23, 127)}


class AlignedSums:
    def __init__(self, target: CpuTarget, form: MatrixProduct, right: Words) -> None:
        builder = self._builder = right.builder
        self._target, self._form = target, form
        self._factors = Broadcasts(form, right, lambda c: unpack_in_order(builder, c, form.right))
        self._exponents = Broadcasts(form, right, lambda cell: [self._exponents_in(cell[0])])

    def with_left(self, cells: Sequence[Sequence[Value]]) -> Addition:
        builder = self._builder
        exponents = Vectors(builder, [self._exponents_in(cell[0]) for cell in cells])
        factors = [factor for cell in cells for factor in unpack(builder, cell, self._form.left)]
        left = Vectors(builder, factors)

        def add(first: Value, sums: list[Value]) -> list[Value]:
            tops = list(map(self._top, self._tops_of_products(exponents, first), sums))
            totals = self._sums_in_words(left, first, tops, sums)
            sizes = [self._size(builder.freeze(total)) for total in totals]
            is_extreme = builder.binary(
                "or",
                builder.compare("sgt", reduce(self._larger, map(self._size, tops)), _MODERATE),
                builder.compare("uge", reduce(self._larger_unsigned, sizes), _MAY_WRAP),
            )
            return builder.usually(
                builder.invert(builder.any(is_extreme)),
                lambda: list(map(self._round_word, totals, sizes, tops)),
                lambda: self._sums_in_doubles(left, first, tops, sums),
            )

        return add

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

    def _tops_of_products(self, left: Vectors, first: Value) -> list[Value]:
        """The largest exponent of a product. That of 16-bit elements is in either half."""
        builder, line, bits = self._builder, self._exponents.line(first), bits_of(self._form.left)
        fields = partial(as_fields, builder, bits=bits)

        def step(k: Value, tops: list[Value]) -> list[Value]:
            a, right = fields(left.read(k)), self._exponents.factors(line, k)
            return [
                self._larger(top, builder.add(a, fields(b)))
                for top, b in zip(tops, right, strict=True)
            ]

        least = Int(VectorType(IntType(bits), 32 // bits * builder.lanes), 2 * _OF_ZERO)
        tops = accumulate(builder, self._form.cells, [least] * TOGETHER, step)
        return [reinterpret(builder, top, I32) for top in tops]

    def _top(self, top: Value, addend: Value) -> Value:
        """The exponent to which a sum is aligned, from that of its products."""
        builder, form = self._builder, self._form
        if bits_of(form.left) == 16:
            halves = (as_fields(builder, v, 16) for v in (top, builder.binary("shl", top, 16)))
            top = builder.binary("ashr", reinterpret(builder, self._larger(*halves), I32), 16)
        size = builder.binary("and", reinterpret(builder, addend, I32), 0x7FFFFFFF)
        least = Int(size.type, -14 if form.sums is Element.f16 else -126)
        exponent = self._larger(builder.add(builder.binary("lshr", size, 23), -127), least)
        top = builder.select(builder.compare("ne", size, 0), self._larger(top, exponent), top)
        floored = self._larger(top, Int(top.type, form.least_alignment))
        if form.least_alignment >= -_MODERATE:
            return floored
        return builder.select(builder.compare("sgt", top, _OF_ZERO // 2), floored, 0)  # all zeros

    def _sums_in_words(
        self, left: Vectors, first: Value, tops: list[Value], addends: list[Value]
    ) -> list[Value]:
        """The totals in units, modulo 2^32. They mean nothing if a top is extreme."""
        builder, line = self._builder, self._factors.line(first)
        scales = [self._scale_and_unit(top, F32)[0] for top in tops]

        def cut(term: Value, scale: Value) -> Value:
            return builder.cast("fptosi", builder.binary("fmul", term, scale), I32)

        def step(k: Value, totals: list[Value]) -> list[Value]:
            a = left.read(k)
            products = (builder.binary("fmul", a, b) for b in self._factors.factors(line, k))
            return list(map(builder.add, totals, map(cut, products, scales)))

        return accumulate(builder, self._form.depth, list(map(cut, addends, scales)), step)

    def _round_word(self, total: Value, size: Value, top: Value) -> Value:
        builder = self._builder
        conversions, floats = self._target.narrow.directed_conversions, builder.wide(F32)
        if is_directed := fits(conversions, floats):
            near = by_registers(builder, conversions, floats, [total], Int(I32, TOWARDS_ZERO))
        else:
            near = builder.cast("sitofp", total, F32)
        kept = builder.cast("fptosi", near, I32)
        is_too_large = builder.compare("sgt", self._size(kept), size)
        step = Int(builder.mask_type, 0) if is_directed else is_too_large
        rounded = self._round(near, step, builder.compare("ne", kept, total))
        result = builder.binary("fmul", rounded, self._scale_and_unit(top, F32)[1])
        return self._unless_vanishing(result) if self._form.sums is Element.f16 else result

    def _sums_in_doubles(
        self, left: Vectors, first: Value, tops: list[Value], addends: list[Value]
    ) -> list[Value]:
        builder = self._builder
        of_lines, sums = Vectors(builder, tops), Vectors(builder, addends)
        with builder.count(Int(I64, 0), Int(I64, TOGETHER)) as n:
            j = builder.add(first, n)
            sums.write(n, self._sum_in_doubles(left, j, of_lines.read(n), sums.read(n)))
        return [sums.read(Int(I64, n)) for n in range(TOGETHER)]

    def _sum_in_doubles(self, left: Vectors, j: Value, top: Value, addend: Value) -> Value:
        builder, line = self._builder, self._factors.line(j)
        times, wide = partial(builder.binary, "fmul"), partial(builder.cast, "fpext", type=F64)
        top = builder.intrinsic("smin", top.type, [top, Int(top.type, 256)])
        scale, unit = self._scale_and_unit(builder.resize(top, I64, "sext"), F64)

        def add(total: Value, term: Value) -> Value:
            cut = builder.intrinsic("trunc", term.type, [times(term, scale)])
            return builder.binary("fadd", total, cut)

        def step(k: Value, totals: list[Value]) -> list[Value]:
            (right,) = self._factors.factors(line, k, 1)
            return [add(totals[0], times(wide(left.read(k)), wide(right)))]

        first = add(zero(scale.type), wide(addend))
        (total,) = accumulate(builder, self._form.depth, [first], step)
        exact = times(total, unit)
        nearest = builder.cast("fptrunc", exact, F32)
        size, kept = (builder.intrinsic("fabs", exact.type, [v]) for v in (exact, wide(nearest)))
        tests = (builder.compare(predicate, kept, size) for predicate in ("ogt", "one"))
        # An overflow stays infinite, unless only the rounding made it one.
        limit = reinterpret(builder, Int(builder.wide(I64), 1023 + 128 << 52), F64)
        is_finite = builder.compare("olt", size, limit)
        rounded = builder.select(is_finite, self._round(nearest, *tests), nearest)
        quiet = reinterpret(builder, Int(builder.wide(I32), 0x7FFFFFFF), F32)
        return builder.select(
            builder.compare("uno", exact, exact), quiet, self._unless_vanishing(rounded)
        )

    def _round(self, near: Value, is_too_large: Value, is_inexact: Value) -> Value:
        """Of the two floats around a sum, the one towards zero, or for halves the odd one."""
        builder = self._builder
        step = builder.cast("sext", is_too_large, I32)
        bits = builder.add(reinterpret(builder, near, I32), step)
        if self._form.sums is Element.f16:
            bits = builder.binary("or", bits, builder.cast("zext", is_inexact, I32))
        return reinterpret(builder, bits, F32)

    def _unless_vanishing(self, total: Value) -> Value:
        """A positive zero for what will be a zero in the type of the sums."""
        builder, bits = self._builder, reinterpret(self._builder, total, I32)
        largest_lost = 127 - 25 << 23 if self._form.sums is Element.f16 else 0
        stays = builder.compare("sgt", builder.binary("and", bits, 0x7FFFFFFF), largest_lost)
        return reinterpret(builder, builder.select(stays, bits, 0), F32)

    def _scale_and_unit(self, top: Value, type: Type) -> tuple[Value, Value]:
        """The unit is what a sum's last bit stands for, and the scale is its reciprocal."""
        builder, (fraction, bias) = self._builder, (23, 127) if type == F32 else (52, 1023)
        unit = builder.binary("shl", builder.add(top, bias - KEPT_BITS), fraction)
        scale = builder.binary("sub", Int(top.type, 2 * bias << fraction), unit)
        return reinterpret(builder, scale, type), reinterpret(builder, unit, type)

    def _larger(self, one: Value, other: Value) -> Value:
        return self._builder.intrinsic("smax", one.type, [one, other])

    def _larger_unsigned(self, one: Value, other: Value) -> Value:
        return self._builder.intrinsic("umax", one.type, [one, other])

    def _size(self, value: Value) -> Value:
        return self._builder.intrinsic("abs", value.type, [value, FALSE])
