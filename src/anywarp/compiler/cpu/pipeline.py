"""From clang's device IR to an image for the CPU."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial

from anywarp.compiler.analysis.spin_loops import CallGraph
from anywarp.compiler.cpu.descriptor import (
    EntryPoint,
    describe_image,
    describe_kernel,
    describe_processor,
    describe_variable,
)
from anywarp.compiler.cpu.executor_choice import Plan, plan_kernel
from anywarp.compiler.cpu.halves import expand_half_fma
from anywarp.compiler.cpu.implicit_barriers.in_block import add_block_barriers
from anywarp.compiler.cpu.implicit_barriers.in_warp import (
    add_warp_barriers,
    add_warp_barriers_for_threads,
)
from anywarp.compiler.cpu.profiling import Profiling, Widen, choose_profiling
from anywarp.compiler.cpu.rsqrt import expand_roots, spell_estimates
from anywarp.compiler.cpu.services import Services
from anywarp.compiler.cpu.shared_memory import place_shared, widen_fence
from anywarp.compiler.cpu.simd.pipeline import vectorize
from anywarp.compiler.cpu.source import keep_source
from anywarp.compiler.cpu.spaces import classify_pointers
from anywarp.compiler.cpu.target import CpuTarget, find_target
from anywarp.compiler.cpu.threads.lowering import lower_to_thread, mark_scheduling_points
from anywarp.compiler.cpu.threads.mma_fragments import post_fragments
from anywarp.compiler.cpu.tuning import Tuning
from anywarp.compiler.instrument.profiler.abi import SYMBOL as COUNTERS_SYMBOL
from anywarp.compiler.instrument.sanitizer.abi import SYMBOL as CHECKS_SYMBOL
from anywarp.compiler.ir.builder import rewrite
from anywarp.compiler.ir.interface import Interface, Kernel
from anywarp.compiler.ir.llvm import LlvmModule, data_layout
from anywarp.compiler.ir.locations import locate
from anywarp.compiler.ir.operations import MATH_PREFIX
from anywarp.compiler.ir.printer import print_module
from anywarp.compiler.ir.references import remove_unreachable
from anywarp.compiler.ir.scalarize import has_only_lanewise_vectors, scalarize
from anywarp.compiler.ir.values import Function, Module
from anywarp.compiler.lowering import lower, room_for_large_modules
from anywarp.compiler.middle.managed import redirect_managed
from anywarp.compiler.middle.subnormals import expand_flushes
from anywarp.compiler.middle.warp_modes import lower_warps
from anywarp.compiler.options import CompiledImage, ImageOptions, KernelReport
from anywarp.support.diagnostics import Diagnostic


def compile_image(text: str, options: ImageOptions) -> CompiledImage:
    target = find_target(options.processor)
    module, reports, warnings = build_module(text, options, target)
    if not options.counters:
        keep_source(module, text, options)
    return CompiledImage(generate_code(module, target), reports, warnings)


def generate_code(module: Module, target: CpuTarget) -> bytes:
    unit = LlvmModule(print_module(module, debug=False), target.machine).optimize(unroll=False)
    # LLVM would finish one register's chain of arithmetic before it starts on the next.
    return unit.object_code(reorder=False)


@room_for_large_modules()
def build_module(
    text: str, options: ImageOptions, target: CpuTarget
) -> tuple[Module, tuple[KernelReport, ...], tuple[Diagnostic, ...]]:
    """The image as IR for `target`, not yet optimised for it."""
    module, interface = lower(text, options)
    _split_vectors(module, options)
    profiling = choose_profiling(module, interface, options)
    footprints = place_shared(module, interface)
    classify_pointers(module)
    redirects = redirect_managed(module, interface)
    expand_flushes(module, in_mode={k.symbol for k in interface.kernels if k.flushes_by_mode})
    expand_roots(module, target)
    warnings = () if options.checks else _guard_races(module)  # the checks report them instead
    calls, services, scalar = CallGraph(module), Services(module), module.definitions
    plans = {k: plan_kernel(module, k, calls, options, target) for k in interface.kernels}
    plans |= profiling.overruled_plans()
    profiling.describe()
    if not (options.checks or options.counters):
        for function in _with_helpers(module, scalar, (k for k in plans if not plans[k].variants)):
            post_fragments(module, function)
    _lower_primitives(module, scalar, options.hardware_width)

    widen = partial(vectorize, module, target=target, services=services, calls=calls)
    kernels = [
        describe_kernel(
            module, k, _entries(module, k, plan, widen, profiling), footprints[k.symbol]
        )
        for k, plan in plans.items()
    ]
    threaded = _with_helpers(module, scalar, (k for k in plans if plans[k].needs_threads))
    if not options.checks:
        for function in threaded:
            add_warp_barriers_for_threads(module, function)
    _lower_threads(module, threaded, calls, services, profiling, target.tuning)
    spell_estimates(module, target)

    variables = [
        describe_variable(module, module.variables[name], redirects.get(name))
        for name in interface.variables
    ]
    image = describe_image(module, options, kernels, variables, services.table)
    remove_unreachable(module, [image, *profiling.exports()])
    _seal(module, {image.name, CHECKS_SYMBOL, COUNTERS_SYMBOL}, target)
    _leave_spared_alone(module, interface)
    describe_processor(module, target)
    reports = tuple(_report(module, kernel, plan) for kernel, plan in plans.items())
    return module, reports, warnings


def _split_vectors(module: Module, options: ImageOptions) -> None:
    """The source's own vectors would keep a kernel from being widened."""
    may_widen = not (options.checks or options.counters or options.executor == "threads")
    if may_widen and has_only_lanewise_vectors(module):
        scalarize(module)


