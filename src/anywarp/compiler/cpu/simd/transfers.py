"""A load or store, as the vectorizer sees it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Final

from anywarp.compiler.analysis.alias import is_shared
from anywarp.compiler.analysis.linear_addresses import LinearAddress, WideIndex, linear_address
from anywarp.compiler.analysis.uniformity import Uniformity
from anywarp.compiler.cpu.simd.private_arrays import is_in_private_array
from anywarp.compiler.cpu.simd.vectors import VectorBuilder, as_integer
from anywarp.compiler.cpu.simd.widening import Lanes
from anywarp.compiler.ir.types import I32, I64, PTR, ArrayType, Type
from anywarp.compiler.ir.values import Instruction, Int, Literal, Value

#: The smallest page. If one of its bytes can be read, all can.
PAGE: Final = 4096
_NULL: Final = Literal(PTR, "null")


@dataclass(frozen=True, slots=True)
class LaneTransfer:
    """Each lane moves `fields` neighbouring elements."""

    inst: Instruction
    type: Type
    element: Type
    fields: int

    @staticmethod
    def of(inst: Instruction) -> LaneTransfer:
        type = inst.type if inst.op == "load" else inst.operands[0].type
        if isinstance(type, ArrayType):
            return LaneTransfer(inst, type, type.element, type.count)
        return LaneTransfer(inst, type, type, 1)

    @property
    def loads(self) -> bool:
        return self.inst.op == "load"

    @property
    def packs(self) -> bool:
        """Whether a vector access does to each element what the scalar one would."""
        element = self.element
        is_scalar = self.type.size and not element.fields
        return bool(is_scalar and element.bits == 8 * element.size) and not self.inst.ordering

    @property
    def has_slack(self) -> bool:
        """Whether it goes to memory that the runtime maps with many pages to spare on each side."""
        return is_shared(self.inst.address) or is_in_private_array(self.inst.address)

    def split(self, lanes: Lanes) -> list[Value]:
        """What a store writes, as a vector for each field."""
        value = lanes.vector(self.inst.operands[0])
        if not isinstance(self.type, ArrayType):
            return [value]
        return [lanes.builder.field(value, field) for field in range(self.fields)]

    def join(self, builder: VectorBuilder, fields: list[Value]) -> Value:
        """What a load gives, from a vector for each field."""
        if not isinstance(self.type, ArrayType):
            return fields[0]
        return builder.aggregate(builder.wide(self.type), fields)


@dataclass(frozen=True, slots=True)
class LaneAddress:
    """An address as what all lanes share, plus the indices in which they differ."""

    shared: LinearAddress  # its root is null if the lanes have different ones
    scales: dict[WideIndex, int]

    @staticmethod
    def of(address: Value, shapes: Uniformity) -> LaneAddress:
        shared = linear_address(address, lambda value: shapes[value].uniform)
        scales = {i: scale for i, scale in shared.scales.items() if not shapes[i.value].uniform}
        shared.scales = {i: scale for i, scale in shared.scales.items() if i not in scales}
        if not shapes[shared.root].uniform:
            scales[WideIndex(shared.root, "")], shared.root = 1, _NULL
        return LaneAddress(shared, scales)

    @property
    def has_base(self) -> bool:
        return self.shared.root is not _NULL

    def at(self, lanes: Lanes, values: Mapping[WideIndex, Value]) -> Value:
        """The pointer for scalar values of the indices. One that is not given counts as zero."""
        builder, shared = lanes.builder, self.shared
        terms = [(index, lanes.base(index.value), scale) for index, scale in shared.scales.items()]
        terms += [(index, value, self.scales[index]) for index, value in values.items()]
        total = lanes.base(shared.root) if self.has_base else Int(I64, 0)
        for index, value, scale in terms:
            number = builder.cast("ptrtoint", value, as_integer(value.type))
            distance = builder.mul(builder.resize(number, I64, index.extension), scale)
            total = builder.advance(total, distance)
        pointer = builder.cast("addrspacecast" if self.has_base else "inttoptr", total, PTR)
        return builder.offset(pointer, shared.constant)


def room_in_page(builder: VectorBuilder, start: Value) -> Value:
    """How many bytes there are from `start` to the end of its page."""
    within = builder.binary("and", builder.cast("ptrtoint", start, I32), PAGE - 1)
    return builder.binary("sub", Int(I32, PAGE), within)
