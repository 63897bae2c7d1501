"""The routine for a matrix product: a register of the left operand's lines at a time."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Final

from anywarp.compiler.cpu.packed import fits, vector_dot
from anywarp.compiler.cpu.simd.matrices import aligned_sums
from anywarp.compiler.cpu.simd.matrices.operands import (
    Layout,
    load_lines,
    look_up,
    pack,
    store_lines,
    unpack,
    widen_integers,
)
from anywarp.compiler.cpu.simd.matrices.routines import Words, each_warp, routine
from anywarp.compiler.cpu.simd.matrices.staging import Broadcasts, Vectors
from anywarp.compiler.cpu.simd.vectors import VectorBuilder
from anywarp.compiler.cpu.target import CpuTarget
from anywarp.compiler.ir.types import I1, I32, I64
from anywarp.compiler.ir.values import Function, Int, Value
from anywarp.compiler.middle.matrix_forms import Element, MatrixProduct, Summation, per_cell

#: So many sums are added to side by side, which hides the latency of a multiply-add.
_CHAINS: Final = 8
_TOP_BITS: Final = 0x80808080


def product_routine(caller: VectorBuilder, target: CpuTarget, form: MatrixProduct) -> Function:
    """It takes the active lanes, the words of the operands and the sums, and the result's place."""

    def write(builder: VectorBuilder, arguments: Sequence[Value]) -> None:
        active, *pointers = arguments
        with each_warp(builder, active, form.lanes, caller.lanes) as (first, present):
            words = [Words(builder, start, caller.lanes).moved(first) for start in pointers]
            _clear_absent_lanes(form, words[:2], present)
            _Product(builder, target, form).write(*words)

    lanes = min(target.register_bits // 32, form.left_lines)
    return routine(caller, f"anywarp.multiply.{form.kind:x}", 4, lanes, write)


def _clear_absent_lanes(form: MatrixProduct, operands: Sequence[Words], present: Value) -> None:
    builder = operands[0].builder

    def clear() -> list[Value]:
        for words, count in zip(operands, form.words, strict=False):
            with builder.count(Int(I64, 0), Int(I64, count * form.lanes)) as number:
                word, lane = (builder.binary(op, number, form.lanes) for op in ("udiv", "urem"))
                with builder.when(builder.resize(builder.binary("lshr", absent, lane), I1)):
                    place = words.moved(builder.add(builder.mul(word, words.pitch), lane))
                    place.store(Int(I32, 0), 0)
        return []

    absent = builder.binary("xor", present, (1 << form.lanes) - 1)
    builder.usually(builder.compare("eq", absent, 0), list, clear)


class _Product:
    def __init__(self, builder: VectorBuilder, target: CpuTarget, form: MatrixProduct) -> None:
        self._builder, self._target, self._form = builder, target, form
        self._bits = 8 if fits(target.narrow.byte_dots, builder.wide(I32)) else 16
        # The instruction for bytes wants one operand of each sign. A flipped top bit gives that.
        self._signs = form.left.name[0] + form.right.name[0] if self._bits == 8 else "ss"
        self._flips = self._bits == 8 and self._signs in ("ss", "uu")

    def write(self, left: Words, right: Words, sums: Words, results: Words) -> None:
        builder, form = self._builder, self._form
        of_left, of_sums = Layout.of_operand(form, form.left_lines), Layout.of_sums(form)
        factors = Broadcasts(form, right, self._right_factors)
        add: Callable[[list[list[Value]], Vectors], None] = partial(self._add_in_turn, factors)
        if form.summation is Summation.ALIGNED:
            add = aligned_sums.AlignedSums(builder, form, right, factors).add
        firsts = range(0, form.left_lines, builder.lanes)
        with builder.count(Int(I64, 0), Int(I64, len(firsts))) as part:
            lines, place = (
                look_up(builder, [layout.distance(line, 0, left.pitch) for line in firsts], part)
                for layout in (of_left, of_sums)
            )
            cells = load_lines(sums.moved(place), of_sums)
            totals = Vectors(
                builder, [v for cell in cells for v in unpack(builder, cell, form.sums)]
            )
            add(load_lines(left.moved(lines), of_left), totals)
            values, size = totals.all(), per_cell(form.sums)
            cells = [
                pack(builder, values[n : n + size], form.sums) for n in range(0, len(values), size)
            ]
            store_lines(results.moved(place), of_sums, cells)

    def _factors(self, cell: Sequence[Value], element: Element) -> list[Value]:
        if self._form.summation in (Summation.WRAPPING, Summation.SATURATING):
            return widen_integers(self._builder, cell[0], element, self._bits)
        return unpack(self._builder, cell, element)

    def _right_factors(self, cell: Sequence[Value]) -> list[Value]:
        factors = self._factors(cell, self._form.right)
        return (
            [self._builder.binary("xor", v, _TOP_BITS) for v in factors] if self._flips else factors
        )

    def _add_in_turn(self, right: Broadcasts, cells: list[list[Value]], sums: Vectors) -> None:
        builder, form = self._builder, self._form
        left = [factor for cell in cells for factor in self._factors(cell, form.left)]
        start: Value = Int(builder.wide(I32), 0)
        if self._flips:
            surplus = start
            for factor in left:
                surplus = self._step(surplus, factor, Int(factor.type, _TOP_BITS))
            start = builder.binary("sub", start, surplus)
        saturates = form.summation is Summation.SATURATING
        with builder.count(Int(I64, 0), Int(I64, form.right_lines), _CHAINS) as first:
            place, chains = right.line(first), range(_CHAINS)
            old = [sums.read(builder.add(first, n)) for n in chains]
            totals = [
                start if saturates else builder.add(v, start) if self._flips else v for v in old
            ]
            for k, factor in enumerate(left):
                totals = [self._step(totals[n], factor, right.factor(place, k, n)) for n in chains]
            for n, total in enumerate(totals):
                new = (
                    builder.intrinsic("sadd.sat", total.type, [old[n], total])
                    if saturates
                    else total
                )
                sums.write(builder.add(first, n), new)

    def _step(self, total: Value, left: Value, right: Value) -> Value:
        builder, summation = self._builder, self._form.summation
        if summation is Summation.FUSED:
            return builder.intrinsic("fma", total.type, [left, right, total])
        if self._form.left is Element.b1:
            bits = builder.binary("and" if summation is Summation.COUNT_AND else "xor", left, right)
            return builder.add(total, builder.intrinsic("ctpop", bits.type, [bits]))
        signs = {"ss": "su", "uu": "us"}[self._signs] if self._flips else self._signs
        return vector_dot(builder, self._target, self._bits, signs, left, right, total)
