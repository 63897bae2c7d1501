"""A product's right operand and its sums on the stack, where a loop can index them."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from anywarp.compiler.cpu.simd.matrices.operands import Layout, look_up
from anywarp.compiler.cpu.simd.matrices.routines import Words
from anywarp.compiler.cpu.simd.vectors import VectorBuilder
from anywarp.compiler.ir.types import I64, ArrayType
from anywarp.compiler.ir.values import Int, Value
from anywarp.compiler.middle.matrix_forms import MatrixProduct


class Broadcasts:
    """What `convert` makes of each cell of the right operand, kept in the order of the lanes."""

    def __init__(
        self, form: MatrixProduct, words: Words, convert: Callable[[Sequence[Value]], list[Value]]
    ) -> None:
        builder = self._builder = words.builder
        layout = self._layout = Layout.of_operand(form, form.right_lines)
        self._lanes, cells = form.lanes, form.words[1] // layout.size
        made = {
            own * form.lanes + lane: convert(
                [words.load(own * layout.size + n, lane, builder.lanes) for n in range(layout.size)]
            )
            for own in range(cells)
            for lane in range(0, form.lanes, builder.lanes)
        }
        self._type, self._parts, self._plane = (
            made[0][0].type.scalar,
            len(made[0]),
            cells * form.lanes,
        )
        self._start = builder.alloca(ArrayType(self._type, self._parts * self._plane), 64)
        for place, vectors in made.items():
            for part, vector in enumerate(vectors):
                builder.store(
                    vector, builder.offset(self._start, part * self._plane + place, self._type)
                )

    def line(self, number: Value) -> Value:
        """Where a line starts."""
        starts = [self._distance(line, 0) for line in range(self._layout.lines)]
        return self._builder.offset(self._start, look_up(self._builder, starts, number), self._type)

    def factor(self, line: Value, k: int | Value, further: int = 0) -> Value:
        """The `k`th value of a line in all lanes, or that of one up to seven lines `further`."""
        builder = self._builder
        if isinstance(k, int):
            place: Value = Int(I64, self._distance(further, k))
        else:
            count = self._layout.cells * self._parts
            place = look_up(builder, [self._distance(further, n) for n in range(count)], k)
        return builder.broadcast(builder.load(self._type, builder.offset(line, place, self._type)))

    def _distance(self, line: int, k: int) -> int:
        cell, part = divmod(k, self._parts)
        lane, own = self._layout.holder(line, cell)
        return part * self._plane + own * self._lanes + lane


class Vectors:
    """An array of vectors, such as the sums for each line of the right operand."""

    def __init__(self, builder: VectorBuilder, values: Sequence[Value]) -> None:
        self._builder, self._type, self._count = builder, values[0].type, len(values)
        self._start = builder.alloca(ArrayType(self._type, self._count))
        for number, value in enumerate(values):
            self.write(Int(I64, number), value)

    def read(self, number: Value) -> Value:
        return self._builder.load(self._type, self._builder.offset(self._start, number, self._type))

    def write(self, number: Value, value: Value) -> None:
        self._builder.store(value, self._builder.offset(self._start, number, self._type))

    def all(self) -> list[Value]:
        return [self.read(Int(I64, number)) for number in range(self._count)]