def _guard_races(module: Module) -> tuple[Diagnostic, ...]:
    """Returns one warning for each line at which a race was shown."""
    found = [w for function in module.definitions for w in add_block_barriers(module, function)]
    found += [w for kernel in module.kernels for w in add_warp_barriers(module, kernel)]
    return tuple({warning.location: warning for warning in reversed(found)}.values())[::-1]


def _lower_primitives(module: Module, functions: Iterable[Function], width: int) -> None:
    for function in functions:
        lower_warps(module, function, width)
        rewrite(module, function, expand_half_fma)
        rewrite(module, function, widen_fence)


def _entries(
    module: Module, kernel: Kernel, plan: Plan, widen: Widen, profiling: Profiling
) -> list[EntryPoint]:
    """The SIMD forms, then the scalar code if some block may need it."""
    function = module.functions[kernel.symbol]
    entries = profiling.simd_entries(function, plan.variants, widen)
    return [*entries, EntryPoint(function)] if plan.needs_threads else entries


def _with_helpers(
    module: Module, scalar: Iterable[Function], kernels: Iterable[Kernel]
) -> list[Function]:
    helpers = (function for function in scalar if not function.is_kernel)
    return [*helpers, *(module.functions[kernel.symbol] for kernel in kernels)]


def _lower_threads(
    module: Module,
    functions: Sequence[Function],
    calls: CallGraph,
    services: Services,
    profiling: Profiling,
    tuning: Tuning,
) -> None:
    for function in functions:
        mark_scheduling_points(module, function, calls, tuning)
    for function in functions:
        profiling.hook_thread(function)
        lower_to_thread(module, function, services)


def _leave_spared_alone(module: Module, interface: Interface) -> None:
    """They have been optimised once, which was enough."""
    for kernel in interface.kernels:
        if kernel.spared:
            module.functions[kernel.symbol].attributes.add("optnone")


def _seal(module: Module, exports: set[str], target: CpuTarget) -> None:
    """Hide all else, and keep the program's names clear of the C library's."""
    module.triple, module.layout = target.machine.triple, data_layout(target.machine)
    for function in module.functions.values():
        if function.blocks:
            function.name, function.linkage = f"device.{function.name}", "internal"
            function.attributes = target.attributes | {"noinline"}
        else:
            function.name = function.name.removeprefix(MATH_PREFIX)
            function.attributes &= {"memory(none)", "nounwind", "willreturn"}
    for variable in module.variables.values():
        if variable.name not in exports:
            variable.name, variable.linkage = f"device.{variable.name}", "internal"


def _report(module: Module, kernel: Kernel, plan: Plan) -> KernelReport:
    report = partial(KernelReport, kernel.symbol, kernel.name, parameters=kernel.parameters)
    if plan.variants:
        return report("simd", plan.variants[0].lanes)
    assert plan.obstacle is not None
    location = locate(module, plan.obstacle.debug) or kernel.location
    return report("threads", 1, plan.obstacle.reason, location)
