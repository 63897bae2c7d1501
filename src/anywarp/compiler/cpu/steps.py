"""The CPU back end's steps in `pipeline.py`. Each applies one module of this package to a unit."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from anywarp.compiler.cpu import abi, descriptor, float_instructions
from anywarp.compiler.cpu.branch_fusion import fuse_branches
from anywarp.compiler.cpu.compilation import CpuCompilation
from anywarp.compiler.cpu.descriptor import EntryPoint
from anywarp.compiler.cpu.executor_choice import Plan, join_tiles, plan_kernel
from anywarp.compiler.cpu.guards import add_guards, keep_guards
from anywarp.compiler.cpu.halves import expand_half_fmas
from anywarp.compiler.cpu.implicit_barriers.in_block import add_block_barriers
from anywarp.compiler.cpu.implicit_barriers.in_warp import (
    add_warp_barriers,
    add_warp_barriers_for_threads,
)
from anywarp.compiler.cpu.math_library import needs_library
from anywarp.compiler.cpu.packed import spell_packed
from anywarp.compiler.cpu.profiling import WithHooks
from anywarp.compiler.cpu.shared_memory import place_shared
from anywarp.compiler.cpu.simd.loop_masks import split_loop_masks
from anywarp.compiler.cpu.simd.pipeline import vectorize
from anywarp.compiler.cpu.symbols import name_symbols
from anywarp.compiler.cpu.threads.lowering import (
    lower_to_thread,
    mark_scheduling_points,
    rank_sites,
)
from anywarp.compiler.ir.builder import rewrite_calls
from anywarp.compiler.ir.function_edits import edit_functions
from anywarp.compiler.ir.interface import Kernel
from anywarp.compiler.ir.locations import locate
from anywarp.compiler.ir.references import remove_unreachable
from anywarp.compiler.ir.scalarize import has_only_lanewise_vectors, scalarize
from anywarp.compiler.ir.types import VOID
from anywarp.compiler.ir.values import Block, Function, Instruction, Module
from anywarp.compiler.middle import packed, subnormals
from anywarp.compiler.middle.managed import slot_name
from anywarp.compiler.middle.warp_modes import lower_warps, widths_used
from anywarp.compiler.options import KernelReport


def split_vectors(state: CpuCompilation) -> None:
    """The source's own vectors would keep a kernel from being widened."""
    if state.options.executor != "threads" and has_only_lanewise_vectors(state.module):
        scalarize(state.module)


def find_counted_sites(state: CpuCompilation) -> None:
    state.profiling = WithHooks(state.module, state.interface, state.options.hardware_width)


def place_shared_variables(state: CpuCompilation) -> None:
    state.footprints = place_shared(state.module, state.interface)


def expand_flushes(state: CpuCompilation) -> None:
    in_mode = {kernel.symbol for kernel in state.interface.kernels if kernel.flushes_by_mode}
    subnormals.expand_flushes(state.module, in_mode=in_mode)


def choose_float_instructions(state: CpuCompilation) -> None:
    float_instructions.choose_instructions(state.module, state.target)


def add_implicit_barriers(state: CpuCompilation) -> None:
    """Warns once for each line at which a race was shown."""
    module = state.module
    found = [w for function in module.definitions for w in add_block_barriers(module, function)]
    found += [w for kernel in module.kernels for w in add_warp_barriers(module, kernel)]
    state.warnings += reversed({warning.location: warning for warning in reversed(found)}.values())


def merge_collectives(state: CpuCompilation) -> None:
    for kernel in state.interface.kernels if state.options.executor != "threads" else ():
        if not kernel.converged:
            function = state.module.functions[kernel.symbol]
            fuse_branches(state.module, function, max([kernel.warp_size, *widths_used(function)]))


def choose_executors(state: CpuCompilation) -> None:
    """Also lists each kernel's entry points, none of which has code yet."""
    module, options = state.module, state.options
    for kernel in state.interface.kernels:
        state.plans[kernel] = plan_kernel(module, kernel, state.calls, options, state.target)
    state.plans |= state.profiling.overruled_plans()
    state.profiling.describe()
    state.reports = tuple(_report(module, kernel, plan) for kernel, plan in state.plans.items())
    for kernel, plan in state.plans.items():
        simd = [
            EntryPoint(None, abi.Executor.SIMD, variant.row_multiple, variant.length_multiple)
            for variant in plan.variants
        ]
        state.entries[kernel] = simd + [EntryPoint(None)] * plan.needs_threads


