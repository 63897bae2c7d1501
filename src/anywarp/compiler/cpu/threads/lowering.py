"""The threads executor: each thread runs the scalar code, and the runtime switches among them.

Every function gains the thread as its first argument, and the primitives become calls into the
runtime's scheduler. Nothing here is shared with the vectorizer, so each can judge the other.
"""

from __future__ import annotations

from anywarp.compiler.analysis.reconvergence import shows_lockstep
from anywarp.compiler.analysis.spin_loops import CallGraph, SpinLoop, find_spin_loops
from anywarp.compiler.cpu import abi
from anywarp.compiler.cpu.services import BLOCK_FIELDS, Services
from anywarp.compiler.cpu.threads.matrices import call_as_thread
from anywarp.compiler.cpu.tuning import Tuning
from anywarp.compiler.cpu.yields import IMPLICIT_BARRIER, YIELD, when_overdue
from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.builder import Builder, at_entry, rewrite
from anywarp.compiler.ir.long_blocks import split_long_blocks
from anywarp.compiler.ir.loops import loop_nest
from anywarp.compiler.ir.types import I32, PTR
from anywarp.compiler.ir.values import Argument, Function, Instruction, Int, Module, Value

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
    """Have each loop that may wait yield, and warps reconverge where lockstep would show."""
    waits = list(find_spin_loops(function, calls))
    yield_between_attempts(module, function, waits)
    mark_convergence(module, function, calls)
    for wait in waits:
        if not wait.is_eager:
            with when_overdue(module, function, wait, tuning.patience, period=1) as builder:
                YIELD(builder, Int(I32, 1))


def yield_between_attempts(module: Module, function: Function, waits: list[SpinLoop]) -> None:
    """Have the eager ones of these loops yield in every iteration.

    A thread that backs off from an attempt must not be stopped halfway, or it keeps what the others
    need. We cannot tell where an attempt starts, so the scheduler gets a yield before each write.
    """
    eager = [wait for wait in waits if wait.is_eager]
    ends = {wait.loop.latches[0].terminator: wait for wait in eager}
    yields = {write: wait for wait in reversed(eager) for write in wait.attempts} | ends

    def rule(builder: Builder, inst: Instruction) -> None:
        if wait := yields.get(inst):
            YIELD(builder, Int(I32, len(wait.attempts) + 1)).debug = wait.read.debug

    if yields:
        rewrite(module, function, rule)


def mark_convergence(module: Module, function: Function, calls: CallGraph) -> None:
    """Have warps reconverge where a GPU's lockstep would show, and pauses yield.

    It shows at a release too, by which one lane may publish what all of them wrote.
    """
    reconverging = {
        loop.latches[0].terminator
        for loop in loop_nest(function).loops()
        if any(calls.may_do(inst, shows_lockstep) for block in loop.blocks for inst in block.body)
        and YIELD not in map(ops.operation, loop.latches[0].body[-2:])
    }

    def rule(builder: Builder, inst: Instruction) -> Value | None:
        if ops.operation(inst) is ops.PAUSE:
            return YIELD(builder, Int(I32, 1))
        shows = inst in reconverging or shows_lockstep(inst) or inst.releases
        if shows and ops.operation(inst) is not ops.ACTIVE:
            ops.ACTIVE(builder)
        return None

    rewrite(module, function, rule)


def rank_sites(function: Function) -> None:
    """Give each call of the scheduler its place in lockstep order, which its copies keep."""
    blocks = loop_nest(function).blocks_in_lockstep_order()
    scheduled = {*_SCHEDULED, *ops.MATRICES}
    calls = (inst for block in blocks for inst in block.body if ops.operation(inst) in scheduled)
    for rank, call in enumerate(calls):
        call.indices = (rank,)


def lower_to_thread(module: Module, function: Function, services: Services) -> None:
    """Needs hardware primitives, after `rank_sites`. A kernel gets its parameters by the thread."""
    thread = Argument(PTR)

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
        if operation in ops.MATRICES:
            site = services.site(inst.debug, *inst.indices)
            return call_as_thread(builder, inst, thread, site, services)
        if operation in _SCHEDULED:
            arguments = inst.arguments[operation is ops.SYNC :]
            site = services.site(inst.debug, *inst.indices)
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
        function.arguments, function.is_kernel = function.arguments[1:], False
    function.arguments = [thread, *function.arguments]
    split_long_blocks(module, function)
