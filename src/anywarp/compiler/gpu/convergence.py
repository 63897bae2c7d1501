"""Find the emulated warp operations that a whole hardware warp can do as one.

An operation is much slower when its lanes bring different masks, as logical warps do. But where
all lanes that have not left come to it anyway, one mask may name them all.
"""

from __future__ import annotations

from anywarp.compiler.analysis.reconvergence import analyse_warps
from anywarp.compiler.analysis.spin_loops import CallGraph, polling_loops
from anywarp.compiler.analysis.variants import Variant
from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.cfg import reverse_postorder
from anywarp.compiler.ir.values import Function, Instruction, Int, Module


def joint_operations(module: Module, width: int) -> frozenset[Instruction]:
    calls, found = CallGraph(module), set[Instruction]()
    for kernel in module.kernels:
        instructions = list(kernel.instructions())
        wanted = [inst for inst in instructions if _names_own_warp(inst, width)]
        # A logical warp that waits for its neighbour must not be waited for by it.
        if not wanted or any(map(_may_hold_one_warp, instructions)):
            continue
        if not any(polling_loops(kernel, calls)) and _all_come(module, kernel, width):
            found.update(wanted)
    return frozenset(found)


def _names_own_warp(inst: Instruction, hardware_width: int) -> bool:
    """Whether this is a collective of one whole emulated warp, whose mask may be widened.

    A reduction needs its mask. Ballots and matches are cut to the logical warp afterwards.
    """
    logical = ops.operation(inst)
    hardware = ops.WARP_COLLECTIVES.get(logical) if logical else None
    if logical is not ops.WARP_SYNC and hardware in (None, ops.REDUCE):
        return False
    width, members = inst.arguments[0], inst.arguments[2 if hardware else 1]
    assert isinstance(width, Int)
    names_all = isinstance(members, Int) and ~members.value & ((1 << width.value) - 1) == 0
    return names_all and width.value < hardware_width


def _may_hold_one_warp(inst: Instruction) -> bool:
    """Whether this may block one logical warp and not the others.

    A function that was not inlined may wait too, and the software barriers are such.
    """
    callee = inst.operands[0] if inst.op == "call" else None
    return callee is not None and (not isinstance(callee, Function) or bool(callee.blocks))


def _all_come(module: Module, kernel: Function, width: int) -> bool:
    """Whether the lanes that sit out a collective or a barrier are all on their way out."""
    function, analysis = analyse_warps(module, kernel, Variant(width, flat=True))
    waits = (*ops.COLLECTIVES, ops.BARRIER)
    waiting = {b for b in function.blocks if any(ops.operation(inst) in waits for inst in b.body)}
    idle = [start for block in waiting for start in analysis.divergence.idle_at(block)]
    return waiting.isdisjoint(reverse_postorder(None, lambda b: b.successors if b else idle))
