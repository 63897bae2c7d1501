"""The steps of `pipeline.py` that all back ends share, where they take more than one call."""

from __future__ import annotations

from dataclasses import replace

from anywarp.compiler import race_fences
from anywarp.compiler.instrument.profiler.preparation import UNROLLED_COPIES
from anywarp.compiler.ir.builder import Builder, rewrite
from anywarp.compiler.ir.interface import FAST_MATH, AddressSpace
from anywarp.compiler.ir.llvm import SROA, LlvmModule
from anywarp.compiler.ir.operations import IS_CHECKED, operation
from anywarp.compiler.ir.origins import Origin, origin_of
from anywarp.compiler.ir.references import remove_unreachable
from anywarp.compiler.ir.types import I32
from anywarp.compiler.ir.values import Instruction, Int, Value
from anywarp.compiler.middle import hints
from anywarp.compiler.middle.builtins import define_builtins
from anywarp.compiler.middle.flush_mode import find_flushing_kernels
from anywarp.compiler.middle.fma_fusion import forbid_fusion
from anywarp.compiler.middle.grid_constants import find_grid_constants
from anywarp.compiler.middle.parameters import copy_by_value_arguments, pack_parameters
from anywarp.compiler.middle.unsupported import check_support
from anywarp.compiler.passes import GPU_MODEL, Compilation
from anywarp.compiler.ptx.calls import check_refusals, has_ptx, pin_ptx

_INLINE = ("always-inline", SROA)


def promote_locals(text: str) -> str:
    """clang's IR with its local variables as values, and less what nothing uses."""
    return str(LlvmModule(text, GPU_MODEL).run(["globaldce", SROA]))


def choose_flush_mode(state: Compilation) -> None:
    state.interface = find_flushing_kernels(state.module, state.interface)


def define_constants(state: Compilation) -> None:
    """`warpSize`, and whether this build has the sanitizer's checks."""

    def rule(_: Builder, inst: Instruction) -> Value | None:
        return Int(I32, state.options.checks) if operation(inst) is IS_CHECKED else None

    module = state.module
    define_builtins(module, state.options.warp_size)
    for function in module.definitions if IS_CHECKED.name in module.functions else ():
        rewrite(module, function, rule)


def lower_parameters(state: Compilation) -> None:
    for kernel in state.interface.kernels:
        pack_parameters(state.module, kernel)
    find_grid_constants(state.module, state.interface.kernels)
    for function in state.module.definitions:
        copy_by_value_arguments(state.module, function)


def pin_modes(state: Compilation) -> None:
    """Keep each function's warp size and float flags with its instructions, through inlining."""
    options = state.options
    for function in state.module.definitions:
        origin = origin_of(function) or Origin(options.warp_size, options.fuse_multiply_add)
        pin_ptx(function, replace(origin, fast_math=f'"{FAST_MATH}"' in function.attributes))
        if options.fuse_multiply_add and not origin.fuse_multiply_add:
            rewrite(state.module, function, forbid_fusion)


def inline(state: Compilation) -> None:
    spaces = {variable.type.space for variable in state.module.variables.values()}
    state.has_ptx, state.has_shared_memory = has_ptx(state.module), AddressSpace.SHARED in spaces
    state.llvm.run(_INLINE)


def translate_inline_ptx(state: Compilation) -> None:
    from anywarp.compiler.ptx.translate import translate_ptx

    # Inlining leaves many dead branches, which cost more to parse than to remove.
    tidying = [] if state.options.checks else ["sccp", "simplifycfg"]
    state.llvm.run(["globaldce", *tidying])
    state.refusals = translate_ptx(state.module, state.options.warp_size)
    state.llvm.run(_INLINE)


def fence_exchanges(state: Compilation) -> None:
    state.llvm.run(["globaldce", "sccp", "simplifycfg"])
    for function in state.module.definitions:
        race_fences.fence_exchanges(state.module, function)


def obey_loop_hints(state: Compilation) -> None:
    state.ir = hints.obey_loop_hints(state.llvm)


def optimize(state: Compilation) -> None:
    """A build for the profiler unrolls loops in part, as a GPU's compiler would."""
    counters = state.options.counters
    state.llvm.optimize(partly=counters, most_copies=UNROLLED_COPIES * counters)


def refuse_unsupported(state: Compilation) -> None:
    """Only what the optimiser has left counts."""
    remove_unreachable(state.module, state.interface.roots(state.module))
    check_refusals(state.module, state.refusals)
    check_support(state.module)
