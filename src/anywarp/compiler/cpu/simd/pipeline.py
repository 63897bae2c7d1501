"""From the code of one thread to a function that runs a block."""

from __future__ import annotations

from anywarp.compiler.analysis.alias import shared_indices
from anywarp.compiler.analysis.spin_loops import CallGraph, find_spin_loops
from anywarp.compiler.analysis.uniformity import Uniformity
from anywarp.compiler.analysis.variants import Variant, flatten_block
from anywarp.compiler.cpu import abi
from anywarp.compiler.cpu.descriptor import EntryPoint
from anywarp.compiler.cpu.guards import GUARD, keep_guards
from anywarp.compiler.cpu.implicit_barriers.in_warp import add_warp_barriers_for_threads
from anywarp.compiler.cpu.services import Services
from anywarp.compiler.cpu.simd.barrier_phases import BarrierPhases
from anywarp.compiler.cpu.simd.body import pass_thread_index
from anywarp.compiler.cpu.simd.copies import expand_copy
from anywarp.compiler.cpu.simd.grid_stride_interchange import interchange_grid_stride_loops
from anywarp.compiler.cpu.simd.interleaved_groups import group_interleaved_accesses
from anywarp.compiler.cpu.simd.load_combining import combine_loads
from anywarp.compiler.cpu.simd.loop_masks import has_arithmetic_loop
from anywarp.compiler.cpu.simd.parking import Parking
from anywarp.compiler.cpu.simd.prefetch import add_prefetches, prefetch_for_later_threads
from anywarp.compiler.cpu.simd.private_arrays import place_private_arrays
from anywarp.compiler.cpu.simd.regions import split_at_barriers
from anywarp.compiler.cpu.simd.row_prefetch import prefetch_rows
from anywarp.compiler.cpu.simd.scalar_regions import ResumePoints
from anywarp.compiler.cpu.simd.scratch import Scratch
from anywarp.compiler.cpu.simd.shared_tails import share_tails
from anywarp.compiler.cpu.simd.side_exits import find_side_exits
from anywarp.compiler.cpu.simd.uniform_barriers import UniformPhases
from anywarp.compiler.cpu.simd.vectors import VectorBuilder
from anywarp.compiler.cpu.simd.waits import bound_waits
from anywarp.compiler.cpu.simd.widening import Lanes
from anywarp.compiler.cpu.simd.work_item_loop import WorkItemLoop
from anywarp.compiler.cpu.target import CpuTarget
from anywarp.compiler.cpu.threads.lowering import mark_convergence, rank_sites
from anywarp.compiler.cpu.tuning import Optimization, Tuning
from anywarp.compiler.cpu.yields import SIDE_EXIT
from anywarp.compiler.ir.builder import Builder, rewrite
from anywarp.compiler.ir.long_blocks import split_long_blocks
from anywarp.compiler.ir.operations import is_named_barrier, operation
from anywarp.compiler.ir.types import PTR, VOID
from anywarp.compiler.ir.values import Argument, Block, Function, Instruction, Module, zero


