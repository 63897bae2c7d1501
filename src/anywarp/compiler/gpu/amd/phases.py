"""The parts of a function between its barriers. A wave enters and leaves each as one."""

from __future__ import annotations

from collections.abc import Collection

from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.cfg import predecessors, reverse_postorder, split_block
from anywarp.compiler.ir.types import VOID
from anywarp.compiler.ir.values import Block, Function, Instruction


def isolate_barriers(function: Function) -> None:
    """Give each barrier a block of its own, and leave no warp operation in the entry block."""
    entry = function.blocks[0]
    entry.body.sort(key=lambda inst: inst.op != "alloca" or bool(inst.operands))
    first = next(n for n, i in enumerate(entry.body) if _may_wait(i) or i is entry.terminator)
    _cut(function, entry, first)
    for block in list(function.blocks):
        for position in reversed(range(len(block.body))):
            if ops.operation(block.body[position]) is ops.BARRIER:
                _cut(function, block, position + 1)
                _cut(function, block, position)


def is_barrier(block: Block) -> bool:
    return ops.operation(block.body[0]) is ops.BARRIER


def phases_around(function: Function, blocks: Collection[Block]) -> list[list[Block]]:
    """The phases that hold `blocks`. If one is a barrier, all but the entry is one phase."""
    if any(map(is_barrier, blocks)):
        return [function.blocks[1:]]
    sources = predecessors(function.blocks)

    def neighbours(block: Block) -> list[Block]:
        both_ways = [*block.successors, *sources[block]]
        return [b for b in both_ways if b is not function.blocks[0] and not is_barrier(b)]

    phases: list[list[Block]] = []
    for block in blocks:
        if not any(block in phase for phase in phases):
            phases.append(reverse_postorder(block, neighbours))
    return phases


def _may_wait(inst: Instruction) -> bool:
    return inst.op == "call" and not inst.is_pure


def _cut(function: Function, block: Block, position: int) -> None:
    after = split_block(function, block, position)
    block.body.append(Instruction("br", VOID, blocks=[after]))
