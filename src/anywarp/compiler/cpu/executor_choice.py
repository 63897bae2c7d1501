"""Choose how each kernel runs. The choice never changes a defined result."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from operator import or_

from anywarp.compiler.analysis.block_uniformity import split_barrier
from anywarp.compiler.analysis.reconvergence import (
    analyse_warps,
    shows_lockstep,
)
from anywarp.compiler.analysis.spin_loops import CallGraph, SpinLoop, find_spin_loops
from anywarp.compiler.analysis.variants import Variant
from anywarp.compiler.cpu.cost_model import choose_variants, has_barrier
from anywarp.compiler.cpu.guards import find_hazards, variant_bit
from anywarp.compiler.cpu.simd.regions import ends_region
from anywarp.compiler.cpu.simd.shared_tails import find_tails
from anywarp.compiler.cpu.target import CpuTarget
from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.cfg import reverse_postorder
from anywarp.compiler.ir.interface import Kernel
from anywarp.compiler.ir.locations import locate
from anywarp.compiler.ir.scalarize import holds_vector
from anywarp.compiler.ir.values import Block, Function, Instruction, Module
from anywarp.compiler.middle.warp_modes import widths_used
from anywarp.compiler.options import ImageOptions
from anywarp.support.diagnostics import AnywarpError

#: Beyond this many instructions, LLVM needs minutes for the vector code.
_LARGEST = 40_000


@dataclass(frozen=True, slots=True)
class Obstacle:
    reason: str
    debug: str = ""


@dataclass(frozen=True, slots=True)
class Plan:
    """A launch takes the first SIMD variant that fits its block, else the threads executor."""

    variants: tuple[Variant, ...] = ()
    obstacle: Obstacle | None = None  # why there is no variant
    #: The instructions that need a guard, each with the variants in which it does, as bits.
    hazards: Mapping[Instruction, int] = field(default_factory=dict)
    joins_tiles: bool = False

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
    obstacle = next(_obstacles(function, size, calls), None)
    plan = Plan(obstacle=obstacle)
    if not obstacle:
        plan = _variants(module, kernel, size, options.hardware_width, target)
        plan = replace(plan, joins_tiles=not waits and _tiles_agree(function, options))
    if options.counters and not obstacle:
        plan = _without_parking(plan, function, waits)
    if plan.obstacle and options.executor == "simd":
        raise AnywarpError(
            f"`{kernel.name}` cannot run in lockstep: {plan.obstacle.reason}",
            locate(module, plan.obstacle.debug) or kernel.location,
            "leave out `--executor simd`, and this kernel alone will run as threads",
        )
    return plan


def _without_parking(plan: Plan, function: Function, waits: list[SpinLoop]) -> Plan:
    """For the profiler's counter, which follows one block of a worker at a time."""
    guarded = reduce(or_, plan.hazards.values(), 0)
    variants = tuple(variant for variant in plan.variants if not variant_bit(variant) & guarded)
    named = [] if plan.joins_tiles else list(filter(ops.is_named_barrier, function.instructions()))
    causes = [*(wait.read for wait in waits), *named, *(() if variants else plan.hazards)]
    if causes:
        reason = "the profiler follows threads that wait for one another one at a time"
        return Plan(obstacle=Obstacle(reason, causes[0].debug))
    return replace(plan, variants=variants, hazards={})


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
    if inst.op == "alloca" and (inst.operands or not in_entry):
        return "it allocates stack at run time"
    if inst.op == "alloca" and inst.align > 64:
        return "a local variable is aligned to more than 64 bytes"
    if holds_vector(inst.type) or any(holds_vector(operand.type) for operand in inst.operands):
        return "it computes with the compiler's vector types"
    return None


def _tiles_agree(function: Function, options: ImageOptions) -> bool:
    """Whether the only named barriers are those of tiles, and the whole block comes to each."""
    numbers = {inst.arguments[0] for inst in filter(ops.is_named_barrier, function.instructions())}
    return numbers == {ops.TILE_BARRIER} and not split_barrier(function, options.hardware_width)


def join_tiles(function: Function) -> None:
    """Have the block's barrier serve for those of tiles, which saves the scheduler's work."""
    for inst in filter(ops.is_named_barrier, function.instructions()):
        inst.operands[1:3] = ops.BLOCK_BARRIER[:2]


def _observes_warp(inst: Instruction) -> bool:
    return shows_lockstep(inst) or inst.callee.startswith("anywarp.warp.")


def _needs_scheduler(inst: Instruction) -> bool:
    return _observes_warp(inst) or ops.operation(inst) in (ops.BARRIER, ops.PAUSE)


def _variants(module: Module, kernel: Kernel, size: int, width: int, target: CpuTarget) -> Plan:
    function = module.functions[kernel.symbol]
    instructions = list(function.instructions())
    has_rows = any(ops.operation(inst) in ops.THREAD_INDEX[1:] for inst in instructions)
    if not any(map(_needs_warps, instructions)):
        forced = target.tuning.variants
        return Plan(forced or choose_variants(module, function, has_rows, size, target))

    warp = max([kernel.warp_size, *widths_used(function)])
    analyse = partial(find_hazards, module, function, converged=kernel.converged)
    rows, whole = Variant(width, width), Variant.of_whole_vectors(width)
    hazards = {rows: analyse(Variant(warp, warp))}
    hazards[whole] = analyse(Variant.of_whole_vectors(warp)) if hazards[rows] else []
    if hazards[rows] and not hazards[whole]:  # blocks of part of a warp are not worth the guards
        rows = Variant(width, width, warp)
    variants = [rows]
    if rows != whole and size <= target.tuning.small_kernel and has_barrier(function):
        variants.insert(0, whole)
    if has_rows:  # behind whole vectors, rows would serve only a row that ends in part of a warp
        variants = [variants[0], Variant(width, flat=True)]
        hazards[variants[1]] = analyse(Variant(warp, flat=True))
    bits: defaultdict[Instruction, int] = defaultdict(int)
    for variant in variants:
        for inst in hazards.get(variant, ()):
            bits[inst] |= variant_bit(variant)
    return Plan(tuple(variants), hazards=bits)


def _needs_warps(inst: Instruction) -> bool:
    """Whether a kernel with this must have its warps as its vectors."""
    return _observes_warp(inst) or inst.releases or ops.is_named_barrier(inst)
