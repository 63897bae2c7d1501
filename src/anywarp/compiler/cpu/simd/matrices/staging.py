"""A product's operands and sums on the stack, where a loop can index them."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from anywarp.compiler.cpu.simd.matrices.operands import TOGETHER, Layout, look_up
from anywarp.compiler.cpu.simd.matrices.routines import Words
from anywarp.compiler.cpu.simd.vectors import VectorBuilder
from anywarp.compiler.ir.types import I64, PTR, ArrayType
from anywarp.compiler.ir.values import Int, Literal, Value
from anywarp.compiler.middle.matrix_forms import MatrixProduct


class Broadcasts:
    """What `convert` makes of each cell of the right operand, kept in the order of the lanes.

    It gives a vector for each of a cell's values, or one that has them side by side.
    """

    def __init__(
        self, form: MatrixProduct, words: Words, convert: Callable[[Sequence[Value]], list[Value]]
    ) -> None:
        builder = self._builder = words.builder
        layout = self._layout = Layout.of_operand(form, form.right_lines)
        self._lanes, cells = form.lanes, form.words[1] // layout.size
        made = [
            convert([words.load(own + n, lane, builder.lanes) for n in range(layout.size)])
            for own in range(0, form.words[1], layout.size)
            for lane in range(0, form.lanes, builder.lanes)
        ]
        self._type, self._plane = made[0][0].type.scalar, cells * form.lanes
        self._abreast = made[0][0].type.size // self._type.size // builder.lanes
        self._parts = len(made[0]) * self._abreast
        start = Vectors(builder, [v for plane in zip(*made, strict=True) for v in plane]).start
        # LLVM must not see where the loads go, or it would make each of them a shuffle.
        self._start = builder.call(Literal(PTR, 'asm "", "=r,0"'), [start], PTR)

    def line(self, number: Value) -> Value:
        """Where a line starts."""
        starts = [self._distance(line, 0) for line in range(self._layout.lines)]
        return self._builder.offset(self._start, look_up(self._builder, starts, number), self._type)

    def factors(self, line: Value, k: int | Value, count: int = TOGETHER) -> list[Value]:
        """The `k`th value in all lanes, of a line and of those after it."""
        builder, type = self._builder, self._type
        distances = [self._distance(0, n) for n in range(self._layout.cells * self._parts)]
        distance = distances[k] if isinstance(k, int) else look_up(builder, distances, k)
        first = builder.offset(line, distance, type)
        places = (builder.offset(first, self._distance(n, 0), type) for n in range(count))
        return [builder.broadcast(builder.load(type, place)) for place in places]

    def _distance(self, line: int, k: int) -> int:
        cell, part = divmod(k, self._parts)
        lane, own = self._layout.holder(line, cell)
        place = own * self._lanes + lane
        return place * self._parts + part if self._abreast > 1 else part * self._plane + place


class Vectors:
    """An array of vectors, such as the sums for each line of the right operand."""

    def __init__(self, builder: VectorBuilder, values: Sequence[Value]) -> None:
        self._builder, self._type = builder, values[0].type
        self.start = builder.alloca(ArrayType(self._type, len(values)))
        for number, value in enumerate(values):
            self.write(Int(I64, number), value)

    def read(self, number: Value) -> Value:
        return self._builder.load(self._type, self._builder.offset(self.start, number, self._type))

    def write(self, number: Value, value: Value) -> None:
        self._builder.store(value, self._builder.offset(self.start, number, self._type))
