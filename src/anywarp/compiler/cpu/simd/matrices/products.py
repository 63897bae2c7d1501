"""The routine for a matrix product: a register of the left operand's lines at a time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from anywarp.compiler.cpu.simd.matrices.aligned_sums import AlignedSums
from anywarp.compiler.cpu.simd.matrices.chained_sums import ChainedSums
from anywarp.compiler.cpu.simd.matrices.operands import (
    TOGETHER,
    Layout,
    load_lines,
    look_up,
    pack,
    store_lines,
    unpack,
)
from anywarp.compiler.cpu.simd.matrices.routines import Words, each_warp, routine
from anywarp.compiler.cpu.simd.matrices.whole_numbers import are_small_integers
from anywarp.compiler.cpu.simd.vectors import VectorBuilder
from anywarp.compiler.cpu.target import CpuTarget
from anywarp.compiler.ir.types import I1, I32, I64
from anywarp.compiler.ir.values import Function, Int, Value
from anywarp.compiler.middle.matrix_forms import MatrixProduct, Summation, per_cell


def product_routine(caller: VectorBuilder, target: CpuTarget, form: MatrixProduct) -> Function:
    """It takes the active lanes, the words of the operands and the sums, and the result's place."""

    def write(builder: VectorBuilder, arguments: Sequence[Value]) -> None:
        active, *pointers = arguments
        with each_warp(builder, active, form.lanes, caller.lanes) as (first, present):
            words = [Words(builder, start, caller.lanes).moved(first) for start in pointers]
            _clear_absent_lanes(form, words[:2], present)

            def fuse() -> list[Value]:
                fused = product_routine(caller, target, replace(form, summation=Summation.FUSED))
                builder.call(fused, [builder.binary("shl", present, first), *pointers])
                return []

            if form.summation is Summation.ALIGNED:
                may_round = builder.invert(are_small_integers(form, words[:3]))
                builder.usually(may_round, lambda: _multiply(target, form, *words), fuse)
            else:
                _multiply(target, form, *words)

    lanes = min(target.register_bits // 32, form.left_lines)
    return routine(caller, f"anywarp.multiply.{form.kind:x}", 4, lanes, write)


def _clear_absent_lanes(form: MatrixProduct, operands: Sequence[Words], present: Value) -> None:
    builder = operands[0].builder
    absent = builder.binary("xor", present, (1 << form.lanes) - 1)

    def clear() -> list[Value]:
        for words, count in zip(operands, form.words, strict=False):
            with builder.count(Int(I64, 0), Int(I64, count * form.lanes)) as number:
                word, lane = (builder.binary(op, number, form.lanes) for op in ("udiv", "urem"))
                with builder.when(builder.resize(builder.binary("lshr", absent, lane), I1)):
                    place = words.moved(builder.add(builder.mul(word, words.pitch), lane))
                    place.store(Int(I32, 0), 0)
        return []

    builder.usually(builder.compare("eq", absent, 0), list, clear)


def _multiply(
    target: CpuTarget, form: MatrixProduct, left: Words, right: Words, sums: Words, results: Words
) -> list[Value]:
    builder, pitch, size = left.builder, left.pitch, per_cell(form.sums)
    of_left, of_sums = Layout.of_operand(form, form.left_lines), Layout.of_sums(form)
    is_aligned = form.summation is Summation.ALIGNED
    arithmetic = (AlignedSums if is_aligned else ChainedSums)(target, form, right)
    rows, columns = range(0, form.left_lines, builder.lanes), range(0, form.right_lines, TOGETHER)
    with builder.count(Int(I64, 0), Int(I64, len(rows))) as row:
        lines, line_of_sums = (
            look_up(builder, [layout.distance(line, 0, pitch) for line in rows], row)
            for layout in (of_left, of_sums)
        )
        add = arithmetic.with_left(load_lines(left.moved(lines), of_left))
        with builder.count(Int(I64, 0), Int(I64, len(columns))) as column:
            distances = [of_sums.distance(0, first // size, pitch) for first in columns]
            place = builder.add(line_of_sums, look_up(builder, distances, column))
            cells = load_lines(sums.moved(place), of_sums)
            old = [value for cell in cells for value in unpack(builder, cell, form.sums)]
            new = add(builder.mul(column, TOGETHER), old)
            cells = [pack(builder, new[n : n + size], form.sums) for n in range(0, TOGETHER, size)]
            store_lines(results.moved(place), of_sums, cells)
    return []
