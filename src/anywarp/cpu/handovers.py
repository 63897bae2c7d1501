"""Keep a warp's threads in step where they pass values through shared memory without a barrier.

That is a race, but one that a converged warp never loses on a GPU or on the SIMD executor, and so
real code has it. Only code that calls warp functions is taken to count on it.
"""

from __future__ import annotations

from typing import Final

from anywarp.cpu.memory import is_shared
from anywarp.ir.builder import Builder, rewrite
from anywarp.ir.cfg import reverse_postorder
from anywarp.ir.values import Block, Function, Instruction, Module, Value
from anywarp.lockstep.waiting import CallGraph
from anywarp.lower import operations as ops

_MEETINGS: Final = {*ops.COLLECTIVES, ops.BARRIER, ops.ACTIVE}
_OPPOSITE: Final = {"load": "store", "store": "load"}
#: Where the lanes have loaded and stored since they last met. None stands for several addresses.
_Unmet = dict[str, Value | None]


def mark_handovers(module: Module, function: Function, calls: CallGraph) -> None:
    """Needs hardware primitives."""
    if not any(calls.may_do(inst, _is_collective) for inst in function.instructions()):
        return
    handovers = _find(function)

    def rule(builder: Builder, inst: Instruction) -> None:
        if inst in handovers:
            ops.ACTIVE(builder)

    if handovers:
        rewrite(module, function, rule)


def _is_collective(inst: Instruction) -> bool:
    return ops.operation(inst) in ops.COLLECTIVES


def _find(function: Function) -> set[Instruction]:
    """Each load that follows a store to another address, and each such store after a load."""
    accesses = (inst for inst in function.instructions() if inst.op in _OPPOSITE)
    shared = {inst for inst in accesses if "volatile" not in inst.flags and is_shared(inst.address)}
    order = reverse_postorder(function.blocks[0], lambda block: block.successors)
    entries: dict[Block, _Unmet] = {block: {} for block in order}
    found: set[Instruction] = set()
    changed = bool(shared)
    while changed:
        changed = False
        for block in order:
            unmet = dict(entries[block])
            for inst in block.body:
                if ops.operation(inst) in _MEETINGS:
                    unmet = {}
                elif inst in shared:
                    if inst in found or unmet.get(_OPPOSITE[inst.op], inst.address) != inst.address:
                        found.add(inst)
                        unmet = {}
                    _merge(unmet, {inst.op: inst.address})
            for successor in block.successors:
                changed |= _merge(entries[successor], unmet)
    return found


def _merge(unmet: _Unmet, more: _Unmet) -> bool:
    """Returns whether that added anything."""
    before = dict(unmet)
    for op, address in more.items():
        unmet[op] = address if unmet.get(op, address) == address else None
    return unmet != before
