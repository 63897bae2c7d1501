"""Make the lanes of a wave, which has one program counter, behave as independent threads.

Most kernels need nothing. Those that lockstep could hang or get wrong have their lanes scheduled in
software, and what that cannot mend gets a warning.
"""

from __future__ import annotations

from anywarp.compiler.analysis.spin_loops import CallGraph, polling_loops
from anywarp.compiler.gpu.amd import services
from anywarp.compiler.gpu.amd.hazards import Hazard, Hazards
from anywarp.compiler.gpu.amd.phases import isolate_barriers, phases_around
from anywarp.compiler.gpu.amd.software_scheduling import schedule_in_software
from anywarp.compiler.gpu.helpers import inline_helpers
from anywarp.compiler.gpu.memory import shared_variable
from anywarp.compiler.gpu.target import Schedule
from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.builder import Builder, rewrite
from anywarp.compiler.ir.locations import locate
from anywarp.compiler.ir.loops import loop_nest
from anywarp.compiler.ir.types import I32
from anywarp.compiler.ir.values import Function, Instruction, Int, Module, Value
from anywarp.compiler.middle.footprint import functions_of
from anywarp.compiler.middle.warp_modes import lower_warps
from anywarp.support.diagnostics import Diagnostic
from anywarp.targets.devices import Device

_NO_VOTE = Int(I32, 0)


def schedule_lanes(module: Module, device: Device) -> Schedule:
    """Schedule lanes in software wherever lockstep is a hazard.

    Needs logical warp operations, and the software barriers. Leaves barriers without votes.
    """
    inline_helpers(module)
    for function in module.definitions:
        rewrite(module, function, _own_trap)
        rewrite(module, function, _count_votes)
        isolate_barriers(function)
    calls = CallGraph(module)
    hazards = Hazards(module, calls, device.width)
    causes = {f: found for f in module.definitions if (found := list(hazards.within(f)))}
    phases = {f: phases_around(f, [cause.block for cause in causes[f]]) for f in causes}
    unmended = [
        _explain(module, function, hazard)
        for function in module.definitions
        for hazard in hazards.across_calls(function, set().union(*phases.get(function, ())))
    ]
    for function in _may_be_stopped(module, set(causes)):
        _check_in_loops(module, function, calls)
    for function in causes:
        lower_warps(module, function, device.width)
        schedule_in_software(module, function, phases[function], calls)
    reasons = {f.name: (c.reason, locate(module, c.debug)) for f, (c, *_) in causes.items()}
    return Schedule(reasons, tuple(dict.fromkeys(unmended)))


def _explain(module: Module, function: Function, hazard: Hazard) -> Diagnostic:
    return Diagnostic(
        f"on an AMD GPU, whose lanes cannot run apart, {hazard.reason}",
        locate(module, hazard.debug) or locate(module, function.debug),
        "lanes can take turns only in code that is inlined, which a recursive, indirect or very "
        "large call is not: move this into the kernel, or into a small function; if no lane ever "
        "waits here for another of its wave, give --assume-lockstep",
        "warning",
    )


def _own_trap(builder: Builder, inst: Instruction) -> Value | None:
    return ops.TRAP(builder) if inst.callee in ("llvm.trap", "llvm.debugtrap") else None


def _count_votes(builder: Builder, inst: Instruction) -> Value | None:
    """Lower a barrier with votes to two plain ones, between which a shared counter gains them."""
    if ops.operation(inst) is not ops.BARRIER or inst.arguments[2] == _NO_VOTE:
        return None
    id, count, vote, wait = inst.arguments
    counter = shared_variable(builder.module, "anywarp.votes", I32)
    before = builder.load(I32, counter)
    ops.BARRIER(builder, id, count, _NO_VOTE, wait)
    operands = [counter, vote]
    builder.emit(
        Instruction("atomicrmw", I32, operands, predicate="add", align=4, ordering="monotonic")
    )
    ops.BARRIER(builder, id, count, _NO_VOTE, wait)
    return builder.binary("sub", builder.load(I32, counter), before)


def _may_be_stopped(module: Module, scheduled: set[Function]) -> list[Function]:
    """The functions of the kernels in which a wave may end for a failure."""
    failing = scheduled | {
        function
        for function in module.definitions
        if any(ops.operation(inst) in services.FAILURES for inst in function.instructions())
    }
    reached = [functions_of(module, kernel) for kernel in module.kernels] if failing else []
    found = {function for group in reached if failing.intersection(group) for function in group}
    return [function for function in module.definitions if function in found]


def _check_in_loops(module: Module, function: Function, calls: CallGraph) -> None:
    """Test for a failure in each loop that spins or has a barrier.

    A trap ends only its own wave, so a loop that depends on other waves has to look for one.
    """

    def is_barrier(inst: Instruction) -> bool:
        return ops.operation(inst) is ops.BARRIER

    loops = [loop for loop, _ in polling_loops(function, calls)]
    loops += [
        loop
        for loop in loop_nest(function).loops()
        if any(calls.may_do(inst, is_barrier) for block in loop.blocks for inst in block.body)
    ]
    ends = {loop.latches[0].terminator for loop in loops}

    def rule(builder: Builder, inst: Instruction) -> None:
        if inst in ends:
            services.CHECK(builder)

    rewrite(module, function, rule)
