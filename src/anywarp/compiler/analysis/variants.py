"""Kernel variants: how a block's threads are mapped to the lanes of vectors."""

from __future__ import annotations

from dataclasses import dataclass

from anywarp.compiler.ir.builder import Builder, at_entry
from anywarp.compiler.ir.operations import BLOCK_SIZE, THREAD_INDEX, operation
from anywarp.compiler.ir.ssa import remove_dead_code
from anywarp.compiler.ir.types import I32
from anywarp.compiler.ir.values import Function, Int, Module, Value


@dataclass(frozen=True, slots=True)
class Variant:
    """One compiled version of a kernel, and the shapes of block that it is right for.

    Each row of the block is cut into vectors, so `threadIdx.x` counts up along a vector and `.y`
    and `.z` are uniform. These vectors are the warps only if the rows are whole warps or there is
    just one row. A `flat` variant treats any block as one long row.
    """

    lanes: int
    row_multiple: int = 1  # of the rows of a block that has several
    length_multiple: int = 1  # of a one-dimensional block
    flat: bool = False

    @staticmethod
    def of_whole_vectors(lanes: int) -> Variant:
        return Variant(lanes, lanes, lanes)

    @property
    def has_whole_vectors(self) -> bool:
        return self.row_multiple % self.lanes == self.length_multiple % self.lanes == 0

    @property
    def fits_every_block(self) -> bool:
        return self.row_multiple == self.length_multiple == 1


def flatten_block(module: Module, function: Function) -> None:
    """Derive the three thread indices from the linear one, which then stands in for `x`."""
    reads = [inst for inst in function.instructions() if operation(inst) in THREAD_INDEX]
    with at_entry(module, function) as builder:
        linear, width, height = (op(builder) for op in (THREAD_INDEX[0], *BLOCK_SIZE[:2]))
        row, x = _divide(builder, linear, width)
        z, y = _divide(builder, row, height)
        indices = [x, y, z]
    replacements: dict[Value, Value] = {
        read: indices[THREAD_INDEX.index(operation(read))] for read in reads
    }
    function.replace_uses(replacements)
    remove_dead_code(function)


def _divide(builder: Builder, number: Value, size: Value) -> tuple[Value, Value]:
    """Quotient and remainder by multiplication, which is exact up to a block's 1024 threads."""
    inverse = builder.add(builder.binary("udiv", Int(I32, 1 << 20), size), 1)
    quotient = builder.binary("lshr", builder.mul(number, inverse), 20)
    return quotient, builder.binary("sub", number, builder.mul(quotient, size))
