"""Choose how each kernel runs. The choice never changes a defined result."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile

from anywarp.compiler.analysis.block_uniformity import split_barrier
from anywarp.compiler.analysis.reconvergence import (
    analyse_warps,
    needs_whole_warp,
    reaches_partner,
    shows_lockstep,
)
from anywarp.compiler.analysis.spin_loops import CallGraph, SpinLoop, find_spin_loops
from anywarp.compiler.analysis.uniformity import Uniformity
from anywarp.compiler.analysis.variants import Variant
from anywarp.compiler.cpu.cost_model import choose_variants, has_barrier
from anywarp.compiler.cpu.simd.regions import ends_region
from anywarp.compiler.cpu.simd.shared_tails import find_tails
from anywarp.compiler.cpu.target import CpuTarget
from anywarp.compiler.cpu.yields import IMPLICIT_BARRIER
from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.cfg import reverse_postorder
from anywarp.compiler.ir.interface import Kernel
from anywarp.compiler.ir.locations import locate
from anywarp.compiler.ir.scalarize import holds_vector
from anywarp.compiler.ir.types import I32
from anywarp.compiler.ir.values import Block, Function, Instruction, Int, Module
from anywarp.compiler.middle.warp_modes import widths_used
from anywarp.compiler.options import ImageOptions
from anywarp.support.diagnostics import AnywarpError

#: Beyond this many instructions, LLVM needs minutes for the vector code.
_LARGEST = 40_000
_WAITS = "a loop may wait on memory that another thread writes"


@dataclass(frozen=True, slots=True)
class Obstacle:
    reason: str
    debug: str = ""


@dataclass(frozen=True, slots=True)
class Plan:
    """A launch takes the first SIMD variant that fits its block, else the threads executor."""

    variants: tuple[Variant, ...] = ()
    obstacle: Obstacle | None = None  # why there is no variant

    @property
    def needs_threads(self) -> bool:
        return not self.variants or not self.variants[-1].fits_every_block


def plan_kernel(
    module: Module, kernel: Kernel, calls: CallGraph, options: ImageOptions, target: CpuTarget
) -> Plan:
    """Needs the logical warp operations: lockstep is judged at the width that the program sees."""
    if options.checks:
        return Plan(obstacle=Obstacle("its checks follow one thread at a time"))
    if options.executor == "threads":
        return Plan(obstacle=Obstacle("--executor threads asks for it"))
    function = module.functions[kernel.symbol]
    waits = list(find_spin_loops(function, calls))
    size = _lockstep_size(function, waits)
    if size > _LARGEST:
        analyse = partial(analyse_warps, module, function, Variant(options.hardware_width))
        size = _lockstep_size(function, waits, find_tails(function, target.tuning, analyse))
    # The counter follows one block of a worker at a time.
    spinning = _spinning(waits, target.tuning.spins_on_threads, at_all=options.counters)
    obstacle = spinning or next(_obstacles(function, size, calls), None)
    obstacle = obstacle or _divergent_tiles(function, waits, options.hardware_width)
    plan = Plan(obstacle=obstacle)
    if not obstacle:
        plan = _variants(module, kernel, calls, size, options.hardware_width, target)
    if plan.obstacle and options.executor == "simd":
        raise AnywarpError(
            f"`{kernel.name}` cannot run in lockstep: {plan.obstacle.reason}",
            locate(module, plan.obstacle.debug) or kernel.location,
            "leave out `--executor simd`, and this kernel alone will run as threads",
        )
    return plan


def _spinning(waits: list[SpinLoop], if_sure: bool, at_all: bool) -> Obstacle | None:
    """A spin loop that is better left to threads. Lanes that back off together all try again."""
    for wait in waits:
        if wait.attempts or (wait.spins and if_sure) or at_all:
            return Obstacle(_WAITS, wait.read.debug)
    return None


def _obstacles(function: Function, size: int, calls: CallGraph) -> Iterator[Obstacle]:
    """What rules out lockstep for any shape of block."""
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
                waits = any(find_spin_loops(callee, calls))
                if waits or any(map(_needs_scheduler, callee.instructions())):
                    yield Obstacle(
                        "a recursive, indirect or very large call may involve other threads",
                        inst.debug,
                    )


def _lockstep_size(function: Function, waits: list[SpinLoop], tails: Iterable[Block] = ()) -> int:
    """Code counts once for each barrier, yield or shared tail that leads to it, up to the limit."""
    barriers = {block: any(map(ends_region, block.body)) for block in function.blocks}
    barriers |= dict.fromkeys(tails, True)
    size = sum(len(block.body) for block, has_one in barriers.items() if has_one)
    starts = [function.blocks[0], *(block for block, has_one in barriers.items() if has_one)]
    for start in starts + [wait.loop.header for wait in waits]:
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


def _divergent_tiles(function: Function, waits: list[SpinLoop], width: int) -> Obstacle | None:
    """Why the barriers of tiles wider than a warp may need threads.

    SIMD has only the block's barrier, which serves a tile if all threads come to it together.
    """
    has_tiles = any(map(_is_tile_barrier, function.instructions()))
    if has_tiles and waits:  # perhaps for what another tile does after its own barrier
        return Obstacle(_WAITS, waits[0].read.debug)
    if has_tiles and (barrier := split_barrier(function, width)):
        return Obstacle("tiles wider than the warp may wait at different places", barrier.debug)
    return None


def _observes_warp(inst: Instruction) -> bool:
    return shows_lockstep(inst) or inst.callee.startswith("anywarp.warp.")


def _needs_scheduler(inst: Instruction) -> bool:
    return _observes_warp(inst) or ops.operation(inst) in (ops.BARRIER, ops.PAUSE)


def _variants(
    module: Module, kernel: Kernel, calls: CallGraph, size: int, width: int, target: CpuTarget
) -> Plan:
    function = module.functions[kernel.symbol]
    instructions = list(function.instructions())
    has_rows = any(ops.operation(inst) in ops.THREAD_INDEX[1:] for inst in instructions)
    if not any(_observes_warp(inst) or inst.releases for inst in instructions):
        return Plan(target.tuning.variants or choose_variants(function, has_rows, size, target))

    warp = max([kernel.warp_size, *widths_used(function)])
    for length in (1, warp):
        obstacle = _divergence(module, kernel, calls, Variant(warp, warp, length))
        if obstacle is None:
            break
    else:
        return Plan(obstacle=obstacle)
    variants = [Variant(width, width, length)]
    if length < width and size <= target.tuning.small_kernel and has_barrier(function):
        variants.insert(0, Variant.of_whole_vectors(width))
    if has_rows:
        flat = Variant(width, flat=True)
        if not _divergence(module, kernel, calls, replace(flat, lanes=warp)):
            # Behind whole vectors, rows would serve only a row that ends in part of a warp.
            variants = [variants[0], flat]
        elif warp < width:
            variants.append(replace(flat, row_multiple=warp, length_multiple=length))
    return Plan(tuple(variants))


def _divergence(
    module: Module, kernel: Kernel, calls: CallGraph, variant: Variant
) -> Obstacle | None:
    """Why lockstep might separate lanes that must be converged, if a vector is the warp."""
    function, analysis = analyse_warps(module, module.functions[kernel.symbol], variant)
    missed = None if kernel.converged else _missed_collective(function, analysis)
    return missed or _left_behind(function, analysis, calls)


def _left_behind(function: Function, analysis: Uniformity, calls: CallGraph) -> Obstacle | None:
    """A yield that would suspend some lanes while the others go on to a warp operation."""
    stops = [(wait.loop.header, wait.read, _WAITS) for wait in find_spin_loops(function, calls)]
    stops += [
        (block, inst, "part of a warp may have to wait for the block to read a shared value")
        for block in function.blocks
        for inst in block.body
        if ops.operation(inst) is IMPLICIT_BARRIER
    ]
    for block, cause, reason in stops:
        ahead = _until_barriers(analysis.divergence.idle_at(block))
        behind = [*block.body, *_until_barriers(block.successors)]
        if any(map(needs_whole_warp, ahead)) and any(map(needs_whole_warp, behind)):
            return Obstacle(reason, cause.debug)
    return None


def _until_barriers(starts: Iterable[Block]) -> Iterator[Instruction]:
    """All that may run from `starts` before the next barrier."""
    pending = list(starts)
    seen = set(pending)
    while pending:
        for inst in takewhile(lambda i: ops.operation(i) is not ops.BARRIER, pending.pop().body):
            yield inst
            pending += [target for target in inst.blocks if target not in seen]
            seen.update(inst.blocks)


def _missed_collective(function: Function, analysis: Uniformity) -> Obstacle | None:
    """A collective that lanes sitting idle may be bound for.

    On a GPU it waits for them, wherever they call it from. In lockstep it would go on without.
    """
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
