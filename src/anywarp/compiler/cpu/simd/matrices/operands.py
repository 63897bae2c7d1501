"""Bring a product's matrices from the lanes that hold them into vectors for its arithmetic.

A vector has one element of several lines of the left operand, or those lines' sums for one line of
the right operand, whose elements are broadcast from memory. AMD's fragments are laid out like that
already. NVIDIA's need each square of four lanes by four vectors transposed, which also changes the
order of the lines, and in the same way for the operand and for the sums.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Final

from anywarp.compiler.cpu.simd.matrices.routines import Words
from anywarp.compiler.cpu.simd.transposes import transpose
from anywarp.compiler.cpu.simd.vectors import VectorBuilder
from anywarp.compiler.ir.types import F16, F32, F64, I16, I32, I64, ArrayType, Type, VectorType
from anywarp.compiler.ir.values import Aggregate, Int, Value
from anywarp.compiler.middle.matrix_forms import (
    Element,
    MatrixProduct,
    Spread,
    cell_words,
    per_cell,
)

#: So many lines of the right operand are worked on at once, which hides a multiply-add's latency.
TOGETHER: Final = 8
#: Takes the number of the first of those lines, and a vector of sums for each. Gives the new sums.
Addition = Callable[[Value, list[Value]], list[Value]]


@dataclass(frozen=True, slots=True)
class Layout:
    """Which lane has a cell of a line, and as which of its own cells."""

    lines: int
    cells: int  # in a line
    size: int  # of a cell, in words
    holder: Callable[[int, int], tuple[int, int]]
    sharing: int  # neighbouring lanes that have parts of one line

    @staticmethod
    def of_operand(form: MatrixProduct, lines: int) -> Layout:
        own = form.cells * lines // form.lanes
        return _layout(form, lines, form.cells, form.left, 1 if _is_nvidias(form) else own)

    @staticmethod
    def of_sums(form: MatrixProduct) -> Layout:
        """For the first `TOGETHER` lines of the right operand."""
        cells, run = (n // per_cell(form.sums) for n in (TOGETHER, form.neighbours))
        return _layout(form, form.left_lines, cells, form.sums, run)

    def distance(self, line: int, cell: int, pitch: int) -> int:
        """In words, if a lane's are `pitch` apart. The line's and the cell's parts add up."""
        lane, own = self.holder(line, cell)
        return own * self.size * pitch + lane


def _is_nvidias(form: MatrixProduct) -> bool:
    return form.spread is Spread.NVIDIA


def _layout(form: MatrixProduct, lines: int, cells: int, element: Element, run: int) -> Layout:
    """The lanes that share a line take turns along it, `run` cells at a time."""
    turns = 4 if _is_nvidias(form) else form.lanes // lines

    def holder(line: int, cell: int) -> tuple[int, int]:
        round, turn = divmod(cell // run, turns)
        if _is_nvidias(form):
            return line % 8 * 4 + turn, (round * (lines // 8) + line // 8) * run + cell % run
        return line + lines * turn, round * run + cell % run

    return Layout(lines, cells, cell_words(element), holder, 4 if _is_nvidias(form) else 1)


def load_lines(words: Words, layout: Layout) -> list[list[Value]]:
    """A vector for each word of each cell, with as many lines as the builder has lanes."""
    builder = words.builder
    cells: list[list[Value]] = [[] for _ in range(layout.cells)]
    for members, places in _squares(layout, builder.lanes):
        for word in range(layout.size):
            rows = [words.load(own + word, lane, builder.lanes) for lane, own in places]
            for cell, vector in zip(members, transpose(builder, rows), strict=True):
                cells[cell].append(vector)
    return cells


def store_lines(words: Words, layout: Layout, cells: Sequence[Sequence[Value]]) -> None:
    """The inverse of `load_lines`."""
    for members, places in _squares(layout, words.builder.lanes):
        for word in range(layout.size):
            rows = transpose(words.builder, [cells[cell][word] for cell in members])
            for (lane, own), vector in zip(places, rows, strict=True):
                words.store(vector, own + word, lane)


def _squares(layout: Layout, lines: int) -> Iterator[tuple[list[int], list[tuple[int, int]]]]:
    """The cells that neighbouring lanes have, and the lane and word at which each row starts."""
    cells = {layout.holder(0, cell): cell for cell in range(layout.cells)}
    for (lane, own), cell in cells.items():
        if lane % layout.sharing == 0:
            starts = (
                layout.holder(line, cell) for line in range(0, lines, lines // layout.sharing)
            )
            yield (
                [cells[lane + n, own] for n in range(layout.sharing)],
                [(first, index * layout.size) for first, index in starts],
            )


def look_up(builder: VectorBuilder, numbers: Sequence[int], index: Value) -> Value:
    """`numbers[index]`, for a list that starts with zero."""
    if len(numbers) == 1 or all(number == n * numbers[1] for n, number in enumerate(numbers)):
        return builder.mul(index, numbers[-1] // max(len(numbers) - 1, 1))
    table = Aggregate(ArrayType(I64, len(numbers)), tuple(Int(I64, n) for n in numbers))
    return builder.load_invariant(I64, builder.offset(builder.module.constant(table), index, I64))


def unpack(builder: VectorBuilder, cell: Sequence[Value], element: Element) -> list[Value]:
    """A vector for each float or double of a cell. Integers stay in their words."""
    word = cell[0]
    if element is Element.f64:
        low, high = (builder.resize(part, I64) for part in cell)
        both = builder.binary("or", builder.binary("shl", high, 32), low)
        return [reinterpret(builder, both, F64)]
    if element is Element.f16:
        parts = (builder.resize(builder.binary("lshr", word, start), I16) for start in (0, 16))
        return [builder.cast("fpext", reinterpret(builder, part, F16), F32) for part in parts]
    if element is Element.bf16:
        floats = [builder.binary("shl", word, 16), builder.binary("and", word, 0xFFFF0000)]
    elif element in (Element.tf32, Element.f32):
        floats = [builder.binary("and", word, -0x2000 if element is Element.tf32 else -1)]
    else:
        return [word]
    return [reinterpret(builder, bits, F32) for bits in floats]


def unpack_in_order(builder: VectorBuilder, cell: Sequence[Value], element: Element) -> list[Value]:
    """As `unpack`, but halves come as one vector in their own order, which takes no shuffles."""
    if element is not Element.f16:
        return unpack(builder, cell, element)
    halves = builder.cast("bitcast", cell[0], VectorType(F16, 2 * builder.lanes))
    return [builder.cast("fpext", halves, F32)]


def pack(builder: VectorBuilder, values: Sequence[Value], element: Element) -> list[Value]:
    """The words of a cell of sums. Floats are rounded to halves."""
    if element is Element.f64:
        bits = reinterpret(builder, values[0], I64)
        return [builder.resize(builder.binary("lshr", bits, start), I32) for start in (0, 32)]
    if element is Element.f16:
        halves = (builder.cast("fptrunc", value, F16) for value in values)
        low, high = (builder.resize(reinterpret(builder, half, I16), I32) for half in halves)
        return [builder.binary("or", builder.binary("shl", high, 16), low)]
    return [reinterpret(builder, values[0], I32)]


def reinterpret(builder: VectorBuilder, vector: Value, element: Type) -> Value:
    return builder.cast("bitcast", vector, builder.wide(element))
