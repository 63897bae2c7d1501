"""Find where a warp must reconverge, because inactive lanes may be needed for a collective."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, takewhile

from anywarp.compiler.analysis.uniformity import Uniformity
from anywarp.compiler.analysis.variants import Variant, flatten_block
from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.normalize import close_loops
from anywarp.compiler.ir.types import I32
from anywarp.compiler.ir.values import Block, Function, Instruction, Int, Module
from anywarp.compiler.middle.warp_modes import lower_warps


def shows_lockstep(inst: Instruction) -> bool:
    """Whether a program can tell, from this, in what order the lanes of a warp get here."""
    return "volatile" in inst.flags or ops.operation(inst) in (ops.PRINT, ops.ACTIVE)


def needs_whole_warp(inst: Instruction) -> bool:
    """Whether lanes that come here at different times may get another result than together."""
    return shows_lockstep(inst) or inst.releases or ops.operation(inst) in ops.COLLECTIVES


def waits_for_warp(inst: Instruction) -> bool:
    """Whether this is a barrier that cannot open before all live lanes of the warp have come."""
    if ops.operation(inst) is not ops.BARRIER:
        return False
    number, count, _, wait = inst.arguments
    return wait == Int(I32, 1) and (count == Int(I32, 0) or number == ops.TILE_BARRIER)


def separates_warp(block: Block, idle: set[Block]) -> bool:
    """Whether it may show if lanes are suspended in `block` while those at `idle` go on."""
    ahead = reachable(idle, until=waits_for_warp)
    behind = chain(block.body, reachable(block.successors, until=waits_for_warp))
    return any(map(needs_whole_warp, ahead)) and any(map(needs_whole_warp, behind))


def reachable(
    starts: Iterable[Block], until: Callable[[Instruction], bool] = lambda _: False
) -> Iterator[Instruction]:
    """All that may run from `starts`, before an instruction for which `until` holds."""
    pending = list(starts)
    seen = set(pending)
    while pending:
        for inst in takewhile(lambda inst: not until(inst), pending.pop().body):
            yield inst
            pending += [target for target in inst.blocks if target not in seen]
            seen.update(inst.blocks)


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
            if waits_for_warp(inst) or (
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
