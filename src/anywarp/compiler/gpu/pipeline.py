"""From clang's device IR to an image for a GPU."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from typing import Final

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
from anywarp.compiler.ir.builder import rewrite_calls
from anywarp.compiler.ir.interface import Kernel
from anywarp.compiler.ir.llvm import data_layout
from anywarp.compiler.ir.operations import MATH_PREFIX
from anywarp.compiler.ir.references import remove_unreachable
from anywarp.compiler.ir.values import Module, Variable
from anywarp.compiler.matrices.lanewise import expand_matrices
from anywarp.compiler.middle import packed
from anywarp.compiler.middle.footprint import measure_kernels
from anywarp.compiler.middle.managed import redirect_managed
from anywarp.compiler.middle.subnormals import expand_flushes
from anywarp.compiler.middle.warp_modes import lower_warps
from anywarp.compiler.options import CompiledImage, ImageRequest, KernelReport
from anywarp.compiler.passes import (
    Compilation,
    Pass,
    on_instructions,
    on_module,
    room_for_large_modules,
    run_passes,
)
from anywarp.compiler.pipeline import lower
from anywarp.compiler.units import Unit
from anywarp.support.diagnostics import AnywarpError
from anywarp.targets.devices import Device


@dataclass(eq=False, kw_only=True)
class GpuCompilation(Compilation):
    device: Device
    target: GpuTarget
    redirects: dict[str, Variable] = field(default_factory=dict)  # of the managed variables
    schedule: Schedule = field(default_factory=Schedule)
    counters: dict[Kernel, int] = field(default_factory=dict)  # where each takes the grid's
    scratch: dict[str, int] = field(default_factory=dict)
    sealed: Module = field(default_factory=Module)  # as it was handed to LLVM


def _bound(state: GpuCompilation) -> None:
    kernels = tuple(with_bounds(kernel, state.options.ptxas) for kernel in state.interface.kernels)
    state.interface = replace(state.interface, kernels=kernels)
    measure_kernels(state.module, state.interface)
    check_constant_bytes(state.module)


def _redirect_managed(state: GpuCompilation) -> None:
    state.redirects = redirect_managed(state.module, state.interface)


def _build_barriers(state: GpuCompilation) -> None:
    widths = (kernel.warp_size for kernel in state.interface.kernels)
    build_missing_barriers(state.module, state.target, min([state.options.warp_size, *widths]))


def _schedule(state: GpuCompilation) -> None:
    state.schedule = state.target.schedule(state.module)
    state.warnings += state.schedule.hazards
    if state.schedule.hazards and not all(kernel.converged for kernel in state.interface.kernels):
        first = state.schedule.hazards[0]
        raise AnywarpError(first.message, first.location, first.help)


def _lower_warps(state: GpuCompilation) -> None:
    for function in state.module.definitions:
        lower_warps(state.module, function, state.device.width, state.schedule.joint)


def _enter_kernels(state: GpuCompilation) -> None:
    """Give each kernel its parameters, bounds and scratch memory as the target has them."""
    module, target = state.module, state.target
    counters = state.counters = pass_grid_counter(module, state.interface)
    state.scratch = move_behind_dynamic_shared(module)
    for kernel in state.interface.kernels:
        function = module.functions[kernel.symbol]
        mark_invariant_loads(function, kernel)
        function.attributes = target.bounds(kernel)
        size = counters[kernel] + 8 if kernel in counters else kernel.parameter_bytes
        target.receive_parameters(module, kernel, max(size, 1))


def _select_instructions(state: GpuCompilation) -> None:
    target = state.target
    target.prepare(state.module)
    on_instructions(place_window, copy_by_vectors, rename_scopes(target.scopes), target.lower)(
        state
    )


def _export(state: GpuCompilation) -> None:
    module, interface = state.module, state.interface
    asked = [name for name in tables.REQUESTS if name in module.variables]
    state.interface = replace(interface, variables=(*interface.variables, *asked))
    exports = [*state.interface.roots(module), *state.redirects.values()]
    remove_unreachable(module, exports)
    _seal(module, state.target, {item.name for item in exports})
    state.sealed, state.machine = module, state.target.machine


def _link_libraries(state: GpuCompilation) -> None:
    declared = {
        function.name for function in state.sealed.functions.values() if not function.blocks
    }
    for library in state.target.libraries(declared):
        state.llvm.link_library(library)


#: From the code of `compiler.pipeline.lower` to code for a GPU.
GPU: Final[list[Pass[GpuCompilation]]] = [
    Pass("flush", lambda s: expand_flushes(s.module, s.target.flushing)),
    Pass("matrices", on_module(expand_matrices)),
    Pass("packed", lambda s: rewrite_calls(s.module, packed.PREFIX, packed.expand_packed)),
    Pass("bounds", _bound),
    Pass("managed", _redirect_managed),
    Pass("dynamic-shared", on_module(join_dynamic_shared)),
    Pass("barriers", _build_barriers),
    Pass("schedule", _schedule),
    Pass("warp-modes", _lower_warps),
    Pass("kernel-entries", _enter_kernels),
    Pass("primitives", _select_instructions),
    Pass("seal", _export),
    Pass("libraries", _link_libraries),
    Pass("optimize-for-gpu", lambda s: s.llvm.optimize(partly=True)),
]


@room_for_large_modules()
def compile_image(unit: Unit, request: ImageRequest) -> CompiledImage:
    device, options = request.device, request.options
    target = (Nvidia if device.kind == "nvidia" else Amd)(device, options.ptxas)
    lowered = lower(unit, replace(options, obey_loop_hints=True))
    state = GpuCompilation(**vars(lowered), device=device, target=target)
    run_passes(GPU, state)
    interface, code = state.interface, target.emit(state.llvm)
    image = tables.pack(
        state.sealed, interface, options, state.counters, state.scratch, state.redirects, code
    )
    reports = tuple(_report(kernel, state.schedule) for kernel in interface.kernels)
    warnings = () if request.quiet else (f"{warning}\n" for warning in state.warnings)
    return CompiledImage(image, reports, (*state.dumps, *warnings))


def _report(kernel: Kernel, schedule: Schedule) -> KernelReport:
    reason, location = schedule.reasons.get(kernel.symbol, (None, None))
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
