"""Gathers and scatters with 32-bit indices, which move twice the lanes that pointers would.

They name the processor's instructions: LLVM widens the indices of its own, and narrows them again
only if they were computed in the same block.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from anywarp.compiler.analysis.alias import is_shared
from anywarp.compiler.cpu.simd.vectors import VectorBuilder
from anywarp.compiler.cpu.simd.widening import Lanes
from anywarp.compiler.cpu.target import Gather
from anywarp.compiler.ir.addresses import origins
from anywarp.compiler.ir.types import I32, I64, PTR, VOID, IntType, Type, VectorType
from anywarp.compiler.ir.values import Instruction, Int, Value

_SCALES = (1, 2, 4, 8)


@dataclass(frozen=True, slots=True)
class Indexed:
    """The addresses `base + scale * indices`, in the lanes of `mask`."""

    builder: VectorBuilder
    variant: Gather
    base: Value
    indices: Value
    scale: int
    mask: Value

    def load(self, type: VectorType, distance: int) -> Value:
        builder, part = self.builder, VectorType(IntType(type.element.bits), self.variant.lanes)
        base, scale = builder.offset(self.base, distance), Int(I32, self.scale)
        parts = [
            self._call(self.variant.load, part, [Int(part, 0), base, indices, mask, scale])
            for indices, mask in self._pieces(self.indices, self.mask)
        ]
        return builder.cast("bitcast", builder.concatenate(parts), type)

    def store(self, values: Value, distance: int) -> None:
        builder = self.builder
        base, scale = builder.offset(self.base, distance), Int(I32, self.scale)
        bits = builder.cast("bitcast", values, builder.wide(IntType(values.type.scalar.bits)))
        for piece in self._pieces(self.mask, self.indices, bits):
            self._call(self.variant.store, VOID, [base, *piece, scale])

    def _pieces(self, *vectors: Value) -> Iterator[list[Value]]:
        for first in range(0, self.builder.lanes, self.variant.lanes):
            yield [
                self.builder.shuffle(v, range(first, first + self.variant.lanes)) for v in vectors
            ]

    def _call(self, name: str, result: Type, arguments: list[Value]) -> Value:
        return self.builder.intrinsic(name, result, arguments, overloads=[], pure=False)


def index_briefly(lanes: Lanes, variant: Gather, address: Value, mask: Value) -> Indexed | None:
    """`address`, if its lanes are sure to lie within a 32-bit index of one base."""
    builder = lanes.builder
    if builder.lanes < variant.lanes:
        return None
    base, terms = lanes.split_address(address)
    if not terms:
        return None
    (index, scale), *others = terms
    source, extension = _source(index)
    fits = source.type.bits + (extension == "zext") <= 32
    if fits and base.type != I64 and not others and scale in _SCALES:
        indices = builder.resize(lanes.vector(source), I32, extension)
    elif is_shared(address) and len(windows := origins(address)) == 1:
        base, scale = lanes.base(windows.pop()), 1
        offsets = builder.binary("sub", lanes.vector(address), builder.broadcast(base))
        indices = builder.resize(offsets, I32)
    else:
        return None
    return Indexed(builder, variant, builder.cast("addrspacecast", base, PTR), indices, scale, mask)


def _source(index: Value) -> tuple[Value, str]:
    """What an index is extended from, and how."""
    if isinstance(index, Instruction) and index.op in ("sext", "zext") and index.type == I64:
        return index.operands[0], index.op
    return index, "sext"