def guard_lockstep(state: CpuCompilation) -> None:
    for kernel, plan in state.plans.items():
        function, width = state.module.functions[kernel.symbol], state.options.hardware_width
        if plan.hazards:
            add_guards(state.module, function, plan.hazards, kernel.warp_size, width)
        if plan.joins_tiles:
            join_tiles(function)


def lower_warp_operations(state: CpuCompilation) -> None:
    for function in state.module.definitions:
        lower_warps(state.module, function, state.options.hardware_width)


def lower_to_executors(state: CpuCompilation) -> None:
    """This is one pass because vector code calls helpers, which gain a parameter as threads."""
    _lower_threads(state, _vectorize(state))


def _vectorize(state: CpuCompilation) -> list[Function]:
    """Give code to the entry points that a launch may take. Returns what stays scalar."""
    module, shape = state.module, state.shape
    widen = partial(
        vectorize, module, target=state.target, services=state.services, calls=state.calls
    )
    scalar = _with_helpers(module, [])
    for kernel, entries in state.entries.items():
        function, variants = module.functions[kernel.symbol], state.plans[kernel].variants
        wanted = [n for n, entry in enumerate(entries) if not shape or shape.fits(entry)]
        wanted = wanted[:1] if shape else wanted
        simd = [n for n in wanted if n < len(variants)]
        compiled = state.profiling.simd_entries(function, [variants[n] for n in simd], widen)
        for number, entry in zip(simd, compiled, strict=True):
            entries[number] = entry
        if len(variants) in wanted:
            entries[-1] = replace(entries[-1], run=function)
            keep_guards(module, function, None)
            scalar.append(function)
        else:  # no launch takes the code of one thread
            function.blocks = [Block(body=[Instruction("unreachable", VOID)])]
    return scalar


def _lower_threads(state: CpuCompilation, functions: list[Function]) -> None:
    for function in () if state.options.checks else functions:  # the checks report those races
        add_warp_barriers_for_threads(state.module, function)
    for function in functions:
        mark_scheduling_points(state.module, function, state.calls, state.target.tuning)
    for function in functions:
        state.profiling.hook_thread(function)
        rank_sites(function)
        lower_to_thread(state.module, function, state.services)


def spell_float_instructions(state: CpuCompilation) -> None:
    float_instructions.spell_instructions(state.module, state.target)


def spell_narrow_arithmetic(state: CpuCompilation) -> None:
    expand_half_fmas(state.module, state.target)
    rewrite_calls(state.module, packed.PREFIX, partial(spell_packed, state.target))


def describe(state: CpuCompilation) -> None:
    """Add the unit's table, and drop all that it does not lead to."""
    module = state.module
    kernels = [
        descriptor.describe_kernel(module, kernel, entries, state.footprints[kernel.symbol])
        for kernel, entries in state.entries.items()
    ]
    table = descriptor.describe_unit(module, state.symbol, kernels)
    remove_unreachable(module, [table, *(module.variables[name] for name in state.defines)])


def seal(state: CpuCompilation) -> None:
    """From here on the module is for the processor, and refers to the image for its variables."""
    interface = state.interface
    shared = {*interface.variables, *map(slot_name, interface.managed), abi.SERVICES_SYMBOL}
    state.calls_math = needs_library(state.module)
    name_symbols(state.module, state.target, shared, state.defines)
    state.machine = state.target.machine


def has_masks_to_split(state: CpuCompilation) -> bool:
    entries = (entry for entries in state.entries.values() for entry in entries)
    return state.target.tuning.cleans_up and any(entry.has_arithmetic_loop for entry in entries)


def split_masks(state: CpuCompilation) -> None:
    state.ir = edit_functions(str(state.llvm), partial(split_loop_masks, state.target))


def _with_helpers(module: Module, kernels: list[Kernel]) -> list[Function]:
    helpers = (function for function in module.definitions if not function.is_kernel)
    return [*helpers, *(module.functions[kernel.symbol] for kernel in kernels)]


def _report(module: Module, kernel: Kernel, plan: Plan) -> KernelReport:
    report = partial(KernelReport, kernel.symbol, kernel.name, parameters=kernel.parameters)
    if plan.variants:
        return report("simd", plan.variants[0].lanes)
    assert plan.obstacle is not None
    location = locate(module, plan.obstacle.debug) or kernel.location
    return report("threads", 1, plan.obstacle.reason, location)
