"""Find the short arms of branches, which a GPU runs under a predicate instead of jumping.

The whole warp issues such an arm's instructions, whether any lane wants them or not.
"""

from __future__ import annotations

from typing import Final

from anywarp.compiler.instrument.profiler.machine import MachineFunction
from anywarp.compiler.instrument.profiler.requests import is_access
from anywarp.compiler.ir.cfg import predecessors
from anywarp.compiler.ir.values import Block

_LONGEST_ARM: Final = 7


def predicated_arms(machine: MachineFunction) -> dict[Block, list[Block]]:
    """For each block with a branch, the arms that a GPU would predicate and not jump over."""
    sources = predecessors(machine.function.blocks)

    def is_short(arm: Block) -> bool:
        is_plain = all(inst.is_pure or is_access(inst) for inst in arm.body[:-1])
        if len(sources[arm]) != 1 or len(arm.successors) != 1 or not is_plain:
            return False
        steps = (step for inst in arm.body for step in machine.steps(inst))
        return sum(len(machine.cost(step)) for step in steps) <= _LONGEST_ARM

    found = {}
    for block in machine.function.blocks:
        if len(block.successors) == 2:
            arms = [arm for arm in block.successors if is_short(arm)]
            ends = {way.successors[0] if way in arms else way for way in block.successors}
            # Lanes with nothing left to do exit at once.
            if len(ends) == 1 and [inst.op for inst in ends.pop()] != ["ret"]:
                found[block] = arms
    return found
