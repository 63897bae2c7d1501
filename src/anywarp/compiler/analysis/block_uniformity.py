"""Find what all threads of a block have in common, whichever vectors they are in."""

from __future__ import annotations

from typing import ClassVar

from anywarp.compiler.analysis.shapes import UNIFORM, VARYING, Shape
from anywarp.compiler.analysis.uniformity import Uniformity
from anywarp.compiler.analysis.variants import Variant
from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.addresses import constant_offset
from anywarp.compiler.ir.cfg import reverse_postorder
from anywarp.compiler.ir.normalize import close_loops
from anywarp.compiler.ir.values import Block, Function, Instruction


class BlockUniformity(Uniformity):
    """Here a uniform value is the same in every thread of the block."""

    of_the_thread: ClassVar[tuple[ops.Operation, ...]] = (
        *ops.THREAD_INDEX,
        ops.LANE,
        ops.WARP_LANE,
    )

    def _transfer(self, inst: Instruction) -> Shape | None:
        if inst.op == "load":  # memory may change between one vector and the next
            base = constant_offset(inst.address)[0]
            return UNIFORM if base in self._regions[0].arguments else VARYING
        if operation := ops.operation(inst):
            return UNIFORM if operation.fixed and operation not in self.of_the_thread else VARYING
        return super()._transfer(inst)


def split_barrier(kernel: Function, width: int) -> Instruction | None:
    """A barrier at which some threads of a block may wait while others are bound for another."""
    function = kernel.copy()
    close_loops(function)
    divergence = BlockUniformity([function], Variant(width)).divergence
    for block in function.blocks:
        if barrier := _first_barrier(block):
            for idle in divergence.idle_at(block):
                if any(map(_first_barrier, reverse_postorder(idle, lambda b: b.successors))):
                    return barrier
    return None


def _first_barrier(block: Block) -> Instruction | None:
    return next((inst for inst in block.body if ops.operation(inst) is ops.BARRIER), None)
