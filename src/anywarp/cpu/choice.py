"""Choose how each kernel runs. The choice never changes a defined result."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from anywarp.cpu.lengths import SMALL, free_forms, has_barrier
from anywarp.cpu.target import Target
from anywarp.cpu.threads import shows_lockstep
from anywarp.diagnostics import AnywarpError
from anywarp.image import ImageOptions
from anywarp.ir.cfg import reverse_postorder
from anywarp.ir.locations import locate
from anywarp.ir.scalarize import holds_vector
from anywarp.ir.types import I32
from anywarp.ir.values import Function, Instruction, Int, Module
from anywarp.lockstep.blocks import split_barrier
from anywarp.lockstep.form import Form
from anywarp.lockstep.meeting import analyse_warps, reaches_partner
from anywarp.lockstep.waiting import CallGraph, polling_loops
from anywarp.lower import operations as ops
from anywarp.lower.modes import widths_used
from anywarp.lower.program import Kernel

#: Beyond this many instructions, LLVM needs minutes for the vector code.
_LARGEST = 40_000


@dataclass(frozen=True, slots=True)
class Obstacle:
    reason: str
    debug: str = ""


@dataclass(frozen=True, slots=True)
class Plan:
    """A launch takes the first SIMD form that fits its block, else the threads executor."""

    forms: tuple[Form, ...] = ()
    obstacle: Obstacle | None = None  # why there is no form

    @property
    def needs_threads(self) -> bool:
        return not self.forms or not self.forms[-1].fits_every_block


_SPARED = Obstacle(
    "vector code for all its template's instances would take minutes to build, "
    "unless --executor simd asks for that"
)


def plan_kernel(
    module: Module, kernel: Kernel, calls: CallGraph, options: ImageOptions, target: Target
) -> Plan:
    """Needs the logical warp operations: lockstep is judged at the width that the program sees."""
    if options.checks:
        return Plan(obstacle=Obstacle("its checks follow one thread at a time"))
    if options.executor == "threads":
        return Plan(obstacle=Obstacle("--executor threads asks for it"))
    if kernel.spared:
        return Plan(obstacle=_SPARED)
    function = module.functions[kernel.symbol]
    size = _lockstep_size(function)
    obstacle = next(_obstacles(function, size, calls), None)
    obstacle = obstacle or _parted_tiles(function, options.hardware_width)
    plan = Plan(obstacle=obstacle) if obstacle else _forms(module, kernel, size, options, target)
    if plan.obstacle and options.executor == "simd":
        raise AnywarpError(
            f"`{kernel.name}` cannot run in lockstep: {plan.obstacle.reason}",
            locate(module, plan.obstacle.debug) or kernel.location,
            "leave out `--executor simd`, and this kernel alone will run as threads",
        )
    return plan


def _obstacles(function: Function, size: int, calls: CallGraph) -> Iterator[Obstacle]:
    """What rules out lockstep for any shape of block."""
    for _, read in polling_loops(function, calls):
        yield Obstacle("a loop waits on memory that another thread may write", read.debug)
    if size > _LARGEST:
        yield Obstacle(f"its vector code would start from over {_LARGEST:,} instructions")
    checked: set[Function] = set()
    for block in function.blocks:
        for inst in block:
            if reason := _unsupported(inst, in_entry=block is function.blocks[0]):
                yield Obstacle(reason, inst.debug)
            if checked.issuperset(calls.callees(inst)):
                continue
            for callee in set(calls.reached_by(inst)) - checked:
                checked.add(callee)
                waits = any(polling_loops(callee, calls))
                if waits or any(map(_needs_scheduler, callee.instructions())):
                    yield Obstacle(
                        "a recursive, indirect or very large call may involve other threads",
                        inst.debug,
                    )


def _lockstep_size(function: Function) -> int:
    """Code counts once for each barrier that leads to it. Stops counting past the limit."""
    barriers = {
        block: sum(ops.operation(inst) is ops.BARRIER for inst in block.body)
        for block in function.blocks
    }
    size = sum(len(block.body) for block, count in barriers.items() if count)
    for start in [function.blocks[0], *(block for block, count in barriers.items() if count)]:
        region = reverse_postorder(start, lambda b: [s for s in b.successors if not barriers[s]])
        size += sum(len(block.body) for block in region if not barriers[block])
        if size > _LARGEST:
            break
    return size


def _unsupported(inst: Instruction, in_entry: bool) -> str | None:
    if ops.operation(inst) is ops.BARRIER:
        number, count, _, wait = inst.arguments
        is_plain = (number, count, wait) == (Int(I32, 0), Int(I32, 0), Int(I32, 1))
        if not is_plain and number != ops.TILE_BARRIER:
            return "it uses a named barrier"
    if inst.op == "alloca" and (inst.operands or not in_entry):
        return "it allocates stack at run time"
    if inst.op == "alloca" and inst.align > 64:
        return "a local variable is aligned to more than 64 bytes"
    if holds_vector(inst.type) or any(holds_vector(operand.type) for operand in inst.operands):
        return "it computes with the compiler's vector types"
    return None


def _is_tile_barrier(inst: Instruction) -> bool:
    return ops.operation(inst) is ops.BARRIER and inst.arguments[0] == ops.TILE_BARRIER


def _parted_tiles(function: Function, width: int) -> Obstacle | None:
    """SIMD has only the block's barrier, which serves a tile if all threads come to it together."""
    has_tiles = any(map(_is_tile_barrier, function.instructions()))
    if has_tiles and (barrier := split_barrier(function, width)):
        return Obstacle("tiles wider than the warp may wait at different places", barrier.debug)
    return None


