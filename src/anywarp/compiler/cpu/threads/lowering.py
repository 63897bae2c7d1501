"""The threads executor: each thread runs the scalar code, and the runtime switches among them.

Every function gains the thread as its first argument, and the primitives become calls into the
runtime's scheduler. Nothing here is shared with the vectorizer, so each can judge the other.
"""

from __future__ import annotations

from anywarp.compiler.analysis.reconvergence import shows_lockstep
from anywarp.compiler.analysis.spin_loops import CallGraph, find_spin_loops
from anywarp.compiler.cpu import abi
from anywarp.compiler.cpu.services import BLOCK_FIELDS, Services
from anywarp.compiler.cpu.tuning import Tuning
from anywarp.compiler.cpu.yields import IMPLICIT_BARRIER, YIELD, yield_when_overdue
from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.builder import Builder, at_entry, rewrite
from anywarp.compiler.ir.long_blocks import split_long_blocks
from anywarp.compiler.ir.loops import loop_nest
from anywarp.compiler.ir.types import I32, PTR
from anywarp.compiler.ir.values import Argument, Block, Function, Instruction, Int, Module, Value

_THREAD_FIELDS = {
    **{op: f"index_{axis}" for op, axis in zip(ops.THREAD_INDEX, "xyz", strict=True)},
    ops.LANE: "lane",
}
_SCHEDULED = {
    ops.BALLOT: "ballot",
    ops.PERMUTE: "permute",
    ops.MATCH: "match",
    ops.REDUCE: "reduce",
    ops.SYNC: "sync",
    ops.ACTIVE: "active",
    ops.BARRIER: "barrier",
    IMPLICIT_BARRIER: "implicit_barrier",
    YIELD: "yield",
}


def mark_scheduling_points(
    module: Module, function: Function, calls: CallGraph, tuning: Tuning
) -> None:
    """Have each loop that may wait yield, and warps reconverge where a GPU's lockstep would show.

    It shows at a release too, by which one lane may publish what all of them wrote.

    A thread that backs off from an attempt must not be stopped halfway, or it keeps what the others
    need. We cannot tell where an attempt starts, so the scheduler gets a yield before each write.
    """
    waits = list(find_spin_loops(function, calls))
    eager = [wait for wait in waits if wait.spins or wait.attempts]
    ends = {wait.loop.latches[0].terminator: wait for wait in eager}
    yields = {write: wait for wait in reversed(eager) for write in wait.attempts} | ends
    reconverging = {
        loop.latches[0].terminator
        for loop in loop_nest(function).loops()
        if any(calls.may_do(inst, shows_lockstep) for block in loop.blocks for inst in block.body)
    }.difference(ends)

    def rule(builder: Builder, inst: Instruction) -> Value | None:
        if ops.operation(inst) is ops.PAUSE:
            return YIELD(builder, Int(I32, 1))
        if wait := yields.get(inst):
            YIELD(builder, Int(I32, len(wait.attempts) + 1)).debug = wait.read.debug
        shows = inst in reconverging or shows_lockstep(inst) or inst.releases
        if shows and ops.operation(inst) is not ops.ACTIVE:
            ops.ACTIVE(builder)
        return None

    rewrite(module, function, rule)
    for wait in waits:
        if wait not in eager:
            yield_when_overdue(module, function, wait, tuning.patience, period=1)


def lower_to_thread(module: Module, function: Function, services: Services) -> None:
    """Needs hardware primitives. A kernel becomes an entry that takes only the thread."""
    thread = Argument(PTR)
    blocks: list[Block] = list(loop_nest(function).blocks_in_lockstep_order())
    order = {inst: n for n, inst in enumerate(inst for block in blocks for inst in block.body)}

    def rule(builder: Builder, inst: Instruction) -> Value | None:
        if inst.op in ("load", "store") and not inst.ordering:
            inst.align = 1  # or a misaligned `float4` would fault here and not on SIMD
        if inst.op != "call":
            return None
        operation = ops.operation(inst)
        if operation in _THREAD_FIELDS:
            return abi.THREAD.read(builder, thread, _THREAD_FIELDS[operation])
        if operation in BLOCK_FIELDS:
            block = abi.THREAD.read(builder, thread, "block")
            return abi.BLOCK.read(builder, block, BLOCK_FIELDS[operation])
        if operation in _SCHEDULED:
            arguments = inst.arguments[operation is ops.SYNC :]
            site = services.site(inst.debug, order[inst])
            return services.call(
                builder, _SCHEDULED[operation], [thread, site, *arguments], inst.type
            )
        return services.scalar_call(builder, inst, inst.operands, thread)

    rewrite(module, function, rule)
    if function.is_kernel:
        with at_entry(module, function) as builder:
            parameters = abi.BLOCK.read(
                builder, abi.THREAD.read(builder, thread, "block"), "params"
            )
        function.replace_uses({function.arguments[0]: parameters})
        function.arguments, function.is_kernel = [], False
    function.arguments = [thread, *function.arguments]
    split_long_blocks(module, function)
