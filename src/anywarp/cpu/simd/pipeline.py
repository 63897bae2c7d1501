"""From the code of one thread to a function that runs a block."""

from __future__ import annotations

from anywarp.cpu import abi
from anywarp.cpu.descriptor import Entry
from anywarp.cpu.services import Services
from anywarp.cpu.simd.body import pass_thread_index
from anywarp.cpu.simd.copies import expand_copy
from anywarp.cpu.simd.in_step import InStep
from anywarp.cpu.simd.lanes import Lanes
from anywarp.cpu.simd.prefetch import add_prefetches
from anywarp.cpu.simd.private import place_private_arrays
from anywarp.cpu.simd.records import join_fields
from anywarp.cpu.simd.regions import split_at_barriers
from anywarp.cpu.simd.rounds import Rounds
from anywarp.cpu.simd.scratch import Scratch
from anywarp.cpu.simd.strides import take_rounds_together
from anywarp.cpu.simd.sweep import Sweep
from anywarp.cpu.simd.vectors import VectorBuilder
from anywarp.cpu.simd.walks import join_rounds
from anywarp.cpu.target import Target
from anywarp.cpu.tuning import Optimization
from anywarp.cpu.yields import yield_when_overdue
from anywarp.ir.builder import Builder, rewrite
from anywarp.ir.types import PTR, VOID
from anywarp.ir.values import Argument, Block, Function, Instruction, Module
from anywarp.lockstep.analysis import Analysis
from anywarp.lockstep.form import Form, flatten_block
from anywarp.lockstep.waiting import CallGraph, find_waits


def vectorize(
    module: Module,
    kernel: Function,
    form: Form,
    target: Target,
    services: Services,
    calls: CallGraph,
) -> Entry:
    """Needs hardware primitives, and a kernel that `cpu.choice` has passed. Leaves it unchanged."""
    function, tuning = kernel.copy(), target.tuning
    waits = list(find_waits(function, calls))
    for wait in waits:
        yield_when_overdue(module, function, wait, tuning.patience, tuning.yield_period)
    rewrite(module, function, expand_copy)
    rewrite(module, function, _prefer_sign_extension)
    rewrite(module, function, pass_thread_index)
    if form.flat:
        flatten_block(module, function)
    private_bytes = place_private_arrays(module, function, form.lanes)
    if Optimization.JOIN_FIELDS in tuning.optimizations:
        join_fields(module, function)
    if Optimization.JOIN_ITERATIONS in tuning.optimizations:
        join_rounds(module, function, form)
    if Optimization.PREFETCH in tuning.optimizations:
        add_prefetches(module, function)
    # It adds a barrier, at which the thread that a loop waits for would be held up.
    may_interchange = form.has_whole_vectors and form.lanes > 1 and not waits
    if may_interchange and Optimization.INTERCHANGE_GRID_STRIDE in tuning.optimizations:
        take_rounds_together(module, function)
    regions = split_at_barriers(function)
    shapes = Analysis(regions.functions, form)

    name = f"{kernel.name}.{'flat' if form.flat else 'rows'}.{form.lanes}.{form.length_multiple}"
    run = Function(name, VOID, [Argument(PTR), Argument(PTR, "noalias")])
    lanes = Lanes(VectorBuilder(module, run, form.lanes), shapes)
    scratch = Scratch(lanes, regions.slot_types, private_bytes, len(regions.functions) - 1)
    sweep = Sweep(regions.functions, lanes, scratch, form, target, services)
    rounds = Rounds(sweep, regions, services)
    size = sum(len(block.body) for region in regions.functions for block in region.blocks)
    in_step = InStep(rounds, form) if form.has_whole_vectors else None
    if in_step and (in_step.is_certain or size <= tuning.largest_written_twice):
        in_step.emit()
    else:
        rounds.first_round()
        rounds.later_rounds()
    lanes.builder.finish()
    return Entry(
        _entry_for(module, run),
        abi.Executor.SIMD_FIBER if waits else abi.Executor.SIMD,
        form.row_multiple,
        form.length_multiple,
        form.lanes,
        scratch.fixed_bytes,
        scratch.bytes_per_vector,
    )


def _entry_for(module: Module, run: Function) -> Function:
    """Only an argument can promise LLVM that saving a value changes no memory of the program's."""
    entry = Function(f"{run.name}.entry", VOID, [Argument(PTR)])
    module.functions |= {run.name: run, entry.name: entry}
    builder, (block,) = Builder(module, entry, Block()), entry.arguments
    builder.start(builder.block)
    builder.call(run, [block, abi.BLOCK.read(builder, block, "scratch")])
    builder.finish()
    return entry


def _prefer_sign_extension(_: Builder, inst: Instruction) -> None:
    """Under `if (i > 0)` an idle lane has `i - 1` below zero. Only as unsigned does that wrap."""
    if inst.op == "zext" and "nneg" in inst.flags:
        inst.op, inst.flags = "sext", ()