def vectorize(
    module: Module,
    kernel: Function,
    variant: Variant,
    target: CpuTarget,
    services: Services,
    calls: CallGraph,
) -> EntryPoint:
    """Needs hardware primitives, and a kernel that `plan_kernel` passed. Leaves it unchanged."""
    function, tuning = kernel.copy(), target.tuning
    private_bytes = _prepare(module, function, variant, tuning, calls)
    has_threads = any(map(_may_need_threads, function.instructions()))
    regions = split_at_barriers(function)
    shapes = Uniformity(regions.functions, variant)
    exits = find_side_exits(regions, shapes) if has_threads else []

    layout = "flat" if variant.flat else "rows"
    name = f"{kernel.name}.{layout}.{variant.lanes}.{variant.length_multiple}"
    run = Function(name, VOID, [Argument(PTR), Argument(PTR, "noalias")])
    lanes = Lanes(VectorBuilder(module, run, variant.lanes), shapes)
    scratch = Scratch(lanes, regions, private_bytes, exits)
    parking = Parking(lanes, scratch, exits, services)
    work_items = WorkItemLoop(regions.functions, lanes, scratch, parking, variant, target, services)
    parks = bool(exits) or any(cause.parks for cause in regions.causes.values())
    phases = BarrierPhases(work_items, regions, parks=parks)
    size = sum(len(block.body) for region in regions.functions for block in region.blocks)
    uniform = UniformPhases(phases, variant) if regions.causes else None
    is_worth_twice = variant.has_whole_vectors and size <= tuning.largest_written_twice
    if uniform and (uniform.is_certain or is_worth_twice):
        uniform.emit()
    else:
        phases.first_phase()
        phases.later_phases()
    lanes.builder.finish()
    split_long_blocks(module, run, tuning.longest_block)
    points = ResumePoints(module, regions, shapes, scratch, variant, services)
    return EntryPoint(
        _entry_for(module, run),
        abi.Executor.SIMD,
        variant.row_multiple,
        variant.length_multiple,
        variant.lanes,
        scratch.fixed_bytes,
        scratch.bytes_per_vector,
        variant.flat,
        scratch.record_bytes,
        len(regions.functions),
        points.describe(name, exits) if parks else zero(PTR),
        has_arithmetic_loop=has_arithmetic_loop(shapes),
    )


def _prepare(
    module: Module, function: Function, variant: Variant, tuning: Tuning, calls: CallGraph
) -> int:
    """The steps on the code of one thread. Returns a vector's bytes of private arrays."""
    waits = list(find_spin_loops(function, calls))
    keep_guards(module, function, variant)
    rewrite(module, function, expand_copy)
    _prefer_sign_extension(function)
    rewrite(module, function, pass_thread_index)
    if variant.flat:
        flatten_block(module, function)
    if waits:
        bound_waits(module, function, waits, variant, tuning)
    has_threads = any(map(_may_need_threads, function.instructions()))
    private_bytes = place_private_arrays(module, function, variant.lanes)
    if Optimization.JOIN_FIELDS in tuning.optimizations:
        group_interleaved_accesses(module, function)
    if Optimization.JOIN_ITERATIONS in tuning.optimizations:
        combine_loads(module, function, variant)
    if Optimization.PREFETCH in tuning.optimizations:
        add_prefetches(module, function)
        if variant.lanes == 1:
            prefetch_for_later_threads(module, function)
        else:
            prefetch_rows(module, function)
    # It adds a barrier, at which the thread that a loop waits for would be held up.
    may_interchange = variant.has_whole_vectors and variant.lanes > 1
    may_interchange &= not (waits or has_threads)
    if may_interchange and Optimization.INTERCHANGE_GRID_STRIDE in tuning.optimizations:
        interchange_grid_stride_loops(module, function)
    share_tails(module, function, variant, tuning)
    if has_threads:
        add_warp_barriers_for_threads(module, function)
        mark_convergence(module, function, calls)
        rank_sites(function)
    return private_bytes


def _may_need_threads(inst: Instruction) -> bool:
    return operation(inst) in (GUARD, SIDE_EXIT) or is_named_barrier(inst)


def _entry_for(module: Module, run: Function) -> Function:
    """Wrap `run`, to pass it the scratch memory as a `noalias` argument."""
    entry = Function(f"{run.name}.entry", VOID, [Argument(PTR)])
    module.functions |= {run.name: run, entry.name: entry}
    builder, (block,) = Builder(module, entry, Block()), entry.arguments
    builder.start(builder.block)
    builder.call(run, [block, abi.BLOCK.read(builder, block, "scratch")])
    builder.finish()
    return entry


def _prefer_sign_extension(function: Function) -> None:
    """Make `zext` a `sext` where both agree. That keeps a stride if an idle lane is negative."""
    small = shared_indices(function)
    for inst in function.instructions():
        if inst.op == "zext" and ("nneg" in inst.flags or inst in small):
            inst.op, inst.flags = "sext", ()