def _observes_warp(inst: Instruction) -> bool:
    return shows_lockstep(inst) or inst.callee.startswith("anywarp.warp.")


def _needs_scheduler(inst: Instruction) -> bool:
    return _observes_warp(inst) or ops.operation(inst) in (ops.BARRIER, ops.PAUSE)


def _forms(
    module: Module, kernel: Kernel, size: int, options: ImageOptions, target: Target
) -> Plan:
    function = module.functions[kernel.symbol]
    instructions = list(function.instructions())
    has_rows = any(ops.operation(inst) in ops.THREAD_INDEX[1:] for inst in instructions)
    if not any(map(_observes_warp, instructions)):
        return Plan(free_forms(function, has_rows, size, target))

    width, warp = options.hardware_width, max([kernel.warp_size, *widths_used(function)])
    for length in (1, warp):
        obstacle = _meeting(module, kernel, Form(warp, warp, length))
        if obstacle is None:
            break
    else:
        return Plan(obstacle=obstacle)
    forms = [Form(width, width, length)]
    if length < width and size <= SMALL and has_barrier(function):
        forms.insert(0, Form.of_whole_vectors(width))
    if has_rows:
        flat = Form(width, flat=True)
        if not _meeting(module, kernel, replace(flat, lanes=warp)):
            forms.append(flat)
        elif warp < width:
            forms.append(replace(flat, row_multiple=warp, length_multiple=length))
    return Plan(tuple(forms))


def _meeting(module: Module, kernel: Kernel, form: Form) -> Obstacle | None:
    """A collective that lanes sitting idle may be bound for, if `form`'s vector is the warp.

    On a GPU it waits for them, wherever they call it from. In lockstep it would go on without.
    """
    if kernel.converged:
        return None
    function, analysis = analyse_warps(module, module.functions[kernel.symbol], form)
    for block in function.blocks:
        calls = [inst for inst in block.body if ops.operation(inst) in ops.COLLECTIVES]
        waiting = [call for call in calls if not analysis.names_active_lanes(call.arguments[1])]
        idle = analysis.divergence.idle_at(block) if waiting else set()
        for call in waiting:
            if reaches_partner(call, idle, analysis):
                return Obstacle(
                    "lanes on different paths may meet in one warp operation", call.debug
                )
    return None
