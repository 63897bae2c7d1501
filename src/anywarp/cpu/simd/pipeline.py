"""From the code of one thread to a function that runs a block."""

from __future__ import annotations

from anywarp.cpu import abi
from anywarp.cpu.descriptor import Entry
from anywarp.cpu.services import Services
from anywarp.cpu.simd.body import pass_thread_index
from anywarp.cpu.simd.copies import expand_copy
from anywarp.cpu.simd.lanes import Lanes
from anywarp.cpu.simd.prefetch import add_prefetches
from anywarp.cpu.simd.private import place_private_arrays
from anywarp.cpu.simd.records import join_fields
from anywarp.cpu.simd.regions import split_at_barriers
from anywarp.cpu.simd.rounds import Rounds
from anywarp.cpu.simd.scratch import Scratch
from anywarp.cpu.simd.vectors import VectorBuilder
from anywarp.cpu.target import Target
from anywarp.ir.builder import Builder, rewrite
from anywarp.ir.types import PTR, VOID
from anywarp.ir.values import Argument, Function, Instruction, Module
from anywarp.lockstep.analysis import Analysis
from anywarp.lockstep.form import Form, flatten_block


def vectorize(
    module: Module, kernel: Function, form: Form, target: Target, services: Services
) -> Entry:
    """Needs hardware primitives, and a kernel that `cpu.choice` has passed. Leaves it unchanged."""
    function = kernel.copy()
    rewrite(module, function, expand_copy)
    rewrite(module, function, _prefer_sign_extension)
    rewrite(module, function, pass_thread_index)
    if form.flat:
        flatten_block(module, function)
    private_bytes = place_private_arrays(module, function, form.lanes)
    join_fields(module, function)
    add_prefetches(module, function)
    regions = split_at_barriers(function)
    shapes = Analysis(regions.functions, form)

    run = Function(f"{kernel.name}.{'flat' if form.flat else 'rows'}", VOID, [Argument(PTR)])
    module.functions[run.name] = run
    lanes = Lanes(VectorBuilder(module, run, form.lanes), shapes)
    scratch = Scratch(lanes, regions.slot_types, private_bytes, len(regions.functions) - 1)
    Rounds(regions.functions, lanes, scratch, form, target, services).emit()
    return Entry(
        run,
        abi.Executor.SIMD,
        form.row_multiple,
        form.length_multiple,
        form.lanes,
        scratch.fixed_bytes,
        scratch.bytes_per_vector,
    )


def _prefer_sign_extension(_: Builder, inst: Instruction) -> None:
    """Under `if (i > 0)` an idle lane has `i - 1` below zero. Only as unsigned does that wrap."""
    if inst.op == "zext" and "nneg" in inst.flags:
        inst.op, inst.flags = "sext", ()
