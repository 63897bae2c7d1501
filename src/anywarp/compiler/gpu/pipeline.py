"""From clang's device IR to an image for a GPU."""

from __future__ import annotations

import re
from dataclasses import replace

from anywarp.compiler.gpu import tables
from anywarp.compiler.gpu.amd import Amd
from anywarp.compiler.gpu.barriers import build_missing_barriers
from anywarp.compiler.gpu.bounds import with_bounds
from anywarp.compiler.gpu.grids import pass_grid_counter
from anywarp.compiler.gpu.memory import (
    check_constant_bytes,
    copy_by_vectors,
    join_dynamic_shared,
    place_window,
    rename_scopes,
)
from anywarp.compiler.gpu.nvidia.target import Nvidia
from anywarp.compiler.gpu.restrict import mark_invariant_loads
from anywarp.compiler.gpu.scratch import move_behind_dynamic_shared
from anywarp.compiler.gpu.target import GpuTarget, Schedule
from anywarp.compiler.ir.builder import rewrite
from anywarp.compiler.ir.interface import Interface, Kernel, plain_name
from anywarp.compiler.ir.llvm import LlvmModule, data_layout
from anywarp.compiler.ir.operations import MATH_PREFIX
from anywarp.compiler.ir.printer import print_module
from anywarp.compiler.ir.references import remove_unreachable
from anywarp.compiler.ir.values import Module
from anywarp.compiler.lowering import lower, room_for_large_modules
from anywarp.compiler.middle.footprint import measure_kernels
from anywarp.compiler.middle.managed import redirect_managed
from anywarp.compiler.middle.subnormals import expand_flushes
from anywarp.compiler.middle.warp_modes import lower_warps
from anywarp.compiler.options import CompiledImage, ImageOptions, KernelReport, PtxasOptions
from anywarp.support.diagnostics import AnywarpError
from anywarp.targets.devices import Device


@room_for_large_modules()
def compile_image(text: str, options: ImageOptions, device: Device) -> CompiledImage:
    target = find_target(device, options.ptxas)
    module, interface = lower(text, replace(options, obey_loop_hints=True))
    kernels = tuple(with_bounds(kernel, options.ptxas) for kernel in interface.kernels)
    interface = replace(interface, kernels=kernels)
    expand_flushes(module, target.flushing)
    measure_kernels(module, interface)
    check_constant_bytes(module)
    _require_current_host_code(interface)
    redirects = redirect_managed(module, interface)
    join_dynamic_shared(module)
    narrowest = min([options.warp_size, *(kernel.warp_size for kernel in interface.kernels)])
    build_missing_barriers(module, target, narrowest)
    schedule = target.schedule(module)
    if schedule.hazards and not all(kernel.converged for kernel in interface.kernels):
        first = schedule.hazards[0]
        raise AnywarpError(first.message, first.location, first.help)
    for function in module.definitions:
        lower_warps(module, function, device.width, schedule.joint)
    counters = pass_grid_counter(module, interface)
    scratch = move_behind_dynamic_shared(module)
    for kernel in interface.kernels:
        function = module.functions[kernel.symbol]
        mark_invariant_loads(function, kernel)
        function.attributes = target.bounds(kernel, kernel.symbol in interface.in_hip)
        size = counters[kernel] + 8 if kernel in counters else kernel.parameter_bytes
        target.receive_parameters(module, kernel, max(size, 1))
    target.prepare(module)
    for function in module.definitions:
        for rule in (place_window, copy_by_vectors, rename_scopes(target.scopes), target.lower):
            rewrite(module, function, rule)

    asked = [name for name in tables.REQUESTS if name in module.variables]
    interface = replace(interface, variables=(*interface.variables, *asked))
    exports = [*interface.roots(module), *redirects.values()]
    remove_unreachable(module, exports)
    _seal(module, target, {item.name for item in exports})
    unit = LlvmModule(print_module(module, debug=False), target.machine)
    for library in target.libraries({f.name for f in module.functions.values() if not f.blocks}):
        unit.link_library(library)
    code = target.emit(unit.optimize(unroll=True, partly=True))
    reports = tuple(_report(kernel, schedule) for kernel in interface.kernels)
    image = tables.pack(module, interface, options, counters, scratch, redirects, code)
    return CompiledImage(image, reports, schedule.hazards)


def find_target(device: Device, options: PtxasOptions) -> GpuTarget:
    return (Nvidia if device.kind == "nvidia" else Amd)(device, options)


def _require_current_host_code(interface: Interface) -> None:
    """Relocatable code may come with host code that does not ask where a managed variable is."""
    for name in (name for name, version in interface.managed.items() if not version):
        raise AnywarpError(
            f"the managed variable `{plain_name(name)}` was compiled by an earlier anywarp",
            help="compile the files that name it again",
        )


def _report(kernel: Kernel, schedule: Schedule) -> KernelReport:
    reason, location = schedule.turns.get(kernel.symbol, (None, None))
    return KernelReport(
        kernel.symbol, kernel.name, "hardware", 1, reason, location, kernel.parameters
    )


def _seal(module: Module, target: GpuTarget, exports: set[str]) -> None:
    """Give everything a name that the GPU's tools take."""
    module.triple, module.layout = target.machine.triple, data_layout(target.machine)
    taken: set[str] = set()

    def plain(name: str) -> str:
        name = re.sub(r"[^A-Za-z0-9_]", "_", name if name.startswith("_Z") else f"device_{name}")
        while name in taken:
            name += "_"
        taken.add(name)
        return name

    for variable in module.variables.values():
        if variable.name in exports:
            variable.linkage = target.export_linkage
            variable.constant, variable.set_by_host = False, True
        variable.name = plain(variable.name)
    for function in list(module.functions.values()):
        if function.blocks:
            kept = {word for word in function.attributes if word.startswith(target.own_attributes)}
            inlining = function.attributes & {"noinline", "alwaysinline"}
            function.name = plain(function.name)
            function.linkage = target.export_linkage if function.is_kernel else function.linkage
            function.attributes = {"convergent", "nounwind", *kept, *inlining}
            target.adapt(module, function)
        elif function.name.startswith(MATH_PREFIX):
            name = function.name.removeprefix(MATH_PREFIX).removesuffix(".f32")
            function.name, function.attributes = target.math_symbol(name, function.result), set()
