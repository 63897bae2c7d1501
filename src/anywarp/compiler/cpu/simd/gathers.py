"""Gathers and scatters with 32-bit indices, which move twice the lanes that pointers would.

They name the processor's instructions: LLVM widens the indices of its own, and narrows them again
only if they were computed in the same block.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from typing import Final

from anywarp.compiler.analysis.alias import is_shared
from anywarp.compiler.analysis.linear_addresses import WideIndex
from anywarp.compiler.analysis.ranges import upper_bound
from anywarp.compiler.cpu.simd.private_arrays import is_in_private_array
from anywarp.compiler.cpu.simd.transfers import LaneAddress
from anywarp.compiler.cpu.simd.vectors import VectorBuilder
from anywarp.compiler.cpu.simd.widening import Lanes
from anywarp.compiler.cpu.target import Gather
from anywarp.compiler.ir.addresses import origins
from anywarp.compiler.ir.types import I8, I32, PTR, VOID, IntType, Type, VectorType
from anywarp.compiler.ir.values import Int, Value

_SCALES: Final = (8, 4, 2, 1)
_SIGN: Final = 1 << 31


@dataclass(frozen=True, slots=True)
class Indexed:
    """The addresses `base + scale * indices`, in the lanes of `mask`."""

    builder: VectorBuilder
    variant: Gather
    base: Value
    indices: Value
    scale: int
    mask: Value

    def moved(self, distance: int) -> Indexed:
        return replace(self, base=self.builder.offset(self.base, distance))

    def load(self, type: VectorType) -> Value:
        builder, variant, bits = self.builder, self.variant, type.element.bits
        if bits < 32:
            return builder.cast("bitcast", builder.resize(self._from_words(), IntType(bits)), type)
        part, mask, scale = (
            VectorType(IntType(bits), variant.lanes),
            self.mask,
            Int(I32, self.scale),
        )
        if not variant.has_mask_registers:
            mask, scale = builder.resize(mask, part.element, "sext"), Int(I8, self.scale)
        parts = [
            self._call(variant.load, part, [Int(part, 0), self.base, *piece, scale])
            for piece in self._pieces(self.indices, mask)
        ]
        return builder.cast("bitcast", builder.concatenate(parts), type)

    def store(self, values: Value) -> None:
        builder = self.builder
        bits = builder.cast("bitcast", values, builder.wide(IntType(values.type.scalar.bits)))
        for piece in self._pieces(self.mask, self.indices, bits):
            self._call(self.variant.store, VOID, [self.base, *piece, Int(I32, self.scale)])

    def _from_words(self) -> Value:
        """Gather the aligned word around each address, which is in the same page, and shift it."""
        builder, per_word = self.builder, max(4 // self.scale, 1)
        skew = builder.binary("and", builder.cast("ptrtoint", self.base, I32), 3)
        base = builder.offset(self.base, builder.binary("sub", Int(I32, 0), skew))
        within = builder.mul(builder.binary("and", self.indices, per_word - 1), self.scale)
        within = builder.add(within, builder.broadcast(skew))
        whole = builder.binary("ashr", self.indices, per_word.bit_length() - 1)
        indices = builder.add(whole, builder.binary("lshr", within, 2))
        words = replace(self, base=base, indices=indices, scale=max(self.scale, 4))
        shifts = builder.mul(builder.binary("and", within, 3), 8)
        return builder.binary("lshr", words.load(VectorType(I32, builder.lanes)), shifts)

    def _pieces(self, *vectors: Value) -> Iterator[list[Value]]:
        for first in range(0, self.builder.lanes, self.variant.lanes):
            yield [
                self.builder.shuffle(v, range(first, first + self.variant.lanes)) for v in vectors
            ]

    def _call(self, name: str, result: Type, arguments: list[Value]) -> Value:
        return self.builder.intrinsic(name, result, arguments, overloads=[], pure=False)


def index_briefly(lanes: Lanes, variant: Gather, pointer: Value, mask: Value) -> Indexed | None:
    """`pointer`, if its lanes are sure to lie within a 32-bit index of one base."""
    builder, address = lanes.builder, LaneAddress.of(pointer, lanes.shapes)
    if builder.lanes < variant.lanes or not address.scales:
        return None
    unit = next(n for n in _SCALES if all(scale % n == 0 for scale in address.scales.values()))
    ((first, scale), *others) = address.scales.items()

    def narrow(index: WideIndex) -> Value:
        return builder.resize(lanes.vector(index.value), I32, index.extension)

    if address.has_base and not others and scale == unit and first.value.type.bits <= 32:
        base, indices = address.at(lanes, {}), narrow(first)
        if first.extension == "zext" and first.value.type == I32:  # the instruction extends signs
            base, indices = builder.offset(base, _SIGN * unit), builder.add(indices, _SIGN)
    elif sum(upper_bound(i.value) * abs(scale) for i, scale in address.scales.items()) < _SIGN:
        terms = (builder.mul(narrow(i), scale // unit) for i, scale in address.scales.items())
        base, indices = address.at(lanes, {}), reduce(builder.add, terms)
    elif is_shared(pointer) or is_in_private_array(pointer):  # which are far below 2 GiB
        windows = origins(pointer)
        if len(windows) > 1:
            return None
        base, unit = builder.cast("addrspacecast", lanes.base(windows.pop()), PTR), 1
        offsets = builder.binary("sub", lanes.vector(pointer), builder.broadcast(base))
        indices = builder.resize(offsets, I32)
    else:
        return None
    return Indexed(builder, variant, base, indices, unit, mask)
