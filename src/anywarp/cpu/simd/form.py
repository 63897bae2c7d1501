"""How a block's threads are dealt out to vectors."""

from __future__ import annotations

from dataclasses import dataclass

from anywarp.ir.builder import at_entry
from anywarp.ir.ssa import remove_dead_code
from anywarp.ir.values import Function, Module, Value
from anywarp.lower.operations import BLOCK_SIZE, THREAD_INDEX, operation


@dataclass(frozen=True, slots=True)
class Form:
    """One compiled form of a kernel, and the blocks that it is right for.

    Each row of the block is cut into vectors, so `threadIdx.x` counts up along a vector and `.y`
    and `.z` are uniform. These vectors are the warps only if the rows are whole warps or there is
    just one row. A `flat` form treats any block as one long row.
    """

    lanes: int
    row_multiple: int = 1  # of the rows of a block that has several
    length_multiple: int = 1  # of a one-dimensional block
    flat: bool = False

    @property
    def fits_every_block(self) -> bool:
        return self.row_multiple == self.length_multiple == 1


def flatten_block(module: Module, function: Function) -> None:
    """Derive the three thread indices from the linear one, which then stands in for `x`."""
    reads = [inst for inst in function.instructions() if operation(inst) in THREAD_INDEX]
    with at_entry(module, function) as builder:
        linear, width, height = (op(builder) for op in (THREAD_INDEX[0], *BLOCK_SIZE[:2]))
        row = builder.binary("udiv", linear, width)
        indices = [
            builder.binary("urem", linear, width),
            builder.binary("urem", row, height),
            builder.binary("udiv", row, height),
        ]
    replacements: dict[Value, Value] = {
        read: indices[THREAD_INDEX.index(operation(read))] for read in reads
    }
    function.replace_uses(replacements)
    remove_dead_code(function)
