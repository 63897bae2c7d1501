"""Values in a vector's record that both vector code and single threads read and write."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from anywarp.compiler.analysis.shapes import Shape
from anywarp.compiler.cpu.simd.vectors import VectorBuilder, as_integer, stored_type
from anywarp.compiler.ir.builder import Builder
from anywarp.compiler.ir.types import I64, ArrayType, PointerType, StructType, Type, align_up
from anywarp.compiler.ir.values import Int, Value


@dataclass(frozen=True, slots=True)
class LaneSlot:
    """An array with an element for each lane. A struct has one for each of its fields."""

    type: Type
    offset: int
    end: int
    fields: tuple[LaneSlot, ...] = ()

    @staticmethod
    def after(start: int, type: Type, lanes: int) -> LaneSlot:
        if not isinstance(type, ArrayType | StructType):
            size = stored_type(type).size * lanes
            offset = align_up(start, min(size, 64))
            return LaneSlot(type, offset, offset + size)
        fields: list[LaneSlot] = []
        for field in type.fields:
            fields.append(LaneSlot.after(fields[-1].end if fields else start, field, lanes))
        return LaneSlot(type, start, fields[-1].end if fields else start, tuple(fields))

    def arrays(self) -> Iterator[LaneSlot]:
        if not self._is_aggregate:
            yield self
        for field in self.fields:
            yield from field.arrays()

    @property
    def element(self) -> Type:
        return stored_type(self.type)

    @property
    def _is_aggregate(self) -> bool:
        return isinstance(self.type, ArrayType | StructType)

    def write(self, builder: VectorBuilder, record: Value, vector: Value, mask: Value) -> None:
        """Lanes outside `mask` keep what they had."""
        for position, field in enumerate(self.fields):
            field.write(builder, record, builder.field(vector, position), mask)
        if not self._is_aggregate:
            place = builder.offset(record, self.offset)
            new = builder.cast("zext", vector, as_integer(self.element))
            builder.store(builder.select(mask, new, builder.load(new.type, place)), place)

    def read(self, builder: VectorBuilder, record: Value) -> Value:
        if self._is_aggregate:
            vectors = [field.read(builder, record) for field in self.fields]
            return builder.aggregate(builder.wide(self.type), vectors)
        vector = builder.load(builder.wide(self.element), builder.offset(record, self.offset))
        return builder.cast("trunc", vector, as_integer(self.type))

    def write_lane(self, builder: Builder, record: Value, lane: Value, value: Value) -> None:
        for position, field in enumerate(self.fields):
            field.write_lane(builder, record, lane, builder.field(value, position))
        if not self._is_aggregate:
            stored = builder.cast("zext", value, self.element)
            builder.store(stored, self._address(builder, record, lane))

    def read_lane(self, builder: Builder, record: Value, lane: Value) -> Value:
        if self._is_aggregate:
            values = [field.read_lane(builder, record, lane) for field in self.fields]
            return builder.aggregate(self.type, values)
        stored = builder.load(self.element, self._address(builder, record, lane))
        return builder.cast("trunc", stored, self.type)

    def read_as(
        self, shape: Shape, builder: VectorBuilder, record: Value, mask: Value
    ) -> list[Value]:
        """The parts that `Lanes.assemble` takes. A sure shape must hold for the lanes in `mask`."""
        if shape.stride is None:
            return [self.read(builder, record)]
        lane = Int(I64, 0) if isinstance(mask, Int) else builder.lowest(builder.bits(mask))
        base = along(builder, self.read_lane(builder, record, lane), -shape.stride, lane)
        if not shape.speculative:
            return [base]
        base, vector = builder.freeze(base), builder.freeze(self.read(builder, record))
        if shape.zeros:
            number = builder.cast("ptrtoint", base, as_integer(self.type))
            aligned = builder.binary("and", number, Int(number.type, -1 << shape.zeros))
            base = builder.cast("inttoptr", aligned, self.type)
        drift = builder.binary("sub", vector, builder.series(base, shape.stride))
        strays = builder.both(mask, builder.compare("ne", drift, 0))
        return [base, builder.invert(builder.any(strays)), drift]

    def _address(self, builder: Builder, record: Value, lane: Value) -> Value:
        return builder.offset(builder.offset(record, self.offset), lane, self.element)


def along(builder: Builder, base: Value, stride: int, lane: Value) -> Value:
    """`base + stride * lane`, for an integer or a pointer."""
    if not stride:
        return base
    distance = builder.mul(builder.resize(lane, as_integer(base.type)), stride)
    if isinstance(base.type, PointerType):
        return builder.offset(base, distance)
    return builder.add(base, distance)
