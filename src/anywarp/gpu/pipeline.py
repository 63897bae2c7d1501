"""From clang's device IR to an image for a GPU."""

from __future__ import annotations

import re
from dataclasses import replace

from anywarp.devices import Device
from anywarp.diagnostics import AnywarpError
from anywarp.gpu import tables
from anywarp.gpu.barriers import build_missing_barriers
from anywarp.gpu.grids import pass_grid_counter
from anywarp.gpu.memory import (
    check_constant_bytes,
    copy_by_vectors,
    join_dynamic_shared,
    place_window,
    scope_fence,
)
from anywarp.gpu.nvidia import Nvidia
from anywarp.gpu.restrict import mark_invariant_loads
from anywarp.gpu.target import Target
from anywarp.image import CompiledImage, ImageOptions, KernelReport
from anywarp.ir.builder import rewrite
from anywarp.ir.llvm import Unit, data_layout
from anywarp.ir.printer import print_module
from anywarp.ir.references import remove_unreachable
from anywarp.ir.values import Module
from anywarp.lower.footprint import measure_kernels
from anywarp.lower.managed import redirect_managed
from anywarp.lower.modes import lower_warps
from anywarp.lower.operations import MATH_PREFIX
from anywarp.middle import lower, room_for_large_modules


@room_for_large_modules()
def compile_image(text: str, options: ImageOptions, device: Device) -> CompiledImage:
    target = find_target(device)
    module, interface = lower(text, replace(options, obey_loop_hints=True))
    measure_kernels(module, interface)
    check_constant_bytes(module)
    redirects = redirect_managed(module, interface)
    for function in module.definitions:
        lower_warps(module, function, device.width)
    join_dynamic_shared(module)
    narrowest = min([options.warp_size, *(kernel.warp_size for kernel in interface.kernels)])
    build_missing_barriers(module, target, narrowest)
    counters = pass_grid_counter(module, interface)
    for kernel in interface.kernels:
        mark_invariant_loads(module.functions[kernel.symbol], kernel)
        size = counters[kernel] + 8 if kernel in counters else kernel.parameter_bytes
        target.receive_parameters(module, kernel, max(size, 1))
    for function in module.definitions:
        for rule in (place_window, copy_by_vectors, scope_fence(target.scopes), target.lower):
            rewrite(module, function, rule)

    exports = [*interface.roots(module), *redirects.values()]
    remove_unreachable(module, exports)
    needs_library = _seal(module, target, {item.name for item in exports})
    unit = Unit(print_module(module, debug=False), target.machine)
    for library in target.libraries() if needs_library else ():
        unit.link_library(library.read_bytes())
    code = target.emit(unit.optimize(unroll=True, partly=True))
    reports = tuple(
        KernelReport(kernel.symbol, kernel.name, "hardware", parameters=kernel.parameters)
        for kernel in interface.kernels
    )
    return CompiledImage(
        tables.pack(module, interface, options, counters, redirects, code), reports
    )


def find_target(device: Device) -> Target:
    if device.kind != "nvidia":
        raise AnywarpError(f"there is no back end for {device.name}")
    return Nvidia(device)


def _seal(module: Module, target: Target, exports: set[str]) -> bool:
    """Give everything a name that the GPU's tools take. Returns whether the library is needed."""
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
            variable.linkage, variable.constant, variable.set_by_host = "", False, True
        variable.name = plain(variable.name)
    needs_library = False
    for function in list(module.functions.values()):
        if function.blocks:
            kept = {word for word in function.attributes if word.startswith(target.own_attributes)}
            inlining = function.attributes & {"noinline", "alwaysinline"}
            function.name = plain(function.name)
            function.attributes = {"convergent", "nounwind", *kept, *inlining}
            target.adapt(module, function)
        elif function.name.startswith(MATH_PREFIX):
            name = function.name.removeprefix(MATH_PREFIX).removesuffix(".f32")
            function.name, function.attributes = target.math_symbol(name, function.result), set()
            needs_library = True
    return needs_library
