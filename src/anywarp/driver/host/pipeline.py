"""The steps from clang's host IR to `host.s`, in order. The IR is read once and written once."""

from __future__ import annotations

import os
from dataclasses import dataclass, field

from anywarp.compiler.ir.text_module import TextModule
from anywarp.driver.host import assembly, call_sites, managed, registration, stubs
from anywarp.frontend import openmp
from anywarp.frontend.clang import ClangRun, Frontend
from anywarp.objects import host_symbols


@dataclass(frozen=True, slots=True)
class HostCode:
    """The result of `compile_host`. The default stands for a pass that failed."""

    module: TextModule = field(default_factory=TextModule)  # as edited, before optimisation
    warnings: str = ""

    @property
    def registers_device_code(self) -> bool:
        return registration.is_present(self.module)


def compile_host(frontend: Frontend, done: ClangRun) -> HostCode:
    """Write `host.s` into the scratch folder, from the IR of a pass that succeeded."""
    options, source, scratch = frontend.options, frontend.source, frontend.scratch
    module = TextModule.read(done.output)
    if source.has_two_sides and options.has_gpu:
        managed.reach_through_runtime(module)
    if source.has_two_sides and options.announces_calls:
        call_sites.instrument_host(module, is_hip=source.language == "hip")
        if not options.wants_debug_info:  # the lines were only for that
            module.edit_metadata(lambda node: node.replace("Kind: LineTablesOnly", "Kind: NoDebug"))
    if source.has_two_sides and options.relocatable:
        registration.register_as_unit(module)
    separation = host_symbols.separate(module, options.warp_size, spells_width(frontend, done))
    stubs.leave_unoptimized(module)
    if source.language == "cuda" and not options.relocatable:
        stubs.localize(
            module, templates=options.private_template_kernels, others=options.private_kernels
        )
    registration.finish(module)
    module.write(done.output)

    warnings = assembly.generate_assembly(
        done.output, frontend.host_flags(), frontend.toolchain, frontend.trace
    )
    compiled = (scratch / "host.s").read_bytes()
    assembly.append_assembly(scratch, separation.assembly(os.fsdecode(compiled)))
    if options.openmp and openmp.is_called(compiled):
        assembly.append_assembly(scratch, openmp.carrier(frontend.toolchain))
    return HostCode(module, warnings)


def spells_width(frontend: Frontend, done: ClangRun) -> bool:
    """Whether the user's files or `-D` flags name a macro that holds the warp size."""
    return host_symbols.spells_width(frontend.own_files(done.read), frontend.options.macros)
