"""Find where a warp must reconverge, because inactive lanes may be needed for a collective."""

from __future__ import annotations

from anywarp.compiler.analysis.uniformity import Uniformity
from anywarp.compiler.analysis.variants import Variant, flatten_block
from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.normalize import close_loops
from anywarp.compiler.ir.values import Block, Function, Instruction, Int, Module
from anywarp.compiler.middle.warp_modes import lower_warps


def shows_lockstep(inst: Instruction) -> bool:
    """Whether a program can tell, from this, in what order the lanes of a warp get here."""
    return "volatile" in inst.flags or ops.operation(inst) in (ops.PRINT, ops.ACTIVE)


def needs_whole_warp(inst: Instruction) -> bool:
    """Whether lanes that come here at different times may get another result than together."""
    return shows_lockstep(inst) or inst.releases or ops.operation(inst) in ops.COLLECTIVES


def analyse_warps(
    module: Module, kernel: Function, variant: Variant
) -> tuple[Function, Uniformity]:
    """Copy a kernel that has logical warp operations, and analyse it with a vector as its warp."""
    function = kernel.copy()
    lower_warps(module, function, variant.lanes)
    if variant.flat:
        flatten_block(module, function)
    close_loops(function)
    return function, Uniformity([function], variant)


def reaches_partner(call: Instruction, starts: set[Block], analysis: Uniformity) -> bool:
    """Whether lanes at `starts` can reach a collective that matches `call`, and not block first."""
    seen, pending = set(starts), list(starts)
    while pending:
        block = pending.pop()
        for inst in block.body:
            operation = ops.operation(inst)
            if operation in ops.COLLECTIVES and may_reconverge(call, inst):
                return True
            if operation is ops.BARRIER or (
                operation in ops.COLLECTIVES and analysis.names_all(inst.arguments[1])
            ):
                break
        else:
            pending += [successor for successor in block.successors if successor not in seen]
            seen.update(block.successors)
    return False


def may_reconverge(one: Instruction, other: Instruction) -> bool:
    """Two collectives match only if their operations, kinds and masks are the same."""
    pairs = zip(one.arguments[:2], other.arguments[:2], strict=True)
    differ = any(isinstance(a, Int) and isinstance(b, Int) and a != b for a, b in pairs)
    return one.callee == other.callee and not differ
